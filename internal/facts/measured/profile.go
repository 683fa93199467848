// Package measured joins a profile to a module: how long each instruction really took.
//
// Events name their program by an id and their instruction by its name, and both
// recur between programs. So the module is first held against the programs that
// the profile embeds, and only the events of one that is the same program count.
package measured

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/format/hloproto"
	"xladump/internal/format/xplane"
	"xladump/internal/hlo"
)

// The codes of this package's diagnostics.
const (
	// CodeOtherProgram means that the module did not run while the profile was recorded.
	CodeOtherProgram diag.Code = "profile-of-other-program"
	// CodeOtherRuns means that other programs also ran while the profile was recorded. The message names them.
	CodeOtherRuns diag.Code = "profile-has-other-programs"
	// CodeOtherID means that the profile has several compilations of the same program, and their times are added up.
	CodeOtherID diag.Code = "profile-of-other-compilation"
	// CodeUnmatchedTime means that some of the device's time belongs to no instruction of the module. The message names the events.
	CodeUnmatchedTime diag.Code = "unmatched-time"
	// CodeHandOffsOnly means that the profile does not record when work on the CPU's thread pool ends, so that work is
	// undercounted. jaxlib 0.4.38 writes such profiles.
	CodeHandOffsOnly diag.Code = "profile-lacks-ends"
	// CodeCutOff means that the recording ended while operations were still running, more than one for every 50 runs. Some time is
	// missing.
	CodeCutOff diag.Code = "profile-stopped-early"
	// CodeDropped means that the profiler dropped events, so the time and the number of runs cover only a part of what ran.
	CodeDropped diag.Code = "profile-dropped-events"
	// CodeProfiler means that the profiler recorded a warning or an error of its own.
	CodeProfiler diag.Code = "profiler-message"
	// CodeAmbiguous means that some runs came from the compilation cache and fit several programs of this name, so they are left
	// out.
	CodeAmbiguous diag.Code = "ambiguous-time"
)

// Profile is a recording of one or more hosts.
type Profile struct {
	Hardware *xplane.Hardware // nil for the CPU

	hosts       []*host
	diagnostics diag.List
	parser      hlo.Parser
	totals      map[string]total      // by the programs' name
	ranked      []string              // those names, the longest running first
	anonymous   map[string]*anonymous // by the devices that it is summed over
	remarks     diag.List             // the profiler's own
}

// host is one file. Each process numbers its programs for itself.
type host struct {
	file     string
	programs []*program
	byName   map[string]*namesakes
	ops      []xplane.Op
	devices  []device
}

// device is what ran on one device. Ops are listed in order, as sums of floats depend on it.
type device struct {
	backend   filename.Backend
	usages    map[int32]*usage   // by op
	ops       map[uint64][]int32 // by program
	anonymous []kernelTime       // the ops that name no program
	runs      map[uint64]int     // by program, where runs are numbered
}

func newDevice(recorded xplane.Device, ops []xplane.Op) device {
	d := device{backend: recorded.Backend, usages: share(recorded.Events), ops: map[uint64][]int32{}, runs: map[uint64]int{}}
	for _, index := range slices.Sorted(maps.Keys(d.usages)) {
		switch op := ops[index]; {
		case !op.HasProgram:
			d.anonymous = append(d.anonymous, kernelTime{nameOf(op), d.usages[index].seconds()})
		case op.Owner == xplane.ByID:
			d.ops[op.Program] = append(d.ops[op.Program], index)
		}
	}
	seen := map[[2]uint64]bool{}
	for _, event := range recorded.Events {
		op := &ops[event.Op]
		if run := [2]uint64{op.Program, event.Run}; event.Run != 0 && op.Owner == xplane.ByID && !seen[run] {
			seen[run] = true
			d.runs[op.Program]++
		}
	}
	return d
}

type program struct {
	xplane.Program
	proto  *hloproto.Proto
	module *hlo.Module // once its name was asked for
}

// Open reads an .xplane.pb file, or the latest recording in the profiler's log folder or in an archive of it.
func Open(ctx context.Context, path string) (*Profile, error) {
	d, err := dump.OpenProfiles(ctx, path)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	p, err := Read(d.Profiles)
	if err != nil {
		return nil, err
	}
	p.diagnostics = d.Warnings
	return p, nil
}

// Read reads the files of one recording, one for each host.
func Read(files []*dump.File) (*Profile, error) {
	p := &Profile{anonymous: map[string]*anonymous{}}
	for _, file := range files {
		data, err := file.Bytes()
		if err == nil {
			err = p.add(file.Base, data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Base, err)
		}
	}
	p.rank()
	return p, nil
}

func (p *Profile) add(file string, data []byte) error {
	programs, err := xplane.Programs(data)
	if err != nil {
		return err
	}
	activity, err := xplane.ReadActivity(data)
	if err != nil {
		return err
	}
	if p.Hardware == nil {
		p.Hardware, err = xplane.ReadHardware(data)
		if err != nil {
			return err
		}
	}
	h := &host{file: file, ops: activity.Ops, byName: map[string]*namesakes{}}
	for _, embedded := range programs {
		one := &program{Program: embedded}
		h.programs = append(h.programs, one)
		if h.byName[one.Name] == nil {
			h.byName[one.Name] = new(namesakes)
		}
		h.byName[one.Name].all = append(h.byName[one.Name].all, one)
	}
	for _, device := range activity.Devices {
		h.devices = append(h.devices, newDevice(device, h.ops))
	}
	p.addRemarks(activity)
	p.hosts = append(p.hosts, h)
	return nil
}

// addRemarks passes on what the profiler says of its own recording, once for each kind, as every host may say the same.
func (p *Profile) addRemarks(activity *xplane.Activity) {
	add := func(d diag.Diagnostic) {
		if !slices.ContainsFunc(p.remarks, func(other diag.Diagnostic) bool { return other.Code == d.Code && other.Severity == d.Severity }) {
			p.remarks.Add(d)
		}
	}
	for _, text := range activity.Errors {
		add(diag.Warnf(CodeProfiler, "the profiler reports an error: %.400q", text))
	}
	for _, text := range activity.Warnings {
		if strings.Contains(strings.ToLower(text), "drop") {
			add(diag.Warnf(CodeDropped, "the profiler dropped events, so the time and the runs cover only a part of what ran: %.400q", text).
				WithHint("Record fewer steps"))
		} else {
			add(diag.Notef(CodeProfiler, "the profiler says: %.400q", text))
		}
	}
}

func (p *Profile) load(embedded *program) (err error) {
	embedded.proto, err = hloproto.Read(embedded.Proto)
	if err == nil {
		embedded.module, _, err = embedded.proto.Parse(&p.parser, nil)
	}
	return err
}
