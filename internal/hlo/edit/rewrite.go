package edit

import (
	"slices"

	"xladump/internal/hlo"
)

// change returns what is to stand in the place of an instruction. It gets a copy, whose operands and callees
// have been changed already, and the new module, for new names.
type change func(next *Module, in *Instr) *Instr

// returning returns a module with other results.
func (m *Module) returning(results []Result) *Module {
	next := *m
	next.Results = results
	return &next
}

// rewrite returns the module with a change made to the instructions of every computation.
func (m *Module) rewrite(edit change) *Module {
	next := m.returning(slices.Clone(m.Results))
	instrs := map[*Instr]*Instr{}
	computations := map[*Computation]*Computation{}
	pass := func(old []*Instr) {
		for _, in := range old {
			instrs[in] = edit(next, in.copyUsing(instrs, computations))
		}
	}
	for _, c := range m.computations() {
		pass(c.instrs())
		computations[c] = &Computation{Name: c.Name, Parameters: lookUp(instrs, c.Parameters), Root: instrs[c.Root]}
	}
	pass(m.Entry())
	for k, result := range m.Results {
		next.Results[k].Instr = instrs[result.Instr]
	}
	return next
}

// replacing is rewrite for the named instructions alone.
func (m *Module) replacing(chosen []*Instr, edit change) *Module {
	names := map[string]bool{}
	for _, in := range chosen {
		names[in.Name] = true
	}
	return m.rewrite(func(next *Module, in *Instr) *Instr {
		if names[in.Name] {
			return edit(next, in)
		}
		return throughTuple(in)
	})
}

// throughTuple skips a tuple that is put together only to be taken apart.
func throughTuple(in *Instr) *Instr {
	if in.Op == hlo.GetTupleElement && in.Operands[0].Op == hlo.Tuple {
		return in.Operands[0].Operands[in.tupleIndex()]
	}
	return in
}

// copyUsing returns a copy that uses the new versions of its operands, and of those callees that have one.
func (in *Instr) copyUsing(instrs map[*Instr]*Instr, computations map[*Computation]*Computation) *Instr {
	copied := *in
	copied.Operands = lookUp(instrs, in.Operands)
	copied.callees = slices.Clone(in.callees)
	for k, attr := range in.callees {
		copied.callees[k].computations = lookUp(computations, attr.computations)
	}
	return &copied
}

func lookUp[T any](versions map[*T]*T, old []*T) []*T {
	current := slices.Clone(old)
	for k, item := range old {
		if version, changed := versions[item]; changed {
			current[k] = version
		}
	}
	return current
}
