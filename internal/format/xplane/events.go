package xplane

import (
	"regexp"
	"slices"
	"strings"

	"xladump/internal/filename"
	"xladump/internal/format/wire"
)

// Activity is what ran on the devices during a profile.
type Activity struct {
	Ops     []Op
	Devices []Device // those that ran anything
	// Errors and Warnings are the profiler's own, as that it could not start or dropped events.
	Errors, Warnings []string
}

// Op is what some events are runs of.
type Op struct {
	HasProgram bool   // kernels that XLA did not launch for an instruction have none
	Program    uint64 // the id under which it is embedded, if Owner is ByID
	Owner      Owner
	Module     string // the program's name, where the events have it
	Name       string // of the instruction, or ""
	Kernel     string // on a GPU, where an instruction can launch several
}

// Owner says whether an op's program is the one that its id names.
type Owner uint8

// The owners.
const (
	ByID        Owner = iota
	NotEmbedded       // no embedded program fits
	Ambiguous         // several do
)

// Device is one device's events, in no order. They can overlap.
type Device struct {
	Backend filename.Backend
	Events  []Event
}

// Event is one run of an op.
type Event struct {
	Start, End int64  // in picoseconds, from a moment that the device's events share
	Run        uint64 // the same for all events of one run of a program; 0 if runs are not numbered
	Op         int32  // an index into Ops
	Ending     Ending
}

// Ending says how sure an event's end is. On the CPU, an op that is handed to
// the thread pool has an event for the hand-off only.
type Ending uint8

// The endings.
const (
	Known    Ending = iota
	Unmarked        // this version of XLA does not record where such work ends
	CutOff          // the profile stopped before the work did
)

var (
	tpuPlane = regexp.MustCompile(`^/device:TPU:\d+$`)
	gpuPlane = regexp.MustCompile(`^/device:GPU:\d+`)
)

