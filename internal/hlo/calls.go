package hlo

import (
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// CallRole says what a computation is to the instruction that calls it.
type CallRole uint8

// The roles of a callee.
const (
	Applied       CallRole = iota // a scalar function, as of a reduce or a sort, or a custom call's helper
	FusionBody                    // compiled into one kernel
	CallBody                      // runs once, on the caller's operands
	AsyncBody                     // the same, asynchronously
	LoopBody                      // runs once for each iteration
	LoopCondition                 // runs before each iteration, and after the last
	Branch                        // one of a conditional's
)

// Inline reports whether the callee's parameters are the caller's operands, and its root the caller's value.
func (r CallRole) Inline() bool { return r == FusionBody || r == CallBody || r == AsyncBody }

// Scheduled reports whether the callee's instructions run one by one, each with buffers of its own.
func (r CallRole) Scheduled() bool { return r != Applied && r != FusionBody }

// CallEdge is one call of a computation.
type CallEdge struct {
	Caller Instr
	Callee int
	Role   CallRole
}

// Calls yields the instruction's calls, in the order of [Instr.Callees].
func (i Instr) Calls(yield func(CallEdge) bool) {
	c, in := i.data()
	for k := in.calls; k < in.callsEnd; k++ {
		if !yield(CallEdge{i, int(i.m.callees[i.computation][k]), roleOf(i.Op(), c.calls[k].slot)}) {
			return
		}
	}
}

func roleOf(caller Op, slot uint64) CallRole {
	switch caller {
	case Fusion:
		return FusionBody
	case Call:
		return CallBody
	case Async:
		return AsyncBody
	case Conditional:
		return Branch
	case While:
		if slot == callSlot("condition", 0) {
			return LoopCondition
		}
		return LoopBody
	default:
		return Applied
	}
}

// callSlot hashes the attribute that names a callee, and its place there.
func callSlot(key string, place int) uint64 { return Mix(xxh3.HashString(key), uint64(place)) }

// Callee returns the first computation that the instruction calls in a role.
func (i Instr) Callee(role CallRole) (computation int, ok bool) {
	for edge := range i.Calls {
		if edge.Role == role {
			return edge.Callee, true
		}
		if edge.Role == Branch {
			break // so are all the others, and there can be thousands
		}
	}
	return 0, false
}

// InlineBody returns the computation that a fusion, a call or an asynchronous wrapper stands for.
func (i Instr) InlineBody() (computation int, ok bool) {
	if len(i.Callees()) == 0 {
		return 0, false
	}
	// All calls of one instruction have one role, but for a loop's.
	c, in := i.data()
	if !roleOf(i.Op(), c.calls[in.calls].slot).Inline() {
		return 0, false
	}
	return int(i.Callees()[0]), true
}

// CallsTo returns the calls of a computation, in print order. The caller must not change the slice.
func (m *Module) CallsTo(computation int) []CallEdge { return m.callsTo()[computation] }

// Caller returns the first call of a computation. The entry and dead computations have none.
func (m *Module) Caller(computation int) (CallEdge, bool) {
	if calls := m.CallsTo(computation); len(calls) > 0 {
		return calls[0], true
	}
	return CallEdge{}, false
}

func (m *Module) listCalls() [][]CallEdge {
	callsTo := make([][]CallEdge, len(m.Computations))
	for c, computation := range m.Computations {
		for k, callee := range m.callees[c] {
			call := computation.calls[k]
			caller := m.At(c, int(call.from))
			callsTo[callee] = append(callsTo[callee], CallEdge{caller, int(callee), roleOf(caller.Op(), call.slot)})
		}
	}
	return callsTo
}

// BottomUp yields the computations, callees before their callers.
func (m *Module) BottomUp() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, c := range m.bottomUp {
			if !yield(int(c)) {
				return
			}
		}
	}
}

// TopDown yields the computations, callers before their callees.
func (m *Module) TopDown() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, c := range slices.Backward(m.bottomUp) {
			if !yield(int(c)) {
				return
			}
		}
	}
}
