package edit

import (
	"slices"

	"xladump/internal/hlo"
)

// inline returns a copy of a computation's root that works on the given operands. The caller is the
// instruction that ran the computation.
func (m *Module) inline(c *Computation, caller *Instr, operands ...*Instr) *Instr {
	copies := map[*Instr]*Instr{}
	for k, parameter := range c.Parameters {
		copies[parameter] = operands[k]
	}
	callers := caller.Callers
	if caller.Origin.Valid() {
		callers = slices.Concat(callers, []hlo.Instr{caller.Origin})
	}
	for _, in := range sorted(c.Root) {
		if in.Op == hlo.Parameter {
			continue
		}
		copied := in.copyUsing(copies, nil)
		copied.Name = m.newName(in.Name)
		copied.Callers = slices.Concat(callers, in.Callers)
		copies[in] = throughTuple(copied)
	}
	return copies[c.Root]
}

// Calls lists the calls that can be inlined, in every computation.
func (m *Module) Calls() []*Instr {
	local := m.perDevice()
	return slices.DeleteFunc(m.All(), func(in *Instr) bool { return in.Op != hlo.Call || local[in] })
}

// Inline writes out calls.
func (m *Module) Inline(calls []*Instr) *Module {
	return m.replacing(calls, func(next *Module, call *Instr) *Instr {
		return next.inline(call.called("to_apply")[0], call, call.Operands...)
	})
}

// TakeBranch replaces a conditional with the branch that a value of its first operand selects. True is 1.
func (m *Module) TakeBranch(conditional *Instr, selector int64) *Module {
	return m.replacing([]*Instr{conditional}, func(next *Module, in *Instr) *Instr {
		branches := slices.Concat(in.called("true_computation"), in.called("false_computation"), in.called("branch_computations"))
		if in.Operands[0].Shape.Type() == "pred" {
			selector = 1 - selector
		}
		if selector < 0 || selector >= int64(len(branches)) {
			selector = int64(len(branches) - 1)
		}
		return next.inline(branches[selector], in, in.Operands[1+selector])
	})
}