// ReadActivity reads the events that are runs of instructions and kernels, and
// leaves out those that repeat their time: modules, steps, counters and launches.
//
// On a CPU those are the events with an hlo_op, and on a GPU the kernels on the Stream lines. On
// a TPU they are the line XLA Ops. Async XLA Ops and the SparseCores overlap that line, and do not count.
func ReadActivity(data []byte) (*Activity, error) {
	r := reader{indexOf: map[Op]int32{}}
	var cpus, accelerators timeline
	err := eachPlane(data, func(name string, m *wire.Message) {
		switch {
		case tpuPlane.MatchString(name):
			accelerators.add(place{plane: name}, r.accelerator(filename.TPU, openPlane(m), "XLA Ops", tpuOp))
		case gpuPlane.MatchString(name):
			accelerators.add(place{plane: name}, r.accelerator(filename.GPU, openPlane(m), "Stream #", gpuOp))
		case strings.HasPrefix(name, "/host:CPU"):
			devices, ordinals := r.cpus(openPlane(m))
			for k, device := range devices {
				cpus.add(place{name, ordinals[k]}, device)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	programs, err := Programs(data)
	if err != nil {
		return nil, err
	}
	embedded := newOwners(programs)
	for _, cpu := range cpus.devices {
		r.reassign(cpu, embedded)
	}
	r.Devices = accelerators.devices
	r.addUnlessLaunches(cpus.devices)
	r.Errors = remarks(data, spaceErrors)
	r.Warnings = remarks(data, spaceWarnings)
	return &r.Activity, nil
}

type reader struct {
	Activity
	indexOf map[Op]int32
}

func (r *reader) intern(op Op) int32 {
	index, ok := r.indexOf[op]
	if !ok {
		index = int32(len(r.Ops))
		r.indexOf[op], r.Ops = index, append(r.Ops, op)
	}
	return index
}

// record is an event with all that it and its kind say of it.
type record struct {
	start, end        int64
	name, displayName string
	op                Op
	ordinal, run      uint64
	produces          optional // _p and _c link an event to one on another thread
	consumes          optional
	isLaunch          bool
}

type optional struct {
	value uint64
	ok    bool
}

func (p plane) addStats(r *record, owner *wire.Message, number int) {
	for _, stat := range owner.Stream(number) {
		switch p.statNames[stat.Int(statID)] {
		case "hlo_op":
			r.op.Name = p.text(stat)
		case "program_id":
			r.op.HasProgram = true
			r.op.Program = p.number(stat)
		case "hlo_module":
			r.op.Module = p.text(stat)
		case "run_id":
			r.run = p.number(stat)
		case "device_ordinal":
			r.ordinal = p.number(stat)
		case "_p":
			r.produces = optional{p.number(stat), true}
		case "_c":
			r.consumes = optional{p.number(stat), true}
		case "correlation_id":
			r.isLaunch = true
		}
	}
}

// eachEvent visits the events on the lines whose names begin with a prefix.
func (p plane) eachEvent(linePrefix string, visit func(*record)) {
	kinds := map[int64]record{}
	for _, entry := range p.Stream(planeKinds) {
		kind := entry.Message(entryValue)
		r := record{name: string(kind.Bytes(kindName)), displayName: string(kind.Bytes(kindDisplayName))}
		p.addStats(&r, kind, kindStats)
		kinds[entry.Int(entryKey)] = r
	}
	var (
		origin optional // a line's start can count from 1970, which picoseconds cannot
		r      record
	)
	for _, line := range p.Stream(planeLines) {
		if !strings.HasPrefix(string(line.Bytes(lineName)), linePrefix) || !line.Has(lineEvents) {
			continue
		}
		if !origin.ok {
			origin = optional{uint64(line.Int(lineStart)), true}
		}
		start := (line.Int(lineStart) - int64(origin.value)) * 1000
		for _, event := range line.Stream(lineEvents) {
			r = kinds[event.Int(eventKind)]
			r.start = start + event.Int(eventOffset)
			r.end = max(r.start, r.start+event.Int(eventDuration))
			p.addStats(&r, event, eventStats)
			visit(&r)
		}
	}
}

func (r *reader) accelerator(backend filename.Backend, p plane, linePrefix string, opOf func(*record) Op) Device {
	device := Device{Backend: backend}
	p.eachEvent(linePrefix, func(event *record) {
		device.Events = append(device.Events, Event{Start: event.start, End: event.end, Op: r.intern(opOf(event))})
	})
	return device
}

// tpuOp takes the display name, as the name is the instruction's whole line.
func tpuOp(event *record) Op {
	op := event.op
	op.Name = event.displayName
	if op.Name == "" {
		op.Name, _, _ = strings.Cut(strings.TrimPrefix(event.name, "%"), " ")
	}
	return op
}

func gpuOp(event *record) Op {
	op := event.op
	op.Kernel = event.name
	return op
}

// cpus returns the ops on the host's threads by CPU device, each extended to its "end: NAME" event.
func (r *reader) cpus(p plane) (devices []Device, ordinals []uint64) {
	type link struct {
		device, event int
		id            uint64
	}
	var (
		links    []link
		deviceOf = map[uint64]int{}
		ends     = map[uint64]int64{}
	)
	p.eachEvent("", func(event *record) {
		if event.consumes.ok && strings.HasPrefix(event.name, "end: ") {
			ends[event.consumes.value] = event.end
			return
		}
		if event.op.Name == "" || event.isLaunch {
			return
		}
		d, ok := deviceOf[event.ordinal]
		if !ok {
			d = len(devices)
			deviceOf[event.ordinal] = d
			devices = append(devices, Device{Backend: filename.CPU})
			ordinals = append(ordinals, event.ordinal)
		}
		if event.produces.ok {
			links = append(links, link{d, len(devices[d].Events), event.produces.value})
		}
		devices[d].Events = append(devices[d].Events, Event{event.start, event.end, event.run, r.intern(event.op), Unmarked})
	})
	for _, l := range links {
		event := &devices[l.device].Events[l.event]
		event.Ending = CutOff
		if end, ok := ends[l.id]; ok {
			event.End = max(event.End, end)
			event.Ending = Known
		}
	}
	return devices, ordinals
}

// addUnlessLaunches adds the CPU devices, without the events in which the host only drives an accelerator's program.
func (r *reader) addUnlessLaunches(cpus []Device) {
	accelerated := r.Backends()
	for _, cpu := range cpus {
		cpu.Events = slices.DeleteFunc(cpu.Events, func(event Event) bool {
			op := &r.Ops[event.Op]
			return len(accelerated) > 0 && (!op.HasProgram || accelerated[op.Program] != "")
		})
		if len(cpu.Events) > 0 {
			r.Devices = append(r.Devices, cpu)
		}
	}
}

// Backends says on which kind of device each program ran.
func (a *Activity) Backends() map[uint64]filename.Backend {
	backends := map[uint64]filename.Backend{}
	seen := make([]bool, len(a.Ops))
	for _, device := range a.Devices {
		for _, event := range device.Events {
			if op := &a.Ops[event.Op]; op.HasProgram && op.Owner == ByID && !seen[event.Op] {
				backends[op.Program] = device.Backend
				seen[event.Op] = true
			}
		}
	}
	return backends
}
