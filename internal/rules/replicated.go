package rules

import (
	"cmp"
	"fmt"

	"xladump/internal/facts"
	"xladump/internal/history"
	"xladump/internal/hlo"
)

// Replicated is a large array that every device holds whole.
const Replicated Code = "replicated"

func replicatedRule() Rule {
	return Rule{
		Code: Replicated, Topic: "replicated arrays", Needs: NeedsProgram, inModule: replicated,
		Looks: "An array of 4 MiB or more is whole on every device of a mesh. It is an argument, or has a sharding constraint.",
		Why:   "Each device spends memory on all of the array, where a shard would do.",
		Fix:   "Shard it over a mesh axis, with `jax.device_put(x, NamedSharding(mesh, P(...)))` or `in_shardings`.",
	}
}

// replicated takes arguments from the result, where the compiler has settled their shardings, and all else from the input.
func replicated(c *Compilation) []Finding {
	p := c.latest()
	devices := p.Partitions()
	if devices < 2 {
		return nil
	}
	var w worst
	arguments := p.Parameters(p.Entry)
	for _, in := range arguments {
		if isLargeAndWhole(in) {
			w.add(in, float64(in.Shape().Bytes()))
		}
	}
	if in := largestWholeArray(c.Input, arguments); in.Valid() {
		w.add(in, float64(in.Shape().Bytes()))
	}
	if !w.Valid() {
		return nil
	}
	if w.Module() != p.Module {
		p = c.Input
	}
	what := "An array"
	if w.Op() == hlo.Parameter {
		what = "Argument " + cmp.Or(w.OpName(), w.Name())
	}
	saved := w.total * float64(devices-1) / float64(devices)
	message := fmt.Sprintf("%s (%s, %s) is whole on each of %d devices", what, w.Shape().Plain(), size(w.own), devices) + w.andOthers() +
		"; sharding could save " + size(saved) + " on each"
	return []Finding{{
		Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Memory: saved},
		Evidence: Evidence{Question: Blame, Instruction: w.Name(), InInput: p.Point == history.Input},
	}}
}

func isLargeAndWhole(in hlo.Instr) bool {
	placement, ok := in.Placement()
	return ok && placement.Replicated() && in.Shape().Bytes() >= large
}

// largestWholeArray returns the largest replicated array that is not one of the arguments under another name.
// One in a loop is left out, as that is FSDP's layer in use.
// Only one counts, as the input does not show which of them are in memory at the same time.
func largestWholeArray(input *facts.Program, arguments []hlo.Instr) (largest hlo.Instr) {
	if input == nil {
		return largest
	}
	// An array of an argument's shape is that argument marked again, or the output that takes its place.
	counted := map[hlo.Shape]bool{}
	for _, argument := range arguments {
		if isLargeAndWhole(argument) {
			counted[argument.Shape().Plain()] = true
		}
	}
	for in := range input.All() {
		if in.Op() == hlo.Parameter || in.Op() == hlo.Constant || !isLargeAndWhole(in) || repeats(in) {
			continue
		}
		if (!largest.Valid() || in.Shape().Bytes() > largest.Shape().Bytes()) && !counted[in.Shape().Plain()] {
			largest = in
		}
	}
	return largest
}
