package hlo

import (
	"slices"
	"strings"
	"sync"
	"weak"
)

// Before fusion a module is little but its entry, and most passes change few of
// its lines. So a large computation is parsed beside its latest version: a line
// that is there too takes over its record, and its operands need no search.

// minReuse is the number of instructions from which a computation is remembered.
const minReuse = 1000

// versions remembers the latest large computation of each name, while some module holds it.
type versions struct{ latest sync.Map }

// remember keeps a computation, along with the index of its names.
func (v *versions) remember(names *NameIndex) {
	if c := names.c; v != nil && c.Len() >= minReuse && !c.compact {
		c.names = slices.Clone(names.slots)
		v.latest.Store(strings.Clone(c.Name), weak.Make(c))
	}
}

func (v *versions) find(name string) *Computation {
	if v == nil {
		return nil
	}
	found, _ := v.latest.Load(name)
	pointer, _ := found.(weak.Pointer[Computation])
	return pointer.Value()
}

// earlier is the latest version of the computation that is being parsed.
type earlier struct {
	*Computation
	names NameIndex
	next  int     // the position after the last one met, which most likely comes next
	moved []int32 // for each position, one more than the new one of that name; 0 until it is met
}

func (e *earlier) reset(c *Computation) {
	e.Computation = c
	e.next = 0
	e.names = NameIndex{}
	if c != nil {
		e.names.Reset(c)
		e.moved = slices.Grow(e.moved[:0], c.Len())[:c.Len()]
		clear(e.moved)
	}
}

// position returns where the name stood, or -1.
func (e *earlier) position(name string) int {
	if e.next < e.Len() && e.nameAt(e.next) == name {
		return e.next
	}
	return e.names.Find(name)
}

// reuseLine consumes an instruction if the earlier version has the very same line.
func (p *computationParser) reuseLine() bool {
	e := &p.earlier
	ahead := p.scanner
	ahead.take('%')
	start := ahead.pos
	name := ahead.word()
	was := e.position(name)
	if was < 0 || name == "ROOT" {
		return false
	}
	e.next = was + 1
	e.moved[was] = int32(len(p.instrs)) + 1
	in := e.instrs[was]
	rest, same := strings.CutPrefix(p.text[start:], e.Text[in.name:in.end])
	// A constant also counts towards what its computation hides.
	if !same || !strings.HasPrefix(rest, "\n") || Op(e.opcodeOf(&in)) == Constant {
		return false
	}
	p.pos = len(p.text) - len(rest)

	refs := uint32(len(p.refs))
	calls := uint32(len(p.calls))
	for _, operand := range e.edges[in.operands:in.edgesEnd] {
		p.refs = append(p.refs, reference{e.nameAt(int(operand)), e.moved[operand]})
	}
	for _, made := range e.calls[in.calls:in.callsEnd] {
		p.calls = append(p.calls, call{strings.Clone(made.name), made.slot, int32(len(p.instrs))}) // cloned, to let the old text go
	}
	in.shift(uint32(start-p.start)-in.name, refs-in.operands, calls-in.calls)
	p.instrs = append(p.instrs, in)
	p.c.callsBack = p.c.callsBack || e.callsBack
	return true
}

// shift moves an instruction's offsets into the text, the edges and the calls. They wrap around to move back.
func (in *instruction) shift(text, edges, calls uint32) {
	for _, offset := range []*uint32{&in.name, &in.nameEnd, &in.shape, &in.shapeEnd, &in.opcode, &in.open, &in.close, &in.end} {
		*offset += text
	}
	in.operands += edges
	in.controls += edges
	in.edgesEnd += edges
	in.calls += calls
	in.callsEnd += calls
}
