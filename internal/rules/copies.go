package rules

import (
	"fmt"

	"xladump/internal/analysis/blame"
	"xladump/internal/hlo"
)

// CopyForUpdate is a large array that is copied because its old value is read after an update in place.
const CopyForUpdate Code = "copy-for-update"

func copyForUpdateRule() Rule {
	return Rule{
		Code: CopyForUpdate, Topic: "copies for updates", Needs: NeedsResult, inModule: copyForUpdate,
		Looks: "You update an array of 4 MiB or more in place, outside any loop, but still read its old value. So XLA has to copy it " +
			"first.",
		Why: "The update costs the whole array and not only what changes, and the copy undoes what donation saved.",
		Fix: "Read from the updated array, or make the update depend on the read with `jax.lax.optimization_barrier`.",
	}
}

func copyForUpdate(c *Compilation) []Finding {
	p := c.Result
	var w worst
	copies := blame.NewCopies(p)
	for in := range p.All() {
		if !in.Is(hlo.Copy) || in.ResultShape().Bytes() < large || repeats(in) {
			continue
		}
		if copied := copies.Explain(in); copied != nil && copied.Reason == blame.KeepsOldValue {
			w.add(in, copied.Bytes)
		}
	}
	if !w.Valid() {
		return nil
	}
	message := fmt.Sprintf("%s is copied whole, moving %s%s, as its old value is still read when it is overwritten", w.ResultShape().Plain(), size(w.own), w.andOthers())
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Work: w.all}, Evidence: Evidence{Question: Blame, Instruction: w.Name()}}}
}
