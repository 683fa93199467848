package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/pipeline"
)

func ids(m history.Module) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(m.IDs), "[]"), " ", "+")
}

// moduleTitle is the start of the first line about a module.
func moduleTitle(m history.Module) spans {
	title := join(bold("%s", cmp.Or(m.Name, "(no name)")), plain("  module %s", ids(m)))
	if m.Dump != "" {
		title = join(title, plain(" in %s", m.Dump))
	}
	if m.Backend == "unknown" {
		return join(title, plain(", unknown backend"))
	}
	return join(title, plain(", %s", m.Backend))
}

// Separator parts one module's output from the next.
func (p *Printer) Separator() { p.line() }

// Chosen says that a module was picked from among others.
func (p *Printer) Chosen(selector string, others, dumps int) {
	where := ""
	if dumps > 1 {
		where = fmt.Sprintf(" in %d separate dumps", dumps)
	}
	p.line(dim("Took module %s; %s%s (`xladump ls` lists them, -m picks one)", selector, plural(others, "other"), where))
}

func transition(before, after history.Count) spans {
	if before == history.NoCount && after == history.NoCount {
		return nil
	}
	return plain("%s → %s", count(before), count(after))
}

// outcome shows a verdict: for a change, its kinds.
func outcome(o hlodiff.Outcome) spans {
	switch o.Verdict {
	case hlodiff.Changed:
		return yellow("%s", all(o.Kinds))
	case hlodiff.Unknown:
		return red("unknown: %s", o.Reason)
	default:
		return dim("%s", o.Verdict)
	}
}

func verdict(o hlodiff.Outcome) spans {
	if o.Verdict == hlodiff.Changed {
		return join(yellow("changed: "), outcome(o))
	}
	return outcome(o)
}

func coverage(m history.Module) string {
	if m.CoverageInferred {
		return string(m.Coverage) + "?"
	}
	return string(m.Coverage)
}

// List shows the compilations of a dump.
func (p *Printer) List(d *dump.Dump, listings []history.Listing, omitted int) {
	t := &table{right: []int{5, 6, 7, 8}}
	t.header("", "id", "name", "backend", "coverage", "steps", "in", "out", "size", "")
	inferred, folder := false, ""
	for _, l := range listings {
		if l.Dump != folder {
			folder = l.Dump
			t.add(cyan("%s/", folder))
		}
		mark, name, remark := "", plain, spans(nil)
		if l.Default {
			mark, name = "*", bold
		}
		if _, twin, ok := strings.Cut(l.Selector[len(l.Dump):], "@"); ok {
			l.Name += "@" + twin
		}
		if l.Mixed {
			remark = red("two runs mixed")
		} else if l.Stopped != nil {
			remark = red("no result")
		}
		t.add(plain("%s", mark), plain("%s", ids(l.Module)), name("%s", clip(cmp.Or(l.Name, "(no name)"), 48)), plain("%s", l.Backend),
			plain("%s", coverage(l.Module)), plain("%s", number(l.Steps)), plain("%s", count(l.In)), plain("%s", count(l.Out)),
			plain("%s", size(l.Bytes)), remark)
		inferred = inferred || l.CoverageInferred
	}
	p.table(t)
	p.omitted("", omitted, "compilations")
	p.line()
	summary := plural(len(d.Compilations), "compilation")
	if len(d.Folders) > 1 {
		summary += fmt.Sprintf(" in %d separate dumps", len(d.Folders))
	}
	p.line(plain("%s; %s, of which %s not HLO and ignored", summary, plural(d.Files, "file"), number(d.Ignored)))
	legend := "* the default module; in and out count instructions"
	if inferred {
		legend += "; coverage with ? is inferred from the file names"
	}
	p.line(dim("%s", legend))
}

// Passes shows every step of a compilation as a flat table.
func (p *Printer) Passes(h *history.History) {
	p.historyTitle(h)
	t := &table{right: []int{3, 4}}
	t.header("step", "pipeline", "pass", "instr", "±", "verdict")
	t.add(plain(""), plain(""), plain("input"), plain("%s", count(h.Input.Instructions)), nil, nil)
	for i, s := range h.Steps {
		where := "(outside pipelines)"
		if n := len(s.Path); n > 0 {
			where = strings.Repeat("  ", n-1) + clip(s.Path[n-1], 44)
			if len(h.Tree.Steps[i].Parent.Iterations) > 1 {
				where += fmt.Sprintf(" #%d", s.Iteration)
			}
		}
		if s.PathInferred {
			where += " ?"
		}
		pass := plain("%s", clip(string(s.Pass), 48))
		switch s.Kind {
		case pipeline.Start:
			pass = dim("(start)")
		case pipeline.Inside:
			pass = dim("%s", clip(string(s.Pass)+": "+s.Label, 48))
		case pipeline.Pass:
		}
		t.add(append([]spans{dim("%s", h.Number(i)), plain("%s", where), pass}, comparisonCells(h, &s.Comparison)...)...)
	}
	t.add(append([]spans{nil, nil, plain("result")}, comparisonCells(h, &h.Result)...)...)
	p.table(t)
	p.footer(h, slices.ContainsFunc(h.Steps, func(s history.Step) bool { return s.PathInferred }))
}

func comparisonCells(h *history.History, c *history.Comparison) []spans {
	if !h.Judged {
		return nil
	}
	var delta spans
	if c.Readable() && c.InstructionsBefore != history.NoCount && c.Instructions != c.InstructionsBefore {
		delta = plain("%s", signed(int(c.Instructions-c.InstructionsBefore)))
	}
	judged := verdict(c.Outcome)
	if c.Between != nil {
		judged = join(judged, dim(" (%s)", c.Between))
	}
	return []spans{plain("%s", count(c.Instructions)), delta, judged}
}

func (p *Printer) historyTitle(h *history.History) {
	title := moduleTitle(h.Module)
	if counts := transition(h.Input.Instructions, h.Result.Instructions); counts != nil {
		title = join(title, plain(", "), counts, plain(" instructions"))
	}
	p.line(title)
}

// footer says what the dump cannot show.
func (p *Printer) footer(h *history.History, marksInferred bool) {
	var notes []string
	if h.Stopped != nil {
		p.line()
		p.paragraph("", red("No result: %s.", h.Stopped.Message))
	}
	if h.Mixed {
		p.line()
		p.paragraph("", red("Two runs are mixed in this folder, so this is not one compilation. Dump each run into an empty folder."))
	}
	if marksInferred {
		notes = append(notes, "? marks a pipeline whose nesting the file names leave open.")
	}
	switch h.Coverage {
	case pipeline.Endpoints:
		p.line()
		p.line(plain("There are no per-pass files. To capture them, run the program again with"))
		p.line(bold(`  XLA_FLAGS="--xla_dump_to=DIR --xla_dump_hlo_as_text --xla_dump_hlo_pass_re=.+"`))
		p.line(plain("or with .* in place of .+ for only the passes that report a change."))
	case pipeline.Filtered:
		notes = append(notes, "A narrow regex chose these files, so other passes ran unseen; --xla_dump_hlo_pass_re=.+ dumps them all.")
	case pipeline.Changed:
		notes = append(notes, "Passes that reported no change have no file here; --xla_dump_hlo_pass_re=.+ dumps them too.")
	case pipeline.All:
	}
	p.notes(notes)
}
