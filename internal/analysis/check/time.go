package check

import (
	"math"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/estimated"
	"xladump/internal/hlo"
)

// isTime reports whether the metric is estimated seconds.
func (m Metric) isTime() bool { return m == Time || m == Exposed }

func (m Metric) ofSpan(s estimated.Span) float64 {
	if m == Exposed {
		return s.Exposed
	}
	return s.Seconds
}

// anyWork is above 0 for all figures that take time.
func anyWork(f costmodel.Figures) float64 { return f.FLOPs + f.Transcendentals + f.Bytes + f.SentBytes }

func (m *meter) time(p *facts.Program, metric Metric) (amount, error) {
	t, err := p.Time(m.s.Device(m.outline))
	if err != nil {
		return amount{}, err
	}
	low, high := t.Bounds()
	a := amount{counted: metric.ofSpan(t.Whole()), low: metric.ofSpan(low), high: metric.ofSpan(high)}
	for _, d := range t.Diagnostics(m.outline.Backend, p.LineName) {
		if d.Severity == diag.Warning {
			m.s.Warn(d.About(m.outline.Selector))
		}
	}
	a.doubt = "Which branch of a conditional runs is not known."
	if doubts := slices.Concat(p.Cost().Doubts(anyWork, p.LineName), t.Untimed(p.LineName)); len(doubts) > 0 {
		a.doubt = doubts[0].Error()
	}
	return a, nil
}

// timeOf estimates a module: the result, or the same with the constants that its text hides.
func (m *meter) timeOf(module *hlo.Module, cost *costmodel.Estimate) *estimated.Time {
	return estimated.ScheduleOf(module, cost).On(m.s.Device(m.outline))
}

// timeTerms splits two estimates as their costs were split: one run, a further turn of each
// uncounted loop, and the executions of each unknown call. It is nil if anything else is open.
func timeTerms(sharing costmodel.Sharing, here, baseline *estimated.Time, metric Metric) []term {
	for _, t := range sharing.Terms {
		if t.A.Low != t.A.High || t.B.Low != t.B.High || math.IsInf(anyWork(t.A.High), 0) || t.B.High.IsZero() && !t.A.High.IsZero() {
			return nil
		}
	}
	if here.LeavesOutHostWork() || baseline.LeavesOutHostWork() {
		return nil
	}
	terms := []term{{exactly(metric.ofSpan(here.Whole())), exactly(metric.ofSpan(baseline.Whole()))}}
	sum := func(t *estimated.Time, unknowns []hlo.Instr) amount {
		var total float64
		for _, in := range unknowns {
			if in.Op() == hlo.While {
				total += metric.ofSpan(t.Term(in))
			} else {
				total += t.Executions(in)
			}
		}
		return exactly(total)
	}
	for _, unknown := range sharing.Unknowns {
		terms = append(terms, term{sum(here, unknown.A), sum(baseline, unknown.B)})
	}
	return terms
}
