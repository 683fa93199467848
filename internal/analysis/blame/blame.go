// Package blame follows instructions through a compilation: back to the pass
// that introduced them, or forward to the pass that removed them.
package blame

import (
	"cmp"
	"context"

	"xladump/internal/diag"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// The diagnostics of this package.
const (
	// NothingFits means that no instruction matches the filters that `blame` was given.
	NothingFits diag.Code = "nothing-fits"
	// NoSuchOpcode means that the snapshot has no instruction with the opcode that was asked for.
	NoSuchOpcode diag.Code = "opcode-absent"
	// NoSuchName means that one of several instruction names is not in the snapshot, so it was left out.
	NoSuchName diag.Code = "no-such-name"
	// ElementResolved means that the name was that of a tuple's element, so the answer is about the instruction whose value it
	// holds.
	ElementResolved diag.Code = "element-resolved"
)

// Report is the history of the instructions that a query picks.
type Report struct {
	Module history.Identity `json:"module"`
	Query  string           `json:"query"`
	At     string           `json:"at"` // the snapshot that they were picked in
	// Forward is set when they were followed towards the result.
	Forward      bool          `json:"forward"`
	Total        int           `json:"total"` // that fit; Instructions may list fewer
	Instructions []Instruction `json:"instructions"`
	Groups       []Group       `json:"groups"`
	Counts       []Tally       `json:"counts,omitempty"`
	Notes        diag.List     `json:"notes"`
}

// Instruction is one instruction's history.
type Instruction struct {
	Name        string `json:"name"`
	Opcode      string `json:"opcode"`
	Shape       string `json:"shape"`
	Computation string `json:"computation"`
	OpName      string `json:"op_name,omitempty"`
	Source      string `json:"source,omitempty"`
	source.Inference
	// Sources lists the lines of all that it merges or fuses, if they are several.
	Sources []string `json:"sources,omitempty"`
	Copy    *Copy    `json:"copy,omitempty"`

	*Origin
	*Fate
	// Between is where it came or went, when no dumped pass did it.
	Between *history.Between `json:"between,omitempty"`
	Path    []string         `json:"path"`
	Step    null.Count       `json:"step"`
	// Guess is set if any link on the way rests on likeness alone, or a search gave up.
	Guess  bool            `json:"guess"`
	Events []lineage.Event `json:"history"` // in the order they happened

	Summary string `json:"-"` // where it came from or went, in a few words
}

// Origin is where an instruction came from.
type Origin struct {
	IntroducedBy null.String `json:"introduced_by"`
	IntroducedAs string      `json:"introduced_as"`
	Replaces     string      `json:"replaces,omitempty"` // the instruction, of another opcode, that stood in its place
	// Wraps is set for a fusion of one instruction, whose work is older than the fusion.
	Wraps *lineage.Wrapped `json:"wraps,omitempty"`
}

// Fate is what became of an instruction.
type Fate struct {
	Removed    bool        `json:"removed"`
	RemovedBy  null.String `json:"removed_by"`
	SurvivesAs string      `json:"survives_as,omitempty"`
	ReplacedBy string      `json:"replaced_by,omitempty"`
}

// Options say which instructions to follow, from where, and which way.
type Options struct {
	Query
	Step    string // where they are picked, as [session.Session.PointAt] reads it
	Removed bool   // follow them forward, by default from the input
	Counts  bool   // only count them, at every step up to Step

	// Limit bounds the instructions that are listed, and RowLimit the groups or counts. 0 lists all.
	Limit, RowLimit int
}

// Analyse follows the instructions that a query picks.
func Analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	report, err := analyse(ctx, s, o, options)
	if nothingFits(err) && options.Opcode != "" {
		// Only now, since a dump may have an opcode that is newer than the table.
		err = cmp.Or(hlo.CheckOpcode(options.Opcode), err)
	}
	return report, err
}

func nothingFits(err error) bool {
	return diag.CodeOf(err) == NothingFits || diag.CodeOf(err) == NoSuchOpcode
}

func analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	if options.Counts {
		return counts(ctx, s, o, options)
	}
	step := options.Step
	if options.Removed {
		step = cmp.Or(step, "input")
	}
	at, err := s.PointAt(o, step)
	if err != nil {
		return nil, err
	}
	report, err := histories(ctx, s, o, at, options)
	if nothingFits(err) && len(options.Names) > 0 && step == "" {
		// A name that only the input has is a question about where it went.
		options.Removed = true
		if report, forwardErr := histories(ctx, s, o, history.Input, options); forwardErr == nil {
			return report, nil
		}
	}
	return report, err
}

// Backward finds what introduced the instructions that a query picks at a snapshot, with all that happened to them since.
func Backward(ctx context.Context, s *session.Session, o *history.Outline, at history.Point, q Query) (*Report, error) {
	return histories(ctx, s, o, at, Options{Query: q})
}
