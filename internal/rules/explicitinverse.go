package rules

import (
	"fmt"
	"strings"

	"xladump/internal/facts/costmodel"
	"xladump/internal/hlo"
)

// ExplicitInverse is a matrix inverse that is only multiplied with a few columns.
const ExplicitInverse Code = "explicit-inverse"

func explicitInverseRule() Rule {
	return Rule{
		Code: ExplicitInverse, Topic: "explicit inverses", Needs: NeedsInput, inModule: explicitInverse,
		Looks: "You invert a matrix only to multiply it by another, which has at most a quarter as many columns. It is not reported if " +
			"the inverse is returned, or used again.",
		Why: "Inverting solves for every column of the identity. That takes up to four times the FLOPs of solving for the columns at hand, and rounds worse.",
		Fix: "Write jnp.linalg.solve(a, b) for inv(a) @ b.",
	}
}

func explicitInverse(c *Compilation) []Finding {
	const (
		leastOrder = 64
		narrow     = 4
	)
	p := c.Input
	flow := newDataflow(p.Module)
	var w worst
	for in := range p.All() {
		if !isInverse(in) {
			continue
		}
		dims := in.Shape().Dims()
		readers, whole := flow.readers(in, rearranges)
		if len(dims) < 2 || dims[len(dims)-1] < leastOrder || !whole || len(readers) != 1 || !readers[0].Is(hlo.Dot) {
			continue
		}
		// The triangular solves take 2n FLOPs for each element that they solve for.
		solved := in.Shape().Size().Elements
		needed := readers[0].Shape().Size().Elements
		if needed*narrow <= solved {
			w.add(in, 2*float64(dims[len(dims)-1])*(solved-needed)*p.Cost().Executions(in))
		}
	}
	if !w.Valid() {
		return nil
	}
	saved := c.onOneDevice(costmodel.Figures{FLOPs: w.total})
	message := fmt.Sprintf("%s is inverted only to be multiplied once, for %s more than a solve", w.Shape().Plain(), flopsText(saved.FLOPs))
	return []Finding{{Message: message, Source: lineOf(p, w.Instr), Stake: Stake{Figures: saved}, Evidence: blameOf(p, w.Instr)}}
}

// isInverse goes by the function's name, which every version keeps, and checks that it solves.
func isInverse(in hlo.Instr) bool {
	body, ok := in.Callee(hlo.CallBody)
	if !ok {
		return false
	}
	name := strings.TrimRight(in.Module().Computations[body].Name, "._0123456789")
	return name == "inv" && holds(in, func(inner hlo.Instr) bool {
		return inner.Is(hlo.TriangularSolve) || inner.Routine() == hlo.LibraryTriangularSolve
	})
}
