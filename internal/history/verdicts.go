package history

import (
	"context"
	"errors"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/pipeline"
	"xladump/internal/snapshot"
	"xladump/internal/support/null"
)

// UnreadableSnapshot means that a snapshot is truncated, corrupt, too large or not text.
const UnreadableSnapshot diag.Code = "unreadable-snapshot"

// Snapshot is what was read from one file.
type Snapshot struct {
	Instructions null.Count
	Program      uint64 // its fingerprint
	Digest       hlo.Digest
	Err          error // why it could not be read
}

// Readable reports whether the snapshot was read.
func (s Snapshot) Readable() bool { return s.Err == nil }

// SnapshotOf sums up what the loader made of the file at a point.
func (o *Outline) SnapshotOf(p Point, loaded snapshot.Loaded) Snapshot {
	if loaded.Err != nil {
		return Snapshot{Instructions: null.NoCount, Err: o.Explain(p, loaded.Err)}
	}
	return Snapshot{Instructions: null.Count(loaded.Len()), Program: loaded.Fingerprint.Program, Digest: loaded.Digest}
}

// Undecidable returns why the run has no verdict, given its two snapshots, or "" if it has one.
func (r Run) Undecidable(before, after Snapshot) string {
	switch {
	case !after.Readable():
		return after.Err.Error()
	case r.Problem != "":
		return r.Problem
	case !before.Readable():
		return before.Err.Error()
	case r.Hidden && before.Digest != after.Digest:
		return HiddenPasses
	}
	return ""
}

// Judgement is a snapshot's verdict against its base.
type Judgement struct {
	hlodiff.Outcome
	Between *Between // for a difference that no dumped pass made
}

// Verdicts is an outline with what its snapshots hold.
type Verdicts struct {
	*Outline
	// Opcodes is how the result differs from the input, where there are no steps to say more.
	Opcodes []hlodiff.OpcodeChange
	// Unreadable warns of the snapshots that could not be read.
	Unreadable diag.List
	// Opened is false if no file was opened, so that every verdict is unknown.
	Opened bool

	compact      bool       // some snapshot hides its get-tuple-elements
	loadWarnings diag.List  // of what the snapshots hold that could not be taken in
	snapshots    []Snapshot // from the input on
	judgements   []Judgement
}

// Unopened returns the verdicts that names alone give: all unknown.
func Unopened(o *Outline) *Verdicts {
	err := errors.New("no file was opened")
	n := len(o.Steps) + 2
	return &Verdicts{
		Outline:    o,
		snapshots:  slices.Repeat([]Snapshot{{Instructions: null.NoCount, Err: err}}, n),
		judgements: slices.Repeat([]Judgement{{Outcome: hlodiff.Undecided(err.Error())}}, n),
	}
}

// Visitor is told of each point once it is judged, with v filled up to there. m is nil if it cannot be read.
type Visitor func(v *Verdicts, p Point, m *hlo.Module)

