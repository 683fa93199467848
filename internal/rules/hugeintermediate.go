package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// HugeIntermediate is an array far larger than what it is made from, which is then only reduced.
const HugeIntermediate Code = "huge-intermediate"

func hugeIntermediateRule() Rule {
	return Rule{
		Code: HugeIntermediate, Topic: "huge intermediates", Needs: NeedsResult, inModule: hugeIntermediate,
		Looks: "You make a huge array only to reduce it or multiply it away, as with attention scores. It comes from a pairwise " +
			"difference, or from a matmul with two sides of 1,024 or more. It has at least 64 MiB, and 8 times as many elements as " +
			"its operands. It is not reported if it is returned, or if a routine such as Cholesky needs it whole.",
		Why: "Attention scores, pairwise distances and logits grow with the product of two sizes, though only a block of them is needed at a time.",
		Fix: "Compute it in blocks: lax.map(f, x, batch_size=...), with jax.checkpoint(f) under grad. For attention, use a fused kernel, such as jax.nn.dot_product_attention(..., implementation=\"cudnn\") on a GPU.",
	}
}

const (
	leastHuge = 64 << 20
	// A feed-forward layer widens by 4, and is no mistake.
	leastWidening = 8
)

func hugeIntermediate(c *Compilation) []Finding {
	p := c.Result
	flow := newDataflow(p.Module)
	var w worst
	held := map[string]bool{}
	for computation := range p.Computations {
		if p.IsFused(computation) || !slices.ContainsFunc(slices.Collect(p.In(computation)), widens) {
			continue
		}
		order := slices.Collect(p.Sorted(computation))
		reduced := onlyReduced(flow, order)
		for _, in := range order {
			if !reduced[in] {
				continue
			}
			if widens(in) {
				w.add(in, largestArray(in).Size().Bytes)
				held[in.Name()] = true
			}
			for _, operand := range in.Operands {
				held[in.Name()] = held[in.Name()] || held[operand.Name()] && !shrinks(operand, in)
			}
		}
	}
	if !w.Valid() {
		return nil
	}
	memory := heldAtPeak(c, held, w.own)
	if memory == 0 {
		return nil
	}
	message := fmt.Sprintf("%s (%s) has %.0f times the elements that it is made from, and is only reduced or contracted",
		largestArray(w.Instr).Plain(), size(w.own), largestArray(w.Instr).Size().Elements/elementsRead(w.Instr))
	if memory > w.own {
		message += fmt.Sprintf("; such arrays hold %s at the peak", size(memory))
	}
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Memory: memory}, Evidence: MemoryUse.about(p, w.Instr)}}
}

// heldAtPeak returns the bytes that the named instructions hold when most memory is in use, or without a buffer assignment the largest one's.
func heldAtPeak(c *Compilation, held map[string]bool, largest float64) (bytes float64) {
	assignment := c.assignment()
	if assignment == nil {
		return largest
	}
	for _, holder := range assignment.Holders() {
		if held[holder.Instruction] || held[wrapperOf(c.Result.Module, holder.Instruction, holder.Own)] {
			bytes += float64(holder.Own)
		}
	}
	return bytes
}

// wrapperOf names the call whose result a huge value is. An older CPU backend puts one around each parallel kernel.
func wrapperOf(m *hlo.Module, name string, bytes int64) string {
	if bytes < leastHuge || !strings.Contains(name, ".clone") {
		return ""
	}
	if in, ok := m.Find(name); ok && in.IsRoot() {
		if call, called := m.Caller(in.Computation()); called {
			return call.Caller.Name()
		}
	}
	return ""
}

// widens reports whether a kernel combines small operands into a huge array.
func widens(in hlo.Instr) bool {
	if in.NumOperands() == 0 || in.Shape().Bytes() < leastHuge || in.Is(hlo.While) || in.Is(hlo.Conditional) {
		return false
	}
	if largestArray(in).Size().Elements < leastWidening*elementsRead(in) || oneHotClasses(in) > 0 {
		return false
	}
	arrays := 0
	for _, operand := range in.Operands {
		if operand.Shape().Elements() > 1 {
			arrays++
		}
	}
	// Random numbers, masks and zeros come from no data, and a gather's size is what was asked for.
	return arrays > 0 && holds(in, func(inner hlo.Instr) bool {
		return isProductOfLongSides(inner) || inner.Is(hlo.Subtract) && isOuter(inner)
	})
}

// isProductOfLongSides tells scores and logits from a network's first layer, which widens a few features to a few hundred.
func isProductOfLongSides(in hlo.Instr) bool {
	const long = 1024
	if !in.IsMatmul() || in.Routine() == hlo.LibraryConvolution || strings.HasPrefix(primitiveOf(in), "conv_general") || in.Shape().Bytes() < leastHuge {
		return false
	}
	return len(slices.DeleteFunc(largestArray(in).Dims(), func(n int64) bool { return n < long })) >= 2
}

// isOuter reports whether floats are combined pair by pair, as in a[:, None] - b.
func isOuter(in hlo.Instr) bool {
	for _, operand := range in.Operands {
		spread := origin(operand, rearranges)
		if !spread.Is(hlo.Broadcast) || !hasOperand(spread, 0) || spread.Operand(0).Shape().Elements() == 1 {
			return false
		}
	}
	return in.Shape().IsFloat()
}

func elementsRead(in hlo.Instr) (elements float64) {
	for _, operand := range in.Operands {
		elements += operand.Shape().Size().Elements
	}
	return max(1, elements)
}

func largestArray(in hlo.Instr) (largest hlo.Shape) {
	if !in.Shape().IsTuple() {
		return in.Shape()
	}
	arrays := in.Shape().Arrays()
	if in.HasWorkspace() && len(arrays) > 1 {
		arrays = arrays[:len(arrays)-1]
	}
	for _, array := range arrays {
		if largest == "" || array.Elements() > largest.Elements() {
			largest = array
		}
	}
	return cmp.Or(largest, in.Shape())
}

func shrinks(from, to hlo.Instr) bool {
	return largestArray(to).Size().Elements*leastWidening/2 <= largestArray(from).Size().Elements
}

// onlyReduced marks the large instructions of a computation from which every path ends in a reduction or a contraction.
func onlyReduced(flow *dataflow, order []hlo.Instr) map[hlo.Instr]bool {
	reduces := func(in hlo.Instr) bool {
		return in.IsMatmul() || in.Is(hlo.Reduce) || in.Is(hlo.ReduceWindow) || in.Is(hlo.Gather)
	}
	needsWhole := func(in hlo.Instr) bool {
		op := in.Op()
		return op == hlo.CustomCall && !in.IsMatmul() && in.Routine() != hlo.Marker || op.Has(hlo.Collective) ||
			slices.Contains([]hlo.Op{hlo.While, hlo.Conditional, hlo.Cholesky, hlo.TriangularSolve, hlo.FFT, hlo.Sort, hlo.Scatter, hlo.DynamicUpdateSlice}, op)
	}
	reduced := map[hlo.Instr]bool{}
	for _, in := range slices.Backward(order) {
		if in.IsRoot() || in.Shape().Bytes() < leastHuge/leastWidening || in.Op() == hlo.Tuple || holds(in, needsWhole) {
			continue
		}
		reduced[in] = !slices.ContainsFunc(flow.uses(in), func(use hlo.Use) bool {
			user := flow.At(in.Computation(), int(use.User))
			if shrinks(in, user) {
				return user.Op() != hlo.GetTupleElement && !holds(user, reduces)
			}
			return !reduced[user]
		})
	}
	return reduced
}
