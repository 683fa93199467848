package edit

import (
	"slices"
	"strconv"
	"strings"

	"xladump/internal/hlo"
)

// isArray reports whether a value of this shape can be passed to a program, and returned from one.
func isArray(s hlo.Shape) bool {
	return !s.IsTuple() && !s.IsDynamic() && s.Type() != "token" && s.Type() != "opaque"
}

func holdsOnlyArrays(s hlo.Shape) bool {
	return !slices.ContainsFunc(s.Arrays(), func(array hlo.Shape) bool { return !isArray(array) })
}

func tupleShape(members []*Instr) hlo.Shape {
	return hlo.Shape("(" + join(members, func(in *Instr) string { return string(in.Shape.Plain()) }) + ")")
}

func (m *Module) newInstr(op hlo.Op, shape hlo.Shape, operands ...*Instr) *Instr {
	return &Instr{Name: m.newName(string(op)), Op: op, Shape: shape.Plain(), Operands: operands}
}

func (m *Module) parameter(name string, shape hlo.Shape) *Instr {
	in := m.newInstr(hlo.Parameter, shape)
	in.Name = m.newName(name)
	in.number = m.serial
	return in
}

func (m *Module) tuple(members ...*Instr) *Instr {
	return m.newInstr(hlo.Tuple, tupleShape(members), members...)
}

// element returns one member of a tuple, with no new instruction if the tuple was just put together.
func (m *Module) element(tuple *Instr, k int) *Instr {
	if tuple.Op == hlo.Tuple {
		return tuple.Operands[k]
	}
	return m.newInstr(hlo.GetTupleElement, tuple.Shape.Members()[k], tuple).with("index", strconv.Itoa(k))
}

func (in *Instr) tupleIndex() int {
	k, _ := strconv.Atoi(in.Attr("index"))
	return k
}

// leaves returns the arrays in a value, however deep in tuples.
func (m *Module) leaves(in *Instr) []*Instr {
	if !in.Shape.IsTuple() {
		return []*Instr{in}
	}
	var leaves []*Instr
	for k := range in.Shape.Members() {
		leaves = append(leaves, m.leaves(m.element(in, k))...)
	}
	return leaves
}

// assemble builds a value of a shape, and asks for each array in it in turn.
func (m *Module) assemble(shape hlo.Shape, leaf func(hlo.Shape) *Instr) *Instr {
	if !shape.IsTuple() {
		return leaf(shape)
	}
	var members []*Instr
	for _, member := range shape.Members() {
		members = append(members, m.assemble(member, leaf))
	}
	return m.tuple(members...)
}

// filled returns an array with one number in every place.
func (m *Module) filled(shape hlo.Shape, number string) *Instr {
	scalar := m.newInstr(hlo.Constant, shape.WithDims(nil))
	switch {
	case shape.Type() == "pred":
		scalar.literal = strconv.FormatBool(number != "0")
	case strings.HasPrefix(shape.Type(), "c"):
		scalar.literal = "(" + number + ", 0)"
	default:
		scalar.literal = number
	}
	if len(shape.Dims()) == 0 {
		return scalar
	}
	return m.newInstr(hlo.Broadcast, shape, scalar).with("dimensions", "{}")
}

func (m *Module) call(c *Computation, operands ...*Instr) *Instr {
	in := m.newInstr(hlo.Call, c.Root.Shape, operands...)
	in.callees = []callee{{key: "to_apply", computations: []*Computation{c}}}
	return in
}

func (m *Module) while(condition, body *Computation, state *Instr) *Instr {
	in := m.newInstr(hlo.While, state.Shape, state)
	in.callees = []callee{{key: "condition", computations: []*Computation{condition}}, {key: "body", computations: []*Computation{body}}}
	return in
}
