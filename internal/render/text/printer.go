// Package text draws views in a terminal. All text passes through package escape on
// its way out, so nothing in a dump can drive the terminal.
package text

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/fatih/color"

	"xladump/internal/support/escape"
	"xladump/internal/view"
)

// Options say how text is drawn.
type Options struct {
	Colour bool
	// Width is that of the terminal, which tables are fitted to. It is 0 for a pipe, where nothing is cut to fit.
	Width   int
	AllFlag string // lists what a limit left out
}

// Printer draws blocks as text. Call Flush when done.
type Printer struct {
	Options
	w *bufio.Writer
}

// New returns a Printer.
func New(w io.Writer, options Options) *Printer {
	return &Printer{options, bufio.NewWriterSize(w, 64<<10)}
}

// Flush writes what is buffered, and returns the first error in writing.
func (p *Printer) Flush() error { return p.w.Flush() }

// Draw writes one block.
func (p *Printer) Draw(b view.Block) {
	switch b.Kind {
	case view.Gap, view.Title, view.Line:
		p.line(b.Text)
	case view.Heading:
		p.line()
		p.line(b.Text)
	case view.Wrapped, view.Hint:
		p.hanging(b.Head, b.Text)
	case view.Prose:
		p.paragraph(b.Head, b.Text)
	case view.Begun:
		p.write(b.Text)
	case view.Verbatim:
		p.write(b.Text)
		_ = p.w.WriteByte('\n')
	case view.Command:
		p.line(b.Head, styled(view.Cyan, "xladump "+escape.Shell(b.Words...)))
	case view.Figures, view.Rows:
		p.table(b.Table)
	case view.Area:
		p.chart(b.Chart.Bytes)
	case view.LeftOut:
		p.line(b.Head, styled(view.Dim, fmt.Sprintf("… %s more; %s lists all %s", humanize.Comma(int64(b.Omitted)), p.AllFlag, b.Text)))
	case view.Glance, view.FlameView, view.Timeline, view.Filled:
	}
}

func styled(style view.Style, text string) view.Text { return view.Text{{Text: text, Style: style}} }

// line writes one line, with no blanks at its end. Errors in writing surface at Flush.
func (p *Printer) line(parts ...view.Text) {
	all := slices.Concat(parts...)
	for n := len(all); n > 0; n = len(all) {
		all[n-1].Text = strings.TrimRight(all[n-1].Text, " ")
		if all[n-1].Text != "" {
			break
		}
		all = all[:n-1]
	}
	p.write(all)
	_ = p.w.WriteByte('\n')
}

func (p *Printer) write(text view.Text) {
	for _, part := range text {
		_, _ = p.w.WriteString(p.paint(escape.Line(part.Text), part.Style))
	}
}

func (p *Printer) paint(text string, style view.Style) string {
	if !p.Colour || text == "" {
		return text
	}
	attribute, stands := map[view.Style]color.Attribute{
		view.Bold: color.Bold, view.Dim: color.Faint,
		view.Red: color.FgRed, view.Green: color.FgGreen, view.Yellow: color.FgYellow, view.Cyan: color.FgCyan,
	}[style]
	if !stands {
		return text
	}
	c := color.New(attribute)
	c.EnableColor()
	return c.Sprint(text)
}
