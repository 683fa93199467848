package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"xladump/internal/facts/costmodel"
	"xladump/internal/hlo"
)

// CondUnderVmap is a cond or a switch that vmap has turned into a select of all its branches.
const CondUnderVmap Code = "cond-under-vmap"

func condUnderVmapRule() Rule {
	return Rule{
		Code: CondUnderVmap, Topic: "cond under vmap", Needs: NeedsInput, inModule: condUnderVmap,
		Looks: "You call `lax.cond` or `lax.switch` under `vmap`, so JAX runs every branch and selects afterwards. It is reported if " +
			"that costs a million FLOPs more for each item than the cheapest branch. It is not reported for `jnp.where`, for work " +
			"that a gradient also reads, or inside JAX's own functions, such as `expm`.",
		Why: "Every item pays for every branch. What is at stake is the most that can be saved, when all items take the cheapest.",
		Fix: "Use lax.map in place of vmap, so that each item runs one branch, or give the whole batch one predicate.",
	}
}

// branch is one side of the selects that share an index.
type branch struct {
	index hlo.Instr
	bound string // the side is for indices under this constant, or for the rest if it is ""
}

func condUnderVmap(c *Compilation) []Finding {
	const leastForEachItem = 1e6
	p := c.Input
	flopsOf := sync.OnceValue(func() func(hlo.Instr) costmodel.Figures { return arithmetic(p) })
	var (
		w     worst
		saved costmodel.Figures
		items int64
	)
	for computation := range p.Computations {
		for _, choice := range choicesIn(p.Module, computation, flopsOf) {
			batch := choice.index.Shape().Elements()
			extra := choice.beyondCheapest()
			if extra.FLOPs < leastForEachItem*float64(batch) || isJAXsChoice(choice.Instr) {
				continue
			}
			extra = extra.Times(p.Cost().Executions(choice.Instr))
			w.add(choice.Instr, extra.FLOPs)
			saved = saved.Plus(extra)
			if w.Instr == choice.Instr {
				items = batch
			}
		}
	}
	if !w.Valid() {
		return nil
	}
	saved = c.onOneDevice(saved)
	message := fmt.Sprintf("Under vmap a cond or switch became a select, so all %s items run every branch: up to %s that they may not need", humanize.Comma(items), flopsText(saved.FLOPs))
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Figures: saved}, Evidence: blameOf(p, w.Instr)}}
}

// isJAXsChoice reports whether a select stands for a cond in one of JAX's own functions, whose branches the user cannot change.
// All of such a function has the one line that called it, if any, which tells it from a function of the user's with the same name.
func isJAXsChoice(in hlo.Instr) bool {
	if !slices.ContainsFunc(functionsAround(in), branchesInJAX) {
		return false
	}
	var only hlo.Location
	for other := range in.Module().In(in.Computation()) {
		frame := other.UserFrame()
		only = cmp.Or(only, frame)
		if frame.File != "" && frame != only {
			return false
		}
	}
	return true
}

// branchesInJAX reports whether a function is one of those in JAX that have a cond or a switch of their own, and call no code of the user's.
func branchesInJAX(function string) bool {
	return slices.Contains([]string{
		"expm", "expm_frechet", "calc_P_Q", "squaring", "rsf2csf", "rsf2csf_2d", "solve_sylvester", "solve_sylvester_2d",
		"eigh", "eigh_work", "svd", "cholesky_update", "hyp1f1", "bessel_jn", "sem",
	}, function)
}

// functionsAround returns the names of the functions that an instruction is in, the module's own last,
// without the numbers that make them unique and without leading underscores.
func functionsAround(in hlo.Instr) []string {
	m := in.Module()
	var names []string
	for call, called := m.Caller(in.Computation()); called; call, called = m.Caller(call.Caller.Computation()) {
		names = append(names, functionOf(m.Computations[call.Callee].Name))
	}
	return append(names, functionOf(strings.TrimPrefix(m.Name, "jit_")))
}

