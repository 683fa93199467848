package cost

import (
	"cmp"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/hlo"
	"xladump/internal/query"
)

// NoHistoryKey is the pass of an instruction in a snapshot that has no history.
const NoHistoryKey = "(no history)"

// work is something to list: what the model charges to an instruction, or the time that it took.
type work struct {
	costmodel.Charge
	pace
	forecast forecast
	kind     string  // of its kernel
	weight   float64 // its measured time, or else its estimated time, or else its share of the FLOPs and bytes
}

// lister feeds work to all the queries of a report, in one pass.
type lister struct {
	report     *Report
	program    *facts.Program
	estimate   *costmodel.Estimate
	options    Options
	trails     *lineage.Trails // for rows by pass
	forecaster *forecaster     // nil with no estimate
	dataBound  []hlo.Instr     // the kernels that scatter or sort

	rows, phases *query.Tally[*work, string, sum]
	matmuls      *query.Tally[*work, Matmul, Matmul]
	samples      *query.Tally[*work, sampleKey, Sample] // nil unless they are asked for

	current  work
	unscoped hlo.Instr // some forward work outside all scopes
}

func newLister(r *Report, p *facts.Program, e *costmodel.Estimate, options Options) *lister {
	l := &lister{report: r, program: p, estimate: e, options: options, matmuls: matmulQuery(e, options.Limit).Tally()}
	l.rows = l.rowQuery(r.By).Tally()
	l.phases = l.rowQuery(query.ByPhase).Tally()
	if options.Samples != "" {
		l.samples = l.sampleQuery(options.Samples).Tally()
	}
	return l
}

func (l *lister) addCharge(charge costmodel.Charge) {
	if l.forecaster == nil {
		l.add(charge, pace{}, forecast{})
		return
	}
	seen := l.forecaster.given[charge.Kernel.ID()] > 0
	l.add(charge, pace{}, l.forecaster.of(&charge))
	if kind := hlo.Op(l.current.kind); charge.Instr == charge.Kernel && !seen && (kind == hlo.Scatter || kind == hlo.Sort) {
		l.dataBound = append(l.dataBound, charge.Kernel)
	}
}

func (l *lister) add(charge costmodel.Charge, timed pace, expected forecast) {
	w := &l.current
	if charge.Kernel != w.Kernel {
		w.kind = kindOf(charge.Kernel, l.estimate)
	}
	w.Charge = charge
	w.pace = timed
	w.forecast = expected
	switch {
	case l.report.Measured != nil:
		w.weight = timed.seconds
	case l.forecaster != nil:
		w.weight = expected.Seconds
	default:
		w.weight = w.FLOPs/max(l.report.FLOPs, 1) + w.Bytes/max(l.report.Bytes, 1)
	}

	l.rows.Add(w)
	l.phases.Add(w)
	if w.MatmulFLOPs > 0 && len(w.Instr.Shape().Arrays()) > 0 {
		l.matmuls.Add(w)
	}
	if l.samples != nil {
		l.samples.Add(w)
	}
	if w.Phase == source.Forward && w.Scope == "" && !l.unscoped.Valid() {
		l.unscoped = w.Instr
	}
}

// keyOf returns the function that gives work its key.
func (l *lister) keyOf(by query.By) func(*work) string {
	switch by {
	case query.ByInstruction:
		return func(w *work) string { return w.Kernel.Name() }
	case query.ByOpcode:
		return func(w *work) string { return opcodeKey(w.Instr) }
	case query.ByPass:
		return func(w *work) string { return passKey(l.originOf(w.Instr)) }
	default:
		return func(w *work) string { return w.Key(by) }
	}
}

// originOf returns where an instruction's work came from. A fusion around one instruction adds none, so its work is that one's.
func (l *lister) originOf(in hlo.Instr) lineage.End {
	if inner := in.Wrapped(); inner.Valid() {
		if origin := l.trails.Of(inner).Outcome(); origin.Cause != nil {
			return origin.End
		}
	}
	return l.trails.Of(in).Outcome().End
}

// passKey names the pass that introduced an instruction, or the stretch in which it appeared.
func passKey(origin lineage.End) string {
	if origin.Between() != nil {
		return "(" + origin.Between().String() + ")"
	}
	return cmp.Or(string(origin.Pass()), NoHistoryKey)
}

func (l *lister) finish() {
	r := l.report
	rows := l.rowsOf(l.rows)
	r.Rows, r.RowsLeftOut = query.Top(rows, l.options.Limit)
	if r.By == query.ByStack {
		r.Tree = r.treeOf(rows)
	}
	r.Matmuls, _ = l.matmuls.Rows()
	if l.samples != nil {
		r.Samples, _ = l.samples.Rows()
	}

	backward := source.Place{Phase: source.Backward}.Key(query.ByPhase)
	if phases := l.rowsOf(l.phases); slices.ContainsFunc(phases, func(row Row) bool { return row.Key == backward }) {
		r.Phases = phases
	}
	// The versions of JAX that put jit(main) in every name mark the backward pass only around a scope's.
	if (r.Phases != nil || r.By == query.ByPhase) && l.unscoped.Valid() && strings.Contains(l.unscoped.OpName(), "/jit(main)/") {
		r.Notes.Add(diag.Notef(PhasesPartial, "This version of JAX marks the backward pass only inside named scopes, so the rest counts as forward.").
			WithHint("A jax.named_scope around the body of the loss function marks all of it."))
	}
}
