package source

import (
	"slices"

	"xladump/internal/hlo"
)

// This file finds the scope and the phase of a collective that XLA combined from several, or made with no name.

// Share is the part of a collective that belongs in one place.
type Share struct {
	Place
	Bytes float64 // of the operands that it stands for
}

// Shares returns the place of each operand of a combined collective, if they differ. All have the collective's line.
func (x *Map) Shares(s Setting, in hlo.Instr) []Share {
	if in.NumOperands() < 2 {
		return nil
	}
	names := x.operandNames(in)
	if !slices.ContainsFunc(names, func(name opName) bool { return name != names[0] }) {
		return nil
	}
	line := x.PlaceIn(s, in).Line
	shares := make([]Share, len(names))
	for k, name := range names {
		name = x.completed(s, in, name)
		shares[k] = Share{Place{line, name.scope, name.phase}, in.Operand(k).Shape().Size().Bytes}
	}
	return shares
}

// operandNames returns the name of the work that each operand of a collective is exchanged for, or nil if they are not known.
func (x *Map) operandNames(in hlo.Instr) []opName {
	if !in.Has(hlo.Collective) || !in.Phase().Begins() {
		return nil
	}
	names, known := x.exchanged[in]
	if known {
		return names
	}
	if own := x.recordOf(in).opName; own != "" {
		names = parseCombined(own, 0)
	} else {
		for k := range in.NumOperands() {
			names = append(names, x.operandName(in, k))
		}
	}
	if len(names) != in.NumOperands() {
		names = nil
	}
	x.exchanged[in] = names
	return names
}

// operandName names one operand of a collective that has no name. An all-gather fetches an array for
// the work that reads it. Any other completes the work that made its operand, such as a partial sum.
func (x *Map) operandName(in hlo.Instr, k int) opName {
	if in.Op() != hlo.AllGather {
		return x.producerName(in.Operand(k))
	}
	if in.NumOperands() > 1 {
		return opName{}
	}
	if user := x.witness(in, FromUser); user.Valid() {
		return x.recordOf(user).name
	}
	return opName{}
}

// producerName returns the name of the nearest work behind a value. It does not look past
// heavy work that has lost its name, as what that reads may be of another layer or phase.
func (x *Map) producerName(value hlo.Instr) opName {
	s := &search{Map: x, one: true}
	s.add(value, whole, nil)
	witness := s.searchBack().first()
	for _, at := range s.queue {
		if at.Instr == witness {
			return x.recordOf(witness).name
		}
		if kindOf(at.Instr) != "" && !at.Has(hlo.Collective) {
			break
		}
	}
	return opName{}
}

// collectiveName returns what the named parts of a nameless collective have in common.
func (x *Map) collectiveName(in hlo.Instr) opName {
	named := slices.DeleteFunc(slices.Clone(x.operandNames(in)), func(name opName) bool { return name.phase == NoPhase })
	if len(named) == 0 {
		return opName{}
	}
	return common(named)
}

// collectiveOf returns the collective that an instruction is, wraps or waits for. It is invalid if there is none.
func collectiveOf(in hlo.Instr) hlo.Instr {
	if !in.Phase().Begins() && in.NumOperands() > 0 {
		in = in.Operand(0)
	}
	if body, wraps := in.Callee(hlo.AsyncBody); wraps {
		in = in.Module().Root(body)
	}
	if !in.Has(hlo.Collective) {
		return hlo.Instr{}
	}
	return in
}
