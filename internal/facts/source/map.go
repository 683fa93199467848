package source

import (
	"strings"
	"sync"

	"xladump/internal/hlo"
)

// Map holds the lines and places of one snapshot's instructions, and works each out when it is first asked for.
type Map struct {
	m     *hlo.Module
	index *Index
	*readings

	recordAt  [][]*record // by computation and position, as searches come to an instruction many times
	hasLines  func() bool
	inferred  map[hlo.Instr]finding
	exchanged map[hlo.Instr][]opName // see operandNames
	heroes    map[int]hlo.Instr      // by computation, as are the next five
	lasts     map[int]hlo.Instr
	enclosing map[int]enclosure
	settings  map[int]Setting
	wiring    map[int]*wiring
	originals map[int]map[string]hlo.Instr
	present   map[hlo.Op]map[signature]bool // the work on each line; see isLost
	lostWork  *bool
}

func newMap(x *Index, m *hlo.Module) *Map {
	return &Map{
		m: m, index: x, readings: x.readingsFor(m), recordAt: make([][]*record, len(m.Computations)),
		hasLines: sync.OnceValue(m.HasSources), inferred: map[hlo.Instr]finding{},
		exchanged: map[hlo.Instr][]opName{}, heroes: map[int]hlo.Instr{}, lasts: map[int]hlo.Instr{},
		enclosing: map[int]enclosure{}, settings: map[int]Setting{}, wiring: map[int]*wiring{},
		originals: map[int]map[string]hlo.Instr{}, present: map[hlo.Op]map[signature]bool{},
	}
}

// Line returns an instruction's line. If its computation has several callers, it goes by the first.
func (x *Map) Line(in hlo.Instr) Line {
	found := x.find(in)
	if found.stack != nil {
		return Line{x.index.join(x.enclosureOf(in.Computation()).stack, found.stack), found.basis}
	}
	return x.settingOf(in.Computation()).lineFor(in)
}

// Recorded returns the line in an instruction's own metadata.
func (x *Map) Recorded(in hlo.Instr) Line { return Line{stack: x.stackOf(in)} }

// StandsAlone reports whether an instruction's line follows from its own text, whatever else the snapshot holds.
func (x *Map) StandsAlone(in hlo.Instr) bool {
	own := x.recordOf(in).stack
	if own == nil {
		return !takesParentsLine(in)
	}
	return !mayMislead(in) && (own.isUsers || own.Function == "" || !x.Line(in).stack.isUsers)
}

// FirstUse returns an instruction's line or, for an argument or a constant that has none, the nearest line that reads it.
func (x *Map) FirstUse(in hlo.Instr) Line {
	if line := x.Line(in); line.Known() {
		return line
	}
	found := x.nearest(in, FromUser)
	return Line{found.stack, found.basis}
}

// OpName returns the name that the framework gave an operation, also for a matmul that has lost it.
func (x *Map) OpName(in hlo.Instr) string {
	if original := x.find(in).original; original.Valid() && in.IsMatmul() {
		return original.OpName()
	}
	return x.recordOf(in).opName
}

// Name returns FILE:LINE for any line of the module.
func (x *Map) Name(at hlo.Location) string { return x.index.Name(at) }

// record is what an instruction's own metadata says.
type record struct {
	stack     *Frame // nil if it has no frames but the framework's
	opName    string
	name      opName
	primitive string // the last part of the op_name
}

func (x *Map) recordOf(in hlo.Instr) *record {
	c := in.Computation()
	if x.recordAt[c] == nil {
		x.recordAt[c] = make([]*record, x.m.Computations[c].Len())
	}
	if r := x.recordAt[c][in.Position()]; r != nil {
		return r
	}
	text := in.Attr("metadata")
	r := x.records[text]
	if r == nil {
		r = x.readRecord(in)
		x.records[strings.Clone(text)] = r // a clone, as the records outlive the snapshot's text
	}
	x.recordAt[c][in.Position()] = r
	return r
}

func (x *Map) readRecord(in hlo.Instr) *record {
	name := strings.Clone(in.OpName())
	r := &record{opName: name, name: parseOpName(name), primitive: name[strings.LastIndexByte(name, '/')+1:]}
	at, frameID := in.StackTop()
	r.stack = x.uncut(x.stackFrom(at, frameID), frameID)
	return r
}

// stackFrom returns the stack of a line that is called from one of the module's frames, without the framework's lines.
func (x *Map) stackFrom(at hlo.Location, frameID int) *Frame {
	stack, known := x.stacks[frameID]
	if !known && frameID > 0 {
		stack = x.stackFrom(x.m.Frame(frameID))
		x.stacks[frameID] = stack
	}
	if at.Owner() == hlo.Framework {
		return stack
	}
	return x.index.push(stack, at)
}

func (x *Map) hasLine(in hlo.Instr) bool { return x.recordOf(in).stack != nil }

// stackOf returns the whole stack that an instruction's metadata stands for, or nil.
func (x *Map) stackOf(in hlo.Instr) *Frame {
	return x.index.join(x.enclosureOf(in.Computation()).stack, x.recordOf(in).stack)
}

// enclosure is the nearest call, loop or conditional around a computation that has a line in its metadata.
type enclosure struct {
	stack  *Frame
	isLoop bool
}

func (x *Map) enclosureOf(computation int) enclosure {
	call, called := x.m.Caller(computation)
	if !called {
		return enclosure{}
	}
	e, known := x.enclosing[computation]
	if !known {
		e = x.enclosureOf(call.Caller.Computation())
		if runsFunction(call.Caller) && x.hasLine(call.Caller) {
			e = enclosure{x.stackOf(call.Caller), call.Role == hlo.LoopBody}
		}
		x.enclosing[computation] = e
	}
	return e
}

// runsFunction reports whether an instruction's callees can be functions of the user's. A fusion's is the compiler's.
func runsFunction(in hlo.Instr) bool {
	op := in.Op()
	return op == hlo.Call || op == hlo.While || op == hlo.Conditional
}
