package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"xladump/internal/facts"
	"xladump/internal/filename"
	"xladump/internal/hlo"
)

// FullSort is a sort of which only one end is kept.
const FullSort Code = "sort-for-top-k"

const useTopK = "Use lax.top_k(x, k), or lax.top_k(-x, k) for the smallest. For one element, use jnp.argmax or jnp.max."

func fullSortRule() Rule {
	return Rule{
		Code: FullSort, Topic: "sorts for a top-k", Needs: NeedsInput, inModule: fullSort,
		Looks: "You sort an array, and keep at most a sixteenth of it at one end. It is not reported where XLA would sort for a top-k " +
			"too: for more than 16 elements on an accelerator, and on a CPU or GPU for a type that does not fit in f32.",
		Why: "A sort orders every element, where a top-k passes over them once.",
		Fix: useTopK,
	}
}

func fullSort(c *Compilation) []Finding {
	const (
		narrow            = 16
		mostOnAccelerator = 16
		leastLength       = 1024
		leastElements     = 1 << 20
	)
	p := c.Input
	flow := newDataflow(p.Module)
	stillSorted := sync.OnceValue(func() map[string][]hlo.Instr { return sortsByLine(c.latest()) })
	var (
		w       worst
		stake   Stake
		message string
		fix     string
	)
	counted := map[string]bool{}
	for in := range p.All() {
		if !in.Is(hlo.Sort) {
			continue
		}
		length, kept, skips := keptOfSort(flow, in)
		if kept == 0 || length < leastLength || kept*narrow > length || kept > mostOnAccelerator && (c.Backend == filename.GPU || c.Backend == filename.TPU) {
			continue
		}
		line := p.LineName(in)
		advice := topKAdvice(c.Backend, in.Operand(0).Shape().Type(), kept, skips)
		if advice == "" || len(stillSorted()[line]) == 0 {
			continue
		}
		if !counted[line] {
			stake.Work = append(stake.Work, stillSorted()[line]...)
		}
		counted[line] = true
		w.add(in, in.Operand(0).Shape().Size().Elements*p.Cost().Executions(in))
		if w.Instr == in {
			message = fmt.Sprintf("%s is sorted in full, and only %s of each %s are kept", in.Operand(0).Shape().Plain(), humanize.Comma(kept), humanize.Comma(length))
			fix = advice
		}
	}
	if !w.Valid() {
		return nil
	}
	if w.total < leastElements {
		stake = Stake{}
	}
	stake.Size = w.total / leastElements
	return []Finding{{Message: message, Fix: fix, Source: lineOf(p, w.Instr), Stake: stake, Evidence: blameOf(p, w.Instr)}}
}

// topKAdvice says how to get a backend's own top-k, or is "" where lax.top_k is a sort however it is written.
// XLA has one for f32 on the CPU, and for f32 and bf16 on a GPU. The CPU's compiler makes it of a sort and a slice
// from the start, so a second slice, which is merged with that one, leaves the sort.
func topKAdvice(backend filename.Backend, element string, kept int64, skips bool) string {
	if kept == 1 || backend != filename.CPU && backend != filename.GPU {
		return useTopK
	}
	advice := useTopK
	switch {
	case element == "f32", element == "bf16" && backend == filename.GPU:
	case slices.Contains([]string{"bf16", "f16", "s8", "u8", "s16", "u16"}, element):
		advice += " Convert x to float32 first: a top-k of " + element + " is a sort on this backend."
	default:
		return ""
	}
	if skips && backend == filename.CPU {
		advice += " Pass its result through lax.optimization_barrier before you slice it, or the CPU's compiler sorts after all."
	}
	return advice
}

func sortsByLine(p *facts.Program) map[string][]hlo.Instr {
	sorts := map[string][]hlo.Instr{}
	for in := range p.All() {
		if in.Is(hlo.Sort) || in.Routine() == hlo.LibrarySort {
			line := p.LineName(in)
			sorts[line] = append(sorts[line], in)
		}
	}
	return sorts
}

// keptOfSort returns the length of a sort's rows, and how far from an end they are read. kept is 0 if a top-k cannot stand in.
// skips is set if some slice leaves out the very end, as that for the kth largest does.
func keptOfSort(flow *dataflow, sort hlo.Instr) (length, kept int64, skips bool) {
	axes, err := sort.Dimensions()
	if err != nil || len(axes) != 1 || sort.NumOperands() < 1 || sort.NumOperands() > 2 {
		return 0, 0, false
	}
	// jax.random's shuffle sorts by random bits, and some versions write lax.top_k itself as a sort.
	keys := sort.Operand(0).Shape()
	if name := sort.OpName() + sort.ComputationName(); strings.Contains(name, "_shuffle") || strings.HasPrefix(primitiveOf(sort), "top_k") {
		return 0, 0, false
	}
	axis := int(axes[0])
	if axis < 0 || axis >= len(keys.Dims()) {
		return 0, 0, false
	}
	length = keys.Dims()[axis]
	readers, whole := flow.readers(sort, func(op hlo.Op) bool { return op == reverseOp || op.Has(hlo.Elementwise) && op != selectOp })
	if !whole {
		return 0, 0, false
	}
	for _, r := range readers {
		ranges := strings.Split(strings.Trim(r.Attr("slice"), "{}"), ",")
		if !r.Is(hlo.Slice) || axis >= len(ranges) {
			return 0, 0, false
		}
		var from, to int64
		if _, err := fmt.Sscanf(strings.TrimSpace(ranges[axis]), "[%d:%d", &from, &to); err != nil {
			return 0, 0, false
		}
		kept = max(kept, min(to, length-from))
		skips = skips || from > 0 && to < length
	}
	return length, kept, skips
}
