package edit

import (
	"xladump/internal/hlo"
)

// Maker returns the instruction that computes an array, looking through tuples and barriers.
// If that one has several arrays, leaf is the place of this one among them.
func (in *Instr) Maker() (maker *Instr, leaf int) {
	for {
		switch in.Op {
		case hlo.GetTupleElement:
			for _, before := range in.Operands[0].Shape.Members()[:in.tupleIndex()] {
				leaf += len(before.Arrays())
			}
			in = in.Operands[0]
		case hlo.Tuple, hlo.OptBarrier:
			in, leaf = in.OperandLeaf(leaf)
		default:
			return in, leaf
		}
	}
}

// OperandLeaf finds one of all the arrays that the operands hold. It returns the operand, and the array's place in it.
func (in *Instr) OperandLeaf(leaf int) (*Instr, int) {
	for _, operand := range in.Operands {
		count := len(operand.Shape.Arrays())
		if leaf < count {
			return operand, leaf
		}
		leaf -= count
	}
	panic("edit: the operands of " + in.Name + " hold too few arrays")
}

// Inputs returns the nearest arrays that an instruction is computed from. isArray says which can be looked at.
func (in *Instr) Inputs(isArray func(*Instr) bool) []*Instr {
	var inputs []*Instr
	seen := map[*Instr]bool{}
	var visit func(*Instr)
	visit = func(user *Instr) {
		for _, operand := range user.Operands {
			switch {
			case seen[operand]:
			case isArray(operand):
				inputs = append(inputs, operand)
			default:
				visit(operand)
			}
			seen[operand] = true
		}
	}
	visit(in)
	return inputs
}

// CalledRoots returns the roots of the computations that the instruction calls.
func (in *Instr) CalledRoots() []*Instr {
	var roots []*Instr
	for _, c := range in.computations() {
		roots = append(roots, c.Root)
	}
	return roots
}
