package summary

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"xladump/internal/analysis/cost"
	"xladump/internal/analysis/memory"
	"xladump/internal/analysis/passes"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/facts"
	"xladump/internal/facts/estimated"
	"xladump/internal/facts/measured"
	"xladump/internal/history"
	"xladump/internal/query"
	"xladump/internal/rules"
	"xladump/internal/session"
)

// TheResult is among what a report lacks if its figures are from before optimization.
const TheResult = "the result"

// describeMain fills in the main module's passes, cost and memory, and says what is left out.
func (r *Report) describeMain(ctx context.Context, s *session.Session, p *rules.Compilation, profile *measured.Profile) {
	const most = 3
	r.Main.Identity = p.Identity
	steps := passes.NewTable(p.Verdicts)
	for _, at := range steps.Largest(most) {
		r.Main.Changes = append(r.Main.Changes, PassChange{p.Steps[at].Pass, p.Number(at), steps.Rows[at].Growth()})
	}
	if len(p.Steps) == 0 {
		r.lacks("per-pass files", "Passes are left out: this module has no per-pass files, so "+unchecked(rules.NeedsPasses), "Dump with --xla_dump_hlo_pass_re=.+")
	}
	if p.Input == nil {
		r.lacks("the input", "The input (before_optimizations) is not at hand, so "+unchecked(rules.NeedsInput), "")
	}
	options := cost.Options{Limit: most}
	switch {
	case p.Result != nil:
		options.Profile = profile
	case p.Input != nil && p.Input.Point != history.Input:
		r.lacks(TheResult, "This file is neither scheduled nor fused, so it is no result, and "+unchecked(rules.NeedsResult, rules.NeedsDevice), "Give the file that ends in after_optimizations.txt")
	default:
		options.Step = "input"
		r.lacks(TheResult, "With no result, cost is that of the input, and "+unchecked(rules.NeedsResult, rules.NeedsDevice), "")
	}
	if priced, err := cost.Analyse(ctx, s, p.Outline, options); err == nil {
		r.Main.At = priced.At
		r.Main.Cost = &Cost{priced.Figures, priced.Measured, priced.Estimated, priced.Exact, priced.Rows}
		r.Main.UnsplitDevices = priced.UnsplitDevices
		r.note(slices.DeleteFunc(priced.Notes, func(d diag.Diagnostic) bool { return !changesMeaning(d) })...)
	} else {
		r.leaveOut("Cost is left out: " + err.Error())
	}
	r.Main.Memory = r.memoryOf(ctx, s, p.Outline)
	runtime.KeepAlive(p) // while it is held, the session shares its facts with the analyses above
}

// changesMeaning reports whether a note of the cost says that its figures are not what they seem to be.
// The rest explain "not exact", which the summary leaves to the cost's own answer.
func changesMeaning(d diag.Diagnostic) bool {
	return slices.Contains([]diag.Code{
		facts.NotPartitioned, estimated.CodeOtherBackend, dump.SeveralProfiles, measured.CodeOtherProgram, measured.CodeDropped,
		measured.CodeAmbiguous, measured.CodeHandOffsOnly, measured.CodeCutOff, measured.CodeProfiler,
	}, d.Code)
}

func (r *Report) memoryOf(ctx context.Context, s *session.Session, o *history.Outline) *Memory {
	report, err := memory.Analyse(ctx, s, o, memory.Options{Limit: 1, By: query.ByLine, SkipOrigins: true})
	if err != nil {
		r.leaveOut("Memory is left out: " + err.Error())
		return nil
	}
	m := &Memory{Bytes: report.AtLeast(), Assigned: report.Total != nil, Peak: report.PeakAssignedBytes}
	m.Fit = report.Fit
	if report.Host != nil {
		m.Host = *report.Host
	}
	switch {
	case len(report.Rows) > 0:
		m.Largest = &report.Rows[0]
	case !m.Assigned && !o.StoppedEarly():
		r.lacks("a buffer assignment", "The memory peak is left out", "Keep XLA's -buffer-assignment.txt and -live-range.txt files")
	case m.Assigned && m.Peak == nil:
		r.lacks("live ranges", "The memory peak is left out", "Keep XLA's -live-range.txt file")
	}
	return m
}

// unchecked ends a sentence with the rules that need what the dump lacks.
func unchecked(needs ...rules.Need) string {
	var topics []string
	for _, need := range needs {
		topics = append(topics, rules.Topics(need)...)
	}
	return "these are not checked: " + strings.Join(topics, ", ")
}

// lacks says what is left out for want of something.
func (r *Report) lacks(what, message, hint string) {
	r.Lacks = append(r.Lacks, what)
	r.Notes.Add(r.leftOut(message).WithHint(hint))
}

func (r *Report) leaveOut(message string) { r.note(r.leftOut(message)) }

func (r *Report) leftOut(message string) diag.Diagnostic {
	return diag.Notef(rules.LeftOut, "%s", message).About(r.Main.Selector)
}

func (r *Report) note(caveats ...diag.Diagnostic) {
	r.Notes.Add(caveats...)
	r.Caveats.Add(caveats...)
}
