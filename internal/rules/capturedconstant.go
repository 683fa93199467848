package rules

import (
	"cmp"
	"fmt"

	"xladump/internal/history"
	"xladump/internal/hlo"
)

// CapturedConstant is a large array that is baked into the program, as one that a function closes over is.
const CapturedConstant Code = "captured-constant"

// slowsCompiling is the bytes of constants that matter however much memory the program has.
const slowsCompiling = 128 << 20

func capturedConstantRule() Rule {
	return Rule{
		Code: CapturedConstant, Topic: "closed-over arrays", Needs: NeedsProgram, inModule: capturedConstant,
		Looks: "The function closes over an array of 1 MiB or more, which so becomes a constant of the program.",
		Why:   "They are baked into the executable, which makes it slow to compile and to cache, and a new value compiles again.",
		Fix:   "Pass the array as an argument of the jitted function instead of closing over it.",
	}
}

// capturedConstant prefers the input, as constant folding makes large constants that the user never captured.
func capturedConstant(c *Compilation) []Finding {
	p := cmp.Or(c.Input, c.Result)
	var w worst
	for in := range p.All() {
		if in.Op() == hlo.Constant && in.Shape().Bytes() >= large/4 {
			w.add(in, float64(in.Shape().Bytes()))
		}
	}
	if !w.Valid() {
		return nil
	}
	message := fmt.Sprintf("A constant %s of %s is baked into the program", w.Shape().Plain(), size(w.own)) + w.andOthers()
	return []Finding{{
		Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Memory: w.total, Size: w.total / slowsCompiling},
		Evidence: Evidence{Question: Blame, Instruction: w.Name(), InInput: p.Point == history.Input},
	}}
}