// Judge reads every snapshot once, and gives each step and the result its verdict. visit may be nil.
func Judge(ctx context.Context, loader *snapshot.Loader, o *Outline, visit Visitor) (*Verdicts, error) {
	v := Unopened(o)
	v.Opened = true
	bases := NewBases[*hlo.Module](o)
	var damaged []error
	for p, loaded := range o.Walk(ctx, loader, o.Points()) {
		k := p - Input
		v.snapshots[k] = o.SnapshotOf(p, loaded)
		if loaded.Err != nil && !errors.Is(loaded.Err, snapshot.ErrMissing) {
			damaged = append(damaged, loaded.Err)
		}
		v.compact = v.compact || loaded.Err == nil && loaded.HidesTupleElements()
		v.loadWarnings.Add(loaded.Warnings...)
		base := bases.Advance(p, loaded.Module)
		if p != Input {
			v.judgements[k] = v.judge(p, func() hlodiff.Outcome { return hlodiff.Compare(base, loaded.Module) })
		}
		if len(o.Steps) == 0 && v.judgements[k].Verdict == hlodiff.Changed {
			v.Opcodes = hlodiff.OpcodeChanges(base.Opcodes(), loaded.Opcodes())
		}
		if visit != nil {
			visit(v, p, loaded.Module)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	v.warnOf(slices.Compact(damaged))
	return v, nil
}

// judge calls compare only where the snapshot at a point can be compared with its base.
func (v *Verdicts) judge(p Point, compare func() hlodiff.Outcome) Judgement {
	run := v.RunAt(p)
	if reason := run.Undecidable(v.Snapshot(run.From), v.Snapshot(p)); reason != "" {
		return Judgement{Outcome: hlodiff.Undecided(reason)}
	}
	j := Judgement{Outcome: compare()}
	if j.Verdict != hlodiff.Identical {
		j.Between = v.Cause(p-1, p).Between
	}
	return j
}

func (v *Verdicts) warnOf(damaged []error) {
	const most = 3
	for _, err := range damaged[:min(len(damaged), most)] {
		warning := diag.FromError(UnreadableSnapshot, err).About(v.Selector)
		if !errors.Is(err, snapshot.ErrNotText) && !errors.Is(err, dump.ErrTooLarge) {
			warning = warning.WithHint("What depends on it is unknown; if XLA is not still writing it, copy or dump it again")
		}
		v.Unreadable.Add(warning)
	}
	if len(damaged) > most {
		more := diag.Warnf(UnreadableSnapshot, "%d more snapshots cannot be read", len(damaged)-most)
		v.Unreadable.Add(more.About(v.Selector).WithHint("`xladump passes DIR` gives each reason"))
	}
}

// AllWarnings returns the outline's warnings, then those of unreadable snapshots.
func (v *Verdicts) AllWarnings() diag.List { return slices.Concat(v.Warnings, v.Unreadable) }

// LoadWarnings returns the warnings that the loader gave, or would give, while reading the snapshots.
func (v *Verdicts) LoadWarnings() diag.List { return v.loadWarnings }

// Snapshot returns what was read at a point.
func (v *Verdicts) Snapshot(p Point) Snapshot { return v.snapshots[p-Input] }

// Input returns what was read from the input.
func (v *Verdicts) Input() Snapshot { return v.Snapshot(Input) }

// Result returns what was read from the result.
func (v *Verdicts) Result() Snapshot { return v.Snapshot(v.End()) }

// At returns the verdict of a step or of the result.
func (v *Verdicts) At(p Point) Judgement { return v.judgements[p-Input] }

// Changed reports whether the snapshot at a point holds another program than its base.
func (v *Verdicts) Changed(p Point) bool { return v.At(p).Verdict == hlodiff.Changed }

// OfRun returns a run's verdict, without its kinds.
func (v *Verdicts) OfRun(r Run) hlodiff.Verdict {
	before := v.Snapshot(r.From)
	after := v.Snapshot(r.To)
	switch {
	case r.Undecidable(before, after) != "":
		return hlodiff.Unknown
	case before.Digest == after.Digest:
		return hlodiff.Identical
	case before.Program == after.Program:
		return hlodiff.Reprint
	}
	return hlodiff.Changed
}

// Damage returns the first reason why the files are not one whole compilation, or "".
// A cache hit or a lone result has no input to lack, and LostSteps are no damage either.
func (v *Verdicts) Damage() string {
	if v.Stopped != nil && v.Stopped.AfterResult {
		return v.Stopped.String()
	}
	return v.damageAt(v.Points())
}

// LacksOnlyResult reports whether the compilation stopped, with nothing else amiss.
func (v *Verdicts) LacksOnlyResult() bool {
	points := v.Points()
	return v.Stopped != nil && v.damageAt(points[:len(points)-1]) == ""
}

func (v *Verdicts) damageAt(points []Point) string {
	if v.Mixed {
		return pipeline.MixedRuns
	}
	for _, p := range points {
		if p == Input && v.Files.Input == nil && !v.HasHistory() {
			continue
		}
		if err := v.Snapshot(p).Err; err != nil {
			return err.Error()
		}
		if p == Input || v.excused[p] {
			continue
		}
		if problem, _ := v.obstacle(p); problem != "" {
			return problem
		}
	}
	return ""
}
