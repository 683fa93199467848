package hlo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// computationParser parses computations. refs, calls and names are scratch
// space, reused from one computation to the next.
type computationParser struct {
	scanner
	start  int // of the current computation in the text
	c      *Computation
	instrs []instruction // room for all of the text, handed out to its computations in turn
	refs   []reference   // operands and control predecessors, resolved at the end
	calls  []call
	names  NameIndex

	versions *versions // nil to parse every line
	earlier  earlier

	shortAsync bool // the current computation has an asynchronous operation in its short form
	expansions int  // how many times the text has been written out of a shorthand

	spellings map[uint64]uint64 // hash of an attribute as printed → of its canonical form
}

// reference is the use of a name.
type reference struct {
	name  string
	known int32 // one more than the position of its definition, or 0 if that must be looked up
}

// parseAll parses text that holds whole computations and nothing else.
func (p *computationParser) parseAll(text string) ([]*Computation, *SyntaxError) {
	p.scanner = scanner{text: text}
	// There is about one instruction to a line. The second bound is for a text of blank lines.
	p.instrs = make([]instruction, 0, min(max(strings.Count(text, "\n")-2, 0), len(text)/16))
	var all []*Computation
	for p.skipBlank(); !p.done(); p.skipBlank() {
		p.computation()
		switch {
		case p.err != nil:
		case !p.resolve():
			if p.err == nil {
				all = append(all, p.expandTupleElements()...)
			}
		case p.shortAsync:
			all = append(all, p.expandAsync()...)
		default:
			all = append(all, p.c)
			p.versions.remember(&p.names)
		}
	}
	err := p.err
	p.forgetNames()
	p.scanner, p.c, p.instrs, p.names.c = scanner{}, nil, nil, nil
	return all, err
}

// forgetNames empties the scratch lists. A name left in one would keep its whole text in memory.
func (p *computationParser) forgetNames() {
	clear(p.refs)
	clear(p.calls)
	p.refs = p.refs[:0]
	p.calls = p.calls[:0]
}

func (p *computationParser) computation() {
	c := &Computation{Root: -1}
	p.c = c
	p.start = p.pos
	p.shortAsync = false
	p.instrs = p.instrs[len(p.instrs):]
	p.forgetNames()

	c.isEntry = p.takeKeyword("ENTRY")
	c.Name = p.name("a computation")
	p.signature()
	p.earlier.reset(p.versions.find(c.Name))
	for p.skipBlank(); p.err == nil && !p.take('}'); p.skipBlank() {
		if p.earlier.Computation == nil || !p.reuseLine() {
			p.instruction()
		}
	}
	p.earlier.reset(nil)
	for p.take(',') {
		c.trailer += p.hashAttr(p.attr())
	}
	p.endOfLine()
	if len(p.instrs) == 0 {
		p.fail("computation %s has no instructions", c.Name)
	}
	if p.err != nil {
		return
	}
	if c.Root < 0 {
		c.Root = len(p.instrs) - 1
	}
	c.Text = p.text[p.start:p.pos]
	c.instrs = slices.Clip(p.instrs)
	c.calls = slices.Clone(p.calls)
}

// signature skips to the opening brace. It repeats the parameters and the root.
func (p *computationParser) signature() {
	p.skipSpace()
	if p.peek() == '(' {
		p.skipGroup()
		p.skipBlank()
		if !p.take('-') || !p.take('>') {
			p.expected("->")
		}
		p.skipBlank()
		p.shape(0)
	}
	p.skipBlank()
	if !p.take('{') {
		p.expected("the { of computation " + p.c.Name)
	}
}

func (p *computationParser) endOfLine() {
	p.skipSpace()
	if !p.done() && p.peek() != '\n' && p.peek() != '}' {
		p.expected("the end of the line")
	}
}

func (p *computationParser) offset() uint32 { return uint32(p.pos - p.start) }

func (p *computationParser) instruction() {
	if p.takeKeyword("ROOT") {
		if p.c.Root >= 0 {
			p.fail("computation %s has two roots", p.c.Name)
		}
		p.c.Root = len(p.instrs)
	}
	p.instrs = append(p.instrs, instruction{operands: uint32(len(p.refs)), calls: uint32(len(p.calls))})
	in := &p.instrs[len(p.instrs)-1]

	name := p.name("an instruction or }")
	in.nameEnd = p.offset()
	in.name = in.nameEnd - uint32(len(name))
	if !p.take('=') {
		p.expected("=")
	}
	p.skipBlank()
	in.shape = p.offset()
	dims, layout := p.shape(0)
	in.shapeEnd = p.offset()
	p.skipBlank()
	in.opcode = p.offset()
	opcode := p.word()
	in.open = p.offset()
	if opcode == "" || p.peek() != '(' {
		p.expected("an opcode and its operands")
		return
	}
	opcodeHash := xxh3.HashString(opcode)
	in.known = opIndexByHash[opcodeHash]
	in.facets.Graph = graphFacet(opcodeHash, dims, p.arguments(in, Op(opcode)))
	in.facets.Layout = layout
	in.close = p.offset() - 1
	in.controls = uint32(len(p.refs))
	p.shortAsync = p.shortAsync || isShortAsync(opcode)
	for in.end = p.offset(); p.take(','); in.end = p.offset() {
		p.attribute(in, p.attr())
	}
	in.edgesEnd = uint32(len(p.refs))
	in.callsEnd = uint32(len(p.calls))
	p.endOfLine()
}

