package lineage

import (
	"cmp"
	"context"

	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/pipeline"
)

// Request says what to trace.
type Request struct {
	Instrs  []hlo.Instr // of one snapshot
	Forward bool        // towards the result, and not back to the input
	Merges  bool        // also gather the lines of what passes merged into them
	// Events says whose events are wanted, by their place in Instrs. Without it, nobody's are, which takes less memory.
	Events func(k int) bool
}

// Followable returns an error if no instruction of a compilation can be followed.
func Followable(o *history.Outline) error {
	if o.Mixed {
		return diag.Errorf(history.MixedRuns, "%s, so no instruction can be followed; dump each run into an empty folder", pipeline.MixedRuns)
	}
	return nil
}

// Trace follows some instructions of the snapshot at a point, for as far as any of them lasts.
func Trace(ctx context.Context, c Compilation, from history.Point, request Request) (*Trails, error) {
	if len(request.Instrs) == 0 {
		return &Trails{}, nil
	}
	o := c.Outline
	if err := Followable(o); err != nil {
		return nil, err
	}
	t := &tracer{Request: request}
	m := request.Instrs[0].Module()
	trails := t.start(m)

	start := Start{At: from, Forward: t.Forward, Digest: m.Digest, Input: c.Index().Input()}
	at := from
	var unread error
	err := c.follow(ctx, start, m, func(leg *Leg) bool {
		c.Loader.Warn(leg.Warnings)
		unread = cmp.Or(unread, leg.unread(o))
		at = leg.Last
		if leg.Links != nil {
			next := leg.Next.At
			later := max(at, next)
			t.cross(leg.Links, later, o.Cause(min(at, next), later))
			at = next
		}
		return len(t.cursors) > 0
	})
	if err != nil {
		return nil, err
	}

	trails.Alone = at == from && (len(c.route(start)) > 0 || !o.HasHistory())
	if !trails.Alone {
		t.finish(o, at)
	}
	trails.Notes = caveats(o, trails.Alone, unread)
	return trails, nil
}

func caveats(o *history.Outline, alone bool, unread error) diag.List {
	var notes diag.List
	if unread != nil && o.HasHistory() {
		notes.Add(diag.Warnf(history.UnreadableSnapshot, "A snapshot was left out, so passes near it cannot be told apart: %v.", unread))
	}
	switch {
	case alone:
		notes.Add(diag.Notef(NoHistory, "Module %s has only this snapshot, so no pass can be named.", o.Selector).
			WithHint("A compilation dumped with --xla_dump_hlo_pass_re=.+ and no compilation cache has them all."))
	case o.Coverage == pipeline.Endpoints || o.Coverage == pipeline.Filtered:
		notes.Add(diag.Notef(PassesUnseen, "This dump does not show every change, so it cannot name every pass; --xla_dump_hlo_pass_re=.+ would."))
	}
	return notes
}

type tracer struct {
	Request
	cursors []cursor
}

// cursor is the growing end of a trail, on an instruction of the current snapshot.
type cursor struct {
	tail       *Trail
	name       string
	id         int32
	withEvents bool
	isJunction bool // several trails have met in its tail during this crossing
}

func (c *cursor) extend(entry *Entry, guess bool) {
	c.tail.Next = &Trail{Entry: entry, Guess: guess}
	c.tail = c.tail.Next
}

// start puts a cursor on each instruction of the request.
func (t *tracer) start(m *hlo.Module) *Trails {
	heads := make([]Trail, len(t.Instrs))
	headOf := make([]int32, m.Len()) // by ID, from 1
	t.cursors = make([]cursor, 0, len(t.Instrs))
	for k, in := range t.Instrs {
		if headOf[in.ID()] == 0 {
			headOf[in.ID()] = int32(k + 1)
			t.cursors = append(t.cursors, cursor{tail: &heads[k], name: in.Name(), id: int32(in.ID()), withEvents: t.Events != nil && t.Events(k)})
		}
	}
	return &Trails{of: func(in hlo.Instr) *Trail {
		if k := headOf[in.ID()]; k > 0 {
			return &heads[k-1]
		}
		return nil
	}}
}

// finish ends the trails that reached the last readable snapshot of the route.
func (t *tracer) finish(o *history.Outline, at history.Point) {
	var common End
	if !t.Forward && len(t.cursors) > 0 {
		common = earliest(o, at)
	}
	for _, c := range t.cursors {
		end := common
		end.Name = c.name
		c.extend(&Entry{At: at, End: &end}, false)
	}
}

// crossing is the move of all cursors from one snapshot to the next on the route.
type crossing struct {
	*tracer
	links   *Links
	at      history.Point
	cause   *history.Cause
	arrived []int32 // by ID on the far side: the place of the cursor that is there, from 1
}

func (t *tracer) cross(links *Links, at history.Point, cause history.Cause) {
	x := &crossing{tracer: t, links: links, at: at, cause: &cause, arrived: make([]int32, links.FarLen)}
	moving := t.cursors
	t.cursors = make([]cursor, 0, min(len(moving), links.FarLen))
	for _, c := range moving {
		x.step(c)
	}
}

// step moves one cursor.
func (x *crossing) step(c cursor) {
	row := x.links.row(c.id)
	change := &x.links.Changes[x.links.Change[row]]
	if change.Ends {
		c.extend(&Entry{At: x.at, End: &End{Cause: x.cause, Name: c.name, Replacement: change.Detail}}, change.Guess)
		return
	}
	farName := cmp.Or(x.links.Names[x.links.FarName[row]], c.name)
	if !c.withEvents {
		c.tail.Guess = c.tail.Guess || change.Guess
	} else if change.Actions != "" {
		c.extend(&Entry{At: x.at, Event: x.event(change, c.name, farName)}, change.Guess)
	}
	if x.Merges {
		x.followMerged(&c)
	}
	c.id += x.links.Shift[row]
	c.name = farName
	x.arrive(c)
}

func (x *crossing) event(change *Change, nearName, farName string) *Event {
	if x.Forward {
		return change.event(x.cause, nearName, farName)
	}
	return change.event(x.cause, farName, nearName)
}

// followMerged notes the line of each instruction that became this one. It follows the others too, as more may have been merged into those.
func (x *crossing) followMerged(c *cursor) {
	for k, part := range x.links.Merges[c.id] {
		entry := &Entry{At: x.at, merged: &Trail{}, line: part.Line.Line()}
		c.extend(entry, false)
		if k > 0 { // the first is the cursor's own origin
			x.arrive(cursor{tail: entry.merged, name: part.Name, id: part.ID})
		}
	}
}

// arrive puts a cursor on the far side. If one is on its instruction already, their trails meet, and one cursor goes on for both.
func (x *crossing) arrive(c cursor) {
	place := x.arrived[c.id]
	if place == 0 {
		c.isJunction = false
		x.cursors = append(x.cursors, c)
		x.arrived[c.id] = int32(len(x.cursors))
		return
	}
	first := &x.cursors[place-1]
	if !first.isJunction {
		first.extend(nil, false)
		first.isJunction = true
	}
	first.withEvents = first.withEvents || c.withEvents
	c.tail.Next = first.tail
}
