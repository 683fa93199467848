package rules

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"xladump/internal/hlo"
)

// FusionGrowth is a program that fusion has made many times larger.
const FusionGrowth Code = "fusion-growth"

func fusionGrowthRule() Rule {
	return Rule{
		Code: FusionGrowth, Topic: "growth by fusion", Needs: NeedsResult, inModule: fusionGrowth,
		Looks: "Fusion has made the program five times as large, and at least 5,000 instructions long. Most of them compute again what " +
			"another fusion already does.",
		Why: "Each fusion takes in the whole chain of cheap operations before it, so the code to compile grows with the square of the chain's length.",
		Fix: "Put the repeated step in lax.scan or lax.fori_loop, whose turns are not fused with each other.",
	}
}

func fusionGrowth(c *Compilation) []Finding {
	const (
		leastInstructions = 5000
		leastTimes        = 5
	)
	p := c.Result
	if c.Input == nil || p.Len() < max(leastInstructions, leastTimes*c.Input.Len()) {
		return nil
	}
	before := inlinedSizes(c.Input.Module)[c.Input.Entry]
	if float64(p.Len()) < leastTimes*before {
		return nil
	}
	var (
		w     worst
		again int
		work  int
	)
	values := p.Values()
	copies := map[uint64]int{}
	for in := range p.All() {
		if in.NumOperands() == 0 || in.Is(hlo.Broadcast) || values.IsPlumbing(in) {
			continue
		}
		work++
		value := values.Of[in.ID()]
		if copies[value] > 0 && in.IsFused() {
			again++
			if float64(copies[value]) > w.own {
				w.add(in, float64(copies[value]))
			}
		}
		copies[value]++
	}
	if 2*again <= work {
		return nil
	}
	message := fmt.Sprintf("The program grew from %s instructions to %s, of which %s are copies that fusion made; that slows compiling",
		humanize.Comma(int64(before)), humanize.Comma(int64(p.Len())), humanize.Comma(int64(again)))
	return []Finding{{
		Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Size: float64(p.Len()) / leastInstructions},
		Evidence: Fusions.about(p, w.Instr), Explains: []Code{DuplicatedProducer, UnrolledLoop},
	}}
}
