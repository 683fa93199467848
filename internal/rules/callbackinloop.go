package rules

import (
	"xladump/internal/facts/costmodel"
	"xladump/internal/filename"
	"xladump/internal/hlo"
)

// CallbackInLoop is a call to Python in each turn of a loop that does little else.
const CallbackInLoop Code = "callback-in-loop"

func callbackInLoopRule() Rule {
	return Rule{
		Code: CallbackInLoop, Topic: "callbacks in loops", Needs: NeedsProgram, inModule: callbackInLoop,
		Looks: "A loop calls back into Python 500 times or more, or an unknown number of times. It does about a millisecond of work or " +
			"less between the calls. It is not reported for a call under a `cond`, or after the loop.",
		Why: "Each jax.debug.print, pure_callback or io_callback stops the program until Python has run.",
		Fix: "Return the values from lax.scan and handle them afterwards, or call back only every nth turn, under lax.cond.",
	}
}

func callbackInLoop(c *Compilation) []Finding {
	const leastCalls = 500
	p := c.latest()
	// These are roughly a millisecond's work, beside which a callback no longer matters.
	enough := costmodel.Figures{FLOPs: 1e8, Bytes: 2e7}
	if c.Backend == filename.GPU || c.Backend == filename.TPU {
		enough = costmodel.Figures{FLOPs: 1e11, Bytes: 1e9}
	}
	var w worst
	for in := range p.All() {
		if !callsPython(in) {
			continue
		}
		calls, open := certainRuns(in)
		each := p.Cost().Total.Times(1 / max(1, p.Cost().Executions(in)))
		if !open && calls < 2 || each.FLOPs > enough.FLOPs || each.Bytes > enough.Bytes {
			continue
		}
		if open {
			calls = max(calls, leastCalls)
		}
		w.add(in, calls)
	}
	if !w.Valid() {
		return nil
	}
	message := "Python is called back " + times(p, w.Instr) + ", with little work between the calls"
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Size: w.total / leastCalls}, Evidence: blameOf(p, w.Instr)}}
}

// callsPython knows the custom calls of the CPU and the GPU, and a TPU's send to the host.
func callsPython(in hlo.Instr) bool {
	if in.Is(hlo.Send) {
		return in.CrossesToHost()
	}
	return in.CallsPython()
}

// certainRuns counts the turns of the loops around an instruction, as far as the nearest branch. open is set if one has no known length.
func certainRuns(in hlo.Instr) (runs float64, open bool) {
	runs = 1
	m := in.Module()
	for call, called := m.Caller(in.Computation()); called && call.Role != hlo.Branch; call, called = m.Caller(call.Caller.Computation()) {
		if call.Role != hlo.LoopBody && call.Role != hlo.LoopCondition {
			continue
		}
		trips, known := call.Caller.TripCount()
		open = open || !known
		if known {
			runs *= float64(trips)
		}
	}
	return runs, open
}
