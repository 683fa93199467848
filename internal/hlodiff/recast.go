package hlodiff

import (
	"slices"

	"github.com/zeebo/xxh3"

	"xladump/internal/hlo"
)

// Passes recast matmuls and collectives beyond what the other rules can see.
// They flatten a dot's dimensions, swap its operands, make it a convolution or a
// library call, and drop its metadata; they combine several collectives, or
// several dots with one factor in common, into one. What stays is the data that
// goes in. So these rules look at each operand through whatever only rearranges
// it, and link the instructions that have the same data under them.

func isCollective(in hlo.Instr) bool { return in.Has(hlo.Collective) && in.Phase().Begins() }

// maxViews bounds the chain of rearrangements that is looked through.
const maxViews = 32

// rearranged returns the operand whose elements in holds, in another order, type or padding.
func (s *side) rearranged(in hlo.Instr) (operand hlo.Instr, ok bool) {
	switch in.Op() {
	case hlo.Reshape, hlo.Transpose, hlo.Bitcast, hlo.Copy, hlo.Convert, hlo.Pad, hlo.Broadcast:
		ok = in.NumOperands() > 0
	case hlo.GetTupleElement:
		ok = in.NumOperands() > 0 && in.Operand(0).IsMatmul() // a library call also returns its workspace
	default:
	}
	if !ok {
		return in, false
	}
	return s.values.Producer(in.Operand(0)), true
}

// data returns the instruction that computes the elements of in.
func (s *side) data(in hlo.Instr) hlo.Instr {
	in = s.values.Producer(in)
	for n, more := 0, true; more && n < maxViews; n++ {
		in, more = s.rearranged(in)
	}
	return in
}

func (m *Match) oldData(a hlo.Instr) uint64 { return m.old.value(m.old.data(a)) }

// newData returns the older module's number for the data of a newer operand.
// If the same pass rewrote the data too, a rearrangement of it may still be linked.
func (m *Match) newData(b hlo.Instr) uint64 {
	data := m.new.data(b)
	if !m.new.free(data) {
		return m.oldData(m.old.ByID(m.new.link(data)))
	}
	for in := m.new.values.Producer(b); in != data; in, _ = m.new.rearranged(in) {
		if !m.new.free(in) {
			return m.oldData(m.old.ByID(m.new.link(in)))
		}
	}
	return m.new.value(data)
}

// newPieces is newData for each of the arrays that a pass joined to make the operand.
func (m *Match) newPieces(b hlo.Instr) []uint64 {
	joined := m.new.data(b)
	if joined.Op() != hlo.Concatenate || !m.new.free(joined) {
		return []uint64{m.newData(b)}
	}
	var pieces []uint64
	for _, piece := range joined.Operands {
		pieces = append(pieces, m.newData(piece))
	}
	return pieces
}

// factorsKey is the same for swapped factors.
func factorsKey(x, y uint64) uint64 { return hlo.Mix(min(x, y), max(x, y)) }

func (m *Match) oldFactors(a hlo.Instr) uint64 {
	return factorsKey(m.oldData(a.Operand(0)), m.oldData(a.Operand(1)))
}

// newFactors returns the key of each older matmul that b would stand for.
func (m *Match) newFactors(b hlo.Instr) []uint64 {
	shared := m.newPieces(b.Operand(0))
	joined := m.newPieces(b.Operand(1))
	if len(shared) > 1 {
		shared, joined = joined, shared
	}
	keys := make([]uint64, len(joined))
	for k, piece := range joined {
		// With both joined, it is a sum of products.
		keys[k] = factorsKey(shared[min(k, len(shared)-1)], piece)
	}
	return keys
}

// exchangeKey is what a collective does, whatever it is given.
func exchangeKey(in hlo.Instr) uint64 {
	groups := hlo.Attr{Key: "replica_groups", Value: in.Attr("replica_groups")}
	return hlo.Mix(xxh3.HashString(string(in.Op())), xxh3.HashString(groups.Canonical()+in.Attr("source_target_pairs")))
}

// oldKeys and newKeys name the work that a matmul or a collective does. Other instructions have none.
func (m *Match) oldKeys(a hlo.Instr) []uint64 {
	if a.IsMatmul() {
		return []uint64{m.oldFactors(a)}
	}
	return exchanges(a, func(operand hlo.Instr) []uint64 { return []uint64{m.oldData(operand)} })
}

func (m *Match) newKeys(b hlo.Instr) []uint64 {
	if b.IsMatmul() {
		return m.newFactors(b)
	}
	return exchanges(b, m.newPieces)
}

func exchanges(in hlo.Instr, pieces func(operand hlo.Instr) []uint64) []uint64 {
	if !isCollective(in) {
		return nil
	}
	var keys []uint64
	exchange := exchangeKey(in)
	for _, operand := range in.Operands {
		for _, piece := range pieces(operand) {
			keys = append(keys, hlo.Mix(exchange, piece))
		}
	}
	return keys
}

