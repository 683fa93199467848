package hlo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// SplitElement reads a name such as while.45{11} or t{1,0}: an instruction, and
// the path to one element of its tuple. A name with no such ending has no path.
func SplitElement(name string) (instruction string, path []int) {
	head, list, _ := strings.Cut(name, "{")
	list, closed := strings.CutSuffix(list, "}")
	if !closed {
		return name, nil
	}
	for number := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(number)
		if err != nil || n < 0 {
			return name, nil
		}
		path = append(path, n)
	}
	return head, path
}

// Element returns the instruction that computes one element of an instruction's
// value, looking through tuples, calls and loops. What a loop carries is computed
// by its body or, if the body only passes it on, before the loop. It returns
// false if the path leads out of a tuple.
func (i Instr) Element(path []int) (Instr, bool) {
	// Calls within calls can make the way exponentially long.
	s := elementSearch{steps: 100_000}
	at := s.outside(s.within(element{i, path}))
	return at.Instr, at.Valid()
}

// element is a part of an instruction's value.
type element struct {
	Instr
	path []int
}

type elementSearch struct{ steps int }

// within follows an element back until it is computed, or is a parameter of the computation that it began in.
func (s *elementSearch) within(e element) element {
	for ; s.steps > 0; s.steps-- {
		switch op := e.Op(); {
		case e.Phase() != Whole:
			return e
		case op == Tuple && len(e.path) > 0 && e.path[0] >= e.NumOperands():
			return element{}
		case op == Tuple && len(e.path) > 0:
			e = element{e.Operand(e.path[0]), e.path[1:]}
		case op == GetTupleElement && e.NumOperands() == 1 && e.TupleIndex() >= 0:
			e = element{e.Operand(0), slices.Concat([]int{e.TupleIndex()}, e.path)}
		case op == OptBarrier && e.NumOperands() == 1:
			e.Instr = e.Operand(0)
		default:
			callee, ok := e.resultCallee()
			if !ok {
				return e
			}
			return s.once(e, func() element { return s.through(e, callee) })
		}
	}
	return e
}

// through follows the result of a call or a loop into its callee, and out again if that only passes it on.
func (s *elementSearch) through(e element, callee int) element {
	inner := s.within(element{e.m.Root(callee), e.path})
	if !inner.Valid() || inner.Op() != Parameter {
		return inner
	}
	argument := inner.ParameterNumber()
	if argument < 0 || argument >= e.NumOperands() {
		return e
	}
	return s.within(element{e.Operand(argument), inner.path})
}

// outside follows an element of a parameter to what its caller passes.
func (s *elementSearch) outside(e element) element {
	if !e.Valid() || e.Op() != Parameter || s.steps <= 0 {
		return e
	}
	call, called := e.m.Caller(e.Computation())
	argument := e.ParameterNumber()
	var passed Instr
	switch {
	case called && (call.Role == LoopBody || call.Role == LoopCondition):
		passed = call.Caller
	case called && call.Role.Inline() && 0 <= argument && argument < call.Caller.NumOperands():
		passed = call.Caller.Operand(argument)
	default:
		return e
	}
	return s.once(e, func() element { return s.outside(s.within(element{passed, e.path})) })
}

// elementKey is an element in a form that can be compared.
type elementKey struct {
	Instr
	path string
}

// once keeps where the way from a call or a parameter ends. Many ways run through the same loops.
func (s *elementSearch) once(e element, follow func() element) element {
	key := elementKey{e.Instr, fmt.Sprint(e.path)}
	if end, ok := e.m.elements.Load(key); ok {
		return end.(element)
	}
	s.steps--
	end := follow()
	if s.steps > 0 {
		end.path = slices.Clone(end.path) // it may be a part of the caller's
		e.m.elements.Store(key, end)
	}
	return end
}

// resultCallee returns the computation whose root gives the element. A fusion with one result is its own answer.
func (e element) resultCallee() (computation int, ok bool) {
	for call := range e.Calls {
		if call.Role == LoopBody || call.Role == CallBody || call.Role == FusionBody && len(e.path) > 0 {
			return call.Callee, true
		}
	}
	return 0, false
}

// Alias is a parameter, or an element of one, whose memory the caller gives up.
type Alias struct {
	Parameter int
	Path      string // as printed: {} or {1,0}
}

// Donated returns the parameters that the header aliases with an output, and those that it only offers for that.
func (m *Module) Donated() (aliased, offered map[Alias]bool) {
	return aliasesIn(m.HeaderAttr("input_output_alias")), aliasesIn(m.HeaderAttr("buffer_donor"))
}

// aliasesIn finds each "(PARAMETER, {PATH}" in an attribute of the header.
func aliasesIn(text string) map[Alias]bool {
	aliases := map[Alias]bool{}
	for _, entry := range strings.Split(strings.ReplaceAll(text, " ", ""), "(")[1:] {
		number, rest, _ := strings.Cut(entry, ",")
		path, _, _ := strings.Cut(rest, "}")
		if n, err := strconv.Atoi(number); err == nil {
			aliases[Alias{n, path + "}"}] = true
		}
	}
	return aliases
}

// Leaves yields the arrays in a shape, each with its path as XLA prints it: {} or {1,0}.
func (s Shape) Leaves(yield func(path string, array Shape) bool) { s.leaves("", yield) }

func (s Shape) leaves(prefix string, yield func(string, Shape) bool) bool {
	if !s.IsTuple() {
		return yield("{"+strings.TrimSuffix(prefix, ",")+"}", s)
	}
	for k, member := range s.Members() {
		if !member.leaves(prefix+strconv.Itoa(k)+",", yield) {
			return false
		}
	}
	return true
}
