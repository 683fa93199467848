package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"xladump/internal/diag"
	"xladump/internal/render/json"
	"xladump/internal/render/text"
	"xladump/internal/session"
	"xladump/internal/support/escape"
	"xladump/internal/view"
)

// maxWarnings keeps a folder of many damaged modules from burying the result.
const maxWarnings = 12

func (c *call) warn(warning diag.Diagnostic) {
	c.warnings++
	message := c.completed(c.advice.On(warning).Error())
	switch {
	case c.warnings == maxWarnings+1:
		message = "further warnings are left out; -m shows those of one module"
	case c.warnings > maxWarnings:
		return
	}
	c.progress.pause(func() { complain(c.Err, "warning: "+message, c.args) })
}

// emit prints a result: as JSON, or else through show. After Ctrl-C it prints nothing, as the result may be partial.
func (c *call) emit(result any, show func(*view.Writer)) error {
	c.progress.stop()
	if err := c.command.Context().Err(); err != nil {
		return err
	}
	if c.json {
		return json.Write(c.Out, result, c.session.Warnings(), c.advice)
	}
	return c.draw(c.Out, func(w *view.Writer) {
		c.announceDefault(w)
		show(w)
	})
}

// emitEach prints one answer for each module.
func emitEach[R any](c *call, modules *session.Modules[R], show func(*view.Writer, R)) error {
	return c.emit(modules, func(w *view.Writer) {
		for i, answer := range modules.Answers {
			if i > 0 {
				w.Gap()
			}
			show(w, answer)
		}
	})
}

// emitRaw is emit for output that another program reads, which must hold nothing else.
func (c *call) emitRaw(result any, raw string) error {
	if c.json {
		return c.emit(result, nil)
	}
	c.progress.stop()
	if err := c.command.Context().Err(); err != nil {
		return err
	}
	c.tell(c.announceDefault)
	_, err := io.WriteString(c.Out, escape.Text(raw))
	return err
}

// tell shows something on stderr, where an error in writing has nowhere to go.
func (c *call) tell(show func(*view.Writer)) { _ = c.draw(c.Err, show) }

// announceDefault says, once, which module was taken.
func (c *call) announceDefault(w *view.Writer) {
	if sel := c.byDefault; sel != nil {
		w.Chosen(sel.Outlines[0].Selector, len(sel.Compilations)-1, len(sel.Folders))
	}
	c.byDefault = nil
}

// draw lays something out, and writes it to a stream as text.
func (c *call) draw(out io.Writer, show func(*view.Writer)) error {
	wantsColour := c.Getenv("NO_COLOR") == "" && c.Getenv("TERM") != "dumb" && isTerminal(out)
	options := view.Options{
		Width: terminalWidth(out), Flags: flagNames(),
		Wording: func(d diag.Diagnostic) string { return c.advice.On(d).Error() },
	}
	p := text.New(out, text.Options{Colour: c.colour == "always" || c.colour == "auto" && wantsColour, Width: options.Width, AllFlag: options.Flags.All})
	show(&view.Writer{Options: options, Draw: p.Draw})
	return p.Flush()
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// terminalWidth returns 0 for anything but a terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return max(width, 0)
}
