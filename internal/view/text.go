package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"xladump/internal/hlo"
	"xladump/internal/support/escape"
)

// Style is how a span stands out.
type Style string

// The styles. Code is plain in a terminal, where all text has one width.
const (
	Plain  Style = ""
	Code   Style = "code"
	Bold   Style = "bold"
	Dim    Style = "dim"
	Red    Style = "red"
	Green  Style = "green"
	Yellow Style = "yellow"
	Cyan   Style = "cyan"
)

// Span is text in one style. It may come from a dump, so whoever draws it must keep it harmless.
type Span struct {
	Text  string   `json:"text"`
	Style Style    `json:"style,omitempty"`
	Value *float64 `json:"value,omitzero"` // the figure that it shows, to sort by
	Link  *Link    `json:"link,omitempty"`
}

// Link says what a span is about, for a page to lead there.
type Link struct {
	Module      string `json:"module,omitempty"` // a selector; without one, the module that the view is of
	Answer      string `json:"answer,omitempty"` // as its command is named
	Step        string `json:"step,omitempty"`   // its number, or "input"; without one, the latest
	Instruction string `json:"instruction,omitempty"`
	// Name is a row of the answer that is not an instruction's. With no module, the span is that row's name.
	Name string `json:"name,omitempty"`
}

// Text is a line or a cell.
type Text []Span

func styled(style Style, format string, args []any) Text {
	return Text{{Text: fmt.Sprintf(format, args...), Style: style}}
}

func plain(format string, args ...any) Text  { return styled(Plain, format, args) }
func bold(format string, args ...any) Text   { return styled(Bold, format, args) }
func dim(format string, args ...any) Text    { return styled(Dim, format, args) }
func red(format string, args ...any) Text    { return styled(Red, format, args) }
func green(format string, args ...any) Text  { return styled(Green, format, args) }
func yellow(format string, args ...any) Text { return styled(Yellow, format, args) }
func cyan(format string, args ...any) Text   { return styled(Cyan, format, args) }

// words returns text as it is, and code a name, a shape or a line.
func words[S ~string](text S) Text { return Text{{Text: string(text)}} }
func code[S ~string](text S) Text  { return Text{{Text: string(text), Style: Code}} }

// figure returns a number in a format.
func figure[N ~int | ~int64 | ~float64](n N, format func(N) string) Text {
	return Text{{Text: format(n), Value: new(float64(n))}}
}

// instruction returns an instruction's name. It may be that of an element of its tuple, as in while.4{2}.
func instruction(name string) Text { return code("%" + name).about(name) }

// about links the text to an instruction.
func (t Text) about(instruction string) Text {
	if instruction == "" {
		return t
	}
	return t.to(Link{Instruction: instruction})
}

func (t Text) to(link Link) Text {
	link.Instruction, _ = hlo.SplitElement(link.Instruction)
	for k := range t {
		t[k].Link = &link
	}
	return t
}

func (t Text) in(style Style) Text {
	for k := range t {
		t[k].Style = style
	}
	return t
}

func join(parts ...Text) Text { return slices.Concat(parts...) }

// Blanks returns n spaces.
func Blanks(n int) Text { return words(strings.Repeat(" ", max(n, 0))) }

// String returns the text as a terminal shows it.
func (t Text) String() string {
	var b strings.Builder
	for _, part := range t {
		b.WriteString(escape.Line(part.Text))
	}
	return b.String()
}

// Width counts the columns that the text takes in a terminal.
func (t Text) Width() int {
	n := 0
	for _, part := range t {
		n += utf8.RuneCountInString(escape.Line(part.Text))
	}
	return n
}

// Slice returns the columns from one to another.
func (t Text) Slice(from, to int) Text {
	var kept Text
	for _, part := range t {
		runes := []rune(escape.Line(part.Text))
		low := max(from, 0)
		high := min(to, len(runes))
		if low < high {
			part.Text = string(runes[low:high])
			kept = append(kept, part)
		}
		from -= len(runes)
		to -= len(runes)
	}
	return kept
}

// Clip shortens text to a width by taking out its middle, as names differ most at their ends.
func (t Text) Clip(width int) Text {
	whole := t.Width()
	if whole <= width {
		return t
	}
	head := width / 2
	return join(t.Slice(0, head), dim("…"), t.Slice(whole-(width-head-1), whole))
}
