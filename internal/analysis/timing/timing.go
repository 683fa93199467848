// Package timing says where a compilation's time went: from XLA's log, or
// roughly from the times of its files.
package timing

import (
	"cmp"
	"math"
	"slices"
	"time"

	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/query"
	"xladump/internal/support/null"
)

// The diagnostics of this package.
const (
	// CoarseTimes means that the log times the passes only roughly. The message says why.
	CoarseTimes diag.Code = "coarse-times"
	// NeedsLog means that the times of the passes need XLA's log, and there is no log that has them.
	NeedsLog diag.Code = "needs-log"
	// NotInLog means that the log has no compilation of the module that was asked for.
	NotInLog diag.Code = "not-in-log"
	// NoPasses means that the module came from the compilation cache, so there are no passes to time.
	NoPasses diag.Code = "no-passes"
	// OtherRun means that the log does not fit the module, and probably comes from another run.
	OtherRun diag.Code = "other-run"
	// PassesOnly means that only the passes are timed, because nothing shows how long code generation took.
	PassesOnly diag.Code = "passes-only"
	// RunFailed means that the log has an error after the last pass that was timed.
	RunFailed diag.Code = "run-failed"
	// TookSlowest means that the log has several compilations, and `time` shows the slowest.
	TookSlowest diag.Code = "took-slowest"

	// IncludesSnapshots means that the times of the passes still include some of the time that XLA spent writing the dump.
	IncludesSnapshots diag.Code = "includes-snapshots"
	// MixedThreads means that two modules were compiled at once and the log names no threads, so some passes count for the wrong
	// module.
	MixedThreads diag.Code = "mixed-threads"
	// SnapshotsTakenOff means that the time that XLA spent writing the dump was subtracted, so very quick passes are timed only
	// roughly.
	SnapshotsTakenOff diag.Code = "snapshots-taken-off"
)

// Report is the time of one compilation.
type Report struct {
	history.Identity
	Source    string  `json:"source"` // log or file-times
	Estimated bool    `json:"estimated"`
	Seconds   float64 `json:"total_seconds"`
	// SnapshotSeconds went into writing snapshots, and are in no other time.
	SnapshotSeconds float64 `json:"snapshot_seconds"`
	// AfterPasses is the seconds of code generation, or nil if the files do not show them.
	AfterPasses *float64 `json:"after_passes_seconds"`
	// Passes sums the runs of each pass and pipeline, the most own time first.
	Passes   []Row     `json:"passes"`
	Omitted  int       `json:"omitted"` // from Passes
	Children []*Span   `json:"children"`
	Notes    diag.List `json:"notes"`

	logged time.Duration // from the first line of its log to the last
}

// Span is one run of a pass, or of a pipeline with all its iterations.
type Span struct {
	Name       string `json:"name"`
	IsPipeline bool   `json:"is_pipeline"`
	// Own is Total less that of the Children. A pipeline's is spent between passes, as on verifying.
	Own      float64    `json:"own_seconds"`
	Total    float64    `json:"total_seconds"`
	In       null.Count `json:"instructions_in"`
	Out      null.Count `json:"instructions_out"`
	Children []*Span    `json:"children"`

	begin, end time.Time
	announced  bool // it ran as a pass of a pipeline, so a log may say when it ends
	changed    bool // it reported a change
	// endsWithParent is set where no line tells its end from that of the pipeline around it.
	endsWithParent bool
	// starts has, for each iteration of a pipeline, the seconds in which its first snapshot was written, if it was.
	starts []float64
}

// Row is all runs of one name.
type Row struct {
	Name       string  `json:"name"`
	IsPipeline bool    `json:"is_pipeline"`
	Runs       int     `json:"runs"`
	Own        float64 `json:"own_seconds"`
	Total      float64 `json:"total_seconds"`
	Growth     *int    `json:"instruction_growth"` // null if not known for every run
}

// key tells a pass from a pipeline of the same name.
type key struct {
	name       string
	isPipeline bool
}

func newSpan(name string, isPipeline bool, begin time.Time) *Span {
	return &Span{Name: name, IsPipeline: isPipeline, begin: begin, end: begin, In: null.NoCount, Out: null.NoCount}
}

// measure works out the own seconds of each span from its begin and end, and returns the seconds of them all.
func measure(spans []*Span) (total float64) {
	for _, s := range spans {
		nested := measure(s.Children)
		s.Own = round(s.end.Sub(s.begin).Seconds() - nested)
		total += s.Own + nested
	}
	return total
}

// finish adds the own seconds up to totals, and sums them by name.
func (report *Report) finish() {
	index := map[key]int{}
	var visit func(s *Span)
	visit = func(s *Span) {
		nested := 0.0
		for _, child := range s.Children {
			visit(child)
			nested += child.Total
		}
		s.Total = round(s.Own + nested)
		at, ok := index[key{s.Name, s.IsPipeline}]
		if !ok {
			at = len(report.Passes)
			index[key{s.Name, s.IsPipeline}] = len(report.Passes)
			report.Passes = append(report.Passes, Row{Name: s.Name, IsPipeline: s.IsPipeline, Growth: new(0)})
		}
		row := &report.Passes[at]
		row.Runs++
		row.Own = round(row.Own + s.Own)
		row.Total = round(row.Total + s.Total)
		if s.In == null.NoCount || s.Out == null.NoCount {
			row.Growth = nil
		} else if row.Growth != nil {
			*row.Growth += int(s.Out - s.In)
		}
	}
	for _, s := range report.Children {
		visit(s)
		report.Seconds = round(report.Seconds + s.Total)
	}
	slices.SortStableFunc(report.Passes, func(a, b Row) int { return cmp.Compare(b.Own, a.Own) })
}

// Keep cuts Passes down to the slowest, unless the limit is 0.
func (report *Report) Keep(limit int) {
	report.Passes, report.Omitted = query.Top(report.Passes, limit)
}

// round keeps whole microseconds, which is all that a log has.
func round(seconds float64) float64 { return max(math.Round(seconds*1e6)/1e6, 0) }
