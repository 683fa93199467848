package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"xladump/internal/facts"
	"xladump/internal/hlo"
)

// OneHotMatmul is a matmul that only picks rows of a table.
const OneHotMatmul Code = "one-hot-matmul"

func oneHotMatmulRule() Rule {
	return Rule{
		Code: OneHotMatmul, Topic: "one-hot matmuls", Needs: NeedsProgram, inModule: oneHotMatmul,
		Looks: "You multiply a one-hot array of 512 or more classes by a table. It is not reported if the one-hot array feeds no matmul," +
			" or only routes among a few experts.",
		Why: "It multiplies the whole table by zeros to pick one row for each index.",
		Fix: "Index the table: table[indices], or jnp.take(table, indices, axis=0).",
	}
}

func oneHotMatmul(c *Compilation) []Finding {
	const leastClasses = 512
	p := c.latest()
	var (
		w       worst
		stake   Stake
		classes int64
	)
	for in := range p.All() {
		if !in.IsMatmul() || in.NumOperands() < 2 {
			continue
		}
		for k := range 2 {
			n := oneHotClasses(in.Operand(k))
			if n < leastClasses || !sumsOver(p, in, n) {
				continue
			}
			work := p.Cost().Counted(in)
			w.add(in, work.FLOPs)
			if w.Instr == in {
				classes = n
			}
			if p != c.Result {
				stake.Figures = stake.Figures.Plus(work)
				break
			}
			stake.Work = append(stake.Work, in)
			if maker := origin(in.Operand(k), rearranges).Kernel(); maker != in.Kernel() && !slices.Contains(stake.Work[max(0, len(stake.Work)-farthest):], maker) {
				stake.Work = append(stake.Work, maker)
			}
			break
		}
	}
	if !w.Valid() {
		return nil
	}
	message := fmt.Sprintf("A matmul with a one-hot of %s classes only looks up rows, for %s", humanize.Comma(classes), flopsText(w.total))
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: stake, Evidence: blameOf(p, w.Instr)}}
}

// oneHotClasses returns the number of classes of a one-hot array, or 0 for any other.
func oneHotClasses(in hlo.Instr) int64 {
	spreads := func(op hlo.Op) bool { return rearranges(op) || op == hlo.Broadcast }
	isConstant := func(in hlo.Instr) bool { return origin(in, spreads).Is(hlo.Constant) }
	test := origin(in, func(op hlo.Op) bool { return rearranges(op) || op == hlo.Pad })
	if test.Op() == selectOp && test.NumOperands() == 3 && isConstant(test.Operand(1)) && origin(test.Operand(2), spreads).Literal() == "0" && isConstant(test.Operand(2)) {
		test = origin(test.Operand(0), rearranges)
	}
	if !test.Is(hlo.Compare) || test.NumOperands() != 2 || test.Attr("direction") != "EQ" {
		return 0
	}
	for k := range 2 {
		counter := origin(test.Operand(k), spreads)
		if !counter.Is(hlo.Iota) || origin(test.Operand(1-k), spreads).Is(hlo.Iota) {
			continue
		}
		dims := counter.Shape().Dims()
		axis, err := strconv.Atoi(counter.Attr("iota_dimension"))
		if err == nil && axis >= 0 && axis < len(dims) {
			return dims[axis]
		}
	}
	return 0
}

// sumsOver reports whether each element of a matmul is a sum of n products, padding aside.
// It goes by FLOPs, which also serves for a library's call and for a TPU's convolution.
func sumsOver(p *facts.Program, matmul hlo.Instr, n int64) bool {
	const padding = 1.05
	arrays := matmul.Shape().Arrays()
	if len(arrays) == 0 {
		return false
	}
	terms := p.Cost().Once(matmul).MatmulFLOPs / 2 / arrays[0].Size().Elements
	fits := func(terms float64) bool { return terms >= float64(n) && terms <= padding*float64(n) }
	// A GPU may cut a long sum into parts, which then are the first dimension.
	dims := arrays[0].Dims()
	return fits(terms) || matmul.IsFused() && len(dims) > 2 && fits(terms*float64(dims[0]))
}