func functionOf(computation string) string {
	name, _, _ := strings.Cut(computation, ".")
	if stem := strings.TrimRight(name, "0123456789"); strings.HasSuffix(stem, "_") {
		name = stem
	}
	return strings.Trim(name, "_")
}

// choice is a select by a branch index, with the work that only each of its branches needs.
type choice struct {
	hlo.Instr
	index    hlo.Instr
	branches map[string]costmodel.Figures // by bound
}

func (c *choice) beyondCheapest() costmodel.Figures {
	var sum costmodel.Figures
	cheapest := c.branches[""]
	for _, bound := range slices.Sorted(maps.Keys(c.branches)) {
		work := c.branches[bound]
		sum = sum.Plus(work)
		if work.FLOPs < cheapest.FLOPs {
			cheapest = work
		}
	}
	return sum.Minus(cheapest)
}

// choicesIn goes from a computation's result to its operands, and gives an instruction to a branch if all its users are that branch's.
func choicesIn(m *hlo.Module, computation int, flopsOf func() func(hlo.Instr) costmodel.Figures) []*choice {
	selects := map[hlo.Instr]branch{}
	for in := range m.In(computation) {
		if first, ok := firstBranch(in); ok {
			selects[in] = first
		}
	}
	if len(selects) == 0 {
		return nil
	}
	var choices []*choice
	byIndex := map[hlo.Instr]*choice{}
	owners := map[hlo.Instr]branch{}
	give := func(in hlo.Instr, to branch) {
		if earlier, given := owners[in]; given && earlier != to {
			to = branch{}
		}
		owners[in] = to
	}
	for _, in := range slices.Backward(slices.Collect(m.Sorted(computation))) {
		owner, isUsed := owners[in]
		if !isUsed && !in.IsRoot() {
			continue // such as a loop's counter, which nothing reads
		}
		// A choice within another's branch is part of that branch.
		if first, ok := selects[in]; ok && (!owner.index.Valid() || owner.index == first.index) {
			if byIndex[first.index] == nil {
				byIndex[first.index] = &choice{Instr: in, index: first.index, branches: map[string]costmodel.Figures{}}
				choices = append(choices, byIndex[first.index])
			}
			branches := byIndex[first.index].branches
			branches[first.bound] = branches[first.bound].Plus(costmodel.Figures{}) // an empty branch counts too
			give(in.Operand(0), branch{})
			give(in.Operand(1), first)
			give(in.Operand(2), branch{index: first.index, bound: owner.bound})
			continue
		}
		if owner.index.Valid() {
			branches := byIndex[owner.index].branches
			branches[owner.bound] = branches[owner.bound].Plus(flopsOf()(in))
		}
		for _, operand := range in.Operands {
			give(operand, owner)
		}
	}
	return choices
}

// firstBranch recognises how JAX writes select_n of an integer: a select on index < constant, both under that one name.
// jnp.where has a predicate of the user's, under another name.
func firstBranch(in hlo.Instr) (branch, bool) {
	if in.Op() != selectOp || in.NumOperands() != 3 {
		return branch{}, false
	}
	test := in.Operand(0)
	if !test.Is(hlo.Compare) || test.NumOperands() != 2 || test.Attr("direction") != "LT" || !strings.HasPrefix(primitiveOf(test), "select_n") {
		return branch{}, false
	}
	spreads := func(op hlo.Op) bool { return op == hlo.Broadcast || op == hlo.Reshape }
	index := origin(test.Operand(0), spreads)
	bound := origin(test.Operand(1), spreads)
	return branch{index, bound.Literal()}, bound.Is(hlo.Constant) && index.Shape().Elements() > 1
}

// primitiveOf returns the last part of an instruction's op_name.
func primitiveOf(in hlo.Instr) string {
	name := in.OpName()
	return name[strings.LastIndex(name, "/")+1:]
}
