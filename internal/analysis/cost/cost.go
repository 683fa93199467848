// Package cost says where the work of a program goes: by line, stack, scope, instruction, opcode, pass or phase.
package cost

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/estimated"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/measured"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/session"
)

// PhasesPartial means that this version of JAX, such as 0.4.38, marks the backward pass only inside named scopes. The rest
// counts as forward. It also gives a function that is called from several scopes the first one's name.
const PhasesPartial diag.Code = "phases-partial"

// Groupings returns every kind of row.
func Groupings() []query.By {
	return []query.By{query.ByLine, query.ByStack, query.ByScope, query.ByInstruction, query.ByOpcode, query.ByPass, query.ByPhase}
}

// Options say which snapshot to price, and how to list the result.
type Options struct {
	Step    string   // as [session.Session.PointAt] reads it
	By      query.By // by line if empty
	AsXLA   bool
	Limit   int      // of each list; 0 for none
	Samples query.By // if set, also list the work in stacks of this kind, for a flame graph
	// Profile adds measured time. It needs the result, so no Step.
	Profile *measured.Profile
}

// Report is the cost of one run of a module on one device.
type Report struct {
	history.Identity
	At    string   `json:"at"`
	By    query.By `json:"by"`
	AsXLA bool     `json:"as_xla"`
	// UnsplitDevices is set before the partitioner, where the figures are those of so many devices together.
	UnsplitDevices int64 `json:"unsplit_devices,omitzero"`
	costmodel.Figures
	*Measured
	Estimated
	Exact       bool      `json:"exact"`
	Loops       []Loop    `json:"loops"`
	Rows        []Row     `json:"rows"` // the largest first
	RowsLeftOut int       `json:"rows_left_out"`
	Matmuls     []Matmul  `json:"matmuls"`
	Notes       diag.List `json:"notes"`

	Phases  []Row    `json:"-"` // nil unless the program has a backward pass
	Samples []Sample `json:"-"`
	// Tree has the rows by stack under their callers, with subtotals.
	Tree *query.Node[Row] `json:"-"`

	notRun error // why the profile has no time for it
}

// Loop is a while instruction.
type Loop struct {
	Name      string `json:"name"`
	TripCount *int64 `json:"trip_count"` // for one execution of the loop; nil if the text does not tell
	Source    string `json:"source,omitempty"`
}

// Analyse prices one snapshot.
func Analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	p, err := s.Program(ctx, o, options.Step)
	if err != nil {
		return nil, err
	}
	estimate := p.Cost
	if options.AsXLA {
		estimate = sync.OnceValue(func() *costmodel.Estimate { return costmodel.AsXLA(p.Module) })
	}
	d := s.Device(o)
	if options.AsXLA {
		d = nil
	}
	timeOf := sync.OnceValues(func() (*estimated.Time, error) { return p.Time(d) })
	go func() {
		estimate()
		_, _ = timeOf() // both are asked for again below
	}()
	p.PlaceKernels()
	e := estimate()

	report := &Report{
		Identity: o.Identity, At: p.Snapshot(), By: cmp.Or(options.By, query.ByLine), AsXLA: options.AsXLA,
		UnsplitDevices: p.UnsplitDevices(), Figures: e.Total, Exact: e.Exact, Notes: slices.Concat(p.Unpartitioned(), e.Diagnostics(p.LineName)),
	}
	loops, _ := query.Top(e.Loops, options.Limit)
	for _, loop := range loops {
		report.Loops = append(report.Loops, Loop{loop.Name(), loop.Trips, p.LineName(loop.Instr)})
	}
	ran, err := report.measure(p, options)
	if err != nil {
		return nil, err
	}

	l := newLister(report, p, e, options)
	time, err := timeOf()
	if err == nil {
		l.forecaster = &forecaster{time: time, cost: e, besideProfile: report.Measured != nil, given: make([]float64, p.Len())}
	} else if !options.AsXLA && report.Measured == nil {
		report.explainNoEstimate(err)
	}
	if report.By == query.ByPass {
		l.trails = p.Origins(ctx, lineage.Request{Instrs: lineage.WithWrapped(working(p.Module, e, l.hasTime(ran)))})
		report.Notes.Add(l.trails.Notes...)
	}
	if report.By == query.ByStack {
		report.Notes.Add(p.Stackless()...)
	}
	for charge := range e.Charges(p.Places()) {
		l.addCharge(charge)
	}
	if l.forecaster != nil {
		l.addRest()
		l.finishEstimate()
	}
	if report.Measured != nil {
		l.addTime()
	}
	l.finish()
	report.Notes = report.Notes.About(o.Selector)
	return report, ctx.Err()
}

// working returns the instructions that have any work or time.
func working(m *hlo.Module, e *costmodel.Estimate, ran func(hlo.Instr) bool) []hlo.Instr {
	var found []hlo.Instr
	for in := range m.All() {
		if !e.Counted(in).IsZero() || ran(in) {
			found = append(found, in)
		}
	}
	return found
}
