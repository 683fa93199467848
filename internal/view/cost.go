package view

import (
	"slices"
	"strings"

	"xladump/internal/analysis/cost"
	"xladump/internal/query"
	"xladump/internal/support/null"
	"xladump/internal/support/phrase"
)

// Cost shows a module's totals, the largest rows, and its phases if it has a backward pass. flames may be nil.
// whole shows every frame of a stack.
func (w *Writer) Cost(r *cost.Report, flames Flames, whole bool) {
	w.title(moduleTitle(r.Identity), plain(": one run on %s, at: %s", whoseFigures(r.UnsplitDevices), r.At))
	w.costTotals(r)
	if flames != nil {
		w.Draw(Block{Kind: FlameView, Flames: flames})
	}
	if len(r.Rows) > 0 {
		w.Gap()
		if r.Tree != nil {
			w.table(tabulateTree(r.Tree, whole, w.costColumns(r)...))
		} else {
			w.table(w.costRows(r, r.By, r.Rows))
		}
		w.omitted("  ", r.RowsLeftOut, "rows")
	}
	if r.Phases != nil && r.By != query.ByPhase {
		w.Gap()
		w.table(w.costRows(r, query.ByPhase, r.Phases))
	}
	if r.By == query.ByLine && len(r.Matmuls) > 1 {
		w.Gap()
		w.matmuls(r)
	}
	w.Notes(r.Notes)
}

// costColumns are the figures of a row, whatever its key. With a profile or an estimate, shares are of the time alone.
func (w *Writer) costColumns(r *cost.Report) []column[cost.Row] {
	timed := r.Measured != nil
	counted := !timed && r.Device == nil
	sends := !timed && r.SentBytes > 0
	// Beside an estimate, the rates say more than the amounts, and there is no room for both.
	both := timed && r.Device != nil
	flops := func(row cost.Row) float64 { return row.FLOPs }
	bytes := func(row cost.Row) float64 { return row.Bytes }
	sent := func(row cost.Row) float64 { return row.SentBytes }
	measurement := []column[cost.Row]{
		amounts(w.measuredTitle(), cost.Row.Time, elapsed).when(timed),
		shares(cost.Row.Time, r.Time()).when(timed),
	}
	return slices.Concat(measurement, estimateColumns(r), []column[cost.Row]{
		amounts("FLOPs", flops, quantity).when(!both),
		shares(flops, r.FLOPs).when(counted && r.FLOPs > 0),
		amounts("FLOP/s", func(row cost.Row) float64 { return row.FLOPsPerSecond }, quantity).when(timed),
		amounts("bytes", bytes, volume).when(!both),
		shares(bytes, r.Bytes).when(counted && r.Bytes > 0),
		amounts("bytes/s", func(row cost.Row) float64 { return row.BytesPerSecond }, volume).when(timed),
		amounts("sent", sent, volume).when(sends),
		shares(sent, r.SentBytes).when(counted && sends),
		left("mostly", func(row cost.Row) Text { return words(row.Mostly) }),
	})
}

func (w *Writer) costRows(r *cost.Report, by query.By, rows []cost.Row) *Table {
	key := left(string(by), func(row cost.Row) Text { return code(row.Key).about(row.Instruction) })
	line := left("source", func(row cost.Row) Text { return sourceLine(row.Source, row.Inference) }).when(by == query.ByInstruction)
	return tabulate(rows, slices.Concat([]column[cost.Row]{key}, w.costColumns(r), []column[cost.Row]{line})...)
}

func (w *Writer) matmuls(r *cost.Report) {
	shown, _ := query.Top(r.Matmuls, 4)
	flops := func(m cost.Matmul) float64 { return m.FLOPs }
	w.table(tabulate(shown,
		left("costliest matmuls, by result", func(m cost.Matmul) Text { return code(m.Result) }),
		amounts("summed over", func(m cost.Matmul) float64 { return m.Depth }, quantity),
		amounts("runs", func(m cost.Matmul) float64 { return m.Executions }, quantity),
		amounts("FLOPs", flops, quantity),
		shares(flops, r.FLOPs),
	))
}

// measuredTitle names the time from a profile. On a page it stands beside more estimates than in a terminal.
func (w *Writer) measuredTitle() string {
	if w.Page {
		return "measured"
	}
	return "time"
}

func (w *Writer) costTotals(r *cost.Report) {
	var detail []string
	if r.MatmulFLOPs > 0 {
		detail = append(detail, percent(r.MatmulFLOPs, r.FLOPs)+" in matmuls")
	}
	if r.Transcendentals > 0 {
		detail = append(detail, "besides "+quantity(r.Transcendentals)+" transcendentals (exp, tanh, …)")
	}
	t := &Table{Indent: "  "}
	t.add(words("FLOPs"), figure(r.FLOPs, quantity).in(Bold), words(strings.Join(detail, "; ")))
	t.add(words("bytes"), figure(r.Bytes, volume).in(Bold), words("read and written"))
	if r.SentBytes > 0 {
		t.add(words("sent"), figure(r.SentBytes, volume).in(Bold), words("to other devices"))
	}
	if r.Measured != nil {
		t.add(words(w.measuredTitle()), figure(r.Seconds, elapsed).in(Bold), words(describeTime(r.Measured)))
		if r.UnmatchedSeconds > 0 {
			t.add(words("other"), figure(r.UnmatchedSeconds, elapsed), words("of device time that matches no instruction"))
		}
	}
	addEstimate(t, r.Estimated)
	if w.Page && r.Device == nil && r.Measured == nil {
		t.add(words("one run"), dim("not timed"), words(w.whyUntimed(r.Estimated)))
	}
	w.Draw(Block{Kind: Figures, Table: t})
	switch {
	case r.AsXLA:
		w.line(yellow("  Counted as XLA's cost_analysis() counts."))
	case !r.Exact:
		w.line(yellow("  Not exact: see the notes below."))
	}
}

func describeTime(m *cost.Measured) string {
	text := "over the whole profile"
	if m.Runs != null.NoCount {
		text = "over " + phrase.Plural(int(m.Runs), "run")
	}
	var rates []string
	if m.FLOPsPerSecond > 0 {
		rates = append(rates, quantity(m.FLOPsPerSecond)+" FLOP/s")
	}
	if m.BytesPerSecond > 0 {
		rates = append(rates, volume(m.BytesPerSecond)+"/s")
	}
	if len(rates) > 0 {
		text += ", at " + strings.Join(rates, " and ")
	}
	if m.Devices > 1 {
		text += "; the mean of " + phrase.Plural(m.Devices, "device")
	}
	return text
}
