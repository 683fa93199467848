package costmodel

import (
	"xladump/internal/hlo"
)

// Series prices a series of snapshots, which share most of their fused
// computations, and prices each of those once. The zero value is ready to use.
type Series struct {
	kernels map[*hlo.Computation]computation // of the last module only, so that earlier ones can be freed
}

// Of returns the same as [Of].
func (s *Series) Of(m *hlo.Module) *Estimate {
	e := newEstimate(m, false)
	kernels := make(map[*hlo.Computation]computation, len(s.kernels))
	for c := range m.BottomUp() {
		text := m.Computations[c]
		if known, ok := s.kernels[text]; ok && m.IsFused(c) {
			e.computations[c] = known
			kernels[text] = known
			continue
		}
		doubts := len(e.doubts)
		e.priceAll(c)
		// The price of one that calls nothing, sends nothing and raises no doubt depends on its text alone.
		if priced := &e.computations[c]; m.IsFused(c) && priced.runs == nil && len(e.doubts) == doubts && priced.cost.counted.SentBytes == 0 {
			e.fusedTraffic(c)
			kernels[text] = *priced
		}
	}
	s.kernels = kernels
	e.finish()
	return e
}
