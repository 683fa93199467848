package view

import (
	"strconv"
	"strings"

	"xladump/internal/analysis/check"
	"xladump/internal/diag"
	"xladump/internal/query"
)

func passOrFail(ok bool) Text {
	if ok {
		return green("ok    ")
	}
	return red("FAIL  ")
}

// Check shows each name's status and each gate's outcome.
func (w *Writer) Check(r *check.Report) {
	const indent = "      "
	inModule := func(module string) Text {
		if r.Modules == 1 || module == "all" {
			return nil
		}
		return dim("  (module %s)", module)
	}
	for _, list := range []struct {
		title    string
		findings []check.Finding
	}{{"Disabled", r.Disabled}, {"Enabled only", r.EnabledOnly}} {
		if len(list.findings) > 0 {
			w.line(bold("%s", list.title), dim(", from %s", r.NamesFrom))
		}
		for _, f := range list.findings {
			name := f.Name
			if strings.Contains(name, " ") {
				name = strconv.Quote(name)
			}
			w.line(passOrFail(f.OK), bold("%s", name).to(Link{Name: f.Name}), plain(": %s", f.Status), inModule(f.Module))
			w.paragraph(indent, words(f.Evidence))
			if f.Advice != "" {
				w.wayOut(indent, f.Advice)
			}
		}
	}
	gates, leftOut := query.Top(r.Gates, 20)
	for _, g := range gates {
		title := join(passOrFail(g.OK), bold("%s", strings.TrimSpace(g.Gate+" "+string(g.Metric))))
		if line := join(title, plain(": %s", g.Message), inModule(g.Module)); line.Width() <= ProseWidth {
			w.line(line)
		} else {
			w.line(title, inModule(g.Module))
			w.paragraph(indent, words(g.Message))
		}
		for _, cause := range g.Causes {
			// The gate's line has said the rest.
			if advice := w.Wording(diag.Diagnostic{Code: cause.Code}); advice != "" {
				w.wayOut(indent, advice)
			}
		}
		w.budgetLines(indent, g)
		w.blameGroups(indent, g.Blame[:min(len(g.Blame), 10)], 0)
		if len(g.Buffers) > 0 {
			w.buffers(indent, g.Buffers)
		}
		if g.Diff != nil {
			w.diff(g.Diff, DiffOptions{})
		}
	}
	if leftOut > 0 {
		w.line(dim("… %d more; %s lists them", leftOut, w.Flags.JSON))
	}
	for _, problem := range r.Problems {
		w.line(passOrFail(false), bold("damaged evidence"))
		w.paragraph(indent, plain("%v", w.Wording(problem)))
	}
	w.Notes(r.Notes)
	w.Gap()
	if r.OK {
		w.line(green("check passed"))
	} else {
		w.line(red("check failed"))
	}
}

func (w *Writer) budgetLines(indent string, g check.Gate) {
	t := &Table{Indent: indent, Right: []int{0}}
	for _, line := range g.Lines {
		amount := words(g.Metric.Format(line.Value))
		if line.Baseline != nil {
			amount = plain("%s → %s", g.Metric.Format(*line.Baseline), g.Metric.Format(line.Value))
		}
		t.add(amount, words(line.Key))
	}
	w.table(t)
}
