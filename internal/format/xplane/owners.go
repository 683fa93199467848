package xplane

import (
	"maps"
	"slices"
	"strings"

	"xladump/internal/format/wire"
	"xladump/internal/hlo"
)

// A CPU executable from the compilation cache is embedded under a fresh id, while its
// events keep the id of the process that compiled it. That id may now be no program's
// or another's, so this file finds the owner of each run by its name and its instructions.
// If several programs fit equally, the run goes to the one with its id, or else to none.

// run is the events of one run of a program. Where runs are not numbered, it is those of all.
type run struct {
	program uint64
	module  string
	id      uint64
}

// owners finds the embedded programs that events can belong to.
type owners struct {
	byID   map[uint64]Program
	byName map[string][]Program
	// holders has, for each name of a program, the ids of those that have each instruction.
	holders map[string]map[string]map[uint64]bool
	fitting map[string][]uint64 // by the names of a program and some instructions
	always  map[uint64][]string // the instructions that run in every run of a program
}

func newOwners(programs []Program) owners {
	o := owners{
		byID: map[uint64]Program{}, byName: map[string][]Program{}, holders: map[string]map[string]map[uint64]bool{},
		fitting: map[string][]uint64{}, always: map[uint64][]string{},
	}
	for _, program := range programs {
		o.byID[program.ID] = program
		o.byName[program.Name] = append(o.byName[program.Name], program)
	}
	return o
}

// reassign gives a CPU device's events the ids under which their programs are embedded.
func (r *reader) reassign(device Device, o owners) {
	runs := map[run][]*Event{}
	for k, event := range device.Events {
		if op := r.Ops[event.Op]; o.inDoubt(op) {
			key := run{op.Program, op.Module, event.Run}
			runs[key] = append(runs[key], &device.Events[k])
		}
	}
	// Ops are numbered as they are met, so the runs are taken in the order of the events.
	for _, first := range device.Events {
		key := run{r.Ops[first.Op].Program, r.Ops[first.Op].Module, first.Run}
		if events, ok := runs[key]; ok {
			delete(runs, key)
			r.reassignRun(key, events, o)
		}
	}
}

func (r *reader) reassignRun(key run, events []*Event, o owners) {
	names := map[string]bool{}
	for _, event := range events {
		names[r.Ops[event.Op].Name] = true
	}
	fitting := o.fit(key.module, names)
	_, fitsOwn := slices.BinarySearch(fitting, key.program)
	if o.byID[key.program].Name == key.module && (fitsOwn || len(fitting) == 0) {
		return
	}
	for _, event := range events {
		op := r.Ops[event.Op]
		switch len(fitting) {
		case 0:
			op.Owner = NotEmbedded
		case 1:
			op.Program = fitting[0]
		default:
			op.Owner = Ambiguous
		}
		event.Op = r.intern(op)
	}
}

// inDoubt reports whether an op's id may stand for another program than its own.
func (o owners) inDoubt(op Op) bool {
	return op.HasProgram && op.Module != "" && (o.byID[op.Program].Name != op.Module || len(o.byName[op.Module]) > 1)
}

// fit returns, in order, the ids of the programs of a name that have all of some instructions.
// If those are a whole run of some programs and only a part of others, it returns the former.
func (o owners) fit(module string, ran map[string]bool) []uint64 {
	instructions := slices.Sorted(maps.Keys(ran))
	key := module + "\n" + strings.Join(instructions, "\n")
	if ids, known := o.fitting[key]; known {
		return ids
	}
	holders := o.holdersIn(module)
	rarest := slices.MinFunc(instructions, func(a, b string) int { return len(holders[a]) - len(holders[b]) })
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(holders[rarest])), func(id uint64) bool {
		return slices.ContainsFunc(instructions, func(name string) bool { return !holders[name][id] })
	})
	whole := slices.DeleteFunc(slices.Clone(ids), func(id uint64) bool {
		return slices.ContainsFunc(o.always[id], func(name string) bool { return !ran[name] })
	})
	if len(whole) > 0 {
		ids = whole
	}
	o.fitting[key] = ids
	return ids
}

func (o owners) holdersIn(module string) map[string]map[uint64]bool {
	if holders, known := o.holders[module]; known {
		return holders
	}
	holders := map[string]map[uint64]bool{}
	for _, program := range o.byName[module] {
		all, always := instructionNames(program)
		o.always[program.ID] = always
		for _, name := range all {
			if holders[name] == nil {
				holders[name] = map[uint64]bool{}
			}
			holders[name][program.ID] = true
		}
	}
	o.holders[module] = holders
	return holders
}

// Fields of hlo.proto.
const (
	protoModule             = 1
	moduleComputations      = 3
	moduleEntry             = 6
	computationInstructions = 2
	computationID           = 5
	instructionName         = 1
	instructionOpcode       = 2
)

// instructionNames returns all of a program's instructions, and those that have an event in every run.
// It reads what it can, as a damaged program is reported when it is parsed.
func instructionNames(program Program) (all, always []string) {
	var d wire.Decoder
	module := d.Open(program.Proto).Message(protoModule)
	entry := module.Int(moduleEntry)
	for _, computation := range module.Stream(moduleComputations) {
		isEntry := computation.Int(computationID) == entry
		for _, instruction := range computation.Stream(computationInstructions) {
			name := string(instruction.Bytes(instructionName))
			all = append(all, name)
			if isEntry && !hlo.Op(instruction.Bytes(instructionOpcode)).Has(hlo.Free) {
				always = append(always, name)
			}
		}
	}
	return all, always
}
