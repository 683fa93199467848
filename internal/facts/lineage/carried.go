package lineage

import (
	"slices"
	"strings"

	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
)

// Carried is a snapshot with the trail of every instruction, as a walk from the input has brought them there.
type Carried struct {
	*hlo.Module
	Columns []*Column // by computation
}

// Column is the trails in one computation. Snapshots share it for as long as the computation stays the same.
type Column struct {
	Slots []Slot // by position
	Mark  int    // the caller's own; 0 in a new column
}

// Slot is the trail of one instruction.
type Slot struct {
	*Trail
	Mark int // the caller's own. It lasts until the instruction's text or trail changes
}

// Begin returns the trails of a snapshot that has no readable one before it.
func Begin(o *history.Outline, at history.Point, m *hlo.Module) *Carried {
	var first *Trail
	if o.HasHistory() && !o.Mixed {
		first = &Trail{Entry: &Entry{At: at, End: new(earliest(o, at))}}
	}
	c := &Carried{Module: m}
	for _, computation := range m.Computations {
		c.Columns = append(c.Columns, &Column{Slots: slices.Repeat([]Slot{{Trail: first}}, computation.Len())})
	}
	return c
}

// Slot goes by an instruction's place, so it also serves another reading of the same file.
func (c *Carried) Slot(in hlo.Instr) Slot { return c.Columns[in.Computation()].Slots[in.Position()] }

// Trails returns the trails as [Trace] would.
func (c *Carried) Trails() *Trails {
	return &Trails{of: func(in hlo.Instr) *Trail { return c.Slot(in).Trail }}
}

// Advance carries the trails across a match, to the snapshot at a point.
func (c *Carried) Advance(match *hlodiff.Match, at history.Point, cause history.Cause) *Carried {
	m := match.After()
	next := &Carried{Module: m, Columns: make([]*Column, len(m.Computations))}
	x := &carrier{describer: describer{match: match}, from: c, at: at, cause: &cause, made: map[happening]*Trail{}}
	for k, computation := range m.Computations {
		first := m.At(k, 0)
		if twin, ok := match.Origin(first); ok && !twin.Copy && twin.SameText(first) {
			next.Columns[k] = c.Columns[twin.Computation()]
			continue
		}
		next.Columns[k] = &Column{Slots: make([]Slot, computation.Len())}
		for in := range m.In(k) {
			next.Columns[k].Slots[in.Position()] = x.carry(in)
		}
	}
	return next
}

// carrier is one step from a snapshot to the next.
type carrier struct {
	describer
	from  *Carried
	at    history.Point
	cause *history.Cause
	made  map[happening]*Trail // so that the clones of one instruction share a trail
}

// happening is what one step adds to a trail. With no actions, the instruction is new.
type happening struct {
	before              *Trail
	actions, formerName string
	guess               bool
}

func (x *carrier) carry(in hlo.Instr) Slot {
	l := origin(x.match, in)
	if !l.livesOn {
		return x.slot(happening{guess: l.gaveUp}, func() *Entry { return &Entry{At: x.at, End: &End{Cause: x.cause}} })
	}
	slot := x.from.Slot(l.before)
	if change := x.describe(l); change.Actions != "" {
		h := happening{slot.Trail, change.Actions, l.before.Name(), change.Guess}
		return x.slot(h, func() *Entry {
			// The names are cloned, or the trail would keep the text of every snapshot in memory.
			return &Entry{At: x.at, Event: change.event(x.cause, strings.Clone(l.before.Name()), strings.Clone(in.Name()))}
		})
	}
	if slot.Mark != 0 && (l.before.IsRoot() != in.IsRoot() || l.before.Printed() != in.Printed()) {
		slot.Mark = 0
	}
	return slot
}

func (x *carrier) slot(h happening, entry func() *Entry) Slot {
	trail := x.made[h]
	if trail == nil {
		trail = &Trail{Next: h.before, Entry: entry(), Guess: h.guess}
		x.made[h] = trail
	}
	return Slot{Trail: trail}
}
