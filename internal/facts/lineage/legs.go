package lineage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/snapshot"
)

// Compilation is what instructions are traced through.
type Compilation struct {
	*Reader
	Outline *history.Outline
	Index   func() *source.Index
}

// Reader has the two ways to learn what other snapshots hold.
type Reader struct {
	Loader *snapshot.Loader
	Keeper Keeper
}

// Keeper holds the legs of earlier traces, where it can.
type Keeper interface {
	Recall(Start) *Leg // nil if it has none
	Keep([]*Leg)
}

// Start is where a leg begins. With the compilation's files, it is all that the leg depends on.
type Start struct {
	At      history.Point
	Forward bool
	Digest  hlo.Digest // of the snapshot there
	Input   hlo.Digest // which decides how lines are named
}

// Leg is the stretch of a route from one snapshot to the next that has other text, or else to the route's end.
type Leg struct {
	Start    Start
	Last     history.Point   // the furthest snapshot that has the text of the first
	Skipped  []history.Point // that cannot be read
	Warnings diag.List       // of reading the snapshots

	Next  Start
	Links *Links // from Last to Next; nil at the route's end

	damage error // of the first skipped snapshot that has a file
}

// unread returns why the first of the skipped snapshots cannot be read, or nil.
func (l *Leg) unread(o *history.Outline) error {
	if len(l.Skipped) > 0 && o.File(l.Skipped[0]) == nil {
		return o.Explain(l.Skipped[0], snapshot.ErrMissing)
	}
	return l.damage
}

// route returns the points that lie beyond a start, the nearest first.
func (c Compilation) route(start Start) []history.Point {
	route := slices.DeleteFunc(c.Outline.Timeline(), func(p history.Point) bool { return p == start.At || p > start.At != start.Forward })
	if !start.Forward {
		slices.Reverse(route)
	}
	return route
}

// follow gives visit each leg from a snapshot on, for as long as it returns true: first those that were kept, and then new ones.
func (c Compilation) follow(ctx context.Context, start Start, m *hlo.Module, visit func(*Leg) bool) error {
	for leg := c.Keeper.Recall(start); leg != nil; leg = c.Keeper.Recall(start) {
		if !visit(leg) || leg.Links == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		start = leg.Next
	}
	if m.Digest != start.Digest {
		var err error
		m, err = c.reload(ctx, start)
		if err != nil {
			return err
		}
	}
	var whole []*Leg
	for leg := range c.link(ctx, start, m) {
		if leg.damage == nil {
			whole = append(whole, leg)
		}
		if !visit(leg) {
			break
		}
	}
	if ctx.Err() == nil {
		c.Keeper.Keep(whole)
	}
	return ctx.Err()
}

// reload reads the snapshot at which the kept legs end.
func (c Compilation) reload(ctx context.Context, start Start) (*hlo.Module, error) {
	file := c.Outline.File(start.At)
	m, err := c.Loader.Load(ctx, file)
	if err == nil && m.Digest != start.Digest {
		return nil, fmt.Errorf("%s changed while the dump was being read; run the command again", file.Base)
	}
	return m, err
}

// link yields the legs from a start on, with their links. Matching takes most of the
// time, so while one leg is matched, other cores go on to legs that may not be wanted.
func (c Compilation) link(ctx context.Context, start Start, m *hlo.Module) iter.Seq[*Leg] {
	// Both limits bound the snapshots that are held at once.
	const mostAtOnce, mostAhead = 3, 16
	return func(yield func(*Leg) bool) {
		cores := make(chan struct{}, min(runtime.GOMAXPROCS(0), mostAtOnce))
		var queue []*pending
		for leg, ends := range c.read(ctx, start, m) {
			cores <- struct{}{}
			for len(queue) > 0 && (queue[0].isMatched() || len(queue) >= mostAhead) {
				if !yield(queue[0].await(c.Index())) {
					return
				}
				queue = slices.Delete(queue, 0, 1)
			}
			p := &pending{leg: leg, matched: make(chan struct{})}
			queue = append(queue, p)
			go func() {
				p.match(ends)
				<-cores
			}()
		}
		for _, p := range queue {
			if ctx.Err() != nil || !yield(p.await(c.Index())) {
				return
			}
		}
	}
}

// pending is a leg whose links are being worked out.
type pending struct {
	leg     *Leg
	far     *hlo.Module // held only if the lines of merged instructions must be read from it
	matched chan struct{}
}

func (p *pending) match(ends ends) {
	defer close(p.matched)
	if ends.far == nil {
		return
	}
	p.leg.Links = newLinks(ends.near, ends.far, p.leg.Start.Forward)
	if len(p.leg.Links.Merges) > 0 {
		p.far = ends.far
	}
}

func (p *pending) isMatched() bool {
	select {
	case <-p.matched:
		return true
	default:
		return false
	}
}

// await returns the whole leg. The lines are added here, since an index is for one goroutine.
func (p *pending) await(index *source.Index) *Leg {
	<-p.matched
	if p.far != nil {
		p.leg.Links.addLines(index.Map(p.far), p.far)
	}
	return p.leg
}

// ends are the snapshots of a leg. The last leg has no far one.
type ends struct{ near, far *hlo.Module }

// read cuts the route into legs, which have no links yet. It reads each snapshot at most once.
func (c Compilation) read(ctx context.Context, start Start, m *hlo.Module) iter.Seq2[*Leg, ends] {
	return func(yield func(*Leg, ends) bool) {
		route := c.route(start)
		leg := &Leg{Start: start, Last: start.At}
		for k, loaded := range c.Loader.StreamQuietly(ctx, c.Outline.FilesAt(route)) {
			leg.Warnings.Add(loaded.Warnings...)
			switch {
			case loaded.Err != nil:
				leg.Skipped = append(leg.Skipped, route[k])
				if !errors.Is(loaded.Err, snapshot.ErrMissing) {
					leg.damage = cmp.Or(leg.damage, loaded.Err)
				}
			case loaded.Digest == m.Digest:
				leg.Last = route[k]
			default:
				next := Start{At: route[k], Forward: start.Forward, Digest: loaded.Digest, Input: start.Input}
				leg.Next = next
				if !yield(leg, ends{m, loaded.Module}) {
					return
				}
				m = loaded.Module
				leg = &Leg{Start: next, Last: next.At}
			}
		}
		if ctx.Err() == nil {
			yield(leg, ends{near: m})
		}
	}
}
