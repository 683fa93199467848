package rules

import "xladump/internal/hlo"

// invariance tells which values are the same in each turn of the innermost loop around them.
type invariance map[hlo.Instr]bool

func (known invariance) holds(in hlo.Instr) bool {
	same, asked := known[in]
	if !asked {
		same = known.workOut(in)
		known[in] = same
	}
	return same
}

func (known invariance) workOut(in hlo.Instr) bool {
	if origin := passedOn(in); origin != in {
		return known.holds(origin)
	}
	if k, isState := stateIndex(in); isState {
		root := in.Module().Root(in.Computation())
		return root.Op() == hlo.Tuple && hasOperand(root, k) && unchanged(root.Operand(k), k)
	}
	if in.Op() == hlo.Parameter {
		call, called := in.Module().Caller(in.Computation())
		k := in.ParameterNumber()
		return called && call.Caller.Op() != hlo.While && call.Role != hlo.Branch && k < call.Caller.NumOperands() && known.holds(call.Caller.Operand(k))
	}
	if in.Has(hlo.Unrepeatable) || in.Op() == hlo.AfterAll || in.Op() == hlo.CustomCall && !in.IsMatmul() {
		return false
	}
	for _, operand := range in.Operands {
		if !known.holds(operand) {
			return false
		}
	}
	return true
}

// unchanged reports whether a loop's body passes on one element of its state as it came.
func unchanged(next hlo.Instr, element int) bool {
	k, isState := stateIndex(passedOn(next))
	return isState && k == element
}

// stateIndex returns which element of its loop's state an instruction reads, if it reads one.
func stateIndex(in hlo.Instr) (int, bool) {
	if in.Op() != hlo.GetTupleElement || in.NumOperands() != 1 || in.Operand(0).Op() != hlo.Parameter {
		return 0, false
	}
	call, _ := in.Module().Caller(in.Computation())
	return in.TupleIndex(), call.Role == hlo.LoopBody
}

// passedOn returns the instruction whose value one only hands on, through copies, tuples and barriers, or else that one.
func passedOn(in hlo.Instr) hlo.Instr {
	if in.NumOperands() != 1 {
		return in
	}
	switch in.Op() {
	case hlo.Copy, hlo.Bitcast, hlo.OptBarrier:
		return passedOn(in.Operand(0))
	case hlo.GetTupleElement:
		if tuple := passedOn(in.Operand(0)); tuple.Op() == hlo.Tuple && in.TupleIndex() >= 0 && in.TupleIndex() < tuple.NumOperands() {
			return passedOn(tuple.Operand(in.TupleIndex()))
		}
	default:
	}
	return in
}
