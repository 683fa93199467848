package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/facts/buffers"
	"xladump/internal/filename"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/session"
)

// Shapes is what a snapshot's shapes say of memory. They leave out padding, and
// do not tell which arrays are live at once.
type Shapes struct {
	At            string  `json:"at"` // the snapshot
	ArgumentBytes int64   `json:"argument_bytes"`
	OutputBytes   int64   `json:"output_bytes"`
	AliasedBytes  int64   `json:"aliased_bytes"` // of arguments whose memory an output takes over
	HostBytes     int64   `json:"host_bytes"`    // the part of the arguments and outputs that is on the host
	Arrays        []Array `json:"largest_arrays"`
	OmittedArrays int     `json:"omitted_arrays"`
}

// Array is an array that the program takes, computes or carries through a loop.
type Array struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	Shape  string `json:"shape"`
	Holds  string `json:"holds"`
	Source string `json:"source,omitempty"`
}

// fromShapes answers as far as the latest snapshot can. why says that there is no buffer assignment.
func fromShapes(ctx context.Context, s *session.Session, o *history.Outline, options Options, why error) (*Report, error) {
	p, err := s.ProgramAt(ctx, o, o.Latest())
	if err != nil {
		return nil, why
	}
	m := p.Module
	shapes := &Shapes{At: p.Snapshot(), OutputBytes: m.Root(m.Entry).Shape().Bytes()}
	aliased, _ := m.Donated()
	for _, in := range m.Parameters(m.Entry) {
		for path, array := range in.Shape().Leaves {
			shapes.ArgumentBytes += array.Bytes()
			if aliased[hlo.Alias{Parameter: in.ParameterNumber(), Path: path}] {
				shapes.AliasedBytes += array.Bytes()
			}
		}
	}
	shapes.HostBytes = hostBytes(m, o.Backend, aliased)
	var largest []array
	largest, shapes.OmittedArrays = query.Top(arraysOf(m), options.Limit)
	for _, a := range largest {
		shapes.Arrays = append(shapes.Arrays, Array{a.name, a.bytes, string(a.shape.Plain()), describe(a.producer), sourceOf(p, a.producer)})
	}
	report := &Report{Identity: o.Identity, Shapes: shapes, UnsplitDevices: p.UnsplitDevices(), Notes: p.Unpartitioned().About(o.Selector)}
	if options.By != "" || options.Sharing {
		report.lacks = why
	}
	report.setFit(s.Device(o))
	report.setUndonated(Undonated(m), options.Limit)
	report.Notes.Add(diag.Warnf(buffers.NoAssignment, "These sizes come from shapes alone, with no padding, total or peak, as %v.", why).About(o.Selector))
	return report, nil
}

// hostBytes returns the bytes of the arguments and outputs that are on the host, with a donated argument and its output as one.
// It reads the header, as the instructions have no memory space before XLA assigns layouts.
func hostBytes(m *hlo.Module, backend filename.Backend, aliased map[hlo.Alias]bool) int64 {
	layout := strings.TrimSuffix(strings.TrimPrefix(m.HeaderAttr("entry_computation_layout"), "{"), "}")
	arguments, outputs, ok := strings.Cut(layout, "->")
	if !ok {
		return 0
	}
	arrays := hlo.Shape(outputs).Arrays()
	for number, argument := range hlo.Shape(arguments).Members() {
		for path, array := range argument.Leaves {
			if !aliased[hlo.Alias{Parameter: number, Path: path}] {
				arrays = append(arrays, array)
			}
		}
	}
	var total int64
	for _, array := range arrays {
		if buffers.IsHostSpace(backend, array.MemorySpace()) {
			total += array.Bytes()
		}
	}
	return total
}

type array struct {
	name     string
	shape    hlo.Shape
	bytes    int64
	producer hlo.Instr
}

// arraysOf lists the arrays that need memory of their own, the largest first. One that a loop carries is listed once, as the loop's.
func arraysOf(m *hlo.Module) []array {
	var arrays []array
	listed := map[hlo.Instr]bool{}
	for c := range m.TopDown() {
		if call, called := m.Caller(c); c != m.Entry && (!called || !call.Role.Scheduled()) {
			continue
		}
		for in := range m.Sorted(c) {
			if !in.Phase().Begins() || in.Has(hlo.Free) && !in.IsArgument() && in.Op() != hlo.Constant {
				continue
			}
			var producers []hlo.Instr
			for path, shape := range in.ResultShape().Leaves {
				_, indices := hlo.SplitElement(path)
				if producer, ok := in.Element(indices); ok && !listed[producer] {
					arrays = append(arrays, array{in.Name() + strings.TrimSuffix(path, "{}"), shape, shape.Bytes(), producer})
					producers = append(producers, producer)
				}
			}
			for _, producer := range producers {
				listed[producer] = true
			}
		}
	}
	slices.SortStableFunc(arrays, func(a, b array) int { return cmp.Compare(b.bytes, a.bytes) })
	return arrays
}
