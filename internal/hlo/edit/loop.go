package edit

import (
	"slices"
	"strconv"

	"xladump/internal/hlo"
)

// CanOpen reports whether the instruction is a loop whose state is all arrays.
func (in *Instr) CanOpen() bool { return in.Op == hlo.While && holdsOnlyArrays(in.Shape) }

// stateParameters returns a parameter for each array of a loop's state, and the state that they make up.
func (m *Module) stateParameters(loop *Instr) (parameters []*Instr, state *Instr) {
	state = m.assemble(loop.Shape, func(shape hlo.Shape) *Instr {
		parameters = append(parameters, m.parameter("state", shape))
		return parameters[len(parameters)-1]
	})
	return parameters, state
}

// Turn returns the module that runs a loop's body once. It takes and returns the arrays of the loop's state.
func (m *Module) Turn(loop *Instr) (turn *Module, state []*Instr) {
	next := m.returning(nil)
	state, before := next.stateParameters(loop)
	after := next.inline(loop.called("body")[0], loop, before)
	return next.Returning(after), state
}

// FirstTurns returns the module that runs a loop for no more turns than the parameter limit, an s32, says.
// It takes the arrays of the loop's state, and returns them and then the number of turns that it took.
func (m *Module) FirstTurns(loop *Instr) (turns *Module, state []*Instr, limit *Instr) {
	const counter = hlo.Shape("s32[]")
	next := m.returning(nil)
	state, before := next.stateParameters(loop)
	limit = next.parameter("limit", counter)
	start := next.tuple(before, next.filled(counter, "0"), limit)

	// Both computations take the loop's own state, the turns taken, and the limit.
	computation := func(name string, root func(own, taken, most *Instr) *Instr) *Computation {
		parameter := next.parameter("counted", start.Shape)
		result := root(next.element(parameter, 0), next.element(parameter, 1), next.element(parameter, 2))
		return &Computation{Name: next.newName(name), Parameters: []*Instr{parameter}, Root: result}
	}
	condition := computation("counted_condition", func(own, taken, most *Instr) *Instr {
		hasRoom := next.newInstr(hlo.Compare, "pred[]", taken, most).with("direction", "LT")
		return next.newInstr("and", "pred[]", hasRoom, next.call(loop.called("condition")[0], own))
	})
	body := computation("counted_body", func(own, taken, most *Instr) *Instr {
		oneMore := next.newInstr(hlo.Add, counter, taken, next.filled(counter, "1"))
		return next.tuple(next.call(loop.called("body")[0], own), oneMore, most)
	})
	counted := next.while(condition, body, start)
	after := next.element(counted, 0)
	taken := next.element(counted, 1)
	return next.Returning(after, taken), state, limit
}

// flatLoop is a loop whose state is a tuple that the body puts together, and that is only ever taken apart.
type flatLoop struct {
	condition, body *Computation
}

func asFlatLoop(in *Instr) (loop flatLoop, ok bool) {
	if in.Op != hlo.While {
		return loop, false
	}
	loop = flatLoop{in.called("condition")[0], in.called("body")[0]}
	return loop, loop.body.Root.Op == hlo.Tuple && onlyTakesApart(loop.body) && onlyTakesApart(loop.condition)
}

func onlyTakesApart(c *Computation) bool {
	return !slices.ContainsFunc(c.instrs(), func(in *Instr) bool {
		return in.Op != hlo.GetTupleElement && slices.Contains(in.Operands, c.Parameters[0])
	})
}

// needs returns the elements of the state on which the condition and the wanted ones depend, over any number
// of turns, and the instructions that compute them.
func (l flatLoop) needs(wanted []int) (elements map[int]bool, instrs map[*Instr]bool) {
	elements = map[int]bool{}
	instrs = map[*Instr]bool{}
	read := func(c *Computation, root *Instr) {
		for _, in := range sortedBeyond(instrs, root) {
			if in.Op == hlo.GetTupleElement && in.Operands[0] == c.Parameters[0] {
				wanted = append(wanted, in.tupleIndex())
			}
		}
	}
	read(l.condition, l.condition.Root)
	for k := 0; k < len(wanted); k++ {
		elements[wanted[k]] = true
		read(l.body, l.body.Root.Operands[wanted[k]])
	}
	return elements, instrs
}

