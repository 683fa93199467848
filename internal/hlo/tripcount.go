package hlo

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A loop with no known_trip_count is counted from its counter. Its condition must
// compare "an element of the loop's state, plus a constant" with a constant, and
// its body must add a constant to that element. Constants are followed through
// copies, tuples, fusions and calls, and through loops that hand them on unchanged.

// TripCount returns how often a loop's body runs, if the text tells.
func (i Instr) TripCount() (int64, bool) {
	if kept, ok := i.m.tripCounts.Load(i); ok {
		return kept.(tripCount).trips, kept.(tripCount).known
	}
	trips, known := i.findTripCount()
	i.m.tripCounts.Store(i, tripCount{trips, known})
	return trips, known
}

// tripCount is kept, as questions about the instructions in a loop ask for it again and again.
type tripCount struct {
	trips int64
	known bool
}

func (i Instr) findTripCount() (int64, bool) {
	body, hasBody := i.Callee(LoopBody)
	condition, hasCondition := i.Callee(LoopCondition)
	if !hasBody || !hasCondition || i.NumOperands() != 1 {
		return 0, false
	}
	var config struct {
		Known *struct {
			N configCount `json:"n"`
		} `json:"known_trip_count"`
	}
	if i.decodeConfig(&config) == nil && config.Known != nil {
		return int64(config.Known.N), true
	}
	e := evaluator{loop: i, steps: maxSteps}
	test := e.source(scalar{in: i.m.Root(condition)})
	if test.in.Op() != Compare || test.in.NumOperands() != 2 {
		always := e.evaluate(test)
		return 0, always.isConstant() && always.offset == 0
	}
	counter := e.evaluate(test.operand(0))
	bound := e.evaluate(test.operand(1))
	direction := test.in.Attr("direction")
	if counter.isConstant() {
		counter, bound, direction = bound, counter, mirrored(direction)
	}
	if !counter.counts || !bound.isConstant() {
		return 0, false
	}
	first := e.evaluate(scalar{in: i.Operand(0), element: counter.element})
	next := e.evaluate(scalar{in: i.m.Root(body), element: counter.element})
	if !first.isConstant() || !next.counts || !slices.Equal(next.element, counter.element) {
		return 0, false
	}
	trips, ends := countTrips(first.offset+counter.offset, next.offset, bound.offset, direction)
	last := first.offset + trips*next.offset
	return trips, ends && next.holds(last) && counter.holds(last+counter.offset) && counter.holds(first.offset+counter.offset)
}

func mirrored(direction string) string {
	return strings.NewReplacer("L", "G", "G", "L").Replace(direction)
}

// countTrips counts the steps from start for which "counter direction bound" holds.
func countTrips(start, step, bound int64, direction string) (trips int64, ends bool) {
	distance := bound - start
	switch direction {
	case "LT":
	case "LE":
		distance++
	case "GT":
		distance = -distance
		step = -step
	case "GE":
		distance = 1 - distance
		step = -step
	case "NE":
		if step == 0 || distance%step != 0 {
			return 0, distance == 0
		}
		return distance / step, distance/step >= 0
	case "EQ":
		if distance == 0 {
			return 1, step != 0
		}
		return 0, true
	default:
		return 0, false
	}
	if distance <= 0 || step <= 0 {
		return 0, distance <= 0
	}
	return (distance + step - 1) / step, true
}

// TakenBranch returns the computation that a conditional runs, if its selector is a constant.
func (i Instr) TakenBranch() (computation int, ok bool) {
	branches := i.Callees()
	if i.Op() != Conditional || i.NumOperands() == 0 || len(branches) == 0 {
		return 0, false
	}
	e := evaluator{steps: maxSteps}
	selector := e.evaluate(scalar{in: i.Operand(0)})
	index := selector.offset
	if i.Operand(0).Shape().Type() == "pred" {
		index = 1 - index
		if onFalse := strings.TrimPrefix(i.Attr("false_computation"), "%"); onFalse == i.m.Computations[branches[0]].Name {
			index = 1 - index
		}
	}
	// An index out of range takes the last branch.
	if index < 0 || index >= int64(len(branches)) {
		index = int64(len(branches) - 1)
	}
	return int(branches[index]), selector.isConstant()
}

const (
	// maxSteps bounds the instructions that are visited for one loop.
	maxSteps = 20 * MaxNesting
	// maxTerm bounds constants, so that sums of a few do not wrap.
	maxTerm = 1 << 60
)

// scalar is one number in an instruction's value.
type scalar struct {
	in      Instr
	element []int   // its index in nested tuples
	within  *scalar // the fusion or call that was entered to reach it
}

func (s scalar) operand(k int) scalar { return scalar{s.in.Operand(k), s.element, s.within} }

// term is a constant, or an element of the loop's state plus a constant. The zero value is neither.
type term struct {
	known, counts bool
	element       []int
	offset        int64
	least, most   int64 // the range of the narrowest type on the way
}

func (t term) isConstant() bool   { return t.known && !t.counts }
func (t term) holds(n int64) bool { return t.least <= n && n <= t.most }

type evaluator struct {
	loop  Instr
	steps int
}

