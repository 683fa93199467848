package rules

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/analysis/passes"
	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/pipeline"
)

// Fixpoint is a pipeline that XLA reran without its ever settling, which slows compiling.
const Fixpoint Code = "fixpoint"

func fixpointRule() Rule {
	return Rule{
		Code: Fixpoint, Topic: "pipelines that never settle", Needs: NeedsPasses, inModule: fixpoint,
		Looks: "XLA repeated a pipeline until it reached its limit, or the passes in that pipeline undo each other.",
		Why:   "Each round costs compile time and gains nothing.",
		Fix:   "Disable one of its passes with `--xla_disable_hlo_passes`, and report it to XLA.",
	}
}

func fixpoint(c *Compilation) []Finding {
	if c.Files.IsHelper() {
		return nil
	}
	for p := range c.Tree.Pipelines {
		message := ""
		switch r := passes.RerunOf(c.Verdicts, p); {
		case r != nil && r.Fixpoint == passes.Cycle:
			message = fmt.Sprintf("The pipeline %s ran %d times and never settled: %s undo each other", p.Name, len(p.Iterations), english.WordSeries(r.CyclePasses, "and"))
		case r != nil && r.HitLimit:
			message = fmt.Sprintf("XLA gave up on the pipeline %s after %d rounds, while it still reported changes", p.Name, len(p.Iterations))
		default:
			continue
		}
		evidence := Evidence{Question: Tree, Name: p.Name, Step: c.Number(c.lastChange(p.Iterations))}
		return []Finding{{Message: message, Stake: sizeable(), Evidence: evidence}}
	}
	return nil
}

// lastChange returns the last step of a pipeline that changed the program, or else its first.
func (c *Compilation) lastChange(rounds []pipeline.Iteration) history.Point {
	at := history.Point(rounds[len(rounds)-1].Last)
	for at > history.Point(rounds[0].First) && c.Verdicts.At(at).Verdict != hlodiff.Changed {
		at--
	}
	return at
}
