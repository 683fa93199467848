package rules

import (
	"github.com/dustin/go-humanize"

	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/history"
	"xladump/internal/hlo"
)

// This file has what the rules say of work that they saw, in the input or in the result.

const (
	selectOp  hlo.Op = "select"
	reverseOp hlo.Op = "reverse"
)

func flopsText(n float64) string { return humanize.SIWithDigits(n, 1, "FLOP") }

// blameOf returns the evidence that shows one instruction.
func blameOf(p *facts.Program, in hlo.Instr) Evidence { return Blame.about(p, in) }

// about returns the evidence that is an instruction's place in the question's answer.
func (q Question) about(p *facts.Program, in hlo.Instr) Evidence {
	return Evidence{Question: q, Instruction: in.Name(), InInput: p.Point == history.Input && p.Point != p.Outline.End()}
}

// onOneDevice returns one device's part of work that was seen in the input, as far as the result still does it.
func (c *Compilation) onOneDevice(work costmodel.Figures) costmodel.Figures {
	all := c.Input.Cost().Total
	if c.Result == nil || all.FLOPs == 0 {
		return work
	}
	return work.Times(min(1, c.Result.Cost().Total.FLOPs/all.FLOPs))
}

// arithmetic returns a function that gives the FLOPs of one execution of an instruction, with all that it runs.
func arithmetic(p *facts.Program) func(hlo.Instr) costmodel.Figures {
	inside := make([]costmodel.Figures, len(p.Computations))
	of := func(in hlo.Instr) costmodel.Figures {
		work := p.Cost().Once(in)
		for call := range in.Calls {
			switch call.Role {
			case hlo.CallBody:
				work = work.Plus(inside[call.Callee])
			case hlo.LoopBody:
				trips, known := in.TripCount()
				if !known {
					trips = 1
				}
				work = work.Plus(inside[call.Callee].Times(float64(trips)))
			default: // Once has the rest, or it may not run
			}
		}
		return costmodel.Figures{FLOPs: work.FLOPs, MatmulFLOPs: work.MatmulFLOPs}
	}
	for c := range p.BottomUp() {
		for in := range p.In(c) {
			inside[c] = inside[c].Plus(of(in))
		}
	}
	return of
}
