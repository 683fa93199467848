package rules

import (
	"context"
	"fmt"

	"xladump/internal/analysis/recompile"
	"xladump/internal/session"
)

// Recompiles is a function that is compiled again and again.
const Recompiles Code = "recompiles"

// keepsRecompiling is how often a function is compiled again before that is more than a last, smaller batch and an evaluation.
const keepsRecompiling = 3

func recompilesRule() Rule {
	return Rule{
		Code: Recompiles, Topic: "recompilations", inDump: recompiles,
		Looks: "A function of yours was compiled again three times or more. It is not reported for one more compilation, as for a last, " +
			"short batch.",
		Why: "The device idles through each compilation.",
		Fix: "Call `jax.jit` once, pass what changes as an array, not as a static argument or a closed-over value, and pad shapes to a few sizes.",
	}
}

func recompiles(ctx context.Context, s *session.Session, sel *session.Selection) []Finding {
	if len(sel.Outlines) <= keepsRecompiling {
		return nil
	}
	report, err := recompile.Analyse(ctx, s, sel)
	if err != nil {
		return nil // no input can be read, which the listing warns of
	}
	var findings []Finding
	for _, g := range report.Recompiled() {
		if g.Recompilations < keepsRecompiling {
			break
		}
		message := fmt.Sprintf("%s was compiled %d times", g.Name, len(g.Compilations))
		if len(g.Advice) > 0 {
			message += ". " + capitalised(g.Advice[0])
		}
		findings = append(findings, Finding{
			Module: g.Compilations[0].Selector, Message: message, Source: g.Source,
			Stake: Stake{Size: float64(g.Recompilations) / keepsRecompiling}, Evidence: Evidence{Question: Recompile, Name: g.Name},
		})
	}
	return findings
}
