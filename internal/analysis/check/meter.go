package check

import (
	"context"
	"errors"
	"math"

	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
)

// amount is a figure as it is counted, with the bounds that the true one lies within.
type amount struct {
	counted, low, high float64
	doubt              string // why the bounds are apart
}

func exactly(n float64) amount { return amount{counted: n, low: n, high: n} }

// meter measures one result. While it holds the result, nothing is read or priced twice.
type meter struct {
	s       *session.Session
	outline *history.Outline
	program *facts.Program
}

func (m *meter) result(ctx context.Context) (*facts.Program, error) {
	if err := unfit(m.outline); err != nil {
		return nil, err
	}
	var err error
	m.program, err = m.s.ProgramAt(ctx, m.outline, m.outline.End())
	return m.program, err
}

func (m *meter) measure(ctx context.Context, metric Metric) (amount, error) {
	if metric == Memory {
		return m.memory()
	}
	p, err := m.result(ctx)
	if err != nil {
		return amount{}, err
	}
	if metric == Instructions {
		return exactly(float64(p.Len())), nil
	}
	if metric.isTime() {
		return m.time(p, metric)
	}
	e := p.Cost()
	a := amount{counted: metric.Of(e.Total), low: metric.Of(e.Low), high: metric.Of(e.High)}
	if doubts := e.Doubts(metric.Of, p.LineName); len(doubts) > 0 {
		a.doubt = doubts[0].Error()
	}
	if unsplit := p.Unpartitioned(); len(unsplit) > 0 {
		a.low = 0
		a.high = math.Inf(1)
		a.doubt = unsplit[0].Error()
	}
	return a, nil
}

func (m *meter) memory() (amount, error) {
	if err := unfit(m.outline); err != nil {
		return amount{}, err
	}
	if m.outline.Outcome == history.CacheHit {
		return amount{}, errors.New("the module came from the compilation cache, which keeps no buffer assignment; " + captureAgain(m.outline))
	}
	totals, err := m.s.Assignment(m.outline)
	if err != nil {
		return amount{}, err
	}
	a := exactly(float64(totals.DeviceBytes()))
	if !totals.Confirmed {
		a.high = math.Inf(1)
		a.doubt = totals.Notes[0].Error()
	}
	return a, nil
}

// costOf prices a module: the result, or the same with the constants that its text hides.
func (m *meter) costOf(module *hlo.Module) *costmodel.Estimate {
	if module == m.program.Module {
		return m.program.Cost()
	}
	return costmodel.Of(module)
}