// steering marks the instructions that decide when a loop ends. A change to one could make it endless.
func (m *Module) steering() map[*Instr]bool {
	steering := map[*Instr]bool{}
	for _, in := range slices.Backward(m.All()) { // callers come first
		var marked []*Instr
		if loop, isFlat := asFlatLoop(in); isFlat && !steering[in] {
			_, instrs := loop.needs(nil)
			for steers := range instrs {
				marked = append(marked, steers)
			}
		} else if steering[in] || in.Op == hlo.While {
			for _, c := range in.computations() {
				marked = append(marked, c.instrs()...)
			}
		}
		for _, steers := range marked {
			steering[steers] = true
		}
	}
	return steering
}

// TrimLoops drops what loops carry for nothing. It returns nil if there is none.
func (m *Module) TrimLoops() *Module {
	wanted := map[string][]int{}
	isUsedWhole := map[string]bool{}
	for _, c := range m.computations() {
		isUsedWhole[c.Root.Name] = true
	}
	for _, in := range m.All() {
		for _, operand := range in.Operands {
			if in.Op == hlo.GetTupleElement {
				wanted[operand.Name] = append(wanted[operand.Name], in.tupleIndex())
			} else {
				isUsedWhole[operand.Name] = true
			}
		}
	}
	places := map[string][]int{} // the old places of the elements that each trimmed loop keeps
	next := m.rewrite(func(next *Module, in *Instr) *Instr {
		if in.Op == hlo.GetTupleElement && places[in.Operands[0].Name] != nil {
			return in.with("index", strconv.Itoa(slices.Index(places[in.Operands[0].Name], in.tupleIndex())))
		}
		loop, isFlat := asFlatLoop(in)
		if !isFlat || isUsedWhole[in.Name] {
			return in
		}
		elements, _ := loop.needs(wanted[in.Name])
		if len(elements) == len(loop.body.Root.Operands) {
			return in
		}
		for k := range loop.body.Root.Operands {
			if elements[k] {
				places[in.Name] = append(places[in.Name], k)
			}
		}
		return next.trimmed(in, loop, places[in.Name])
	})
	if len(places) == 0 {
		return nil
	}
	return next
}

// trimmed returns a loop that carries only some elements of its state.
func (m *Module) trimmed(in *Instr, loop flatLoop, kept []int) *Instr {
	pick := func(tuple *Instr) *Instr {
		var members []*Instr
		for _, k := range kept {
			members = append(members, m.element(tuple, k))
		}
		return m.tuple(members...)
	}
	start := pick(in.Operands[0])
	narrow := func(c *Computation, root func(*Instr) *Instr) *Computation {
		parameter := m.parameter("state", start.Shape)
		// The places that nothing kept reads hold the parameter, which is gone once the tuple is seen through.
		whole := &Instr{Op: hlo.Tuple, Operands: slices.Repeat([]*Instr{parameter}, len(loop.body.Root.Operands))}
		for place, k := range kept {
			whole.Operands[k] = m.element(parameter, place)
		}
		return &Computation{Name: m.newName(c.Name), Parameters: []*Instr{parameter}, Root: root(m.inline(c, &Instr{}, whole))}
	}
	trimmed := m.while(narrow(loop.condition, func(test *Instr) *Instr { return test }), narrow(loop.body, pick), start)
	trimmed.Name = in.Name
	trimmed.Origin = in.Origin
	trimmed.Callers = in.Callers
	return trimmed.with("backend_config", in.Attr("backend_config"))
}
