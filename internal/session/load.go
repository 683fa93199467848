package session

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"weak"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/history/locate"
	"xladump/internal/hlo"
	"xladump/internal/snapshot"
)

// The diagnostics for a snapshot that was picked on the user's behalf.
const (
	// TookLastRun means that the pass ran several times, and the snapshot after its last run was used.
	TookLastRun diag.Code = "took-last-run"
	// TookLastSnapshot means that the module has no result, so its last snapshot was used.
	TookLastSnapshot diag.Code = "took-last-snapshot"
)

// Load returns the module in a file. It is read again only once nothing holds it any more.
func (s *Session) Load(ctx context.Context, f *dump.File) (*hlo.Module, error) {
	m := s.modules[f].Value()
	if m == nil {
		s.latest = nil
		loaded, err := s.loader.Load(ctx, f)
		if err != nil {
			return nil, err
		}
		m = loaded
		s.modules[f] = weak.Make(m)
	}
	s.latest = m
	return m, nil
}

// LoadAt returns the module at a point of a compilation. An error names the compilation.
func (s *Session) LoadAt(ctx context.Context, o *history.Outline, p history.Point) (*hlo.Module, error) {
	m, err := s.Load(ctx, o.File(p))
	if err != nil {
		return nil, fmt.Errorf("module %s: %w", o.Selector, o.Explain(p, err))
	}
	return m, nil
}

// LoadPair loads two files at once.
func (s *Session) LoadPair(ctx context.Context, a, b *dump.File) (*hlo.Module, *hlo.Module, error) {
	return s.loader.LoadPair(ctx, a, b)
}

// Stream yields the modules in many files, as [snapshot.Loader.Stream] does. A caller checks ctx.Err afterwards.
func (s *Session) Stream(ctx context.Context, files []*dump.File) iter.Seq2[int, snapshot.Loaded] {
	return s.loader.Stream(ctx, files)
}

// Walk yields the snapshots along a route, as [history.Outline.Walk] does.
func (s *Session) Walk(ctx context.Context, o *history.Outline, route []history.Point) iter.Seq2[history.Point, snapshot.Loaded] {
	s.shelfOf(o) // it may know which files need not be read
	return o.Walk(ctx, &s.loader, route)
}

// Progress returns how many bytes have been read, of those asked for so far.
func (s *Session) Progress() (read, total int64) { return s.loader.Progress() }

// PointAt returns the snapshot that a word names: a step, or the end of a pass's
// last run. No word names the result, or the last snapshot where there is none.
func (s *Session) PointAt(o *history.Outline, word string) (history.Point, error) {
	if word != "" {
		return s.PointAround(o, word, 0, false)
	}
	latest := o.Latest()
	if latest != o.End() && !o.Files.Lone {
		s.Warn(diag.Warnf(TookLastSnapshot, "module %s has no result; took its last snapshot, %s", o.Selector, o.Describe(latest)).About(o.Selector))
	}
	return latest, nil
}

// PointAround returns the snapshot after, or before, the nth run of what a word names. An nth of 0 takes the last.
func (s *Session) PointAround(o *history.Outline, word string, nth int, before bool) (history.Point, error) {
	if p, ok, err := locate.Point(o, word); ok && (!before || p == history.Input) {
		return p, err
	}
	if input, ok := locate.Unfinished(o, word); ok && before && (nth == 0 || nth == runsBefore(o, word, input)+1) {
		return input, nil
	}
	runs, err := s.Find(o, word, nth)
	if err != nil {
		return 0, err
	}
	last := runs[len(runs)-1]
	if len(runs) > 1 {
		s.Warn(diag.Warnf(TookLastRun, "%s has %d runs; took the last, %s", word, len(runs), last.Title).WithHint("A step's number picks another"))
	}
	switch {
	case !before:
		return last.To, nil
	case last.Obstacle() != "":
		return 0, fmt.Errorf("this dump lacks the snapshot before %s: %s", last.Title, last.Obstacle())
	}
	return last.From, nil
}

// Find is [locate.Runs], and warns if the pass has one more run, which never ended.
func (s *Session) Find(o *history.Outline, word string, nth int) ([]history.Run, error) {
	runs, err := locate.Runs(o, word, nth)
	if input, ok := locate.Unfinished(o, word); ok && err == nil && nth == 0 {
		s.Warn(locate.WarnUnfinished(o, word, input))
	}
	return runs, err
}

// runsBefore counts the runs of a pass that ended at a point or earlier.
func runsBefore(o *history.Outline, word string, p history.Point) int {
	runs, _ := locate.Runs(o, word, 0) // an error means that there are none
	return len(slices.DeleteFunc(runs, func(r history.Run) bool { return r.To > p }))
}
