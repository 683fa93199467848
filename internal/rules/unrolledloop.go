package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"xladump/internal/hlo"
)

// UnrolledLoop is a Python loop that tracing has written out turn by turn.
const UnrolledLoop Code = "unrolled-loop"

func unrolledLoopRule() Rule {
	return Rule{
		Code: UnrolledLoop, Topic: "unrolled Python loops", Needs: NeedsInput, inModule: unrolledLoop,
		Looks: "A Python loop under `jit` repeats the same operations 50 times or more, each on the output of the last or on a slice of " +
			"one array. They make up at least half of the input, and 1,000 instructions. It is not reported for a few layers, or for " +
			"an optimizer's update of many parameters.",
		Why: "jit traces every turn of a Python loop, and XLA compiles each of them, so compiling takes longer with every turn.",
		Fix: "Write the loop as lax.scan or lax.fori_loop, or as jax.vmap if its turns are independent.",
	}
}

const leastTurns = 50

// repeat is the instructions of one computation that have the same place in the source and the same shape.
type repeat struct {
	copies []hlo.Instr
	size   float64 // in instructions, with all that they call
}

func unrolledLoop(c *Compilation) []Finding {
	const leastInstructions = 1000
	p := c.Input
	sizes := inlinedSizes(p.Module)
	var (
		w     worst
		turns int
	)
	for computation, body := range p.Computations {
		if body.Len() < leastTurns {
			continue
		}
		repeats := repeatsIn(p.Module, computation, sizes)
		in, n := loopAmong(repeats)
		if !in.Valid() {
			continue
		}
		var repeated float64
		for _, r := range repeats {
			repeated += r.size
		}
		w.add(in, repeated)
		if w.Instr == in {
			turns = n
		}
	}
	if !w.Valid() || 2*w.total < sizes[p.Entry] {
		return nil
	}
	message := fmt.Sprintf("This line is traced %s times over, as in a Python loop; the repeats come to %s instructions to compile", humanize.Comma(int64(turns)), humanize.Comma(int64(min(w.own, 1<<53))))
	stake := Stake{Size: w.total / leastInstructions}
	if c.Result != nil && c.Result.Len() < leastInstructions/2 {
		stake.Size = min(stake.Size, float64(c.Result.Len())/leastInstructions) // XLA has folded most of it away
	}
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: stake, Evidence: blameOf(p, w.Instr)}}
}

// repeatsIn returns a computation's repeats, the largest first.
func repeatsIn(m *hlo.Module, computation int, sizes []float64) []*repeat {
	type key struct {
		op       hlo.Op
		shape    hlo.Shape
		metadata string
		callee   uint64
	}
	var all []*repeat
	byKey := map[key]*repeat{}
	for in := range m.In(computation) {
		k := key{op: in.Op(), shape: in.Shape(), metadata: in.Attr("metadata")}
		if body, ok := in.Callee(hlo.CallBody); ok {
			k.callee = m.ComputationHash(body)
		}
		// The rounds of the random number generator are JAX's own loop.
		if k.metadata == "" && k.callee == 0 || in.NumOperands() == 0 || !k.shape.IsTuple() && k.shape.Type() == "u32" {
			continue
		}
		if byKey[k] == nil {
			byKey[k] = &repeat{}
			all = append(all, byKey[k])
		}
		byKey[k].copies = append(byKey[k].copies, in)
		byKey[k].size += inlinedSize(in, sizes)
	}
	all = slices.DeleteFunc(all, func(r *repeat) bool { return len(r.copies) < leastTurns })
	slices.SortStableFunc(all, func(a, b *repeat) int { return cmp.Compare(b.size, a.size) })
	return all
}

// loopAmong returns an instruction of a loop's body, and the loop's turns. It is invalid if the repeats are no loop.
func loopAmong(repeats []*repeat) (found hlo.Instr, turns int) {
	const mostTried = 12 // each takes a pass over the computation
	if len(repeats) == 0 {
		return found, 0
	}
	first := repeats[0].copies[0]
	order := slices.Collect(first.Module().Sorted(first.Computation()))
	// One primitive's own expansion, such as a polynomial, and a sum over many arrays are chains under a single name.
	names := map[string]bool{}
	tried := 0
	for _, r := range repeats {
		in := r.copies[0]
		if in.Is(hlo.Slice) {
			if n := slicesOfOneArray(r.copies); n >= leastTurns && len(repeats) > 2 {
				return in, n
			}
		}
		if tried == mostTried || in.Is(hlo.Broadcast) || in.Is(hlo.Reshape) || in.Is(hlo.GetTupleElement) {
			continue
		}
		tried++
		depth := longestChain(order, r.copies)
		if depth < leastTurns {
			continue
		}
		names[in.OpName()] = true
		if in.Is(hlo.Call) {
			names[in.Name()] = true
			names[""] = true
		}
		// An operation that a turn has twice would double the count, so the shortest chain tells the turns.
		if turns == 0 || depth < turns {
			found = in
			turns = depth
		}
	}
	if len(names) < 2 {
		return hlo.Instr{}, 0
	}
	return found, turns
}

// slicesOfOneArray counts the different slices of the array that the first one reads.
func slicesOfOneArray(copies []hlo.Instr) int {
	taken := map[string]bool{}
	for _, in := range copies {
		// jnp.split and the like are one operation of the user's.
		if in.Operand(0) == copies[0].Operand(0) && strings.HasPrefix(primitiveOf(in), "slice") {
			taken[in.Attr("slice")] = true
		}
	}
	return len(taken)
}

// longestChain returns the most copies that lie on one path through a computation.
func longestChain(order, copies []hlo.Instr) (longest int) {
	depths := make([]int, len(order))
	for _, in := range copies {
		depths[in.Position()] = 1
	}
	for _, in := range order {
		before := 0
		for _, operand := range in.Operands {
			before = max(before, depths[operand.Position()])
		}
		depths[in.Position()] += before
		longest = max(longest, depths[in.Position()])
	}
	return longest
}
