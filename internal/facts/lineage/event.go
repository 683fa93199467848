package lineage

import (
	"slices"
	"strconv"
	"strings"

	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
)

// Event is something that a pass did to an instruction that lived on.
type Event struct {
	*history.Cause
	// Actions are of renamed, relaid, reshaped, resharded, modified, rewritten, made-async, made-sync, cloned, fused, moved and merged.
	Actions []string `json:"actions"`
	Name    string   `json:"name"` // afterwards
	Detail  string   `json:"detail,omitempty"`
	Guess   bool     `json:"guess"`

	FormerName string `json:"-"`
}

const (
	renamed = "renamed"
	cloned  = "cloned"
	merged  = "merged"
)

// OnlyRenames reports whether the event surely changed nothing but the name.
func (e Event) OnlyRenames() bool { return !e.Guess && slices.Equal(e.Actions, []string{renamed}) }

// Change is what happened to an instruction between two snapshots. The zero value is nothing.
type Change struct {
	Ends    bool // it has no counterpart, and Detail is what stands in its place
	Guess   bool
	Actions string // those of an Event, with commas between them
	Detail  string
}

// event returns the change as an event.
func (c *Change) event(cause *history.Cause, formerName, name string) *Event {
	return &Event{Cause: cause, Actions: strings.Split(c.Actions, ","), Name: name, Detail: c.Detail, Guess: c.Guess, FormerName: formerName}
}

// describer says what happened to the instructions of one match that lived on.
type describer struct {
	match *hlodiff.Match
	// Fusion moves instructions by the hundred thousand, and neighbours move alike, so the words for the last move are used again.
	lastMove move
	moved    Change
}

// move is the way in which an instruction came into another computation.
type move struct {
	copied string
	into   hlo.Instr // the root there
}

func (d *describer) describe(l link) Change {
	var c Change
	if l.isUntouched(d.match) {
		return c
	}
	if d.match.Moved(l.before, l.after) {
		c = d.describeMove(l)
	} else if l.copied != "" {
		c.add(l.copied, "")
	}
	if l.copied != merged && *l.before.Facets() != *l.after.Facets() {
		c.addEdits(d.match, l.before, l.after)
	}
	if c.Actions == "" && l.before.Name() != l.after.Name() {
		c.add(renamed, "")
	}
	c.Guess = d.match.IsGuess(l.before, l.after)
	return c
}

func (d *describer) describeMove(l link) Change {
	this := move{l.copied, l.after.Module().Root(l.after.Computation())}
	if this == d.lastMove {
		return d.moved
	}
	var c Change
	if l.copied != "" {
		c.add(l.copied, "")
	}
	if l.after.IsFused() {
		c.add("fused", "into %"+l.after.ComputationName())
	} else {
		c.add("moved", "into %"+l.after.ComputationName())
	}
	d.lastMove = this
	d.moved = c
	return c
}

func (c *Change) addEdits(match *hlodiff.Match, before, after hlo.Instr) {
	if others := len(match.Merged(after)); others > 0 {
		c.add(merged, "one of "+strconv.Itoa(others+1))
	}
	if was, now := hlodiff.KindOf(before), hlodiff.KindOf(after); was != now && after.IsMatmul() {
		c.add("rewritten", was+" → "+now)
		return
	}
	for _, part := range match.Parts(before, after) {
		switch change := part.Before + " → " + part.After; part.What {
		case "layout":
			c.add("relaid", change)
		case "shape":
			c.add("reshaped", change)
		case "sharding":
			c.add("resharded", "")
		case "opcode":
			if after.Phase() == hlo.Start {
				c.add("made-async", "")
			} else {
				c.add("made-sync", "")
			}
		default:
			c.add("modified", part.What)
		}
	}
}

func (c *Change) add(action, detail string) {
	for known := range strings.SplitSeq(c.Actions, ",") {
		if known == action {
			return
		}
	}
	c.Actions = joined(c.Actions, ",", action)
	c.Detail = joined(c.Detail, "; ", detail)
}

func joined(first, separator, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + separator + second
}
