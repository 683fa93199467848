package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"xladump/internal/analysis/memory"
	"xladump/internal/hlo"
)

// NotDonated is an argument whose memory an output of the same shape could take over.
const NotDonated Code = "not-donated"

func notDonatedRule() Rule {
	return Rule{
		Code: NotDonated, Topic: "donation", Needs: NeedsProgram, inModule: notDonated,
		Looks: "An argument has the shape of an output, as a model's state does, and is not donated. It is not reported if the output is" +
			" a gradient, or for TensorFlow, which cannot donate.",
		Why: "The old and the new state are in memory at the same time.",
		Fix: "If the caller does not use them again, name them in `jax.jit(..., donate_argnums=...)`.",
	}
}

func notDonated(c *Compilation) []Finding {
	p := c.latest()
	if isTensorFlow(p.Module) {
		return nil
	}
	gradients := gradientShapes(cmp.Or(c.Input, p).Module)
	if p.Partitions() > 1 {
		gradients = gradientShapes(p.Module) // the input's shapes are not one device's
	}
	candidates := slices.DeleteFunc(memory.Undonated(p.Module), func(u memory.Donatable) bool { return gradients[hlo.Shape(u.Shape)] })
	total := 0.0
	for _, u := range candidates {
		total += float64(u.Bytes)
	}
	if total < large {
		return nil
	}
	what := fmt.Sprintf("Argument %s (%s) has", candidates[0].Name, candidates[0].Shape)
	if len(candidates) > 1 {
		what = fmt.Sprintf("Argument %s and %s more each have", candidates[0].Name, humanize.Comma(int64(len(candidates)-1)))
	}
	message := fmt.Sprintf("%s an output's shape; if not needed after the call, donating could save %s", what, size(total))
	parameters := p.Parameters(p.Entry)
	argument := parameters[min(candidates[0].Parameter, len(parameters)-1)]
	return []Finding{{Message: message, Source: lineOf(p, argument), Stake: Stake{Memory: total}, Evidence: MemoryUse.about(p, argument)}}
}

// gradientShapes tells for each output's shape whether all such outputs come from the backward pass.
// Whoever asks for a gradient still needs the argument, to update it.
func gradientShapes(m *hlo.Module) map[hlo.Shape]bool {
	root := m.Root(m.Entry)
	outputs := []hlo.Instr{root}
	if root.Op() == hlo.Tuple {
		outputs = nil
		for _, output := range root.Operands {
			outputs = append(outputs, output)
		}
	}
	gradients := map[hlo.Shape]bool{}
	for _, output := range outputs {
		shape := output.Shape().Plain()
		others, seen := gradients[shape]
		gradients[shape] = (others || !seen) && strings.Contains(passedOn(output).OpName(), "transpose(jvp(")
	}
	return gradients
}
