package hlodiff

import (
	"slices"

	"github.com/zeebo/xxh3"

	"xladump/internal/hlo"
)

// A pass that peels, unrolls or pipelines a loop copies its body, and gives the copies other
// operands. So they have other values, and only their names or their metadata say what they are.

// cloneKey is an instruction's operation, less the channel of a collective: each copy gets one of its own.
func cloneKey(in hlo.Instr) uint64 {
	if in.Has(hlo.Collective) {
		return hlo.Mix(in.Facets().Graph, exchangeKey(in))
	}
	return in.Operation()
}

// matchClones links the instructions whose names say what they were copied from.
func (m *Match) matchClones() {
	var clones []hlo.Instr
	var wanted index
	for b := range m.new.unlinked {
		if original := b.ClonedFrom(); original != "" && b.NumOperands() > 0 {
			clones = append(clones, b)
			wanted.add(xxh3.HashString(original), b.ID())
		}
	}
	if len(clones) == 0 {
		return
	}
	originals := map[string]hlo.Instr{}
	for a := range m.old.All() {
		if wanted.find(xxh3.HashString(a.Name())).count > 0 {
			originals[a.Name()] = a
		}
	}
	// Callers first, as they bring the instructions of their callees along.
	for _, b := range slices.Backward(clones) {
		if a := originals[b.ClonedFrom()]; a.Valid() && m.new.free(b) && cloneKey(a) == cloneKey(b) {
			m.derive(a, b)
			m.sure[b.ID()] = true
		}
	}
	m.drain()
}

// matchOutlined links a fusion that was moved or copied whole. It has no value of its own, so it goes by its root's link.
func (m *Match) matchOutlined() {
	for b := range m.new.unlinked {
		body, fused := b.Callee(hlo.FusionBody)
		if !fused || m.new.link(m.new.Root(body)) == none {
			continue
		}
		was := m.old.ByID(m.new.link(m.new.Root(body))).Computation()
		call, called := m.old.Caller(was)
		if called && call.Role == hlo.FusionBody && m.old.ComputationHash(was) == m.new.ComputationHash(body) && m.old.value(call.Caller) == m.new.value(b) {
			m.derive(call.Caller, b)
		}
	}
	m.drain()
}

// mayBePeeled leaves out what only passes values on, and what comes along with its user or its fusion.
func mayBePeeled(in hlo.Instr) bool {
	return in.NumOperands() > 0 && !in.IsFused() && in.Op() != hlo.Tuple && in.Op() != hlo.GetTupleElement
}

// peelKey is the same for an instruction and its copies.
func peelKey(s *side, in hlo.Instr) uint64 {
	h := hlo.Mix(cloneKey(in), originKey(s, in))
	if body, fused := in.Callee(hlo.FusionBody); fused {
		h = hlo.Mix(h, s.ComputationHash(body))
	}
	return h
}

// peeled finds the instructions in loops that have lost some of their turns.
type peeled struct {
	byKey     index
	byOperand index           // by key and the ID of an operand
	copied    map[[2]int]bool // by ID, and the newer loop body that has a copy
}

// matchPeeled links the copies of a loop's instructions that now run before it or after it.
func (m *Match) matchPeeled() {
	var left []hlo.Instr
	for _, id := range m.new.values.Order {
		if m.new.partner[id] != none {
			continue
		}
		if b := m.new.ByID(int(id)); m.new.free(b) && mayBePeeled(b) {
			left = append(left, b)
		}
	}
	if len(left) == 0 {
		return
	}
	olds := m.inShortenedLoops()
	if len(olds.byKey.lists) == 0 {
		return
	}
	for _, b := range left {
		if m.new.free(b) {
			m.derivePeeled(olds, b)
		}
	}
	// What has no metadata, and no operand with a link, is known by its user.
	for _, b := range slices.Backward(left) {
		if m.new.free(b) {
			continue
		}
		a := m.old.ByID(m.new.link(b))
		for k := range min(a.NumOperands(), b.NumOperands()) {
			x := a.Operand(k)
			y := b.Operand(k)
			if m.new.free(y) && mayBePeeled(y) && peelKey(m.old, x) == peelKey(m.new, y) {
				m.peel(olds, x, y)
			}
		}
		m.linkLeaves(a, b)
	}
	m.drain()
}

func (m *Match) inShortenedLoops() *peeled {
	olds := &peeled{copied: map[[2]int]bool{}}
	shortened := make([]bool, len(m.old.Computations))
	for c := range m.old.TopDown() {
		call, called := m.old.Caller(c)
		if !called || !call.Role.Scheduled() {
			continue
		}
		shortened[c] = shortened[call.Caller.Computation()] || call.Role == hlo.LoopBody && m.lostTurns(call.Caller)
		if !shortened[c] {
			continue
		}
		for a := range m.old.In(c) {
			if !mayBePeeled(a) {
				continue
			}
			h := peelKey(m.old, a)
			olds.byKey.add(h, a.ID())
			for _, operand := range a.Operands {
				olds.byOperand.add(hlo.Mix(h, uint64(operand.ID())), a.ID())
			}
		}
	}
	return olds
}

// lostTurns reports whether an older loop is gone, or may now run less often.
func (m *Match) lostTurns(loop hlo.Instr) bool {
	id := m.old.link(loop)
	if id == none {
		return true
	}
	successor := m.new.ByID(id)
	if successor.Op() != hlo.While {
		return true
	}
	was, wasKnown := m.old.given.ByID(loop.ID()).TripCount()
	now, isKnown := m.new.given.ByID(id).TripCount()
	if wasKnown && isKnown {
		return now < was
	}
	return wasKnown || loop.Name() != successor.Name()
}

// peel links b to a, and reports whether it could. A second copy in one loop's body is work that the pass has added.
func (m *Match) peel(olds *peeled, a, b hlo.Instr) bool {
	if call, called := m.new.Caller(b.Computation()); called && call.Role == hlo.LoopBody {
		place := [2]int{a.ID(), b.Computation()}
		partner := m.old.partner[a.ID()]
		if olds.copied[place] || partner != none && m.new.ByID(int(partner)).Computation() == b.Computation() {
			return false
		}
		olds.copied[place] = true
	}
	m.derive(a, b)
	return true
}

// derivePeeled links b to the same operation on the originals of its operands, or else to one with its metadata.
func (m *Match) derivePeeled(olds *peeled, b hlo.Instr) {
	peelFrom := func(from *index, h uint64) bool {
		ids := from.find(h)
		alone := ids.count == 1
		for range min(ids.count, maxCandidates) {
			if m.peel(olds, m.old.ByID(from.pop(&ids)), b) {
				m.sure[b.ID()] = alone
				return true
			}
		}
		return false
	}
	h := peelKey(m.new, b)
	for _, operand := range b.Operands {
		if id := m.new.link(operand); id != none && peelFrom(&olds.byOperand, hlo.Mix(h, uint64(id))) {
			return
		}
	}
	if b.OpName() != "" || b.IsMatmul() || isCollective(b) {
		peelFrom(&olds.byKey, h)
	}
}
