package reduce

import (
	"slices"

	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo/edit"
)

const (
	mostValueBytes = 256 << 20 // that one replay returns unasked
	mostKnownBytes = 1 << 30   // that stay in memory
)

// values remembers what instructions compute on the reference. They are never taken from the optimised
// program, as making a value a result changes how XLA optimises it.
type values struct {
	bench *bench
	known map[string]tensor.Array
	bytes int
}

// forget is for after an edit that changes what instructions compute.
func (v *values) forget() {
	v.known = nil
	v.bytes = 0
}

// of returns the values of some arrays of a trial's entry, and perhaps of others, by name. It returns nil if the reference fails.
func (v *values) of(t trial, arrays ...*edit.Instr) map[string]tensor.Array {
	isKnown := func(in *edit.Instr) bool {
		_, known := v.known[in.Name]
		return known
	}
	if v.known != nil && !slices.ContainsFunc(arrays, func(in *edit.Instr) bool { return !isKnown(in) }) {
		return v.known
	}
	wanted := withNeighbours(t.Module, arrays)
	if len(wanted) == 0 {
		return map[string]tensor.Array{}
	}
	results := v.bench.expected(t.on(t.Returning(wanted...), nil))
	if results == nil {
		return nil
	}
	if v.known == nil || v.bytes > mostKnownBytes {
		v.forget()
		v.known = map[string]tensor.Array{}
	}
	for k, in := range wanted {
		v.known[in.Name] = results[k]
		v.bytes += len(results[k].Bytes())
	}
	return v.known
}

// withNeighbours adds the arrays that are likely to be asked for next: all of them, or in a large module those just before.
func withNeighbours(m *edit.Module, arrays []*edit.Instr) []*edit.Instr {
	const mostResults = 2000
	isWanted := map[*edit.Instr]bool{}
	for _, in := range arrays {
		isWanted[in] = true
	}
	all := m.Arrays()
	last := len(all) - 1
	for last >= 0 && !isWanted[all[last]] {
		last--
	}
	wanted := slices.Clone(arrays)
	room := int64(mostValueBytes)
	for _, in := range slices.Backward(slices.Concat(all[last+1:], all[:last+1])) {
		if !isWanted[in] && in.Shape.Bytes() <= room && len(wanted) < mostResults {
			room -= in.Shape.Bytes()
			wanted = append(wanted, in)
		}
	}
	return wanted
}
