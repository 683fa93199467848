package view

import (
	"cmp"
	"slices"
	"strings"

	"xladump/internal/analysis/collective"
	"xladump/internal/facts/lineage"
	"xladump/internal/support/phrase"
)

// Collectives shows what a device sends, by axes and then by collective.
func (w *Writer) Collectives(r *collective.Report) {
	w.title(moduleTitle(r.Identity), plain(": %s at: %s", phrase.Plural(len(r.Collectives)+r.LeftOut, "collective"), r.At))
	if r.UnsplitDevices > 0 {
		w.line(yellow("  The program is not yet split over its %d devices, so only the collectives that it spells out are here.", r.UnsplitDevices))
	}
	if len(r.Repeats) > 0 {
		w.sentInAll(r)
		w.schedule(r)
		w.nextTable("By mesh axis")
		w.sentByAxes(r)
		w.nextTable("By collective, with those that differ only in name in one row")
		w.repeats(r)
	}
	w.Notes(r.Notes)
}

func (w *Writer) sentInAll(r *collective.Report) {
	if w.Page {
		w.collectivesAtAGlance(r)
	} else {
		w.sentInWords(r)
	}
	if !r.Exact {
		w.line(yellow("  Not exact: see the notes below."))
	}
}

func (w *Writer) sentInWords(r *collective.Report) {
	total := join(plain("  Each device sends "), bold("%s", volume(r.SentBytes)), plain(" in one run"))
	if r.Mesh != "" {
		total = join(total, plain(", on a mesh of %s", r.Mesh))
	}
	w.line(total, plain("."))
	w.overlap(r)
}

// nextTable begins a table that needs a heading only on a page, where other things stand between the tables.
func (w *Writer) nextTable(heading string) {
	if w.Page {
		w.heading("%s", heading)
	} else {
		w.Gap()
	}
}

func (w *Writer) sentByAxes(r *collective.Report) {
	sent := func(a collective.AxisTotal) float64 { return a.SentBytes }
	timed := r.Device != nil
	exposed := func(a collective.AxisTotal) float64 { return a.Timing.Span().Exposed }
	w.table(tabulate(r.Axes,
		amounts("exposed", exposed, elapsed).when(timed),
		shares(exposed, r.Span().Exposed).when(timed),
		amounts("estimate", func(a collective.AxisTotal) float64 { return a.Timing.Span().Seconds }, elapsed).when(timed),
		amounts("sent", sent, volume),
		shares(sent, r.SentBytes).when(!timed),
		left("axes", func(a collective.AxisTotal) Text { return axes(a.Span) }),
		right("devices", func(a collective.AxisTotal) Text { return figure(a.GroupSize, count) }),
		amounts("collectives", func(a collective.AxisTotal) int { return a.Collectives }, number),
		left("link", func(a collective.AxisTotal) Text { return link(a.Timing) }).when(timed),
	))
}

// overlap says how much is synchronous and, on a device, how long it waits.
func (w *Writer) overlap(r *collective.Report) {
	switch sync := r.SynchronousBytes; {
	case r.SentBytes == 0 || r.UnsplitDevices > 0:
	case sync == nil:
		w.line(dim("  There is no schedule yet, so what overlaps is not known."))
	case *sync == 0:
		w.line(plain("  None of it is synchronous."))
	case *sync >= r.SentBytes:
		w.line(plain("  All of it is synchronous: no work runs beside it."))
	default:
		w.line(plain("  %s (%s) is synchronous: no work runs beside it.", volume(*sync), percent(*sync, r.SentBytes)))
	}
	if r.Device != nil {
		w.line(plain("  On %s that takes an estimated %s, of which ", r.Device.Name, elapsed(r.Span().Seconds)), bold("%s", elapsed(r.Span().Exposed)), plain(" is exposed: the device waits."))
	}
}

func link(t collective.Timing) Text {
	if t.Hosts > 1 {
		return plain("%s, across %s hosts", t.Link, number(t.Hosts))
	}
	return words(t.Link)
}

func (w *Writer) repeats(r *collective.Report) {
	type row = collective.Collective
	first := r.Repeats[0]
	origin := introducer(first.Likeness)
	oneOrigin := !slices.ContainsFunc(r.Repeats, func(c row) bool { return introducer(c.Likeness) != origin })
	sent := func(c row) float64 { return c.SentBytes }
	timed := r.Device != nil
	someOverlap := r.SynchronousBytes != nil && *r.SynchronousBytes > 0 && *r.SynchronousBytes < r.SentBytes
	t := tabulate(r.Repeats,
		amounts("exposed", func(c row) float64 { return c.Timing.Span().Exposed }, elapsed).when(timed),
		amounts("estimate", func(c row) float64 { return c.Timing.Span().Seconds }, elapsed).when(timed),
		amounts("sent", sent, volume),
		shares(sent, r.SentBytes).when(!timed),
		left("kind", func(c row) Text { return words(c.Kind).about(c.Name) }),
		left("", func(c row) Text {
			if c.IsSynchronous() {
				return yellow("sync")
			}
			return nil
		}).when(someOverlap),
		left("axes", func(c row) Text { return axes(c.Span) }),
		amounts("runs", func(c row) float64 { return c.Executions }, quantity),
		left("operands", func(c row) Text { return code(some(c.Operands, 1)) }),
		left("source", func(c row) Text { return sourceLine(c.Source, c.Inference) }),
		left("introduced by", func(c row) Text { return words(introducer(c.Likeness)) }).when(!oneOrigin),
	)
	t.Searchable = true
	w.table(t)
	w.omitted("  ", r.RepeatsLeftOut, "rows")
	switch {
	case !oneOrigin || origin == "":
	case first.IntroducedBy == "":
		w.line(plain("  These appeared %s.", origin))
	case first.IntroducedBy == lineage.FromInput:
		w.line(plain("  These are in the program's input."))
	default:
		w.line(plain("  These were introduced by %s.", origin))
	}
}

func introducer(c collective.Likeness) string {
	if c.IntroducedBy == "" && c.Between != nil {
		return c.Between.String()
	}
	return string(c.IntroducedBy)
}

func axes(s collective.Span) Text {
	names := strings.Join(s.Axes, ",")
	if s.PartOfAxes {
		names = "part of " + names
	}
	return cyan("%s", cmp.Or(names, s.FirstGroup, "?"))
}
