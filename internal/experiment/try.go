package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/analysis/check"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/format/xlaflags"
	"xladump/internal/session"
	"xladump/internal/support/escape"
)

// The diagnostics of Try.
const (
	// CommandFailed means that the command failed in a run that had to succeed.
	CommandFailed diag.Code = "command-failed"
	// NoMetric means that no line of the command's output matches the metric, or the number in it is not above 0.
	NoMetric diag.Code = "no-metric"
	// RepeatedLine means that several lines of one run match the metric, and the last was used.
	RepeatedLine diag.Code = "repeated-metric"
	// WallTime means that the whole command was timed. That includes starting up and compiling, which can hide a change in the
	// step.
	WallTime diag.Code = "wall-time"
	// FewRuns means that there were fewer than 6 pairs of runs, so the interval assumes that the noise is normally distributed.
	FewRuns diag.Code = "few-runs"
)

// TryOptions say what to try, which is one of Disabled, Flags and Versus, and how to time it.
type TryOptions struct {
	Job
	Disabled []string
	Flags    xlaflags.CommandLine
	Versus   []string       // another command
	Runs     int            // of each kind; at least FewestRuns
	Metric   *regexp.Regexp // its first group is a time; nil for the wall time
}

// Trial is what disabled passes, flags or another command change about a program.
type Trial struct {
	Side Side `json:"side"` // what is tried
	// Subject names it, as in "without fusion".
	Subject string `json:"-"`
	*check.Report
	Comparison
	Timing *Timing `json:"timing"` // nil unless OK

	Folder    string       `json:"dir"`
	PlainDump string       `json:"plain_dump"`
	TriedDump string       `json:"disabled_dump"`
	Flags     string       `json:"xla_flags"` // the user's own, with what is tried
	History   []*Execution `json:"history"`
	// Failure says why there is no timing, if what is tried fails.
	Failure diag.List `json:"failure"`
	Notes   diag.List `json:"notes"`
}

// Try dumps the command plain and changed, compares the dumps, and then times the two.
// Disabled passes are timed only once they are proved to have mattered.
func Try(ctx context.Context, s *session.Session, options TryOptions) (*Trial, error) {
	r, err := newRunner(s, options.Job)
	if err != nil {
		return nil, err
	}
	tried := setup{disabled: options.Disabled, flags: options.Flags, other: options.Versus}
	t := &Trial{Side: tried.side(), Report: &check.Report{OK: true}, Flags: r.flags.Followed(options.Flags).Disabling(options.Disabled).String()}
	switch t.Side {
	case Flagged:
		t.Subject = "with " + options.Flags.String()
		err = r.canTry(options.Flags)
	case Other:
		t.Subject = "as " + escape.Shell(options.Versus...)
		err = findCommand(options.Versus[0])
	case Plain, Disabled:
		t.Subject = "without " + strings.Join(options.Disabled, ", ")
		err = cmp.Or(r.canDisable(), r.stillEnabled(options.Disabled))
	}
	if err != nil {
		return nil, err
	}
	if _, err := r.claimFolder(TryFolder); err != nil {
		return nil, err
	}
	t.Folder = r.Folder
	t.PlainDump = filepath.Join(r.Folder, string(Plain))
	t.TriedDump = filepath.Join(r.Folder, string(t.Side))
	if err := t.prove(ctx, r, tried); err != nil {
		return nil, err
	}
	if t.OK {
		err = t.time(ctx, r, tried, options)
	}
	t.History = r.history
	return t, err
}

func (r *runner) stillEnabled(names []string) error {
	for _, name := range r.flags.Flags()[xlaflags.Disable] {
		if slices.Contains(names, name) {
			return diag.Warnf(ConflictingFlag, "$XLA_FLAGS disables %q already, so both kinds of run would be the same", name).WithHint("Take it out")
		}
	}
	return nil
}

// prove makes the two dumps, and holds one against the other.
func (t *Trial) prove(ctx context.Context, r *runner, how setup) error {
	first, plain, err := r.dumpRun(ctx, setup{dump: t.PlainDump})
	if err != nil {
		return err
	}
	if first.exit.Failed() {
		return diag.Warnf(failureCode(first), "with nothing changed, the command %s", first.describe()).
			WithHint("Only a command that succeeds can be timed; `xladump bisect` looks for the pass that makes it fail")
	}
	how.dump = t.TriedDump
	second, err := r.run(ctx, how, howItEnded)
	if err != nil {
		return err
	}
	if second.exit.Failed() {
		t.OK = false
		t.Failure.Add(diag.Warnf(failureCode(second), "%s, the command %s", t.Subject, second.describe()))
		// What a failed run left says nothing of the program, but it does show whether passes were off.
		switch t.Side {
		case Flagged:
			return rejection(second)
		case Other:
			return nil
		case Plain, Disabled:
		}
	}
	tried, err := r.selectDump(ctx, second, how.dump)
	if err != nil {
		return err
	}
	if err := t.checkNames(ctx, r, tried, how); err != nil {
		return err
	}
	t.Comparison, err = compareDumps(ctx, r.session, plain, tried)
	t.Notes.Add(t.caveats...)
	if t.Side == Flagged && t.sameOptions && len(t.Changes)+len(t.Unpaired) == 0 {
		t.Notes.Add(diag.Warnf(SameOptions, "XLA recorded the same options on both sides, so the flags may have done nothing").
			WithHint("They may have these values already, or the program may set them itself"))
	}
	return err
}

