package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"xladump/internal/facts"
	"xladump/internal/facts/source"
	"xladump/internal/hlo"
)

// ScanWithoutRemat is a differentiated scan that keeps every turn's intermediates.
const ScanWithoutRemat Code = "scan-without-remat"

func scanWithoutRematRule() Rule {
	return Rule{
		Code: ScanWithoutRemat, Topic: "scans without remat", Needs: NeedsResult, inModule: scanWithoutRemat,
		Looks: "You take the gradient of a `scan` that has no `jax.checkpoint`, and it saves at least three times what its carry would " +
			"take. It is not reported if a checkpoint policy chooses what to save.",
		Why: "The intermediates of all turns are held at once. With remat only each turn's carry is, at the price of running the forward pass again.",
		Fix: "Wrap the scan's body in jax.checkpoint: lax.scan(jax.checkpoint(f), ...).",
	}
}

func scanWithoutRemat(c *Compilation) []Finding {
	const (
		leastTrips = 4
		leastTimes = 3
	)
	p := c.Result
	flow := newDataflow(p.Module)
	var (
		w       worst
		message string
	)
	for loop := range p.All() {
		if !loop.Is(hlo.While) {
			continue
		}
		trips, known := loop.TripCount()
		if !known || trips < leastTrips {
			continue
		}
		stacked, carried := loopState(loop, trips)
		residuals := residualBytes(p, flow, loop, stacked)
		var carry float64
		for _, in := range carried {
			carry += in.Shape().Size().Bytes
		}
		// With remat there would still be each turn's carry, and one turn's intermediates.
		saved := residuals - float64(trips)*carry - residuals/float64(trips)
		if saved <= 0 || residuals < leastTimes*float64(trips)*carry {
			continue
		}
		w.add(loop, saved)
		if w.Instr == loop {
			message = fmt.Sprintf("A scan of %s turns keeps %s for the backward pass, though its carry has %s", humanize.Comma(trips), size(residuals), size(carry))
		}
	}
	if !w.Valid() {
		return nil
	}
	// Two scans need not hold their residuals at the same time, so only the largest counts.
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Memory: w.own}, Evidence: MemoryUse.about(p, w.Instr)}}
}

// residualBytes adds up the stacks on the device that go to a backward loop which recomputes nothing.
func residualBytes(p *facts.Program, flow *dataflow, loop hlo.Instr, stacked map[int]hlo.Instr) (bytes float64) {
	plain := map[hlo.Instr]bool{}
	isPlainBackward := func(r hlo.Instr) bool {
		if _, seen := plain[r]; !seen {
			plain[r] = r.Is(hlo.While) && hasPhase(p, r, source.Backward) && !hasPhase(p, r, source.Recompute)
		}
		return plain[r]
	}
	for _, element := range slices.Sorted(maps.Keys(stacked)) {
		readers, _ := flow.readersOf(loop, element, rearranges)
		if shape := stacked[element].Shape(); slices.ContainsFunc(readers, isPlainBackward) {
			bytes += shape.Size().Bytes - shape.HostBytes()
		}
	}
	return bytes
}

// hasPhase goes by the body, as a pass that rebuilds a loop may drop its metadata.
func hasPhase(p *facts.Program, loop hlo.Instr, phase source.Phase) bool {
	body, ok := loop.Callee(hlo.LoopBody)
	if !ok {
		return false
	}
	for in := range p.In(body) {
		if holds(in, func(inner hlo.Instr) bool { return p.Places().Place(inner).Phase == phase }) {
			return true
		}
	}
	return false
}