// source follows a scalar back through all that only hands it on.
func (e *evaluator) source(s scalar) scalar {
	for ; e.steps > 0; e.steps-- {
		in := s.in
		switch op := in.Op(); {
		case op == Parameter && s.within != nil && uint(in.ParameterNumber()) < uint(s.within.in.NumOperands()):
			s = scalar{s.within.in.Operand(in.ParameterNumber()), s.element, s.within.within}
		case (op == Fusion || op == Call) && len(in.Callees()) == 1:
			caller := s
			s = scalar{in.m.Root(int(in.Callees()[0])), s.element, &caller}
		case in.NumOperands() == 0:
			return s
		case op == Tuple && len(s.element) > 0 && uint(s.element[0]) < uint(in.NumOperands()):
			s = scalar{in.Operand(s.element[0]), s.element[1:], s.within}
		case op == GetTupleElement:
			s = scalar{in.Operand(0), slices.Concat([]int{in.TupleIndex()}, s.element), s.within}
		case in.handsOn() || op == While && e.unchanged(in, s.element):
			s = s.operand(0)
		default:
			return s
		}
	}
	return s
}

func (i Instr) handsOn() bool {
	switch Op(i.Opcode()) {
	case Copy, Reshape, OptBarrier, Domain, AddDependency:
		return true
	case Bitcast:
		return i.Shape().Type() == i.Operand(0).Shape().Type()
	case CustomCall:
		return i.NumOperands() == 1 && i.Routine() == Marker
	default:
		return false
	}
}

// unchanged reports whether a loop's body returns an element of its state as it came.
func (e *evaluator) unchanged(loop Instr, element []int) bool {
	body, ok := loop.Callee(LoopBody)
	if !ok {
		return false
	}
	from := e.source(scalar{in: loop.m.Root(body), element: element})
	return from.in.Op() == Parameter && from.within == nil && slices.Equal(from.element, element)
}

func (e *evaluator) evaluate(s scalar) term {
	s = e.source(s)
	e.steps--
	if e.steps <= 0 {
		return term{}
	}
	in := s.in
	switch op := in.Op(); {
	case op == Parameter && s.within == nil:
		return e.argument(s)
	case len(s.element) > 0:
		return term{}
	case op == Constant:
		return inType(literalTerm(in.Literal()), in.Shape())
	case op == Convert && in.NumOperands() == 1:
		return inType(e.evaluate(s.operand(0)), in.Shape())
	case (op == Add || op == Subtract || op == Multiply) && in.NumOperands() == 2:
		return inType(combine(op, e.evaluate(s.operand(0)), e.evaluate(s.operand(1))), in.Shape())
	}
	return term{}
}

// argument evaluates a parameter: as the loop's state, or as the constant that all callers pass.
func (e *evaluator) argument(s scalar) term {
	computation := s.in.Computation()
	if e.loop.Valid() && slices.Contains(e.loop.Callees(), int32(computation)) {
		if e.unchanged(e.loop, s.element) {
			return e.evaluate(scalar{in: e.loop.Operand(0), element: s.element})
		}
		return term{known: true, counts: true, element: s.element, least: -maxTerm, most: maxTerm}
	}
	var agreed term
	for _, call := range s.in.m.CallsTo(computation) {
		place := s.in.ParameterNumber()
		switch {
		case call.Role == Branch:
			place = 1 + slices.Index(call.Caller.Callees(), int32(computation))
		case call.Role == Applied, !call.Role.Inline() && !e.unchanged(call.Caller, s.element):
			return term{}
		}
		if uint(place) >= uint(call.Caller.NumOperands()) {
			return term{}
		}
		passed := e.evaluate(scalar{in: call.Caller.Operand(place), element: s.element})
		if !passed.isConstant() || agreed.known && passed.offset != agreed.offset {
			return term{}
		}
		agreed = passed
	}
	return agreed
}

func literalTerm(literal string) term {
	literal = strings.Trim(literal, "{} ")
	if literal == "true" || literal == "false" {
		return term{known: true, offset: int64(strings.Count(literal, "true"))}
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return term{known: -maxTerm <= n && n <= maxTerm, offset: n}
	}
	x, err := strconv.ParseFloat(literal, 64)
	return term{known: err == nil && x == math.Trunc(x) && math.Abs(x) <= maxTerm, offset: int64(x)}
}

func combine(op Op, a, b term) term {
	if op == Add && b.counts {
		a, b = b, a
	}
	switch {
	case !a.known || !b.isConstant():
		return term{}
	case op == Add:
		a.offset += b.offset
	case op == Subtract:
		a.offset -= b.offset
	case a.counts || math.Abs(float64(a.offset)*float64(b.offset)) > maxTerm:
		return term{}
	default:
		a.offset *= b.offset
	}
	return a
}

// inType keeps a term only for as long as the shape's one element holds it exactly.
func inType(t term, shape Shape) term {
	var least, most int64
	name := shape.Type()
	switch bits := min(int(typeBits(name)), 61); {
	case shape.Elements() != 1:
		return term{}
	case name == "pred":
		most = 1
	case name == "f32" || name == "f64":
		least = -1 << 24
		most = 1 << 24
	case strings.HasPrefix(name, "s") && bits > 0:
		least = -1 << (bits - 1)
		most = 1<<(bits-1) - 1
	case strings.HasPrefix(name, "u"):
		most = min(int64(1)<<bits-1, maxTerm)
	default:
		return term{}
	}
	if t.counts && max(t.offset, -t.offset) <= maxTerm {
		t.least = max(t.least, least)
		t.most = min(t.most, most)
		return t
	}
	if !t.isConstant() || t.offset < least || t.offset > most {
		return term{}
	}
	return t
}
