package compare

import (
	"context"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/filename"
	"xladump/internal/format/xlaflags"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/pipeline"
	"xladump/internal/session"
)

// Side is one compilation in a Pair.
type Side struct {
	Path string `json:"path"`
	history.Identity
	Outline *history.Outline `json:"-"`
}

// NewSide returns the side of a compilation in the dump at a path.
func NewSide(path string, o *history.Outline) Side { return Side{path, o.Identity, o} }

// Pair compares two compilations.
type Pair struct {
	A          Side  `json:"a"`
	B          Side  `json:"b"`
	InputsSame *bool `json:"inputs_same"` // null if one cannot be read
	// OutliningIgnored is set where the inputs are one program only once their calls are written out. All steps are then compared so.
	OutliningIgnored bool        `json:"outlining_ignored"`
	FirstDivergence  *Divergence `json:"first_divergence"`
	// LastingDivergence is the one after which they never meet again.
	LastingDivergence *Divergence   `json:"lasting_divergence"`
	MeetAgain         []Meeting     `json:"meet_again"`
	PartAgain         []*Divergence `json:"part_again"`
	// OnlyA and OnlyB are passes that ran on one side, where the other's dump proves that they did not.
	OnlyA  []string              `json:"only_a"`
	OnlyB  []string              `json:"only_b"`
	Flags  []xlaflags.Difference `json:"flags"`
	Result Result                `json:"result"`
	Notes  diag.List             `json:"notes"`
	// Unoptimized is set where a side's Result is of a file that stands alone and is no result.
	Unoptimized bool `json:"-"`
}

// SameResult reports whether the results are known to be one program.
func (p *Pair) SameResult() bool { return isSame(p.Result.Outcome) }

// Two compares two compilations. It fails only if ctx ends.
func Two(ctx context.Context, s *session.Session, a, b Side, options hlodiff.Options) (*Pair, error) {
	c, err := follow(ctx, s, a, b)
	if err != nil {
		return nil, err
	}
	c.describe(ctx, options)
	return c.Pair, ctx.Err()
}

// comparison is a Pair being built.
type comparison struct {
	*Pair
	s               *session.Session
	a, b            *history.Verdicts
	inputs, results Ends
}

// follow finds where two compilations part, and whether they end the same.
func follow(ctx context.Context, s *session.Session, a, b Side) (*comparison, error) {
	va, err := s.Verdicts(ctx, a.Outline)
	if err != nil {
		return nil, err
	}
	vb, err := s.VerdictsLike(ctx, b.Outline, va)
	if err != nil {
		return nil, err
	}
	c := &comparison{Pair: &Pair{A: a, B: b}, s: s, a: va, b: vb}
	c.inputs = c.load(ctx, history.Input, history.Input)
	if c.inputs.A != nil {
		c.InputsSame = new(c.inputs.Same())
	}
	if va.Mixed || vb.Mixed {
		c.Result.Outcome = hlodiff.Undecided(pipeline.MixedRuns)
		return c, nil
	}
	c.results = c.load(ctx, va.End(), vb.End())
	c.Result.Outcome = c.results.Outcome
	if c.InputsSame == nil && (!va.HasHistory() || !vb.HasHistory()) {
		return c, ctx.Err()
	}
	programs := Reconcile(ctx, s, va, vb)
	if c.inputs.Verdict == hlodiff.Changed && c.differInOutliningAlone() {
		c.OutliningIgnored = true
		c.InputsSame = new(true)
		programs.ignoreOutlining(ctx, s, va, vb)
	}
	found := trace(newTrack(va, programs), newTrack(vb, programs))
	if c.InputsSame != nil && !*c.InputsSame && programs.Same(va.Input(), vb.Input()) {
		// Only the protos differ, so the steps' text shows nothing.
		found = course{partings: []*Divergence{atInput()}}
	}
	c.adopt(found)
	return c, ctx.Err()
}

// load loads a snapshot of each side, or only one if they have the same bytes.
func (c *comparison) load(ctx context.Context, atA, atB history.Point) Ends {
	x := c.a.Snapshot(atA)
	y := c.b.Snapshot(atB)
	if x.Readable() && y.Readable() && x.Digest == y.Digest && c.a.File(atA).Twin == nil {
		return loadEnds(ctx, c.s, c.A, c.A, atA, atA)
	}
	return loadEnds(ctx, c.s, c.A, c.B, atA, atB)
}

func (c *comparison) differInOutliningAlone() bool {
	a := c.inputs.A
	b := c.inputs.B
	return a.Count(hlo.Call)+b.Count(hlo.Call) > 0 && isSame(hlodiff.Compare(a.Inlined(), b.Inlined()))
}

