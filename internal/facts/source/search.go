package source

import (
	"slices"

	"xladump/internal/hlo"
)

// This file finds the witnesses of an instruction: the nearest ones with a line, among what it
// reads or among what reads it. A search sees the program as if all calls were written out, and
// follows one element through tuples and the state of loops.

// reach bounds the instructions that one search visits. A line further away than this says little.
const reach = 64

// witnesses is the result of a search.
type witnesses struct {
	found []hlo.Instr // the nearest first
	open  bool        // some way led to an argument or a result of the program, past no line
}

func (w witnesses) first() hlo.Instr {
	if len(w.found) == 0 {
		return hlo.Instr{}
	}
	return w.found[0]
}

// vouches reports whether an instruction's line says something of its neighbours. Constants and
// their broadcasts are shared between lines, and tuples only have the line of a loop or a call.
func (x *Map) vouches(in hlo.Instr) bool {
	switch in.Op() {
	case hlo.Parameter, hlo.Constant, hlo.Iota, hlo.Broadcast, hlo.Tuple, hlo.GetTupleElement, hlo.OptBarrier:
		return false
	default:
		return x.hasLine(in)
	}
}

// whole stands for all of a value, where a step does not follow one element of a tuple.
const whole = -1

// step is a place that a search has come to.
type step struct {
	hlo.Instr
	element int
	through *step // the call by which the search entered this computation, or nil
}

type search struct {
	*Map
	witnesses
	queue []step
	one   bool // the nearest witness is enough
	// goesPast says which witnesses the search does not stop at. It may be nil.
	goesPast func(hlo.Instr) bool
}

func (s *search) goesOn(k int) bool { return k < len(s.queue) && (!s.one || len(s.found) == 0) }

// stopsAt notes an instruction if it is a witness, and reports whether the search ends there.
func (s *search) stopsAt(in hlo.Instr) bool {
	if !s.vouches(in) {
		return false
	}
	s.found = append(s.found, in)
	return s.goesPast == nil || !s.goesPast(in)
}

func (s *search) add(in hlo.Instr, element int, through *step) {
	next := step{in, element, through}
	if len(s.queue) < reach && !slices.Contains(s.queue, next) {
		s.queue = append(s.queue, next)
	}
}

// opens returns the body of a call or a fusion, unless the only line is on the instruction itself.
func (s *search) opens(in hlo.Instr) (body int, ok bool) {
	body, ok = in.InlineBody()
	return body, ok && (!s.hasLine(in) || s.lastWithLine(body).Valid())
}

// callers returns the calls by which a search leaves a computation.
func (s *search) callers(at step) []step {
	if at.through != nil {
		return []step{*at.through}
	}
	var callers []step
	calls := s.m.CallsTo(at.Computation())
	for _, call := range calls[:min(len(calls), reach)] {
		if call.Role.Inline() {
			callers = append(callers, step{Instr: call.Caller})
		}
	}
	return callers
}

// operands searches among what an instruction reads.
func (x *Map) operands(in hlo.Instr) witnesses { return (&search{Map: x}).operands(in) }

func (s *search) operands(in hlo.Instr) witnesses {
	s.back(step{in, whole, nil})
	return s.searchBack()
}

// witness returns the nearest witness on one side of an instruction, or none.
func (x *Map) witness(in hlo.Instr, side Basis) hlo.Instr {
	if !x.hasLines() {
		return hlo.Instr{} // each search would go its whole way to find that out
	}
	s := &search{Map: x, one: true}
	if side == FromUser {
		return s.users(in).first()
	}
	return s.operands(in).first()
}

// witnessAt returns the instruction itself if it is a witness, or else the nearest among what it reads.
func (x *Map) witnessAt(in hlo.Instr) hlo.Instr {
	s := &search{Map: x, one: true}
	s.add(in, whole, nil)
	return s.searchBack().first()
}

func (s *search) searchBack() witnesses {
	for k := 0; s.goesOn(k); k++ {
		at := s.queue[k]
		if body, ok := s.opens(at.Instr); ok {
			s.add(s.m.Root(body), whole, &at)
		} else if !s.stopsAt(at.Instr) {
			s.back(at)
		}
	}
	return s.witnesses
}

