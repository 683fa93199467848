// Package facts holds what is known of one snapshot's instructions. Each fact is worked out in
// one of the packages below, when it is first asked for, and every command reads it from here.
// A fact that the dump cannot give is absent, with a diagnostic that says why.
package facts

import (
	"context"
	"sync"

	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/estimated"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
)

// Program is a snapshot with its facts. It is not safe for concurrent use.
type Program struct {
	*hlo.Module
	Outline *history.Outline
	Point   history.Point

	// Places has each instruction's line, stack, scope and phase.
	Places func() *source.Map
	// Cost has each instruction's executions, FLOPs, bytes and bytes sent. It and Schedule may be called from another goroutine.
	Cost func() *costmodel.Estimate
	// Schedule has the order of the kernels and transfers, from which [Program.Time] estimates.
	Schedule func() *estimated.Schedule

	reader  *lineage.Reader
	index   func() *source.Index
	carried *lineage.Carried
}

// New returns the facts of the module at a point. A command gets them from its session, which shares them.
func New(m *hlo.Module, o *history.Outline, at history.Point, reader *lineage.Reader, index func() *source.Index) *Program {
	cost := sync.OnceValue(func() *costmodel.Estimate { return costmodel.Of(m) })
	return &Program{
		Module: m, Outline: o, Point: at, reader: reader, index: index,
		Places:   sync.OnceValue(func() *source.Map { return index().Map(m) }),
		Cost:     cost,
		Schedule: sync.OnceValue(func() *estimated.Schedule { return estimated.ScheduleOf(m, cost()) }),
	}
}

// ReadAs returns the facts of another reading of the same snapshot, as from a proto that holds the constants which its text hides.
func (p *Program) ReadAs(m *hlo.Module) *Program {
	if m == p.Module {
		return p
	}
	return New(m, p.Outline, p.Point, p.reader, p.index)
}

// Lines returns a function that names the line of an instruction in any snapshot of the same compilation.
func (p *Program) Lines() func(hlo.Instr) string { return source.Lines(p.index) }

// Line returns the line that an instruction is put down to.
func (p *Program) Line(in hlo.Instr) source.Line { return p.Places().Line(in) }

// PlaceKernels works out the lines that take a search, which a caller can do while another core works out the cost.
func (p *Program) PlaceKernels() {
	for c := range p.Computations {
		if !p.IsFused(c) {
			for in := range p.In(c) {
				p.Line(in)
			}
		}
	}
}

// LineName returns an instruction's line as FILE:LINE, or "".
func (p *Program) LineName(in hlo.Instr) string { return p.Line(in).String() }

// Sources returns all lines whose work an instruction does, if they are several. Its trail may be nil.
func (p *Program) Sources(in hlo.Instr, trail *lineage.Trail) []string {
	lines := append(p.Places().Parts(in), trail.Merged()...)
	if len(lines) == 0 {
		return nil
	}
	names := source.Names(append(lines, p.Line(in)))
	if len(names) < 2 {
		return nil
	}
	return names
}

// Trace follows instructions through the compilation. It fails if the dump cannot be followed at all.
func (p *Program) Trace(ctx context.Context, request lineage.Request) (*lineage.Trails, error) {
	if p.carried != nil {
		return p.carried.Trails(), nil
	}
	return lineage.Trace(ctx, lineage.Compilation{Outline: p.Outline, Reader: p.reader, Index: p.index}, p.Point, request)
}

// Origins is Trace for an answer that stands without origins. Where there are none, a note says why.
func (p *Program) Origins(ctx context.Context, request lineage.Request) *lineage.Trails {
	trails, err := p.Trace(ctx, request)
	if err != nil {
		return &lineage.Trails{Notes: diag.List{diag.FromError(lineage.NoSnapshot, err)}}
	}
	return trails
}

// Adopt takes the trails that a walk has carried to this snapshot, so that its history is not read again.
func (p *Program) Adopt(carried *lineage.Carried) { p.carried = carried }
