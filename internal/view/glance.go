package view

import (
	"fmt"
	"slices"

	"xladump/internal/analysis/collective"
	"xladump/internal/analysis/fusion"
	"xladump/internal/analysis/summary"
	"xladump/internal/rules"
	"xladump/internal/support/phrase"
)

// This file has the cards that a page puts above an answer. They repeat its main figures, which a terminal has no room for.

// card is a label, a figure and a remark.
type card [3]Text

func (w *Writer) glance(cards ...card) {
	t := &Table{}
	for _, c := range cards {
		t.add(c[:]...)
	}
	w.Draw(Block{Kind: Glance, Table: t})
}

// summaryAtAGlance answers how long a step takes, whether it fits, and whether anything is amiss.
func (w *Writer) summaryAtAGlance(r *summary.Report) {
	cards := w.timeCards(r)
	if r.Main.Memory != nil {
		cards = append(cards, fitCard(r.Main))
	}
	w.glance(append(cards, findingsCard(r))...)
}

func (w *Writer) timeCards(r *summary.Report) []card {
	main := r.Main
	c := main.Cost
	if c == nil {
		return nil
	}
	link := func(answer rules.Question) Link { return Link{Module: main.Selector, Answer: string(answer)} }
	var cards []card
	switch m := c.Measured; {
	case m == nil:
	case m.Runs > 0:
		cards = append(cards, card{words("one run, measured").to(link(rules.Cost)), figure(m.Seconds/float64(m.Runs), elapsed), timeInBrief(m)})
	default:
		cards = append(cards, card{words("the whole profile, measured").to(link(rules.Cost)), figure(m.Seconds, elapsed), words("It does not show how many runs that is.")})
	}
	if c.Device == nil {
		if cards == nil {
			cards = append(cards, card{words("one run").to(link(rules.Cost)), dim("not timed"), words(w.whyUntimed(c.Estimated))})
		}
		return cards
	}
	span := c.Span()
	remark := "on " + c.Device.Name
	if c.MFU != nil && *c.MFU > 0 {
		remark += ", at an MFU of " + percent(*c.MFU, 1)
	}
	if slices.Contains(r.Lacks, summary.TheResult) {
		remark += "; before optimization"
	}
	if !c.Exact {
		remark += "; not exact"
	}
	cards = append(cards, card{words("one run, estimated").to(link(rules.Cost)), figure(span.Seconds, elapsed), words(remark)})
	if span.Exposed > 0 {
		label := words("waiting for transfers")
		if c.SentBytes > 0 {
			label = label.to(link(rules.Collectives))
		}
		cards = append(cards, card{label, figure(span.Exposed, elapsed), plain("%s of the estimate", percent(span.Exposed, span.Seconds))})
	}
	return cards
}

func fitCard(main summary.Main) card {
	m := main.Memory
	label := words("memory").to(Link{Module: main.Selector, Answer: string(rules.MemoryUse)})
	size := Size(m.Bytes)
	if !m.Assigned {
		size = "at least " + size
	}
	switch {
	case main.UnsplitDevices > 0:
		return card{label, words(size), plain("on %s", whoseFigures(main.UnsplitDevices))}
	case m.Capacity == nil:
		return card{label, words(size), words("No device's capacity is known to hold that against.")}
	case m.Fits == nil:
		return card{label, words(size), plain("These figures cannot tell whether it fits the %s of %s.", Size(*m.Capacity), m.DeviceName)}
	}
	verdict := green("It fits")
	if m.Exceeds() {
		verdict = red("It does not fit")
	}
	return card{label, verdict, plain("%s of the %s of %s", size, Size(*m.Capacity), m.DeviceName)}
}

func findingsCard(r *summary.Report) card {
	major := slices.DeleteFunc(slices.Clone(r.Findings), func(f rules.Finding) bool { return f.Minor })
	n := figure(len(major), number)
	var remark string
	switch minor := len(r.Findings) - len(major) + r.Minor; {
	case r.Omitted > 0:
		remark = fmt.Sprintf("and %s more that are not listed", number(r.Omitted))
	case minor > 0:
		remark = "and " + phrase.Plural(minor, "minor one")
	case len(r.Lacks) > 0:
		remark = "but not all could be checked"
	}
	if len(major) > 0 {
		n = n.in(Yellow)
	}
	return card{words("worth a look"), n, words(remark)}
}

func (w *Writer) collectivesAtAGlance(r *collective.Report) {
	cards := []card{{words("sent"), figure(r.SentBytes, volume), words("by each device, in one run")}}
	if r.Mesh != "" {
		cards[0][2] = plain("by each device in one run, on a mesh of %s", r.Mesh)
	}
	if sync := r.SynchronousBytes; sync != nil && r.SentBytes > 0 && r.UnsplitDevices == 0 {
		remark := words("work runs beside all of it")
		if *sync > 0 {
			remark = plain("%s, with no work beside it", percent(*sync, r.SentBytes))
		}
		cards = append(cards, card{words("synchronous"), figure(*sync, volume), remark})
	}
	if r.Device != nil {
		cards = append(cards,
			card{words("sending, estimated"), figure(r.Span().Seconds, elapsed), plain("on %s, hidden or not", r.Device.Name)},
			card{words("exposed, estimated"), figure(r.Span().Exposed, elapsed), words("the part in which the device waits")})
	}
	w.glance(cards...)
}

func (w *Writer) fusionsAtAGlance(r *fusion.Report) {
	w.glance(
		card{words("fusions"), figure(r.Counts.Fusions, number), plain("with %s", phrase.Plural(r.Fused, "instruction"))},
		card{words("not fused"), figure(r.Counts.Unfused, number), words("operations that move memory")},
		card{words("computed again"), figure(r.Copies, number), words("instructions that repeat another fusion's work")},
	)
}
