package rules

import (
	"fmt"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"xladump/internal/hlo"
)

// SerialMap is a long loop over small items that do not depend on each other.
const SerialMap Code = "serial-map"

func serialMapRule() Rule {
	return Rule{
		Code: SerialMap, Topic: "loops over independent items", Needs: NeedsInput, inModule: serialMap,
		Looks: "A loop such as `lax.map` handles 10,000 or more small, independent items one by one. It carries only its counter, writes" +
			" one slice in each turn, and reads none back. It has no branch, no side effect, and no array of its own over 16 KiB. It " +
			"is not reported if the CPU backend compiles it into one kernel.",
		Why: "Each turn launches its own tiny kernels, one after another, where one kernel could do all items at once.",
		Fix: "Use jax.vmap or whole-array operations, or give lax.map a batch_size.",
	}
}

func serialMap(c *Compilation) []Finding {
	const leastTrips = 10_000
	p := c.Input
	flow := newDataflow(p.Module)
	remaining := sync.OnceValue(func() map[int64]bool { return launchedLoops(c.latest().Module) })
	var w worst
	for loop := range p.All() {
		if !loop.Is(hlo.While) {
			continue
		}
		if trips, known := loop.TripCount(); known && trips >= leastTrips && isSmallMap(flow, loop, trips) && remaining()[trips] {
			w.add(loop, float64(trips))
		}
	}
	if !w.Valid() {
		return nil
	}
	message := fmt.Sprintf("A loop handles %s small items one at a time, though none depends on another", humanize.Comma(int64(w.own)))
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Size: w.total / leastTrips}, Evidence: blameOf(p, w.Instr)}}
}

// launchedLoops returns the lengths of the loops whose kernels are launched one by one.
func launchedLoops(m *hlo.Module) map[int64]bool {
	lengths := map[int64]bool{}
	for in := range m.All() {
		if !in.Is(hlo.While) {
			continue
		}
		if call, called := m.Caller(in.Computation()); called && strings.Contains(call.Caller.Attr("frontend_attributes"), "xla_cpu_small_call") {
			continue
		}
		if trips, known := in.TripCount(); known {
			lengths[trips] = true
		}
	}
	return lengths
}

func isSmallMap(flow *dataflow, loop hlo.Instr, trips int64) bool {
	const largestItem = 16 << 10
	stacked, carried := loopState(loop, trips)
	if len(stacked) == 0 || len(carried) != 1 || carried[0].Shape().IsFloat() || carried[0].Shape().Elements() != 1 {
		return false
	}
	body, _ := loop.Callee(hlo.LoopBody)
	hinders := func(in hlo.Instr) bool {
		switch in.Op() {
		case hlo.While, hlo.Conditional, hlo.CustomCall, hlo.Send, hlo.Outfeed:
			return true
		case hlo.Parameter, hlo.GetTupleElement, hlo.Tuple, hlo.DynamicUpdateSlice, hlo.Constant:
			return false
		default:
			return in.Shape().Bytes() > largestItem
		}
	}
	for in := range flow.In(body) {
		if holds(in, hinders) {
			return false
		}
		if in.Op() != hlo.Parameter {
			continue
		}
		for element := range stacked {
			readers, _ := flow.readersOf(in, element, rearranges)
			if len(readers) != 1 || !readers[0].Is(hlo.DynamicUpdateSlice) {
				return false
			}
		}
	}
	return true
}
