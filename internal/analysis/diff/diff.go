// Package diff says what each run of a pass did, or how two files differ.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/history/locate"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
	"xladump/internal/snapshot"
	"xladump/internal/support/linediff"
	"xladump/internal/support/null"
)

// The diagnostics of this package.
const (
	// NoSuchComputation means that neither snapshot has a computation of that name.
	NoSuchComputation diag.Code = "no-such-computation"
	// QuietPass means that the pass ran and reported no change, so XLA wrote no snapshot after it.
	QuietPass diag.Code = "quiet-pass"
	// NotHLO means that a file that was given to `diff` is not complete HLO text.
	NotHLO diag.Code = "file-does-not-parse"
	// CannotTell means that the dump does not show what the pass did. The message says why.
	CannotTell diag.Code = "cannot-tell"
)

// Options say what to compare, and how much of the difference is wanted.
type Options struct {
	hlodiff.Options
	Word string // a pass, a pipeline, a step or a range
	Run  int    // only this one, from 1
	Text bool   // also a unified diff
}

// Report holds one diff for each run.
type Report struct {
	Module *history.Identity `json:"module,omitempty"`
	Diffs  []RunDiff         `json:"diffs"`
	Note   string            `json:"note,omitempty"` // for a pass that has no file, as it reported no change
}

// RunDiff is what one run did.
type RunDiff struct {
	Title      string           `json:"title"`
	Number     int              `json:"run"`
	Pass       null.String      `json:"pass"`
	IsPipeline bool             `json:"is_pipeline"`
	Path       []string         `json:"path"`
	Iteration  int              `json:"iteration"`
	Step       null.Count       `json:"step"`
	BeforeFile null.String      `json:"before_file"`
	AfterFile  null.String      `json:"after_file"`
	Between    *history.Between `json:"between,omitempty"`
	*hlodiff.Diff
	Cost *CostChange `json:"cost,omitempty"` // if the program changed
	Text []string    `json:"text,omitempty"`
}

// CostChange is the work of one run of the program, on one device, on either side.
type CostChange struct {
	Before costmodel.Figures `json:"before"`
	After  costmodel.Figures `json:"after"`
	Exact  bool              `json:"exact"`
}

// MarshalJSONTo writes null for the counts that are not known, as a script would read 0 as no change.
func (d RunDiff) MarshalJSONTo(e *jsontext.Encoder) error {
	type known RunDiff
	type unread struct {
		known
		Before *int `json:"instructions_before"`
		After  *int `json:"instructions_after"`
	}
	type unknown struct {
		unread
		Added            *int `json:"added"`
		Removed          *int `json:"removed"`
		Modified         *int `json:"modified"`
		Moved            *int `json:"moved"`
		Rescheduled      *int `json:"rescheduled"`
		Duplicated       *int `json:"duplicated"`
		FusionParameters *int `json:"fusion_parameters"`
	}
	switch {
	case d.Verdict == hlodiff.Unknown:
		return json.MarshalEncode(e, unknown{unread: unread{known: known(d)}})
	case d.AfterFile == "":
		return json.MarshalEncode(e, unread{known: known(d)})
	}
	return json.MarshalEncode(e, known(d))
}

// Pass compares the snapshots before and after each run. Where it cannot, the verdict is unknown.
func Pass(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	runs, err := s.Find(o, options.Word, options.Run)
	if quiet, ok := errors.AsType[*locate.QuietError](err); ok {
		return &Report{Module: &o.Identity, Diffs: []RunDiff{quietDiff(quiet)}, Note: quiet.Error()}, nil
	}
	if err != nil {
		return nil, err
	}
	var files []*dump.File
	for _, run := range runs {
		files = append(files, o.File(run.From), o.File(run.To))
	}
	report := &Report{Module: &o.Identity}
	index := s.Index(ctx, o)
	options.Options = options.WithLines(source.Lines(index), source.Lines(index))
	var before snapshot.Loaded
	for k, loaded := range s.Stream(ctx, files) {
		if k%2 == 0 {
			before = loaded
		} else {
			report.Diffs = append(report.Diffs, runDiff(o, runs[k/2], before, loaded, options))
		}
	}
	return report, cmp.Or(ctx.Err(), report.checkComputation(options.Computation))
}

// quietDiff is the diff of a pass that reported no change. XLA's word is all there is to go on.
func quietDiff(quiet *locate.QuietError) RunDiff {
	return RunDiff{
		Title: quiet.Pass, Pass: null.String(quiet.Pass), Step: null.NoCount, Number: 1,
		Diff: &hlodiff.Diff{Outcome: hlodiff.Outcome{Verdict: hlodiff.Identical}, Caveats: diag.List{diag.Notef(QuietPass, "%v", quiet)}},
	}
}

func runDiff(o *history.Outline, run history.Run, before, after snapshot.Loaded, options Options) RunDiff {
	d := RunDiff{
		Title: run.Title, Number: run.Number, Pass: null.String(run.Pass), IsPipeline: run.IsPipeline, Path: run.Path,
		Iteration: run.Iteration, Step: run.Step, BeforeFile: o.FileName(run.From), AfterFile: o.FileName(run.To),
	}
	if reason := run.Undecidable(o.SnapshotOf(run.From, before), o.SnapshotOf(run.To, after)); reason != "" {
		if reason == history.HiddenPasses {
			reason += "; dump again with --xla_dump_hlo_pass_re=.+, or give a range of steps"
		}
		d.Diff = &hlodiff.Diff{Outcome: hlodiff.Undecided(reason)}
		if options.Text && run.Obstacle() == "" && doesNotParse(cmp.Or(before.Err, after.Err)) {
			d.Text, _ = rawDiff(o.File(run.From), o.File(run.To)) // the reason already says what cannot be read
		}
		return d
	}
	d.describe(before.Module, after.Module, options)
	if run.From == run.To-1 && !run.IsPipeline && run.Pass == "" && d.Verdict != hlodiff.Identical {
		d.Between = o.Cause(run.From, run.To).Between
	}
	return d
}