func (c *comparison) adopt(found course) {
	c.MeetAgain = found.meetings
	for _, d := range found.partings {
		d.FileA = c.a.FileName(d.A)
		d.FileB = c.b.FileName(d.B)
	}
	if len(found.partings) == 0 {
		return
	}
	c.FirstDivergence = found.partings[0]
	c.PartAgain = found.partings[1:]
	if len(found.partings) > len(found.meetings) && !c.SameResult() {
		c.LastingDivergence = found.partings[len(found.partings)-1]
	}
}

// describe adds the diffs, the figures and the notes.
func (c *comparison) describe(ctx context.Context, options hlodiff.Options) {
	linesA := c.s.Lines(ctx, c.A.Outline)
	linesB := c.s.Lines(ctx, c.B.Outline)
	options = options.WithLines(linesA, linesB)
	c.Unoptimized = c.standsInForResult(ctx, c.A.Outline) || c.standsInForResult(ctx, c.B.Outline)
	c.OnlyA = onlyIn(c.a, c.b)
	c.OnlyB = onlyIn(c.b, c.a)
	c.noteSide(c.A.Path, c.a)
	c.noteSide(c.B.Path, c.b)
	for _, d := range []*Divergence{c.FirstDivergence, c.LastingDivergence} {
		if d != nil && d.Diff == nil {
			c.describeDivergence(ctx, d, options)
		}
	}
	if c.results.Verdict == hlodiff.Changed && c.LastingDivergence == nil {
		c.Result.Diff = hlodiff.Describe(c.results.A, c.results.B, options)
	}
	c.Notes.Add(c.results.Unseen()...)
	if c.results.A != nil {
		c.measure(c.results, linesA, linesB)
	}
	if c.a.Flags != nil && c.b.Flags != nil {
		c.Flags = xlaflags.Differences(c.a.Flags, c.b.Flags)
	} else {
		c.Notes.Add(diag.Notef(FlagsNotCompared, "Flags are not compared, as a side has no debug_options file."))
	}
}

func (c *comparison) standsInForResult(ctx context.Context, o *history.Outline) bool {
	if !o.Files.Lone {
		return false
	}
	p, err := c.s.ProgramAt(ctx, o, o.End())
	return err == nil && p.Snapshot() != o.Describe(o.End())
}

func (c *comparison) describeDivergence(ctx context.Context, d *Divergence, options hlodiff.Options) {
	if d.Unseen() {
		c.Notes.Add(diag.Notef(PassNotShown, "The dumps do not show which pass it was; capture both with --xla_dump_hlo_pass_re=.+."))
	}
	ends := c.inputs
	if !d.AtInput {
		ends = c.load(ctx, d.A, d.B)
	}
	if ends.A == nil {
		return
	}
	// Which functions become calls is a habit of each JAX version, and would bury what really differs.
	d.CallsInlined = c.OutliningIgnored || d.AtInput && ends.A.Count(hlo.Call) != ends.B.Count(hlo.Call)
	if d.CallsInlined {
		ends.A, ends.B = ends.A.Inlined(), ends.B.Inlined()
	}
	d.Diff = hlodiff.Describe(ends.A, ends.B, options)
}

func (p *Pair) noteSide(path string, v *history.Verdicts) {
	switch damage := v.Damage(); {
	case v.Outcome == history.CacheHit:
		p.Notes.Add(diag.Notef(NoHistory, "In %s it came from the compilation cache, so only the results are compared", path).
			WithHint("JAX_ENABLE_COMPILATION_CACHE=false makes it compile."))
	case v.Stopped != nil:
		p.Notes.Add(diag.Warnf(IncompleteSide, "%s is incomplete: %s.", path, v.Stopped))
	case damage != "" && v.HasHistory():
		p.Notes.Add(diag.Warnf(IncompleteSide, "%s is incomplete: %s.", path, damage))
	}
}

// onlyIn lists the passes and pipelines that ran in v and provably not in other.
func onlyIn(v, other *history.Verdicts) []string {
	if other.Coverage != pipeline.All && other.Coverage != pipeline.Changed || other.Damage() != "" || !other.HasHistory() || len(other.LostSteps) > 0 {
		return nil
	}
	ran := func(v *history.Verdicts) (names map[string]bool, order []string) {
		names = map[string]bool{}
		for _, s := range v.Steps {
			name := s.Pass
			f := s.File
			if s.Kind == pipeline.Start {
				name = f.Scope
			}
			// A ".*" dump shows every pipeline, but not every pass.
			provable := s.Kind == pipeline.Start || other.Coverage == pipeline.All || other.IsDisabled(name)
			if s.Kind != pipeline.Inside && !names[name] && (s.Kind != pipeline.Start || f.Before != filename.PipelineEnd) {
				names[name] = true
				if provable {
					order = append(order, name)
				}
			}
		}
		return names, order
	}
	_, order := ran(v)
	there, _ := ran(other)
	return slices.DeleteFunc(order, func(name string) bool { return there[name] })
}
