package edit

import (
	"slices"

	"xladump/internal/hlo"
)

// Jostle returns the module with a rounding error added to each product, quotient, transcendental and
// narrowed float, in turn upwards and downwards. beside gives the number next to 1 in an element type, or "" to
// leave that type alone. It returns nil if the module has no such operation.
func (m *Module) Jostle(beside func(elementType string, isAbove bool) string) *Module {
	local := m.perDevice()
	chosen := slices.DeleteFunc(slices.Concat(m.bodies(), m.Entry()), func(in *Instr) bool {
		return local[in] || !isArray(in.Shape) || beside(in.Shape.Type(), true) == "" || !in.isJostled()
	})
	if len(chosen) == 0 {
		return nil
	}
	isAbove := false
	return m.replacing(chosen, func(next *Module, in *Instr) *Instr {
		isAbove = !isAbove
		return next.newInstr(hlo.Multiply, in.Shape, in, next.filled(in.Shape, beside(in.Shape.Type(), isAbove)))
	})
}

// isJostled leaves sums alone: a program may count on how they round, as a compensated sum does.
func (in *Instr) isJostled() bool {
	if in.Op == hlo.Convert {
		from := in.Operands[0].Shape
		return from.IsFloat() && from.Bytes() > in.Shape.Bytes()
	}
	return in.Op == hlo.Multiply || in.Op == "divide" || in.Op.Has(hlo.Transcendental|hlo.Matmul)
}
