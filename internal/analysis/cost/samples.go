package cost

import (
	"cmp"
	"slices"
	"strings"

	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/source"
	"xladump/internal/hlo"
	"xladump/internal/query"
)

// Sample is all work of one kind that has one stack.
type Sample struct {
	Stack                    []hlo.Location // from the innermost. A frame that is no line of Python has only a Function
	Path                     []string       // as in a tree of stacks
	Kind, Line, Scope, Phase string
	costmodel.Figures
	Seconds          float64 // measured, over the whole profile
	EstimatedSeconds float64 // in one run
	Parts            []Part  // a kernel can have several, and some in other samples
}

// Amounts are the figures that a flame graph can show: FLOPs, bytes, bytes sent, measured seconds and estimated seconds.
type Amounts [5]float64

// Plus returns the sum.
func (a Amounts) Plus(b Amounts) Amounts {
	for k := range a {
		a[k] += b[k]
	}
	return a
}

// Part is what one kernel adds to a sample.
type Part struct {
	Kernel  string
	ID      int // of the kernel, as a name can stand in several computations
	Amounts Amounts
}

// Amounts returns those of the whole sample.
func (s *Sample) Amounts() Amounts {
	return Amounts{s.FLOPs, s.Bytes, s.SentBytes, s.Seconds, s.EstimatedSeconds}
}

func (s *Sample) add(w *work) {
	s.Figures = s.Plus(w.Figures)
	s.Seconds += w.seconds
	s.EstimatedSeconds += w.forecast.Seconds
	if len(s.Parts) == 0 || s.Parts[len(s.Parts)-1].ID != w.Kernel.ID() {
		s.Parts = append(s.Parts, Part{Kernel: w.Kernel.Name(), ID: w.Kernel.ID()})
	}
	last := &s.Parts[len(s.Parts)-1]
	last.Amounts = last.Amounts.Plus(Amounts{w.FLOPs, w.Bytes, w.SentBytes, w.seconds, w.forecast.Seconds})
}

type sampleKey struct {
	row, kind string
	place     source.Place
}

func (l *lister) sampleQuery(by query.By) query.Query[*work, sampleKey, Sample] {
	rowOf := l.keyOf(by)
	return query.Query[*work, sampleKey, Sample]{
		Key: func(w *work) sampleKey { return sampleKey{rowOf(w), w.kind, w.Place} },
		New: func(key sampleKey, w *work) Sample {
			return Sample{
				Stack: key.stack(by), Path: w.Path(), Kind: w.kind,
				Line: w.Key(query.ByLine), Scope: w.Key(query.ByScope), Phase: w.Key(query.ByPhase),
			}
		},
		Add: (*Sample).add,
	}
}

// stack is the Python frames, for samples by line or by stack. Otherwise it is the scopes and then
// the line, with a pass or a phase above them, or an instruction or an opcode below.
func (key sampleKey) stack(by query.By) []hlo.Location {
	var stack []hlo.Location
	line := key.place.Line.Location()
	line.Function = key.place.Key(query.ByLine)
	if by == query.ByLine || by == query.ByStack {
		for _, f := range slices.Backward(key.place.Line.Frames()) {
			// Old dumps name no functions, and there the line stands in for one.
			stack = append(stack, hlo.Location{File: f.File, Line: f.Line, Function: cmp.Or(f.Function, f.Name)})
		}
		if stack == nil {
			stack = append(stack, line)
		}
		return stack
	}
	if by == query.ByInstruction || by == query.ByOpcode {
		stack = append(stack, hlo.Location{Function: key.row})
	}
	stack = append(stack, line)
	for _, scope := range slices.Backward(strings.Split(key.place.Key(query.ByScope), "/")) {
		stack = append(stack, hlo.Location{Function: scope})
	}
	if by == query.ByPass || by == query.ByPhase {
		stack = append(stack, hlo.Location{Function: key.row})
	}
	return stack
}
