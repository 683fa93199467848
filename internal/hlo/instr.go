package hlo

import (
	"strconv"
	"strings"
)

// Instr is a handle on one instruction of a module. The zero value is no instruction.
type Instr struct {
	m           *Module
	computation int32
	position    int32
}

// Facets are the hashes of an instruction's own text, split by kind of change.
// None covers its name, its metadata, its operands or its callees.
type Facets struct {
	Graph       uint64 // opcode, element types, dimensions and literal
	Layout      uint64
	Sharding    uint64
	Attributes  uint64 // those that say what is computed, and any unknown one
	Annotations uint64 // those that say how: backend_config, frontend_attributes
}

func (f *Facets) all() uint64 {
	return Mix(Mix(f.Graph, f.Layout), Mix(f.Sharding, Mix(f.Attributes, f.Annotations)))
}

func (i Instr) data() (*Computation, *instruction) {
	c := i.m.Computations[i.computation]
	return c, &c.instrs[i.position]
}

// Valid reports whether the handle refers to an instruction.
func (i Instr) Valid() bool { return i.m != nil }

// Module returns the module that holds the instruction.
func (i Instr) Module() *Module { return i.m }

// ID numbers the module's instructions from 0, in print order.
func (i Instr) ID() int { return int(i.m.first[i.computation] + i.position) }

// Computation returns the index of the instruction's computation.
func (i Instr) Computation() int { return int(i.computation) }

// ComputationName returns the name of the instruction's computation.
func (i Instr) ComputationName() string { return i.m.Computations[i.computation].Name }

// Position returns the instruction's place in its computation.
func (i Instr) Position() int { return int(i.position) }

// IsRoot reports whether the instruction is its computation's result.
func (i Instr) IsRoot() bool { return i.m.Computations[i.computation].Root == int(i.position) }

// IsArgument reports whether it is a parameter of the entry computation.
func (i Instr) IsArgument() bool { return i.Op() == Parameter && i.Computation() == i.m.Entry }

// IsFused reports whether the instruction lies inside a fusion.
func (i Instr) IsFused() bool { return i.m.fused[i.computation] }

// SameText reports whether two modules share the instruction, along with its whole computation.
func (i Instr) SameText(other Instr) bool {
	return i.position == other.position && i.m.Computations[i.computation] == other.m.Computations[other.computation]
}

// Facets returns the hashes of the instruction's own text.
func (i Instr) Facets() *Facets {
	_, in := i.data()
	return &in.facets
}

// Operation hashes what the instruction does to its operands, leaving out
// layout, sharding and annotations.
func (i Instr) Operation() uint64 {
	f := i.Facets()
	return Mix(f.Graph, f.Attributes)
}

// Name returns the name, without its %.
func (i Instr) Name() string {
	c, in := i.data()
	return c.Text[in.name:in.nameEnd]
}

// Shape returns the shape as printed, layout included.
func (i Instr) Shape() Shape {
	c, in := i.data()
	return Shape(c.Text[in.shape:in.shapeEnd])
}

// Opcode returns the opcode as printed.
func (i Instr) Opcode() string {
	c, in := i.data()
	return c.opcodeOf(in)
}

func (c *Computation) opcodeOf(in *instruction) string {
	if in.known != 0 {
		return knownOpcodes[in.known].text
	}
	return c.Text[in.opcode:in.open]
}

// Literal returns what stands in the parentheses of an instruction that has no
// operands: a constant's value, or a parameter's number.
func (i Instr) Literal() string {
	c, in := i.data()
	if in.operands != in.controls {
		return ""
	}
	return c.Text[in.open+1 : in.close]
}

// ParameterNumber returns the number of a parameter, and -1 for anything else.
func (i Instr) ParameterNumber() int {
	if _, in := i.data(); in.parameter != 0 {
		return int(in.parameter) - 1
	}
	if i.Op() == Parameter {
		if n, err := strconv.Atoi(i.Literal()); err == nil && n >= 0 {
			return n
		}
	}
	return -1
}

// NumOperands returns the number of operands.
func (i Instr) NumOperands() int {
	_, in := i.data()
	return int(in.controls - in.operands)
}

// Operand returns the kth operand.
func (i Instr) Operand(k int) Instr {
	c, in := i.data()
	return Instr{i.m, i.computation, c.edges[in.operands:in.controls][k]}
}

// Operands yields the operands with their places.
func (i Instr) Operands(yield func(int, Instr) bool) {
	c, in := i.data()
	for k, p := range c.edges[in.operands:in.controls] {
		if !yield(k, Instr{i.m, i.computation, p}) {
			return
		}
	}
}

// ControlPredecessors yields the instructions that must run before this one
// although it does not use them.
func (i Instr) ControlPredecessors(yield func(Instr) bool) {
	c, in := i.data()
	for _, p := range c.edges[in.controls:in.edgesEnd] {
		if !yield(Instr{i.m, i.computation, p}) {
			return
		}
	}
}

// Callees returns the indices of the computations that the instruction calls.
// The caller must not change the slice.
func (i Instr) Callees() []int32 {
	_, in := i.data()
	return i.m.callees[i.computation][in.calls:in.callsEnd]
}

// Attrs returns the attributes in print order, metadata included.
func (i Instr) Attrs() []Attr {
	c, in := i.data()
	return splitAttrs(c.Text[in.close+1 : in.end])
}

// Attr returns the value of one attribute as printed, or "".
func (i Instr) Attr(key string) string {
	c, in := i.data()
	s := scanner{text: c.Text[in.close+1 : in.end]}
	if !strings.Contains(s.text, key) {
		return "" // a search is far quicker than stepping over a long backend_config
	}
	for s.take(',') {
		if a := s.attr(); a.Key == key {
			return a.Value
		}
	}
	return ""
}

// AttrText returns ", key=value" for each attribute that is part of the program.
func (i Instr) AttrText() string {
	var b strings.Builder
	writeAttrs(&b, i.Attrs(), false)
	return b.String()
}

// Line returns the instruction as one statement of HLO, without operand shapes,
// and without metadata unless it is asked for.
func (i Instr) Line(metadata bool) string {
	var b strings.Builder
	if i.IsRoot() {
		b.WriteString("ROOT ")
	}
	b.WriteString("%" + i.Name() + " = " + string(i.Shape()) + " " + i.Opcode() + "(" + i.Literal())
	for k, operand := range i.Operands {
		if k > 0 {
			b.WriteString(", ")
		}
		b.WriteString("%" + operand.Name())
	}
	b.WriteByte(')')
	writeAttrs(&b, i.Attrs(), metadata)
	return b.String()
}

// Use is one place where an instruction is an operand.
type Use struct{ User, Operand int32 }

// Users returns, for each position in a computation, where it is used.
func (m *Module) Users(computation int) [][]Use {
	c := m.Computations[computation]
	counts := make([]int32, len(c.instrs))
	for _, p := range c.edges {
		counts[p]++
	}
	users := make([][]Use, len(c.instrs))
	store := make([]Use, len(c.edges))
	for p, n := range counts {
		users[p] = store[:0:n]
		store = store[n:]
	}
	for p := range c.instrs {
		in := &c.instrs[p]
		for k, operand := range c.edges[in.operands:in.controls] {
			users[operand] = append(users[operand], Use{int32(p), int32(k)})
		}
	}
	return users
}
