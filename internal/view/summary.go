package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/analysis/cost"
	"xladump/internal/analysis/passes"
	"xladump/internal/analysis/summary"
	"xladump/internal/filename"
	"xladump/internal/history"
	"xladump/internal/rules"
	"xladump/internal/support/null"
	"xladump/internal/support/phrase"
)

// Summary shows a dump on one screen. On a page, cards stand for the main module's figures, so these come after the findings.
func (w *Writer) Summary(r *summary.Report) {
	w.compiled(r.Modules)
	w.Gap()
	w.mainTitle(r)
	if w.Page {
		w.summaryAtAGlance(r)
		w.findings(r)
		w.Notes(r.Notes)
		w.heading("In figures")
		w.mainFigures(r)
		return
	}
	w.mainFigures(r)
	w.findings(r)
	w.Notes(r.Caveats)
	if len(r.Lacks) > 0 {
		w.Gap()
		w.paragraph("", dim("Not all was checked, for want of %s; %s says what.", english.WordSeries(r.Lacks, "and"), w.Flags.JSON))
	}
}

func (w *Writer) findings(r *summary.Report) {
	if len(r.Findings) == 0 {
		w.heading("Nothing stands out in what this dump shows.")
	} else {
		w.heading("Worth a look")
	}
	for i, f := range r.Findings {
		w.finding(i+1, f, len(r.Modules)-r.Contents.Endings[history.Internal] > 1)
	}
	if r.Omitted > 0 {
		w.omitted("", r.Omitted+r.Minor, "findings")
	} else {
		w.omitted("", r.Minor, "findings, also minor ones")
	}
}

// compiled counts the compilations by how they ended.
func (w *Writer) compiled(modules []passes.Listing) {
	var backends, ends []string
	outcomes := map[history.Ending]int{}
	mixed := 0
	for _, m := range modules {
		outcomes[m.Outcome]++
		if m.Mixed {
			mixed++
		}
		if !slices.Contains(backends, string(m.Backend)) && m.Backend != filename.UnknownBackend {
			backends = append(backends, string(m.Backend))
		}
	}
	for _, end := range []struct {
		n     int
		words string
	}{
		{outcomes[history.Finished], "finished"}, {outcomes[history.CacheHit], "came from the cache"}, {outcomes[history.Stopped], "stopped early"},
		{outcomes[history.Lone], "with only one snapshot"}, {outcomes[history.Internal], "made by XLA for its own use"}, {mixed, "with two runs mixed"},
	} {
		if end.n > 0 {
			ends = append(ends, number(end.n)+" "+end.words)
		}
	}
	title := bold("%s", phrase.Plural(len(modules), "compilation"))
	if len(backends) > 0 {
		title = join(title, plain(" for %s", strings.Join(backends, " and ")))
	}
	w.title(title, plain(": %s", all(ends)))
}

func (w *Writer) mainTitle(r *summary.Report) {
	main := r.Main
	title := moduleTitle(main.Identity)
	switch l := r.Modules[slices.IndexFunc(r.Modules, func(l passes.Listing) bool { return l.Selector == main.Selector })]; {
	case l.In != null.NoCount && l.Out != null.NoCount:
		title = join(title, plain(", "), transition(l.In, l.Out), plain(" instructions"))
	case l.In != l.Out:
		title = join(title, plain(", %s", phrase.Plural(int(max(l.In, l.Out)), "instruction")))
	}
	w.line(title)
}

func (w *Writer) mainFigures(r *summary.Report) {
	main := r.Main
	t := &Table{Indent: "  "}
	if len(main.Changes) > 0 {
		var changes Text
		for k, c := range main.Changes {
			if k > 0 {
				changes = join(changes, words(", "))
			}
			changes = join(changes, words(c.Pass).to(Link{Module: main.Selector, Answer: "passes", Step: c.Step}), words(" "+signed(c.Growth)))
		}
		t.add(dim("passes"), join(changes, words(" instructions")))
	}
	if main.Cost != nil {
		brief := costInBrief(main.Cost, main.UnsplitDevices)
		if slices.Contains(r.Lacks, summary.TheResult) {
			brief = join(brief, dim(", before optimization"))
		}
		t.add(dim("cost"), brief)
		if main.Cost.Measured != nil {
			t.add(dim("time"), timeInBrief(main.Cost.Measured))
		}
		if e := main.Cost.Estimated; e.Device != nil {
			t.add(dim("estimate"), join(words(elapsed(e.Span().Seconds)), dim(" %s", estimateInBrief(e))))
		}
		for _, line := range main.Cost.Lines {
			t.add(nil, words(line.Key), dim("%s", sharesInBrief(line, main.Cost)))
		}
	}
	if main.Memory != nil {
		t.add(dim("memory"), memoryInBrief(main.Memory, main.UnsplitDevices))
		if m := main.Memory; m.Exceeds() {
			t.add(nil, red("it does not fit the %s of %s", Size(*m.Capacity), m.DeviceName))
		}
	}
	w.table(t)
}

