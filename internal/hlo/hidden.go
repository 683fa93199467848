package hlo

import (
	"iter"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// This file leaves out of a module what is no part of the program, or cannot be compared.

// Comparable returns two modules in a form in which their fingerprints can be
// compared, with what only one of them shows left out of both: the constants
// that the other prints as {...}, the header's fields that no proto holds, and
// what the short form of an asynchronous operation omits.
// Instructions keep their IDs. Two snapshots of one dump come back as they are.
func Comparable(a, b *Module) (*Module, *Module) {
	if a.Fingerprint.Program == b.Fingerprint.Program {
		return a, b
	}
	return a.seenAs(b), b.seenAs(a)
}

func (m *Module) seenAs(other *Module) *Module {
	if other.written != "" && !m.normal {
		m = m.respelled()
	}
	if (other.FromProto || m.FromProto) && slices.ContainsFunc(m.Header, Attr.isConfiguration) {
		m = m.edited(func(view *Module) { view.Header = slices.DeleteFunc(slices.Clone(m.Header), Attr.isConfiguration) })
	}
	if other.FromProto && !m.FromProto {
		m = m.withoutZeros()
	}
	if other.has(func(c *Computation) bool { return c.implied }) {
		m = m.withFacets(m.All(), func(in Instr, f *Facets) {
			if m.wrapper[in.computation] { // the short form prints only the start's
				f.Annotations = 0
			}
		})
	}
	if other.ElidedConstants() == 0 || !m.has(func(c *Computation) bool { return c.showsArrays }) {
		return m
	}
	hidden := other.hiddenShapes()
	return m.withFacets(m.constants, func(in Instr, f *Facets) {
		if hidden[in.Shape().Plain()] {
			f.Graph = in.graphWith(hashLiteral(in.Shape(), elision))
		}
	})
}

// withoutZeros leaves out channel_id=0, as a proto stores no zeros.
func (m *Module) withoutZeros() *Module {
	zero := Attr{"channel_id", "0"}
	view := m.withFacets(m.All(), func(in Instr, f *Facets) {
		if f.Attributes != 0 && in.Attr(zero.Key) == zero.Value {
			f.Attributes -= zero.hash()
		}
	})
	if view != m {
		view.FromProto = true // so that it is not done twice
	}
	return view
}

func (m *Module) has(test func(*Computation) bool) bool {
	return slices.ContainsFunc(m.Computations, test)
}

// respell spells a dump as hand-written text is spelled. An old version of XLA
// leaves out other defaults than today's, and its print must still equal a copy of itself.
func (m *Module) respell() *Module {
	again, err := new(Parser).readRewritten(m.Text(), true, m.Digest)
	if err != nil || again.Len() != m.Len() {
		return m
	}
	again.FromProto = m.FromProto
	return again
}

// isConfiguration reports whether a field of the header belongs to the compilation's settings, which no proto of a module holds.
func (a Attr) isConfiguration() bool {
	switch a.Key {
	case "num_partitions", "replica_count", "alias_passthrough_params", "debug_attributes":
		return true
	}
	return strings.HasPrefix(a.Key, "allow_spmd_sharding_propagation_")
}

// listHiddenShapes says of each constant's shape whether all constants of that shape are printed as {...}.
func (m *Module) listHiddenShapes() map[Shape]bool {
	hidden := map[Shape]bool{}
	for in := range m.constants {
		shape := in.Shape().Plain()
		soFar, seen := hidden[shape]
		hidden[shape] = (soFar || !seen) && strings.Contains(in.Literal(), elision)
	}
	return hidden
}

// constants yields the constants alone, since every step of a compilation asks for them.
func (m *Module) constants(yield func(Instr) bool) {
	for c, computation := range m.Computations {
		for _, position := range computation.constants {
			if !yield(m.At(c, int(position))) {
				return
			}
		}
	}
}

// mayHoldAddress reports whether a custom call of this target can carry the
// address of a Python function, which is another in each process.
func mayHoldAddress(target string) bool {
	return isPythonCallback(target) || strings.Contains(target, "CustomSPMDPartitioning")
}

// withoutAddresses masks each callback's address: in its backend_config, and
// in the constant that passes it, which a pass may have moved anywhere.
func (m *Module) withoutAddresses() *Module {
	if !m.has(func(c *Computation) bool { return c.callsBack }) {
		return m
	}
	addresses := map[string]bool{}
	for in := range m.All() {
		if address := in.address(); address != "" {
			addresses[address] = true
		}
	}
	return m.withFacets(m.All(), func(in Instr, f *Facets) {
		if in.Op() == Constant && addresses[in.Literal()] {
			f.Graph = in.graphWith(xxh3.HashString("address"))
		}
		if address := in.address(); address != "" {
			config := Attr{"backend_config", in.Attr("backend_config")}
			f.Annotations += Attr{config.Key, strings.ReplaceAll(config.Value, address, "0")}.hash() - config.hash()
		}
	})
}

// address returns the digits of the host address in a callback's backend_config, or "".
func (i Instr) address() string {
	const shortest = 7 // a heap begins above the program, at 0x400000
	if !mayHoldAddress(i.Target()) {
		return ""
	}
	for digits := range strings.FieldsFuncSeq(i.Attr("backend_config"), func(r rune) bool { return r < '0' || r > '9' }) {
		if len(digits) >= shortest {
			return digits
		}
	}
	return ""
}

// graphWith returns the Graph facet that the instruction would have with another literal.
func (i Instr) graphWith(literal uint64) uint64 {
	s := scanner{text: string(i.Shape())}
	dims, _ := s.shape(0)
	return graphFacet(xxh3.HashString(i.Opcode()), dims, literal)
}

// withFacets returns the module with some instructions' facets edited. Other
// modules share its computations, so those that change are copied.
func (m *Module) withFacets(instrs iter.Seq[Instr], edit func(Instr, *Facets)) *Module {
	computations := slices.Clone(m.Computations)
	for in := range instrs {
		facets := *in.Facets()
		edit(in, &facets)
		if facets == *in.Facets() {
			continue
		}
		if shared := m.Computations[in.computation]; computations[in.computation] == shared {
			computations[in.computation] = shared.clone()
		}
		computations[in.computation].instrs[in.position].facets = facets
	}
	if slices.Equal(computations, m.Computations) {
		return m
	}
	return m.edited(func(view *Module) { view.Computations = computations })
}

func (m *Module) edited(edit func(*Module)) *Module {
	view := *m
	edit(&view)
	view.complete()
	return &view
}

// HidesTupleElements reports whether the text was printed with xla_dump_compact_gte, which gives
// a get-tuple-element no line. Unused ones, repeated ones and their attributes cannot be seen then.
func (m *Module) HidesTupleElements() bool {
	return m.has(func(c *Computation) bool { return c.compact })
}
