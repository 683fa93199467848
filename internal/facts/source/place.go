package source

import (
	"cmp"
	"strings"

	"xladump/internal/hlo"
	"xladump/internal/query"
)

// Phase is a part of a training step. A later one overrides an earlier one in the same name.
type Phase uint8

// The phases.
const (
	NoPhase Phase = iota
	Forward       // all that is neither of the next two, so the optimizer too
	Backward
	Recompute
)

// The keys of the rows for work that has no line, scope or phase.
const (
	NoLineKey  = "(no source line)"
	NoScopeKey = "(no scope)"
	NoPhaseKey = "(no phase)"
)

// Place says where in the user's program some work belongs.
type Place struct {
	Line  Line
	Scope string // the named scopes, outermost first, with / between them
	Phase Phase
}

// Key returns the row that the place belongs to, in a table by line, stack, scope or phase.
func (p Place) Key(by query.By) string {
	switch {
	case by == query.ByScope:
		return cmp.Or(p.Scope, NoScopeKey)
	case by == query.ByPhase:
		return [...]string{NoPhaseKey, "forward", "backward", "recompute"}[p.Phase]
	case !p.Line.Known():
		return NoLineKey
	case by == query.ByStack:
		return p.Line.stack.wholeName()
	}
	return p.Line.String()
}

// Path returns the way to the place in a tree of stacks.
func (p Place) Path() []string {
	if !p.Line.Known() {
		return []string{NoLineKey}
	}
	var labels []string
	if p.Line.stack.outermost.lacksCallers {
		labels = append(labels, NoCallersKey)
	}
	for _, f := range p.Line.Frames() {
		labels = append(labels, strings.TrimSpace(f.Name+" "+f.Function))
	}
	return labels
}

// Setting is what an instruction takes from one chain of calls that leads to its computation.
// The zero value is the setting of the entry.
type Setting struct {
	Kernel hlo.Instr // the outermost fusion on the way

	call       opName // of the nearest call, which names may be relative to
	function   *Frame // the stack of the nearest call or loop, which stacks may be relative to
	enclosing  Place  // of the caller, for an instruction that has none of its own
	recomputed bool   // a caller on the way is one that rematerialization added
}

// lineFor returns the line of an instruction that neither has one nor a neighbour with one.
func (s Setting) lineFor(in hlo.Instr) Line {
	if !takesParentsLine(in) {
		return Line{}
	}
	return s.enclosing.Line
}

// takesParentsLine is false for what only passes values on. A constant in a loop has a buffer of its own, which is the loop's.
func takesParentsLine(in hlo.Instr) bool {
	return !isPlumbing(in) || in.Op() == hlo.Constant && !in.IsFused()
}

// Place returns an instruction's place. If its computation has several callers, it goes by the first.
func (x *Map) Place(in hlo.Instr) Place { return x.PlaceIn(x.settingOf(in.Computation()), in) }

// PlaceIn returns an instruction's place in one setting. What its metadata lacks, it takes from the fusion, call or loop around it.
func (x *Map) PlaceIn(s Setting, in hlo.Instr) Place {
	place, _ := x.within(s, in)
	return place
}

// Enter returns the setting of the computations that an instruction runs.
func (x *Map) Enter(s Setting, caller hlo.Instr) Setting {
	place, name := x.within(s, caller)
	s.enclosing = place
	s.recomputed = s.recomputed || x.isRecomputed(caller)
	if runsFunction(caller) && x.hasLine(caller) {
		s.function = place.Line.stack
	}
	// All in a function of JAX's own is the work of the line that calls it. Elsewhere that is a guess.
	if caller.Op() != hlo.Call && place.Line.Known() {
		s.enclosing.Line.Basis = FromParent
	}
	if caller.Op() == hlo.Call && name.root != "" {
		s.call = name
	}
	if caller.Op() == hlo.Fusion && !s.Kernel.Valid() {
		s.Kernel = caller
	}
	return s
}

func (x *Map) settingOf(computation int) Setting {
	s, known := x.settings[computation]
	if call, called := x.m.Caller(computation); called && !known {
		s = x.Enter(x.settingOf(call.Caller.Computation()), call.Caller)
		x.settings[computation] = s
	}
	return s
}

// within returns the place of an instruction in a setting, and its op_name made whole.
func (x *Map) within(s Setting, in hlo.Instr) (Place, opName) {
	found := x.find(in)
	line := Line{x.index.join(s.function, found.stack), found.basis}
	if !line.Known() {
		line = s.lineFor(in)
	}
	name := x.completed(s, in, x.nameOf(in))
	return Place{line, name.scope, name.phase}, name
}

// completed adds to a name of an instruction what the input and the setting say.
func (x *Map) completed(s Setting, in hlo.Instr, name opName) opName {
	switch {
	case name.phase == NoPhase && x.find(in).original.Valid():
		original := x.index.input.Place(x.find(in).original)
		name = opName{s.call.root, original.Scope, original.Phase}
	case name.phase == NoPhase:
		name = opName{s.call.root, s.enclosing.Scope, s.enclosing.Phase}
	case s.call.root != "" && name.root != s.call.root:
		name = opName{s.call.root, strings.Trim(s.call.scope+"/"+name.scope, "/"), max(s.call.phase, name.phase)}
	case name.root == "":
		// A pass that makes an instruction may give it a bare name.
		name = opName{"", s.enclosing.Scope, max(s.enclosing.Phase, name.phase)}
	}
	if s.recomputed || x.isRecomputed(in) {
		name.phase = Recompute
	}
	return name
}

// nameOf returns an instruction's op_name. A fusion with no line has that of its matmul, or else of its last instruction with a line.
func (x *Map) nameOf(in hlo.Instr) opName {
	own := x.recordOf(in)
	if own.opName == "" {
		if collective := collectiveOf(in); collective.Valid() {
			return x.collectiveName(collective)
		}
	}
	body, fused := in.Callee(hlo.FusionBody)
	if !fused || own.stack != nil {
		return own.name
	}
	if hero := x.heroOf(body); hero.Valid() && hero.IsMatmul() && x.hasLine(hero) {
		return x.recordOf(hero).name
	}
	if last := x.lastWithLine(body); last.Valid() {
		return x.recordOf(last).name
	}
	return own.name
}
