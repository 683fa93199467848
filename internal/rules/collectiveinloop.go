package rules

import (
	"fmt"
	"slices"

	"xladump/internal/hlo"
)

// CollectiveInLoop is a collective that runs in each turn of a loop, where once would do.
const CollectiveInLoop Code = "collective-in-loop"

func collectiveInLoopRule() Rule {
	return Rule{
		Code: CollectiveInLoop, Topic: "collectives in loops", Needs: NeedsResult, inModule: collectiveInLoop,
		Looks: "A loop sends the same array in every turn, or all-reduces values only to add them to a running sum. It is not reported " +
			"if the array changes or is sliced by the loop's counter, as in a scanned FSDP model.",
		Why: "The bytes cross the links in each turn, where once would do.",
		Fix: "Gather the array once before the loop, if it fits: move the `all_gather` or a `jax.lax.with_sharding_constraint` there.",
	}
}

func collectiveInLoop(c *Compilation) []Finding {
	p := c.Result
	var repeated, summed worst
	same := invariance{}
	flow := newDataflow(p.Module)
	for in := range p.All() {
		if in.Collective() == "" || !repeats(in) {
			continue
		}
		sent := p.Cost().Once(in).SentBytes * p.Cost().Executions(in)
		trips, known := loopAround(in).TripCount()
		switch {
		case known && trips < 2:
		case !slices.ContainsFunc(in.Payload(), func(operand hlo.Instr) bool { return !same.holds(operand) }):
			repeated.add(in, sent)
		case in.Collective() == hlo.AllReduce && flow.onlySummed(in):
			summed.add(in, sent)
		}
	}
	return slices.Concat(
		c.needlessTurns(repeated, "on the same value each time", ""),
		c.needlessTurns(summed, "only to be added to a running sum", "Add up the local values in the loop, and call `jax.lax.psum` once after it."),
	)
}

// needlessTurns is the finding for collectives of which one execution in each loop would do.
func (c *Compilation) needlessTurns(w worst, why, fix string) []Finding {
	if w.total < large/4 {
		return nil
	}
	p := c.Result
	f := Finding{Source: lineOf(p, w.Instr), Fix: fix, Stake: Stake{Work: w.all}, Evidence: Collectives.about(p, w.Instr)}
	f.Message = fmt.Sprintf("%s runs %s %s, sending %s from each device", capitalised(string(w.Collective())), times(p, w.Instr), why, size(w.own)) + w.andOthers()
	if trips, known := loopAround(w.Instr).TripCount(); known {
		f.Stake.Part = 1 - 1/float64(trips)
	}
	if 2*c.saving(f.Stake).Seconds > c.Totals().sendingSeconds {
		f.Explains = []Code{WaitsForCollectives}
	}
	return []Finding{f}
}

// onlySummed reports whether a value does nothing but get added to state that its loop reads for nothing else.
func (d *dataflow) onlySummed(in hlo.Instr) bool {
	for _, use := range d.uses(in) {
		user := in.Module().At(in.Computation(), int(use.User))
		handsOn := user.Phase() == hlo.Done || user.Op() == hlo.GetTupleElement || user.Op() == hlo.Bitcast
		if handsOn && !d.onlySummed(user) || !handsOn && !d.accumulates(user) {
			return false
		}
	}
	return len(d.uses(in)) > 0
}

// accumulates reports whether an instruction adds to an element of its loop's state, and is that element's next value.
func (d *dataflow) accumulates(in hlo.Instr) bool {
	if !onlyAdds(in) || len(d.uses(in)) != 1 {
		return false
	}
	use := d.uses(in)[0]
	if !in.Module().At(in.Computation(), int(use.User)).IsRoot() {
		return false
	}
	for _, operand := range in.Operands {
		if k, isState := stateIndex(operand); isState && k == int(use.Operand) {
			return len(d.uses(operand)) == 1
		}
	}
	return false
}

func onlyAdds(in hlo.Instr) bool {
	if in.Op() != hlo.Fusion && in.Op() != hlo.Call {
		return slices.Contains([]hlo.Op{hlo.Add, hlo.Parameter, hlo.Bitcast, hlo.Convert}, in.Op())
	}
	for _, callee := range in.Callees() {
		for inner := range in.Module().In(int(callee)) {
			if !onlyAdds(inner) {
				return false
			}
		}
	}
	return true
}
