// Package hlo parses HLO text into a flat graph, and fingerprints it.
//
// A [Parser] turns text into a [Module]: a list of computations, each a flat
// array of instructions that point into the text they came from. An [Instr] is
// a handle on one of them. Nothing changes after parsing, so modules read by
// one Parser share the computations whose text is equal, and all of it is safe
// for concurrent use.
//
// A module's [Fingerprint] is blind to names, metadata and print order.
// [Module.Values] numbers the instructions by what they compute.
package hlo

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Module is a parsed HLO module.
type Module struct {
	Name         string
	Header       []Attr
	Scheduled    bool
	Computations []*Computation
	Entry        int // index into Computations
	Digest       Digest
	Fingerprint  Fingerprint
	FromProto    bool // the text was printed from a proto, which holds only a part of the header; set by the reader

	normal  bool   // its text was checked for other spellings than XLA's
	written string // that text, if it had any; what was parsed is then a rewriting of it

	preamble string    // the header line and the stack-frame tables
	chunks   []*chunk  // the rest of the text; also keeps the parser's cache alive
	first    []int32   // the ID of each computation's first instruction, then the count
	callees  [][]int32 // for each computation, its calls resolved to computations
	bottomUp []int32   // computations, callees before callers
	fused    []bool
	wrapper  []bool // holds only the one operation that an async-start runs, and its parameters
	prints   []*computationPrint

	// These are worked out when first needed.
	owners       func() []int32
	byName       func() map[string]Instr
	callsTo      func() [][]CallEdge
	values       func() *Values
	respelled    func() *Module
	frames       func() map[int]frame
	hiddenShapes func() map[Shape]bool
	tripCounts   *sync.Map // of tripCount, by Instr
	elements     *sync.Map // of element, by elementKey
}

// Computation is one computation's instructions. It knows its callees by name
// only, which is what lets several modules share it.
type Computation struct {
	Name string
	Text string
	Root int // position of the root instruction

	contents
	instrs []instruction

	mu    sync.Mutex
	print *computationPrint // for the callees that it had last
}

// contents is what a computation holds apart from its instructions.
type contents struct {
	isEntry     bool
	compact     bool   // printed with xla_dump_compact_gte
	implied     bool   // by the short form of an asynchronous operation
	callsBack   bool   // has a custom call that may hold a host address
	showsArrays bool   // has a constant with several values, which another print may hide
	elided      int    // constants printed as {...}
	trailer     uint64 // hash of what follows the closing brace, such as execution_thread

	edges     []int32 // operands, then control predecessors, of each instruction in turn
	calls     []call
	constants []int32    // their positions
	names     []nameSlot // its NameIndex, kept only if it is large
	order     []int32    // operands before users; nil when the text has that order
}

func (c *Computation) clone() *Computation {
	return &Computation{Name: c.Name, Text: c.Text, Root: c.Root, contents: c.contents, instrs: slices.Clone(c.instrs)}
}

// instruction holds offsets into its computation, and no pointers, so that the
// garbage collector never scans it.
type instruction struct {
	name, nameEnd   uint32
	shape, shapeEnd uint32
	opcode, open    uint32 // open and close are the parentheses around the operands
	close, end      uint32

	operands, controls, edgesEnd uint32
	calls, callsEnd              uint32

	// These two repeat what the text says, which is seldom in the processor's cache.
	known     opIndex
	parameter uint16 // one more than a parameter's number; 0 if it is none, or if that does not fit

	facets Facets
}

// call is a reference from an instruction to a computation.
type call struct {
	name string
	slot uint64 // hash of the attribute that names it, and its place there
	from int32
}

// Len returns the number of instructions in the computation.
func (c *Computation) Len() int { return len(c.instrs) }

// sorted returns the position of the kth instruction in dependency order.
func (c *Computation) sorted(k int) int {
	if c.order == nil {
		return k
	}
	return int(c.order[k])
}

// Len returns the number of instructions, fused ones included, as XLA counts them.
func (m *Module) Len() int { return int(m.first[len(m.Computations)]) }

// At returns the instruction at a position in a computation.
func (m *Module) At(computation, position int) Instr {
	return Instr{m, int32(computation), int32(position)}
}

// ByID returns the instruction with the given [Instr.ID].
func (m *Module) ByID(id int) Instr {
	c := m.owners()[id]
	return Instr{m, c, int32(id) - m.first[c]}
}

func (m *Module) listOwners() []int32 {
	owners := make([]int32, m.Len())
	for c := range m.Computations {
		for id := m.first[c]; id < m.first[c+1]; id++ {
			owners[id] = int32(c)
		}
	}
	return owners
}

