package edit

import (
	"cmp"
	"slices"

	"xladump/internal/hlo"
)

// Arrays lists the instructions of the entry that can be results or parameters, operands before their users.
func (m *Module) Arrays() []*Instr {
	local := m.perDevice()
	return slices.DeleteFunc(m.Entry(), func(in *Instr) bool { return !isArray(in.Shape) || local[in] })
}

// IsGiven reports whether the value is a parameter or a scalar constant, or only a broadcast of one such constant.
// Nothing is gained by replacing those.
func (in *Instr) IsGiven() bool {
	if in.Op == hlo.Broadcast {
		return in.Operands[0].Op == hlo.Constant && in.Operands[0].IsGiven()
	}
	return in.Op == hlo.Parameter || in.Op == hlo.Constant && in.Shape.Elements() <= 1
}

// Keeping returns the module with only some of its results.
func (m *Module) Keeping(results []Result) *Module { return m.returning(slices.Clone(results)) }

// Returning returns the module that computes these values of the entry. A tuple gives a result for each of its arrays.
func (m *Module) Returning(values ...*Instr) *Module {
	next := m.returning(nil)
	for _, value := range values {
		for _, leaf := range next.leaves(value) {
			next.Results = append(next.Results, Result{Instr: leaf})
		}
	}
	return next
}

// Prefix returns the module that computes the given arrays, which are in the order of [Module.Arrays].
// Only those that no other of them uses are results, as a result keeps XLA from optimising across it.
func (m *Module) Prefix(arrays []*Instr) *Module {
	var results []Result
	used := map[*Instr]bool{}
	for _, in := range slices.Backward(arrays) {
		if used[in] || in.IsGiven() {
			continue
		}
		sortedBeyond(used, in)
		result := Result{Instr: in}
		if k := slices.IndexFunc(m.Results, func(r Result) bool { return r.Instr == in }); k >= 0 {
			result = m.Results[k]
		}
		results = append(results, result)
	}
	slices.Reverse(results)
	return m.returning(results)
}

// Pin turns arrays of the entry into parameters of the same names.
func (m *Module) Pin(arrays []*Instr) *Module {
	return m.replacing(arrays, func(next *Module, in *Instr) *Instr {
		if in.Op == hlo.Parameter {
			return in
		}
		parameter := next.parameter(in.Name, in.Shape)
		parameter.Name = in.Name
		if in.Attr("sharding") != "" {
			parameter.fixed = true
			parameter = parameter.with("sharding", in.Attr("sharding"))
		}
		return parameter
	})
}

// Undonated returns the module that overwrites none of its parameters, or nil if this one does not.
func (m *Module) Undonated() *Module {
	isDonated := func(in *Instr) bool { return in.donated }
	if !slices.ContainsFunc(m.Parameters(), isDonated) && !slices.ContainsFunc(m.Results, func(r Result) bool { return r.alias != "" }) {
		return nil
	}
	next := m.rewrite(func(_ *Module, in *Instr) *Instr {
		in.donated = false
		return in
	})
	for k := range next.Results {
		next.Results[k].alias = ""
	}
	return next
}

// Bypassable lists the instructions that have an operand of their own shape, and on which no loop's end depends.
func (m *Module) Bypassable() []*Instr {
	steering := m.steering()
	local := m.perDevice()
	return slices.DeleteFunc(slices.Concat(m.bodies(), m.Entry()), func(in *Instr) bool {
		return steering[in] || local[in] || in.LeavesShardMap() || !isArray(in.Shape) || in.stand() == nil
	})
}

// stand returns the operand that can stand in for the instruction, by choice one that is computed, or nil.
func (in *Instr) stand() *Instr {
	var found *Instr
	for _, operand := range in.Operands {
		for operand.Op == hlo.Reshape && operand.Shape != in.Shape { // a reshape is often undone by the next
			operand = operand.Operands[0]
		}
		if operand.Shape.Plain() == in.Shape.Plain() && (found == nil || found.IsGiven() && !operand.IsGiven()) {
			found = operand
		}
	}
	return found
}

// Bypass replaces instructions with one of their operands.
func (m *Module) Bypass(instrs []*Instr) *Module {
	return m.replacing(instrs, func(_ *Module, in *Instr) *Instr { return cmp.Or(in.stand(), in) })
}

// Fillable lists the arrays that loops, branches and calls compute, apart from those on which a loop's end depends.
func (m *Module) Fillable() []*Instr {
	steering := m.steering()
	local := m.perDevice()
	return slices.DeleteFunc(m.bodies(), func(in *Instr) bool {
		return steering[in] || local[in] || !isArray(in.Shape) || in.IsGiven()
	})
}

// Fill replaces arrays with constants that have one number, 0 or 1, in every place.
func (m *Module) Fill(arrays []*Instr, number string) *Module {
	return m.replacing(arrays, func(next *Module, in *Instr) *Instr { return next.filled(in.Shape, number) })
}

// bodies lists the instructions of the computations that loops, conditionals and calls run,
// and not those of the scalar functions that a reduction or a sort applies.
func (m *Module) bodies() []*Instr {
	isBody := map[*Computation]bool{}
	for _, in := range m.All() {
		for _, c := range in.computations() {
			isBody[c] = isBody[c] || in.Op.Has(hlo.Runs)
		}
	}
	var instrs []*Instr
	for _, c := range m.computations() {
		if isBody[c] {
			instrs = append(instrs, c.instrs()...)
		}
	}
	return instrs
}