// isRecast reports whether linked matmuls or collectives work on the same data.
func (m *Match) isRecast(a, b hlo.Instr) bool {
	was := m.oldKeys(a)
	return len(was) > 0 && slices.Contains(m.newKeys(b), was[0])
}

// matchRecast links each free matmul and collective to those whose work it does.
func (m *Match) matchRecast() {
	var olds index
	for a := range m.old.unlinked {
		for _, h := range m.oldKeys(a) {
			olds.add(h, a.ID())
		}
	}
	if len(olds.lists) == 0 {
		return
	}
	// Operands first, as one matmul's result is the next one's factor.
	for _, id := range m.new.values.Order {
		b := m.new.ByID(int(id))
		if !m.new.free(b) {
			continue
		}
		for _, h := range m.newKeys(b) {
			switch a := m.chooseRecast(&olds, h, b); {
			case !a.Valid():
			case m.new.free(b):
				m.pair(a, b)
			default:
				m.merge(a, b.ID())
			}
		}
	}
	m.drain()
}

// matchSuperseded links a collective to the one that it has put out of use, and that the pass has left for dce.
func (m *Match) matchSuperseded() {
	unused := map[int]*index{} // by newer computation
	for b := range m.new.unlinked {
		if !isCollective(b) {
			continue
		}
		c := b.Computation()
		if unused[c] == nil {
			unused[c] = m.unusedCollectives(c)
		}
		for _, h := range m.newKeys(b) {
			if id, ok := unused[c].take(h); ok {
				m.derive(m.old.ByID(id), b)
				break
			}
		}
	}
	m.drain()
}

// unusedCollectives lists, by their keys, the older collectives that no longer feed the root of a newer computation.
func (m *Match) unusedCollectives(c int) *index {
	var unused index
	used := make([]bool, m.new.Computations[c].Len())
	for _, in := range slices.Backward(m.new.listed(c, m.new.Sorted)) {
		if in.IsRoot() || used[in.Position()] {
			for _, operand := range in.Operands {
				used[operand.Position()] = true
			}
		} else if id := m.new.link(in); id != none && isCollective(in) {
			for _, h := range m.oldKeys(m.old.ByID(id)) {
				unused.add(h, id)
			}
		}
	}
	return &unused
}

// chooseRecast picks among the free instructions with one key, such as x·xᵀ and xᵀ·x.
func (m *Match) chooseRecast(olds *index, h uint64, b hlo.Instr) hlo.Instr {
	var best hlo.Instr
	bestScore := 0
	ids := olds.find(h)
	for range min(ids.count, maxCandidates) {
		a := m.old.ByID(olds.pop(&ids))
		if !m.old.free(a) {
			if !best.Valid() {
				olds.take(h) // or the linked ones would fill the search
			}
			continue
		}
		if ids.count == 0 && !best.Valid() {
			return a
		}
		score := 1
		if a.Attr("metadata") == b.Attr("metadata") {
			score++
		}
		if resultElements(a) == resultElements(b) {
			score += 2
		}
		if score > bestScore {
			best = a
			bestScore = score
		}
	}
	return best
}

// resultElements leaves out a library call's workspace.
func resultElements(in hlo.Instr) int64 {
	if arrays := in.Shape().Arrays(); len(arrays) > 0 {
		return arrays[0].Elements()
	}
	return 0
}

// matchMatmulsByOrigin links the matmuls whose factors were rewritten along with them.
func (m *Match) matchMatmulsByOrigin() {
	p := &pool{Match: m, olds: m.old.freeMatmuls()}
	if len(p.olds) == 0 {
		return
	}
	p.news = m.new.freeMatmuls()
	origin := func(_ *side, in hlo.Instr) uint64 {
		if in.OpName() == "" {
			return 0
		}
		return hlo.Mix(xxh3.HashString(in.OpName()), uint64(in.Innermost().Line))
	}
	sized := func(k key) key {
		return func(s *side, in hlo.Instr) uint64 {
			if h := k(s, in); h != 0 {
				return hlo.Mix(h, uint64(resultElements(in)))
			}
			return 0
		}
	}
	p.pairUnique(sized(origin))
	for k := range 2 {
		p.pairUnique(sized(func(s *side, in hlo.Instr) uint64 {
			if s == m.old {
				return m.oldData(in.Operand(k))
			}
			return m.newData(in.Operand(k))
		}))
	}
	p.pairInOrder(origin)
	m.drain()
}

func (s *side) freeMatmuls() []hlo.Instr {
	var matmuls []hlo.Instr
	for in := range s.unlinked {
		if in.IsMatmul() {
			matmuls = append(matmuls, in)
		}
	}
	return matmuls
}
