// Package lineage follows instructions through the passes of a compilation.
//
// An instruction's history is a [Trail], and link.go has the one rule that adds to it. [Trace]
// applies that to a few instructions, from any snapshot and in either direction. [Carried]
// applies it to all of them, along a walk from the input that its caller makes anyway.
package lineage

import (
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/support/null"
)

// FromInput is the pass that introduced an instruction which the user's program already had.
const FromInput = "input"

// The diagnostics of this package.
const (
	// NoSnapshot means that a snapshot that is needed to follow an instruction through the passes cannot be read.
	NoSnapshot diag.Code = "no-snapshot"
	// NoHistory means that the module has only one readable snapshot, so no pass can be named.
	NoHistory diag.Code = "no-history"
	// PassesUnseen means that the dump does not show every change, so some instructions cannot be traced to their pass.
	PassesUnseen diag.Code = "passes-unseen"
)

// Trail is an instruction's history, as a list that leads away from the snapshot that it is in.
// Fusion makes hundreds of clones of one instruction, so trails share their tails. A nil trail knows nothing.
type Trail struct {
	Next   *Trail
	*Entry      // nil where trails only meet
	Guess  bool // this link rests on likeness alone, or a search gave up
}

// Entry is one thing on a trail. Only one of its parts is set.
type Entry struct {
	At    history.Point // the snapshot that first shows it
	Event *Event
	End   *End

	merged   *Trail        // of an instruction that a pass merged into this one
	line     source.Line   // of that instruction
	allLines []source.Line // of all merges from here on, once they were needed
}

// End is where an instruction came or went, or where the route ended.
type End struct {
	Cause       *history.Cause // nil for an instruction that lasts to the end of a forward route
	Name        string         // that it had there
	Replacement string         // what stood in its place
	IsEdge      bool           // the snapshots beyond cannot be read, so it may be older than Cause says
}

// Trails holds the trails of some instructions of one snapshot.
type Trails struct {
	Notes diag.List
	Alone bool // no other snapshot could be read

	of func(hlo.Instr) *Trail
}

// Of returns an instruction's trail, or nil if it was not followed.
func (t *Trails) Of(in hlo.Instr) *Trail {
	if t.of == nil {
		return nil
	}
	return t.of(in)
}

// Outcome is what a whole trail comes to. With no Cause, the snapshot has no history.
type Outcome struct {
	End
	Guess bool // any link on the way is one
}

// Outcome follows the trail to its end.
func (t *Trail) Outcome() Outcome {
	var o Outcome
	for ; t != nil; t = t.Next {
		o.Guess = o.Guess || t.Guess
		if t.Entry != nil && t.End != nil {
			o.End = *t.End
		}
	}
	return o
}

// Events returns what happened to the instruction, the nearest first.
func (t *Trail) Events() []Event {
	var events []Event
	for ; t != nil; t = t.Next {
		if t.Entry != nil && t.Event != nil {
			events = append(events, *t.Event)
		}
	}
	return events
}

// Merged returns the lines of the instructions whose work this one took over. The caller must not change them.
func (t *Trail) Merged() []source.Line {
	var pending []*Entry
	var lines []source.Line
	for ; t != nil && lines == nil; t = t.Next {
		switch {
		case t.Entry == nil || t.merged == nil:
		case t.allLines != nil:
			lines = t.allLines
		default:
			pending = append(pending, t.Entry)
		}
	}
	for _, e := range slices.Backward(pending) {
		for _, line := range append([]source.Line{e.line}, e.merged.Merged()...) {
			if !slices.ContainsFunc(lines, func(known source.Line) bool { return known.Location() == line.Location() }) {
				lines = append(slices.Clip(lines), line)
			}
		}
		e.allLines = lines
	}
	return lines
}

// Pass returns the pass at the end, which may be FromInput, or nothing.
func (e End) Pass() null.String {
	if e.Cause == nil {
		return ""
	}
	return e.Cause.Pass
}

// Between returns where the instruction came or went, if no dumped pass did it.
func (e End) Between() *history.Between {
	if e.Cause == nil {
		return nil
	}
	return e.Cause.Between
}

// Origin says in a few words where the instruction came from.
func (e End) Origin() string {
	switch {
	case e.Cause == nil:
		return "origin unknown"
	case e.Cause.Pass == FromInput:
		return "in the input"
	case e.IsEdge:
		return "already there at " + e.Cause.Between.Before
	case e.Cause.Between != nil:
		return "appeared " + e.Cause.Between.String()
	}
	return "introduced by " + string(e.Cause.Pass)
}

// Fate says in a few words what became of the instruction.
func (e End) Fate() string {
	switch {
	case e.Cause == nil:
		return "survives"
	case e.Cause.Between != nil:
		return "removed " + e.Cause.Between.String()
	}
	return "removed by " + string(e.Cause.Pass)
}

// earliest is the end of all trails that reach the first readable snapshot.
func earliest(o *history.Outline, at history.Point) End {
	if at == history.Input {
		return End{Cause: &history.Cause{Pass: FromInput, Step: null.NoCount}}
	}
	return End{Cause: new(o.Gap(history.Input, at)), IsEdge: true}
}
