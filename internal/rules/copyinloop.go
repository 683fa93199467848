package rules

import (
	"fmt"

	"xladump/internal/analysis/blame"
	"xladump/internal/hlo"
)

// CopyInLoop is a large array that is copied in each turn of a loop.
const CopyInLoop Code = "copy-in-loop"

func copyInLoopRule() Rule {
	return Rule{
		Code: CopyInLoop, Topic: "copies in loops", Needs: NeedsResult, inModule: copyInLoop,
		Looks: "XLA copies a whole array in each turn of a loop of yours. It is not reported in JAX's own loops, such as that of the " +
			"random number generator.",
		Why: "Each turn moves the whole array, where an update in place would move only what changes.",
		Fix: "Read what you need of the old value before `.at[].set()` or `dynamic_update_slice`, and use only the new one after it.",
	}
}

func copyInLoop(c *Compilation) []Finding {
	p := c.Result
	var w worst
	copies := blame.NewCopies(p)
	loops := copyingLoops{}
	for in := range p.All() {
		if in.Is(hlo.Copy) && in.ResultShape().Bytes() >= large/64 && repeats(in) {
			if copied := copies.Explain(in); copied != nil && !copied.Fused && isAvoidable(in, copied, loops.of(loopAround(in))) {
				w.add(in, copied.Bytes)
			}
		}
	}
	if w.total < max(large, share*p.Cost().Total.Bytes) {
		return nil
	}
	message := fmt.Sprintf("%s is copied %s, moving %s", w.ResultShape().Plain(), times(p, w.Instr), size(w.own)) + w.andOthers()
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Work: w.all}, Evidence: Evidence{Question: Blame, Instruction: w.Name()}}}
}

// isAvoidable leaves out prefetches, the transposing of a loop's temporaries, and all in a loop that is not the user's.
func isAvoidable(in hlo.Instr, copied *blame.Copy, loop copyingLoop) bool {
	if copied.Reason == blame.ChangesMemory || loop.isOwn {
		return false
	}
	return copied.Reason != blame.ChangesLayout || loop.carries[in.ResultShape().Plain()]
}

// copyingLoop is what the copies in one loop ask of it.
type copyingLoop struct {
	isOwn   bool
	carries map[hlo.Shape]bool // without layouts
}

// copyingLoops reads each loop's shape once, as it can have thousands of arrays, and a copy of each.
type copyingLoops map[hlo.Instr]copyingLoop

func (states copyingLoops) of(loop hlo.Instr) copyingLoop {
	state, known := states[loop]
	if !known {
		state = copyingLoop{ownLoop(loop), map[hlo.Shape]bool{}}
		for _, array := range loop.Shape().Arrays() {
			state.carries[array.Plain()] = true
		}
		states[loop] = state
	}
	return state
}
