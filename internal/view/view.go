// Package view lays out each answer once, as blocks of styled text and tables. The terminal and
// the page both draw any block, and know no analysis.
//
// This file, text.go, table.go and format.go are the model. Every other file lays out one answer.
package view

import "xladump/internal/diag"

// Kind says how a block is drawn.
type Kind string

// The kinds of block.
const (
	Gap      Kind = "gap"      // space between two parts
	Title    Kind = "title"    // of an answer
	Heading  Kind = "heading"  // of a part
	Line     Kind = "line"     // never broken
	Wrapped  Kind = "wrapped"  // broken if it passes the edge of a terminal, and then going on below itself
	Prose    Kind = "prose"    // broken to a width that reads well, in a pipe too
	Hint     Kind = "hint"     // names the flag that shows more, so it is only for a terminal
	Verbatim Kind = "verbatim" // a line whose blanks matter
	Begun    Kind = "begun"    // the start of a line of progress, which the next block ends
	Command  Kind = "command"  // has Words
	Figures  Kind = "figures"  // has a Table of labels, figures and remarks: the totals of an answer
	Rows     Kind = "rows"     // has a Table
	Area     Kind = "area"     // has a Chart
	LeftOut  Kind = "left-out" // has Omitted, and as Text what they are
)

// The kinds of block that a terminal has no room for.
const (
	Glance    Kind = "glance"   // has a Table as Figures does, which repeats the main figures of an answer
	FlameView Kind = "flame"    // has Flames
	Timeline  Kind = "timeline" // has a Schedule
	Filled    Kind = "gauge"    // has a Gauge
)

// Block is one part of a view.
type Block struct {
	Kind     Kind      `json:"kind"`
	Head     Text      `json:"head,omitempty"` // stands before the first line, and sets the margin of the others
	Text     Text      `json:"text,omitempty"`
	Words    []string  `json:"words,omitempty"` // xladump's arguments
	Table    *Table    `json:"table,omitempty"`
	Chart    *Chart    `json:"chart,omitempty"`
	Flames   Flames    `json:"flames,omitempty"`
	Schedule *Schedule `json:"schedule,omitempty"`
	Gauge    *Gauge    `json:"gauge,omitempty"`
	Omitted  int       `json:"omitted,omitzero"`
}

// Chart is bytes over the places of a schedule. Each value is the most of Stride places.
type Chart struct {
	Bytes    []int64 `json:"bytes"`
	Stride   int     `json:"stride"`
	Peak     int     `json:"peak"` // in Bytes
	Capacity *Amount `json:"capacity,omitempty"`
}

// ProseWidth is where prose is broken, unless the terminal is narrower.
const ProseWidth = 100

// Options say what a layout may know of where it is shown.
type Options struct {
	Width int // of the terminal, which long instructions are cut to; 0 cuts nothing
	// Page says that there is room for cards, longer titles and more columns.
	Page  bool
	Flags FlagNames
	// Wording returns a diagnostic's text, with the caller's advice.
	Wording func(diag.Diagnostic) string
}

// FlagNames are the caller's flags, for the lines that say how to see more.
type FlagNames struct{ All, Computation, Device, JSON, Metadata, Module, Profile, Run string }

// Writer has a method for each answer, which hands its blocks to Draw from top to bottom.
type Writer struct {
	Options
	Draw func(Block)
}

// Gap parts one answer from the next.
func (w *Writer) Gap() { w.Draw(Block{Kind: Gap}) }

func (w *Writer) title(parts ...Text) { w.Draw(Block{Kind: Title, Text: join(parts...)}) }

func (w *Writer) heading(format string, args ...any) {
	w.Draw(Block{Kind: Heading, Text: bold(format, args...)})
}

func (w *Writer) line(parts ...Text) { w.Draw(Block{Kind: Line, Text: join(parts...)}) }

func (w *Writer) hanging(head, text Text) { w.Draw(Block{Kind: Wrapped, Head: head, Text: text}) }

func (w *Writer) paragraph(indent string, prose Text) {
	w.Draw(Block{Kind: Prose, Head: plain("%s", indent), Text: prose})
}

// wayOut gives advice after an arrow.
func (w *Writer) wayOut(indent, advice string) {
	w.Draw(Block{Kind: Prose, Head: cyan("%s→ ", indent), Text: cyan("%s", advice)})
}

func (w *Writer) hint(format string, args ...any) {
	w.Draw(Block{Kind: Hint, Text: dim(format, args...)})
}

func (w *Writer) table(t *Table) {
	if len(t.Rows) > 0 {
		w.Draw(Block{Kind: Rows, Table: t})
	}
}

// omitted says what a limit left out.
func (w *Writer) omitted(indent string, n int, what string) {
	if n > 0 {
		w.Draw(Block{Kind: LeftOut, Head: plain("%s", indent), Text: plain("%s", what), Omitted: n})
	}
}

// Notes ends an answer with what it has to say of itself.
func (w *Writer) Notes(notes diag.List) {
	if len(notes) > 0 {
		w.Gap()
	}
	for _, note := range notes {
		w.paragraph("", dim("%s", w.Wording(note)))
	}
}