// checkNames holds the names of disabled passes against the dumps, since XLA accepts any name in silence.
func (t *Trial) checkNames(ctx context.Context, r *runner, tried *session.Selection, how setup) error {
	names := slices.Concat(how.disabled, how.flags.Flags()[xlaflags.Disable])
	if len(names) == 0 {
		return nil
	}
	report, err := check.Analyse(ctx, r.session, tried, check.Options{Disabled: names, Baseline: t.PlainDump})
	if err != nil {
		return err
	}
	if t.Side == Disabled {
		report.OK = report.OK && t.OK
		t.Report = report
		return nil
	}
	for _, f := range report.Disabled {
		if f.Status == check.Unknown {
			return diag.Warnf(RejectedFlag, "--%s names %q, which is no pass that XLA is known to have", xlaflags.Disable, f.Name).
				WithHint("`xladump vocab` lists the known ones")
		}
	}
	return nil
}

func failureCode(e *Execution) diag.Code {
	if e.TimedOut {
		return TimedOut
	}
	return CommandFailed
}

func (r *runner) dumpRun(ctx context.Context, how setup) (*Execution, *session.Selection, error) {
	e, err := r.run(ctx, how, howItEnded)
	if err != nil {
		return nil, nil, err
	}
	all, err := r.selectDump(ctx, e, how.dump)
	return e, all, err
}

func (r *runner) selectDump(ctx context.Context, e *Execution, folder string) (*session.Selection, error) {
	d, _, err := r.openDump(ctx, folder, e.describe())
	if err != nil {
		return nil, err
	}
	return r.session.Select(d, dump.All)
}

// time runs the command in pairs, with no dump and no log. The pairs take turns
// as to which kind goes first, so that neither always runs on a warmer machine.
func (t *Trial) time(ctx context.Context, r *runner, tried setup, options TryOptions) error {
	for _, e := range r.history {
		if _, err := t.measure(e, options.Metric); err != nil {
			return err
		}
	}
	kinds := [2]setup{{}, tried}
	var values [2][]float64
	for pair := range options.Runs {
		for _, kind := range []int{pair % 2, 1 - pair%2} {
			_, err := r.run(ctx, kinds[kind], func(e *Execution) (string, error) {
				value, err := t.measure(e, options.Metric)
				if err != nil {
					return e.exit.String(), err
				}
				values[kind] = append(values[kind], value)
				if options.Metric == nil {
					return "timed", nil
				}
				return fmt.Sprintf("measured %.6g", value), nil
			})
			if err != nil {
				return err
			}
		}
	}
	t.Timing = compareTimes(values[0], values[1])
	if options.Metric == nil {
		t.Notes.Add(diag.Notef(WallTime, "The wall time includes starting up and compiling, which can hide a change in the compiled code"))
	} else {
		t.Timing.Metric = options.Metric.String()
	}
	if options.Runs < EnoughRuns {
		t.Notes.Add(diag.Notef(FewRuns, "With fewer than %d runs of each, the ratio is a geometric mean, and its interval assumes normal noise", EnoughRuns))
	}
	return nil
}

// measure returns a run's time.
func (t *Trial) measure(e *Execution, metric *regexp.Regexp) (float64, error) {
	if e.exit.Failed() {
		return 0, diag.Errorf(failureCode(e), "in run %d, unlike before, the command %s", e.Number, e.describe())
	}
	if metric == nil {
		return e.Seconds, nil
	}
	seen, err := readOutput(e.Output, metric)
	if err != nil {
		return 0, err
	}
	if seen.matches == 0 {
		return 0, diag.Errorf(NoMetric, "no line of run %d matches `%s`; its output is in %s", e.Number, metric, e.Output)
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(seen.lastMatch[1]), 64)
	if err != nil || !(value > 0) || math.IsInf(value, 0) {
		return 0, diag.Errorf(NoMetric, "the metric must be a number above 0, but in run %d it is %q, from the line %q", e.Number, seen.lastMatch[1], shorten(seen.lastMatch[0]))
	}
	if seen.matches > 1 {
		t.Notes.Add(diag.Notef(RepeatedLine, "Several lines of a run match the metric; the last one was taken"))
	}
	return value, nil
}
