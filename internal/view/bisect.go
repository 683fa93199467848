package view

import (
	"github.com/dustin/go-humanize/english"

	"xladump/internal/experiment"
	"xladump/internal/experiment/search"
	"xladump/internal/support/phrase"
)

// Suspects says, as progress, how far the first run's dump narrows the search.
func (w *Writer) Suspects(suspects, names int) {
	w.line(dim("        %s among %s passes and pipelines", phrase.Plural(suspects, "suspect"), number(names)))
}

// Bisection shows how a search ended, and for each cure how to use it and where to look next.
func (w *Writer) Bisection(b *experiment.Bisection) {
	for i, remedy := range b.Remedies {
		w.Gap()
		w.line(green("Cured"), bold(" by disabling %s", english.WordSeries(b.Cures[i], "and")))
		w.flagsLine(remedy.Flags)
		for _, culprit := range remedy.Passes {
			w.culprit(b, culprit)
		}
	}
	w.Gap()
	if b.Outcome != search.Cured {
		w.line(red("%s", map[search.Conclusion]string{search.NotCured: "Not cured", search.NotReproduced: "Not reproduced", search.Flaky: "Flaky"}[b.Outcome]))
		w.paragraph("", words(b.Reason))
		w.Gap()
	}
	if b.Symptom != "" {
		w.paragraph("", plain("The symptom: %s", b.Symptom))
	}
	w.line(plain("The output of all %s, and the dump of the first, are in %s", phrase.Plural(b.Runs, "run"), b.Folder))
	if b.Outcome == search.Cured || b.Outcome == search.NotCured {
		w.line(cyan("  xladump reduce -- COMMAND"), dim("  # in a JAX program, the line that goes wrong, and a small reproducer"))
	}
	w.Notes(b.Notes)
}

func (w *Writer) culprit(b *experiment.Bisection, c experiment.Culprit) {
	w.Gap()
	if len(c.Encloses) > 0 {
		w.paragraph("", plain("%s is a pipeline, and no single pass in it cures. It holds the suspects %s.", c.Name, some(c.Encloses, 12)))
	}
	switch len(c.Sources) {
	case 0:
		w.line(plain("The source of %s is not recorded", c.Name))
	default:
		w.line(plain("%s is defined in openxla/xla, at", c.Name))
	}
	for _, source := range c.Sources {
		w.line(plain("  %s", source.Path))
	}
	if c.StandsIn {
		w.paragraph("", plain("%s acts only once the rest of the cure is disabled, so the dump does not show it.", c.Name))
		return
	}
	look := suggestion{[]string{"diff", c.Name, asArgument(b.Dump)}, "what it did to " + c.Module}
	if c.InputStep != "" {
		look = suggestion{[]string{"show", string(c.InputStep), asArgument(b.Dump)}, "what it was given when it failed"}
	}
	if b.Compilations > 1 {
		look.args = append(look.args, w.Flags.Module, c.Module)
	}
	next := []suggestion{look}
	if len(c.Sources) == 0 {
		next = append(next, suggestion{[]string{"where", c.Name}, "how to find its source"})
	}
	w.suggestions(next...)
}
