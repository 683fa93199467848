package hlo

import (
	"slices"
	"sync"
)

// Values numbers a module's instructions by what they compute. Two with the
// same number do the same operation on the same inputs, whichever fusion or
// called computation they stand in: a fusion or call has the number of its
// root, and a parameter of one has the number of its argument.
type Values struct {
	// Of holds the number of each instruction, by ID.
	Of []uint64
	// Others holds the further numbers of instructions in computations that are called more than once.
	Others []OtherValue
	// Order lists the IDs so that each follows those that its number depends on.
	Order []int32
	// Incomplete is set if calls multiplied so far that some were not followed.
	Incomplete bool

	m         *Module
	producers []int32
	visited   []bool
	tuples    map[uint64][]numbered // the members of tuples, and the results of asynchronous calls
	operands  []numbered            // a stack, with the operands of each call that is being followed
	budget    int                   // instructions that may still be numbered a second time
	distinct  bool
}

// OtherValue is the number that an instruction has at a later call of its computation.
type OtherValue struct {
	ID    int
	Value uint64
}

type numbered struct {
	value    uint64
	producer int32
}

// Values numbers the module's instructions. Equal operations with side effects
// get equal numbers, so that numbers can be compared between modules.
func (m *Module) Values() *Values { return m.values() }

// DistinctValues is Values, but each operation with a side effect, such as
// drawing random numbers, has a number of its own.
func (m *Module) DistinctValues() *Values { return m.number(true) }

// ValuesOfBoth numbers two modules so that their numbers can be compared. One
// that was inlined is as large as all the calls of the other, so each may
// follow as many calls as the larger allows.
func ValuesOfBoth(a, b *Module) (*Values, *Values) {
	var other sync.WaitGroup
	other.Go(func() { a.Values() })
	b.Values()
	other.Wait()
	size := max(a.Len(), b.Len())
	deepen := func(m *Module) *Values {
		if m.Values().Incomplete && m.Len() < size {
			return m.numberWithin(size, false)
		}
		return m.Values()
	}
	return deepen(a), deepen(b)
}

func (m *Module) number(distinct bool) *Values { return m.numberWithin(m.Len(), distinct) }

// expansionLimit bounds the work of following calls in a module of some size.
// Nested calls can multiply without bound.
func expansionLimit(instructions int) int { return 8*instructions + 1<<16 }

func (m *Module) numberWithin(size int, distinct bool) *Values {
	v := &Values{
		Of: make([]uint64, m.Len()), Order: make([]int32, 0, m.Len()),
		m: m, producers: make([]int32, m.Len()), visited: make([]bool, len(m.Computations)),
		tuples: map[uint64][]numbered{}, budget: expansionLimit(size), distinct: distinct,
	}
	v.number(m.Entry, nil, 1)
	for c := range m.TopDown() {
		if !v.visited[c] {
			v.number(c, nil, m.ComputationHash(c))
		}
	}
	return v
}

// Producer returns the instruction that really computes the value of in,
// looking through fusions, calls and their parameters and results.
func (v *Values) Producer(in Instr) Instr { return v.m.ByID(int(v.producers[in.ID()])) }

// IsPlumbing reports whether in only passes on a value that another instruction computes.
func (v *Values) IsPlumbing(in Instr) bool { return int(v.producers[in.ID()]) != in.ID() }

// number numbers one computation and returns its root. Parameters beyond args
// are inputs of their own, told apart from other computations' by scope.
func (v *Values) number(index int, args []numbered, scope uint64) numbered {
	m, c := v.m, v.m.Computations[index]
	first := m.first[index]
	again := v.visited[index]
	values := v.Of[first:m.first[index+1]]
	producers := v.producers[first:m.first[index+1]]
	v.visited[index] = true
	if again {
		values = make([]uint64, len(c.instrs))
		producers = make([]int32, len(c.instrs))
		v.budget -= len(c.instrs)
	}
	base := len(v.operands)
	for k := range c.instrs {
		i := c.sorted(k)
		data := &c.instrs[i]
		id := first + int32(i)
		n := numbered{Mix(data.facets.Graph, data.facets.Attributes), id}
		edges := c.edges[data.operands:data.controls]
		for _, operand := range edges {
			n.value = Mix(n.value, values[operand])
		}
		opcode := Op(c.opcodeOf(data))
		if len(edges) == 0 || data.calls != data.callsEnd || v.distinct || opcode == Tuple || opcode == GetTupleElement || opcode == Async+"-done" {
			for _, operand := range edges {
				v.operands = append(v.operands, numbered{values[operand], producers[operand]})
			}
			n = v.lookThrough(m.At(index, i), n, v.operands[base:], args, scope)
			v.operands = v.operands[:base]
		}
		values[i] = n.value
		producers[i] = n.producer
		if !again {
			v.Order = append(v.Order, id)
		} else if n.producer == id {
			v.Others = append(v.Others, OtherValue{int(id), n.value})
		}
	}
	return numbered{values[c.Root], producers[c.Root]}
}

// lookThrough returns the number of what an instruction passes on, or else its own, with that of its callees.
func (v *Values) lookThrough(in Instr, own numbered, operands, args []numbered, scope uint64) numbered {
	callees := in.Callees()
	switch opcode := Op(in.Opcode()); {
	case opcode == Parameter:
		if n := in.ParameterNumber(); n >= 0 && n < len(args) {
			return args[n]
		}
		own.value = Mix(in.Facets().Graph, scope)
	case (opcode == Fusion || opcode == Call) && len(callees) == 1:
		if !v.visited[callees[0]] || v.budget > 0 {
			return v.number(int(callees[0]), operands, own.value)
		}
		v.Incomplete = true
	case opcode == Async+"-start":
		if len(callees) == 1 && !v.visited[callees[0]] {
			v.tuples[own.value] = []numbered{v.number(int(callees[0]), operands, own.value)}
			return own
		}
	case opcode == Async+"-done":
		if len(operands) == 1 && len(v.tuples[operands[0].value]) == 1 {
			return v.tuples[operands[0].value][0]
		}
	case opcode == Tuple:
		v.tuples[own.value] = slices.Clone(operands)
	case opcode == GetTupleElement:
		if len(operands) == 1 && v.tuples[operands[0].value] != nil {
			members := v.tuples[operands[0].value]
			if n := in.TupleIndex(); n >= 0 && n < len(members) {
				return members[n]
			}
		}
	case v.distinct && in.hasSideEffect():
		own.value = Mix(own.value, uint64(in.ID()))
	}
	inputs := own.value
	for slot, callee := range callees {
		own.value = Mix(own.value, v.m.prints[callee].hash[graphView])
		if !v.visited[callee] {
			v.number(int(callee), nil, Mix(inputs, uint64(slot)))
		}
	}
	return own
}