func graphFacet(opcode, dims, literal uint64) uint64 { return Mix(Mix(opcode, dims), literal) }

// arguments consumes the parentheses after an opcode. It records operands, and
// returns the hash of a literal.
func (p *computationParser) arguments(in *instruction, op Op) (literal uint64) {
	start := p.pos
	mark := len(p.refs)
	if op != Parameter && op != Constant && p.operands() {
		return 0
	}
	if p.err != nil {
		return 0
	}
	p.pos = start
	p.refs = p.refs[:mark]
	p.skipGroup()
	if p.err != nil {
		return 0
	}
	text := p.text[start+1 : p.pos-1]
	if op == Constant {
		return p.constant(Shape(p.text[p.start:][in.shape:in.shapeEnd]), text)
	}
	// An opcode of a later version may have a number here, as a parameter does.
	if strings.Trim(text, "0123456789") != "" {
		p.pos = start
		p.expected("a list of operands")
	}
	if op == Parameter {
		if number, err := strconv.ParseUint(text, 10, 15); err == nil {
			in.parameter = uint16(number) + 1
		}
	}
	return xxh3.HashString(text)
}

func (p *computationParser) constant(shape Shape, text string) uint64 {
	p.c.constants = append(p.c.constants, int32(len(p.instrs)-1))
	switch {
	case strings.Contains(text, elision):
		p.c.elided++
	case strings.HasSuffix(text, "}") || shape.IsTuple():
		p.c.showsArrays = true
	}
	return hashLiteral(shape, text)
}

// operands reports whether the parentheses hold a list of operands.
func (p *computationParser) operands() bool {
	p.pos++
	if p.take(')') {
		return true
	}
	for {
		p.skipBlank()
		if p.peek() != '%' {
			p.skipOperandShape()
		}
		sigil := p.take('%')
		name := p.word()
		if name == "" || !sigil && name[0] <= '9' {
			return false
		}
		p.refs = append(p.refs, reference{name: name})
		p.skipBlank()
		if !p.take(',') {
			return p.take(')')
		}
	}
}

func (p *computationParser) skipOperandShape() {
	start := p.pos
	p.word()
	isShape := p.peek() == '[' || p.peek() == '('
	p.pos = start
	if isShape {
		p.shape(0)
		p.skipBlank()
	}
}

func (p *computationParser) attribute(in *instruction, a Attr) {
	if strings.HasSuffix(a.Value, ")") && holdsDefinition(a.Value) {
		p.fail("two instructions share a line")
	}
	// Hashes are summed, so the order of attributes does not matter.
	switch a.Role() {
	case Semantic:
		in.facets.Attributes += p.hashAttr(a)
		p.c.callsBack = p.c.callsBack || a.Key == "custom_call_target" && mayHoldAddress(a.Value)
	case Annotation:
		in.facets.Annotations += p.hashAttr(a)
	case Sharding:
		in.facets.Sharding += p.hashAttr(a)
	case Control:
		for _, name := range appendNames(nil, a.Value) {
			p.refs = append(p.refs, reference{name: name})
		}
	case Callee:
		var buffer [4]string
		for k, name := range appendNames(buffer[:0], a.Value) {
			p.calls = append(p.calls, call{name, callSlot(a.Key, k), int32(len(p.instrs) - 1)})
		}
	case Cosmetic:
	}
}

// holdsDefinition reports whether a value goes on into name = ..., outside all brackets and strings.
func holdsDefinition(value string) bool {
	for s := (scanner{text: value}); !s.done(); {
		switch s.peek() {
		case '=':
			return true
		case '(', '[', '{':
			s.skipGroup()
		case '"':
			s.skipString()
		case '<': // as in [2,2]<=[4]
			s.pos += len("<=")
		default:
			s.pos++
		}
	}
	return false
}

func (p *computationParser) hashAttr(a Attr) uint64 {
	printed := Mix(xxh3.HashString(a.Key), xxh3.HashString(a.Value))
	if !a.hasSpellings() {
		return printed
	}
	// Canonical forms are slow to build, and a module repeats few of them often.
	canonical, ok := p.spellings[printed]
	if !ok {
		if p.spellings == nil || len(p.spellings) > 1<<16 {
			p.spellings = map[uint64]uint64{}
		}
		canonical = a.hash()
		p.spellings[printed] = canonical
	}
	return canonical
}

// appendNames appends the names in %a or {%a, %b}.
func appendNames(names []string, list string) []string {
	for s := (scanner{text: list}); !s.done(); {
		s.skipSpace()
		if name := s.word(); name != "" {
			names = append(names, name)
		} else {
			s.pos++
		}
	}
	return names
}