// back queues what a step reads.
func (s *search) back(at step) {
	if at.Op() == hlo.GetTupleElement {
		if producer, ok := at.Element(nil); ok && producer != at.Instr {
			s.add(producer, whole, nil)
			return
		}
	}
	if at.Op() == hlo.Parameter {
		callers := s.callers(at)
		s.open = s.open || len(callers) == 0
		for _, caller := range callers {
			if k := at.ParameterNumber(); 0 <= k && k < caller.NumOperands() {
				s.add(caller.Operand(k), whole, caller.through)
			}
		}
	}
	for k := range min(at.NumOperands(), reach) {
		s.add(at.Operand(k), whole, at.through)
	}
}

// users searches among what reads an instruction.
func (x *Map) users(in hlo.Instr) witnesses { return (&search{Map: x}).users(in) }

func (s *search) users(in hlo.Instr) witnesses {
	s.add(in, whole, nil)
	for k := 0; s.goesOn(k); k++ {
		s.forward(s.queue[k])
	}
	return s.witnesses
}

// forward goes to each reader of a step's value.
func (s *search) forward(at step) {
	if at.IsRoot() {
		s.leave(at)
	}
	uses := s.wiringOf(at.Computation()).readers(at.Instr, at.element)
	for _, use := range uses[:min(len(uses), reach)] {
		if s.one && len(s.found) > 0 {
			return
		}
		user := s.m.At(at.Computation(), int(use.User))
		operand := int(use.Operand)
		loopBody, isLoop := user.Callee(hlo.LoopBody)
		body, opens := s.opens(user)
		switch {
		case opens:
			s.enter(body, operand, at.element, &step{user, whole, at.through})
		case isLoop && at.element != whole:
			s.enter(loopBody, 0, at.element, nil)
		case s.stopsAt(user):
		case user.Op() == hlo.Tuple:
			s.add(user, operand, at.through)
		case user.Op() == hlo.OptBarrier:
			s.add(user, at.element, at.through)
		default:
			s.add(user, whole, at.through)
		}
	}
}

func (s *search) enter(computation, parameter, element int, through *step) {
	if parameters := s.wiringOf(computation).parameters; parameter < len(parameters) {
		s.add(parameters[parameter], element, through)
	}
}

// leave follows a computation's result to its callers, or in a loop to the next turn and past the end.
func (s *search) leave(at step) {
	if call, called := s.m.Caller(at.Computation()); called && call.Role == hlo.LoopBody {
		s.enter(at.Computation(), 0, at.element, nil)
		s.add(call.Caller, at.element, nil)
		return
	}
	callers := s.callers(at)
	s.open = s.open || len(callers) == 0
	for _, caller := range callers {
		if _, ok := s.opens(caller.Instr); ok {
			s.add(caller.Instr, at.element, caller.through)
		} else {
			s.found = append(s.found, caller.Instr)
		}
	}
}

// wiring is the edges of one computation, in the direction that the module does not store.
type wiring struct {
	users      [][]hlo.Use
	parameters []hlo.Instr
	byElement  map[hlo.Instr]map[int][]hlo.Use // for a tuple; under whole are the users that take all of it
}

func (x *Map) wiringOf(computation int) *wiring {
	if x.wiring[computation] == nil {
		x.wiring[computation] = &wiring{users: x.m.Users(computation), parameters: x.m.Parameters(computation)}
	}
	return x.wiring[computation]
}

// readers returns the uses of a value, or of one element of it. A loop's state can have thousands.
func (w *wiring) readers(in hlo.Instr, element int) []hlo.Use {
	all := w.users[in.Position()]
	if element == whole {
		return all
	}
	if w.byElement == nil {
		w.byElement = map[hlo.Instr]map[int][]hlo.Use{}
	}
	uses := w.byElement[in]
	if uses == nil {
		uses = map[int][]hlo.Use{}
		for _, use := range all {
			taken := in.Module().At(in.Computation(), int(use.User)).TupleIndex()
			uses[taken] = append(uses[taken], use)
		}
		w.byElement[in] = uses
	}
	return slices.Concat(uses[element], uses[whole])
}