// Files compares two files of HLO text. A diff of the text needs no parse, so it is given even where the verdict is unknown.
func Files(ctx context.Context, s *session.Session, a, b string, options Options) (*Report, error) {
	d := RunDiff{Title: a + " → " + b, Step: null.NoCount, Number: 1, BeforeFile: null.String(a), AfterFile: null.String(b)}
	before, after, err := s.LoadPair(ctx, dump.NewFile(a), dump.NewFile(b))
	switch {
	case err == nil:
		options.Options = options.WithLines(source.Lines(noInput), source.Lines(noInput))
		d.describe(before, after, options)
	case !doesNotParse(err):
		return nil, fmt.Errorf("%w. Give two complete files of HLO text", err)
	case !options.Text:
		return nil, diag.Errorf(NotHLO, "%v. Give two complete files of HLO text", err)
	default:
		d.Diff = &hlodiff.Diff{Outcome: hlodiff.Undecided(err.Error())}
		d.Text, err = rawDiff(dump.NewFile(a), dump.NewFile(b))
		if err != nil {
			return nil, err
		}
	}
	report := &Report{Diffs: []RunDiff{d}}
	return report, report.checkComputation(options.Computation)
}

// noInput is the index of a file that is given by itself.
func noInput() *source.Index { return source.NewIndex(nil) }

func doesNotParse(err error) bool {
	_, ok := errors.AsType[*hlo.SyntaxError](err)
	return ok
}

// rawDiff compares two files as they are, metadata and all.
func rawDiff(a, b *dump.File) ([]string, error) {
	if a == nil || b == nil {
		return nil, snapshot.ErrMissing
	}
	before, errA := a.ReadAll()
	after, errB := b.ReadAll()
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	unix := strings.NewReplacer("\r\n", "\n")
	return linediff.Unified(linediff.Lines(unix.Replace(before), unix.Replace(after))), nil
}

func (d *RunDiff) describe(before, after *hlo.Module, options Options) {
	var (
		costs    sync.WaitGroup
		was, now *costmodel.Estimate
	)
	if before.Fingerprint.Program != after.Fingerprint.Program {
		costs.Go(func() { was, now = costmodel.Of(before), costmodel.Of(after) })
	}
	d.Diff = hlodiff.Describe(before, after, options.Options)
	costs.Wait()
	if d.Verdict == hlodiff.Changed && was != nil {
		d.Cost = &CostChange{was.Total, now.Total, was.Exact && now.Exact}
	}
	if !options.Text || d.Verdict == hlodiff.Identical {
		return
	}
	text := func(m *hlo.Module) string {
		if options.Computation == "" {
			return m.Print(options.Metadata)
		}
		if c, ok := m.FindComputation(options.Computation); ok {
			return m.Computations[c].Print(options.Metadata)
		}
		return ""
	}
	d.Text = linediff.Unified(linediff.Lines(text(before), text(after)))
}

func (r *Report) checkComputation(name string) error {
	if name == "" || !r.Has(hlodiff.Changed) || slices.ContainsFunc(r.Diffs, func(d RunDiff) bool { return d.HasComputation }) {
		return nil
	}
	return diag.Errorf(NoSuchComputation, "there is no computation %q on either side", name)
}

// Has reports whether some run has the verdict.
func (r *Report) Has(verdict hlodiff.Verdict) bool {
	return slices.ContainsFunc(r.Diffs, func(d RunDiff) bool { return d.Verdict == verdict })
}

// Largest returns the place in Diffs of the run that changed the most, of what is listed.
func (r *Report) Largest() int {
	largest := 0
	for k, d := range r.Diffs {
		if slices.Compare(d.weight(), r.Diffs[largest].weight()) > 0 {
			largest = k
		}
	}
	return largest
}

func (d RunDiff) weight() []int {
	listed := d.Omitted
	for _, c := range d.Computations {
		listed += len(c.Changes)
	}
	return []int{slices.Index([]hlodiff.Verdict{hlodiff.Identical, hlodiff.Unknown, hlodiff.Reprint, hlodiff.Changed}, d.Verdict), listed}
}

// Differs reports whether some run changed the program.
func (r *Report) Differs() bool { return r.Has(hlodiff.Changed) }

// Undecided returns an error for the first run whose verdict is unknown, and whether all are.
func (r *Report) Undecided() (all bool, err error) {
	at := slices.IndexFunc(r.Diffs, func(d RunDiff) bool { return d.Verdict == hlodiff.Unknown })
	if at < 0 {
		return false, nil
	}
	all = !r.Has(hlodiff.Changed) && !r.Has(hlodiff.Reprint) && !r.Has(hlodiff.Identical)
	return all, diag.Errorf(CannotTell, "cannot tell what %s did: %s", r.Diffs[at].Title, r.Diffs[at].Reason)
}