// Root returns the root instruction of a computation.
func (m *Module) Root(computation int) Instr {
	return m.At(computation, m.Computations[computation].Root)
}

// In yields a computation's instructions in print order.
func (m *Module) In(computation int) iter.Seq[Instr] {
	return func(yield func(Instr) bool) {
		for p := range m.Computations[computation].instrs {
			if !yield(m.At(computation, p)) {
				return
			}
		}
	}
}

// Sorted yields a computation's instructions, operands before their users.
func (m *Module) Sorted(computation int) iter.Seq[Instr] {
	return func(yield func(Instr) bool) {
		c := m.Computations[computation]
		for k := range c.instrs {
			if !yield(m.At(computation, c.sorted(k))) {
				return
			}
		}
	}
}

// All yields every instruction in print order, which is the order of IDs.
func (m *Module) All() iter.Seq[Instr] {
	return func(yield func(Instr) bool) {
		for c, computation := range m.Computations {
			for p := range computation.instrs {
				if !yield(m.At(c, p)) {
					return
				}
			}
		}
	}
}

// Find returns the first instruction with the given name, with or without its %.
func (m *Module) Find(name string) (Instr, bool) {
	in, ok := m.byName()[strings.TrimPrefix(name, "%")]
	return in, ok
}

func (m *Module) indexNames() map[string]Instr {
	byName := make(map[string]Instr, m.Len())
	for in := range m.All() {
		if _, taken := byName[in.Name()]; !taken {
			byName[in.Name()] = in
		}
	}
	return byName
}

// FindComputation returns the index of the named computation. "ENTRY" names the entry.
func (m *Module) FindComputation(name string) (int, bool) {
	name = strings.TrimPrefix(name, "%")
	for c, computation := range m.Computations {
		if computation.Name == name {
			return c, true
		}
	}
	return m.Entry, strings.EqualFold(name, "entry")
}

// IsFused reports whether a computation is the body of a fusion.
func (m *Module) IsFused(computation int) bool { return m.fused[computation] }

// HasSchedule reports whether the order of a computation's instructions is part of the program.
func (m *Module) HasSchedule(computation int) bool {
	return m.Scheduled && !m.fused[computation] && !m.wrapper[computation]
}

// Parameters returns a computation's parameters, ordered by number.
func (m *Module) Parameters(computation int) []Instr {
	var found []Instr
	for in := range m.In(computation) {
		if in.Op() == Parameter {
			found = append(found, in)
		}
	}
	// A fusion can have thousands, so each number is read once and not at each comparison.
	type numbered struct {
		Instr
		number int
	}
	order := make([]numbered, len(found))
	for k, in := range found {
		order[k] = numbered{in, in.ParameterNumber()}
	}
	slices.SortFunc(order, func(a, b numbered) int { return cmp.Or(a.number-b.number, a.Position()-b.Position()) })
	for k := range order {
		found[k] = order[k].Instr
	}
	return found
}

// Opcodes counts the instructions of each opcode.
func (m *Module) Opcodes() map[string]int {
	counts := map[string]int{}
	for in := range m.All() {
		counts[in.Opcode()]++
	}
	return counts
}

// ElidedConstants counts the constants printed as {...}, whose values the text hides.
func (m *Module) ElidedConstants() int {
	n := 0
	for _, c := range m.Computations {
		n += c.elided
	}
	return n
}

// Text returns the text that the module was read from, with Unix line ends.
func (m *Module) Text() string {
	if m.written != "" {
		return m.written
	}
	parts := []string{m.preamble}
	for _, c := range m.chunks {
		parts = append(parts, c.text)
	}
	return strings.Join(parts, "")
}

// Signature returns the shapes of the entry's parameters and result, without layouts.
func (m *Module) Signature() string {
	var shapes []string
	for _, parameter := range m.Parameters(m.Entry) {
		shapes = append(shapes, string(parameter.Shape().Plain()))
	}
	return "(" + strings.Join(shapes, ", ") + ") -> " + string(m.Root(m.Entry).Shape().Plain())
}

// HeaderAttr returns the value of an attribute of the header, or "".
func (m *Module) HeaderAttr(key string) string {
	for _, a := range m.Header {
		if a.Key == key {
			return a.Value
		}
	}
	return ""
}

// Count counts the operations of a kind. An asynchronous pair counts once.
func (m *Module) Count(op Op) int {
	n := 0
	for in := range m.All() {
		if in.Is(op) {
			n++
		}
	}
	return n
}
