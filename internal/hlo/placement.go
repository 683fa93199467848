package hlo

import (
	"cmp"
	"strconv"
	"strings"
)

// Placement says how an array is spread over devices.
type Placement struct {
	Devices int64 // that hold some of it; 0 for all of the module's
	Shards  int64 // the pieces that it is cut into
}

// Replicated reports whether every device holds all of the array.
func (p Placement) Replicated() bool { return p.Shards == 1 && p.Devices != 1 }

// Placement reads the sharding of an array. It is false for none, for a
// tuple's, and where the program places the array by hand.
func (i Instr) Placement() (Placement, bool) {
	if i.Facets().Sharding == 0 {
		return Placement{}, false
	}
	s := scanner{text: withoutMetadata(i.Attr("sharding"))}
	s.take('{')
	switch s.word() {
	case "replicated":
		return Placement{Shards: 1}, true
	case "maximal":
		return Placement{Devices: 1, Shards: 1}, true
	case "devices":
		s.take('=')
		return s.tiledPlacement()
	case "mesh":
		return s.namedPlacement()
	}
	return Placement{}, false
}

// tiledPlacement consumes [2,4]<=[8] last_tile_dim_replicate.
func (s *scanner) tiledPlacement() (Placement, bool) {
	tiling, ok := s.list('[', ']')
	rest := s.text[s.pos:]
	copies := 0
	if _, kinds, found := strings.Cut(rest, "last_tile_dims="); found {
		copies = 1 + strings.Count(kinds, ",")
	} else if strings.Contains(rest, "last_tile_dim_replicate") {
		copies = 1
	}
	if !ok || copies > len(tiling) || deviceCount(tiling) == 0 || strings.Contains(rest, "manual") {
		return Placement{}, false
	}
	return Placement{deviceCount(tiling), deviceCount(tiling[:len(tiling)-copies])}, true
}

// namedPlacement consumes ['a'=2,'b'=4], [{'a'}, {}].
func (s *scanner) namedPlacement() (Placement, bool) {
	// The empty mesh is XLA's spelling of replicated over all devices.
	if rest, empty := strings.CutPrefix(s.text[s.pos:], "[]"); empty {
		return Placement{Shards: 1}, !strings.Contains(rest, "manual") && !strings.Contains(rest, "unreduced")
	}
	mesh, ok := s.mesh()
	if !ok || strings.Contains(s.text[s.pos:], "manual") {
		return Placement{}, false
	}
	var sizes []int64
	for more := s.take(',') && s.take('[') && !s.take(']'); more; more = s.take(',') {
		digits, ok := s.axes(mesh)
		if !ok {
			return Placement{}, false
		}
		for _, d := range digits {
			sizes = append(sizes, d.size)
		}
	}
	return Placement{mesh.Devices(), deviceCount(sizes)}, true
}

// Partitions returns the number of devices that one replica is spread over, or 0
// if the module does not say. Protos and old dumps show it only in their shardings.
func (m *Module) Partitions() int64 {
	partitions := m.headerCount("num_partitions")
	if partitions > 0 {
		return partitions
	}
	for _, mesh := range m.Meshes() {
		partitions = max(partitions, mesh.Devices())
	}
	for in := range m.In(m.Entry) {
		placement, _ := in.Placement()
		if placement.Devices > 1 {
			partitions = max(partitions, placement.Devices)
		}
	}
	return partitions
}

// AsksForPartitioning reports whether a module shows that it has yet to be split over its
// devices. Its parameters have shardings before and after, so false proves nothing.
func (m *Module) AsksForPartitioning() bool {
	for in := range m.All() {
		placement, _ := in.Placement()
		if placement.Shards > 1 && in.Has(Elementwise|Matmul) || in.Target() == "Sharding" || strings.HasPrefix(in.Target(), "xla.sdy.") {
			return true
		}
	}
	return false
}

// Replicas returns the number of copies of the program that run together, or 0 if the module does not say.
func (m *Module) Replicas() int64 { return m.headerCount("replica_count") }

func (m *Module) headerCount(key string) int64 {
	n, _ := strconv.ParseInt(cmp.Or(m.HeaderAttr(key), "0"), 10, 64)
	return deviceCount([]int64{max(n, 0)})
}
