package page

import (
	"context"
	"slices"
	"sync"

	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
)

// A compilation is read once, by two goroutines. A matcher takes each snapshot as it is judged,
// prices it, and matches it with the one before. A recorder follows, and adds it to the tables.

// reading is what the matcher hands to the recorder.
type reading struct {
	at       history.Point
	frame    Frame
	module   *hlo.Module // nil if it cannot be read
	estimate *costmodel.Estimate

	onTimeline bool
	// step leads from the last snapshot on the timeline to this one. It is nil if they are the same, or nothing leads here.
	step  *hlodiff.Match
	cause history.Cause
	// change leads from its base to this one, if they differ.
	change *hlodiff.Match
}

type matcher struct {
	timeline []history.Point
	bases    *history.Bases[*hlo.Module]
	latest   *hlo.Module // the last readable snapshot on the timeline
	latestAt history.Point

	series   costmodel.Series
	priced   *hlo.Module
	estimate *costmodel.Estimate
}

func (x *matcher) match(v *history.Verdicts, p history.Point, m *hlo.Module) reading {
	r := reading{at: p, frame: newFrame(v, p), module: m}
	base := x.bases.Advance(p, m)
	if m == nil {
		return r
	}
	var pricing sync.WaitGroup
	pricing.Go(func() { r.estimate = x.price(m) })
	if x.latest != nil && m.Digest != x.latest.Digest && !v.Mixed {
		r.step = hlodiff.NewMatch(x.latest, m)
		r.cause = v.Cause(x.latestAt, p)
	}
	if r.frame.Verdict == hlodiff.Changed || r.frame.Verdict == hlodiff.Reprint {
		r.change = r.step
		if r.step == nil || base.Digest != x.latest.Digest {
			r.change = hlodiff.NewMatch(base, m)
		}
	}
	pricing.Wait()
	total := r.estimate.Total
	r.frame.Cost = []float64{total.FLOPs, total.Bytes, total.SentBytes}
	r.frame.Inexact = !r.estimate.Exact
	_, r.onTimeline = slices.BinarySearch(x.timeline, p)
	if r.onTimeline {
		x.latest = m
		x.latestAt = p
	}
	return r
}

func (x *matcher) price(m *hlo.Module) *costmodel.Estimate {
	if m != x.priced {
		x.priced = m
		x.estimate = x.series.Of(m)
	}
	return x.estimate
}

type recorder struct {
	*builder
	outline   *history.Outline
	allowance allowance
	packer    packer
	bases     *history.Bases[*program]
	index     *source.Index // nil until the input has been met
	latest    *program      // as the matcher's
	frames    []Frame
}

// walk returns a compilation's frames, and the trails of its last readable snapshot.
func (b *builder) walk(ctx context.Context, o *history.Outline) (*history.Verdicts, []Frame, *lineage.Carried, error) {
	x := &matcher{timeline: o.Timeline(), bases: history.NewBases[*hlo.Module](o)}
	rec := &recorder{
		builder: b, outline: o, allowance: newAllowance(o, b.size, b.ceiling),
		packer: packer{b.tables, map[string]int{}}, bases: history.NewBases[*program](o),
	}
	batches := make(chan []reading, 2)
	var recording sync.WaitGroup
	recording.Go(func() {
		for batch := range batches {
			for _, r := range batch {
				rec.record(r)
			}
		}
	})
	// Steps that change nothing wait for the next that does, so that the matcher need not wait for them.
	var batch []reading
	v, err := b.s.Judge(ctx, o, func(v *history.Verdicts, p history.Point, m *hlo.Module) {
		r := x.match(v, p, m)
		batch = append(batch, r)
		if r.step != nil || r.frame.Verdict != hlodiff.Identical {
			batches <- batch
			batch = nil
		}
	})
	batches <- batch
	close(batches)
	recording.Wait()
	b.ceiling = rec.allowance.end
	if rec.latest == nil {
		return v, rec.frames, nil, err
	}
	return v, rec.frames, rec.latest.Carried, err
}

func (rec *recorder) record(r reading) {
	now := rec.programOf(r)
	base := rec.bases.Advance(r.at, now)
	f := r.frame
	var diff *Diff
	if r.change != nil {
		room := rec.allowance.ceiling(r.at) - rec.size
		rec.allow(min(max(rec.allowance.perDiff, room/5), room))
		d := r.change.Describe(changesWithin(rec.room()))
		if d.Reprint != nil {
			f.explainReprint(d.Reprint)
		}
		diff = rec.diff(d, base.side, now.side)
	}
	if now != nil {
		rec.ceiling = rec.allowance.ceiling(r.at)
		isResult := r.at == rec.outline.Latest()
		if isResult {
			clear(rec.packer.refused)
		}
		if now.snapshot < 0 || isResult && !now.isWhole {
			now.copies = rec.addCopies(rec.factsOf(now, r))
			rec.packer.addSnapshot(now)
		}
		f.Snapshot = now.snapshot
		f.Copies = now.copies
		rec.cuts.snapshots += flag(!now.isWhole)
	}
	if r.onTimeline {
		rec.latest = now
	}
	rec.charge(f)
	f.Diff = diff // it has counted itself
	rec.frames = append(rec.frames, f)
}

// factsOf returns facts that share a program's lines and its cost, and that cannot trace it.
func (rec *recorder) factsOf(p *program, r reading) *facts.Program {
	known := facts.New(p.Module, rec.outline, r.at, nil, nil)
	known.Places = func() *source.Map { return p.places }
	known.Cost = func() *costmodel.Estimate { return r.estimate }
	return known
}

func (rec *recorder) programOf(r reading) *program {
	if r.at == history.Input {
		rec.index = source.NewIndex(r.module)
	}
	var carried *lineage.Carried
	switch {
	case r.module == nil:
		return nil
	case r.step != nil:
		carried = rec.latest.Advance(r.step, r.at, r.cause)
	case rec.latest != nil && rec.latest.Digest == r.module.Digest:
		return rec.latest
	default:
		carried = lineage.Begin(rec.outline, r.at, r.module)
	}
	return &program{Carried: carried, places: rec.index.Map(r.module), snapshot: -1}
}
