package view

import (
	"fmt"

	"xladump/internal/analysis/cost"
	"xladump/internal/facts/estimated"
)

// estimateInBrief says on what an estimate is, and how much of it is waiting.
func estimateInBrief(e cost.Estimated) string {
	text := "for one run on " + e.Device.Name
	if span := e.Span(); span.Exposed > 0 {
		text += fmt.Sprintf("; %s (%s) waiting for transfers", elapsed(span.Exposed), percent(span.Exposed, span.Seconds))
	}
	return text
}

// whyUntimed says why a page has no seconds, and the two ways to get some.
func (w *Writer) whyUntimed(e cost.Estimated) string {
	measure := "For measured time, give " + w.Flags.Profile + "."
	if e.WhyNone == nil {
		return measure
	}
	return w.Wording(*e.WhyNone) + " " + measure
}

func addEstimate(t *Table, e cost.Estimated) {
	if e.Device == nil {
		return
	}
	t.add(words("estimate"), figure(e.Span().Seconds, elapsed).in(Bold), words(estimateInBrief(e)))
	if e.HFU == nil || *e.HFU == 0 {
		return
	}
	remark := "of the peak, by that estimate"
	if percent(*e.HFU, 1) != percent(*e.MFU, 1) {
		remark += "; " + percent(*e.HFU, 1) + " with recomputation"
	}
	if e.MeasuredMFU != nil {
		remark += "; " + percent(*e.MeasuredMFU, 1) + " as measured"
	}
	t.add(words("MFU"), bold("%s", percent(*e.MFU, 1)), words(remark))
}

// estimateColumns stand alone, or after the measured time of one run, with how many times the estimate that is.
func estimateColumns(r *cost.Report) []column[cost.Row] {
	if r.Device == nil {
		return nil
	}
	seconds := func(row cost.Row) float64 { return row.Span().Seconds }
	once := func(row cost.Row) float64 { return r.TimeOfOneRun(row.Time()) }
	beside := r.TimeOfOneRun(1) > 0
	return []column[cost.Row]{
		amounts("one run", once, elapsed).when(beside && r.Runs > 1),
		amounts("estimate", seconds, elapsed),
		shares(seconds, r.Span().Seconds).when(r.Measured == nil),
		right("", func(row cost.Row) Text { return overEstimate(once(row), seconds(row)) }).when(beside),
		left("bound", func(row cost.Row) Text { return boundOf(estimated.Bound(row.Bound), seconds(row)) }),
	}
}

// overEstimate marks a kernel that is far from what it could do.
func overEstimate(measured, estimate float64) Text {
	const far = 2
	switch {
	case measured == 0 || estimate == 0:
		return nil
	case measured > far*estimate:
		return yellow("×%.1f", measured/estimate)
	}
	return dim("×%.1f", measured/estimate)
}

func boundOf(bound estimated.Bound, seconds float64) Text {
	if seconds == 0 {
		return nil
	}
	return words(string(bound))
}
