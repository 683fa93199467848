package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/support/null"
)

// AddedWork is matmuls that a pass added to what the program asked for.
const AddedWork Code = "added-work"

// leastAdded is the share of the matmul FLOPs that a pass must add to matter.
const leastAdded = 0.05

func addedWorkRule() Rule {
	return Rule{
		Code: AddedWork, Topic: "work that a pass added", Needs: NeedsPasses, urgency: holdsBack, inModule: addedWork,
		Looks: "A pass after the partitioner adds 5% or more to the main module's matmul FLOPs, as pipelining or rematerialization can.",
		Why:   "Each run computes more than the program asks for. The pass may win that back in overlap or memory, or may not.",
		Fix:   "Time a run without it: turn off the flag that enables it, or name it in `--xla_disable_hlo_passes`.",
	}
}

func addedWork(c *Compilation) []Finding {
	first := c.firstPerDevice()
	end := c.Result
	if first == nil || end == nil || !grew(first, end, leastAdded/2) {
		return nil
	}
	before, after := c.bisect(first, (matmulsOf(first)+matmulsOf(end))/2)
	if after == nil || after.Point == c.End() || !c.IsPass(after.Point) || !grew(before, after, leastAdded/2) {
		return nil
	}
	// An expander only spells out work that was there, and an algorithm's further matmuls were asked for.
	pass := c.Steps[after.Point].Pass
	if strings.Contains(pass, "expander") || strings.Contains(pass, "algorithm") {
		return nil
	}
	added := min(matmulsOf(after)-matmulsOf(before), matmulsOf(end)-matmulsOf(first))
	part := added / matmulsOf(first)
	f := Finding{Source: mostGrown(before, after), Evidence: Evidence{Question: Cost, Step: c.Number(after.Point)}}
	f.Message = fmt.Sprintf("The pass %s adds %.1f%% to the matmul FLOPs that the program had before it", pass, 100*part)
	if strings.Contains(pass, "remat") {
		f.Fix = "XLA recomputes values because memory is short. Free some with a smaller batch or more sharding, or choose what is recomputed with `jax.checkpoint`."
	}
	f.Stake.Size = part / leastAdded
	f.Stake.Figures.FLOPs = added
	f.Stake.Figures.MatmulFLOPs = added
	return []Finding{f}
}

func matmulsOf(p *facts.Program) float64 { return p.Cost().Total.MatmulFLOPs }

// grew reports whether matmuls surely grew by a share, and not by taking the place of other arithmetic.
func grew(from, to *facts.Program, by float64) bool {
	a := from.Cost()
	b := to.Cost()
	// Work that only became countable, was there all along, and an uncounted loop may only have been unrolled.
	if a.High.MatmulFLOPs > a.Total.MatmulFLOPs && b.High.MatmulFLOPs == b.Total.MatmulFLOPs || uncounted(a)+uncounted(b) > 0 {
		return false
	}
	least := by * a.Total.MatmulFLOPs
	return least > 0 && b.Total.MatmulFLOPs-a.Total.MatmulFLOPs >= least && b.Total.FLOPs-a.Total.FLOPs >= least
}

// uncounted returns the number of loops whose length is not known.
func uncounted(cost *costmodel.Estimate) int {
	n := 0
	for _, loop := range cost.Loops {
		if loop.Trips == nil {
			n++
		}
	}
	return n
}

// firstPerDevice returns the earliest snapshot whose figures are one device's, or nil.
func (c *Compilation) firstPerDevice() *facts.Program {
	if c.At == nil {
		return nil
	}
	if c.Input != nil && c.Input.UnsplitDevices() == 0 {
		return c.Input
	}
	for at, step := range c.EachStep {
		if step.Pass == "spmd-partitioning" && c.IsPass(at) {
			return c.At(at)
		}
	}
	return nil
}

// bisect returns two neighbouring snapshots between which the matmul FLOPs rise above a level. It reads only a few.
func (c *Compilation) bisect(first *facts.Program, level float64) (before, after *facts.Program) {
	before = first
	after = c.Result
	for after.Point-before.Point > 1 {
		middle := c.At(before.Point + (after.Point-before.Point)/2)
		switch {
		case middle == nil:
			return nil, nil
		case matmulsOf(middle) > level:
			after = middle
		default:
			before = middle
		}
	}
	return before, after
}

// mostGrown returns the line whose matmul FLOPs grew most.
func mostGrown(before, after *facts.Program) null.String {
	growth := map[string]float64{}
	add := func(p *facts.Program, sign float64) {
		for in := range p.All() {
			if flops := p.Cost().Counted(in).MatmulFLOPs; flops > 0 {
				growth[p.LineName(in)] += sign * flops
			}
		}
	}
	add(before, -1)
	add(after, 1)
	return null.String(slices.MaxFunc(slices.Sorted(maps.Keys(growth)), func(a, b string) int { return cmp.Compare(growth[a], growth[b]) }))
}
