package source

import "xladump/internal/hlo"

// Parts returns the line of each piece of work that an instruction does at once: of each instruction
// in a fusion, or of each collective that was combined into one. It returns nil for anything else.
func (x *Map) Parts(in hlo.Instr) []Line {
	if in.NumOperands() > 1 && in.Has(hlo.Collective) {
		return x.combined(in)
	}
	body, fused := in.Callee(hlo.FusionBody)
	if !fused {
		return nil
	}
	var lines []Line
	for inner := range x.m.In(body) {
		switch op := inner.Op(); {
		case op == hlo.Fusion:
			lines = append(lines, x.Parts(inner)...)
		case op.Has(hlo.Supplies):
		default:
			if line := x.Line(inner); line.Known() && line.Basis != FromParent {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// combined looks at the instructions that take a combined collective's result apart. Each has the metadata of the collective that it replaced.
func (x *Map) combined(in hlo.Instr) []Line {
	var lines []Line
	for _, use := range x.wiringOf(in.Computation()).users[in.Position()] {
		switch user := x.m.At(in.Computation(), int(use.User)); {
		case !user.Phase().Begins():
			lines = append(lines, x.combined(user)...)
		case user.Op() == hlo.GetTupleElement && x.hasLine(user):
			lines = append(lines, x.Recorded(user))
		}
	}
	return lines
}