func costInBrief(c *summary.Cost, unsplitDevices int64) Text {
	text := plain("%s FLOPs, %s read and written", quantity(c.FLOPs), volume(c.Bytes))
	if c.SentBytes > 0 {
		text = join(text, plain(", %s sent", volume(c.SentBytes)))
	}
	if !c.Exact {
		text = join(text, yellow(" (not exact)"))
	}
	return join(text, dim(" in one run on %s", whoseFigures(unsplitDevices)))
}

func timeInBrief(m *cost.Measured) Text {
	text := plain("%s measured", elapsed(m.Seconds))
	if m.Runs == null.NoCount {
		text = join(text, dim(" over the whole profile"))
	} else {
		text = join(text, dim(" in %s", phrase.Plural(int(m.Runs), "run")))
	}
	if m.Devices > 1 {
		text = join(text, dim("; the mean of %s", phrase.Plural(m.Devices, "device")))
	}
	return text
}

func sharesInBrief(part cost.Row, total *summary.Cost) string {
	text := fmt.Sprintf("%s of FLOPs, %s of bytes", percentOf(part.FLOPs, total.FLOPs), percentOf(part.Bytes, total.Bytes))
	if part.Speed != nil && total.Measured != nil && total.Seconds > 0 {
		text = percentOf(part.Seconds/total.Seconds, 1) + " of time, " + text
	} else if whole := total.Span().Seconds; whole > 0 {
		text = percentOf(part.Span().Seconds/whole, 1) + " of the estimate, " + text
	}
	if part.SentBytes > 0 {
		text += fmt.Sprintf(", %s of those sent", percentOf(part.SentBytes, total.SentBytes))
	}
	return text
}

func percentOf(part, total float64) string { return fmt.Sprintf("%3.0f%%", 100*part/max(total, 1)) }

func memoryInBrief(m *summary.Memory, unsplitDevices int64) Text {
	if !m.Assigned && unsplitDevices > 0 {
		return plain("at least %s, in arguments and outputs, on %s", Size(m.Bytes), whoseFigures(unsplitDevices))
	}
	if !m.Assigned {
		return plain("at least %s, in arguments and outputs", Size(m.Bytes))
	}
	text := plain("%s allocated", Size(m.Bytes))
	if m.Host > 0 {
		text = join(text, plain(" on the device, and %s on the host", Size(m.Host)))
	}
	if m.Largest != nil {
		text = join(text, plain("; of %s live at the peak, %s in %s", Size(*m.Peak), Size(m.Largest.Bytes), m.Largest.Key))
	}
	return text
}

func (w *Writer) finding(n int, f rules.Finding, several bool) {
	const indent = "   "
	title := join(plain("%d. ", n), yellow("%s", f.Code))
	if f.Minor {
		title = join(title, dim(" (minor)"))
	}
	if f.Seconds != nil {
		title = join(title, bold("  %s", elapsed(*f.Seconds)))
		if !f.Measured {
			title = join(title, dim(" estimated"))
		}
	}
	if f.Bytes != nil {
		title = join(title, bold("  %s", Size(*f.Bytes)))
	}
	title = join(title, words(strings.TrimRight("  "+string(f.Source), " ")))
	if several {
		title = join(title, dim("  in %s", clip(f.Module, 44)))
	}
	if f.Alike > 0 {
		title = join(title, dim(" and %s", phrase.Plural(f.Alike, "other")))
	}
	w.line(title)
	evidence := Link{Module: f.Module, Answer: string(f.Evidence.Question), Instruction: f.Evidence.Instruction, Name: f.Evidence.Name, Step: f.Evidence.Step}
	if f.Evidence.InInput {
		evidence.Step = "input"
	}
	w.paragraph(indent, words(f.Message).to(evidence))
	w.wayOut(indent, f.Fix)
	w.Draw(Block{Kind: Command, Head: words(indent), Words: f.Command})
}
