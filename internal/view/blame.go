package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xladump/internal/analysis/blame"
	"xladump/internal/facts/lineage"
	"xladump/internal/query"
	"xladump/internal/support/null"
	"xladump/internal/support/phrase"
)

// Blame shows where instructions came from or went. Of more than the report lists, it shows groups.
// Unless whole is set, the steps that only renamed an instruction share a line.
func (w *Writer) Blame(r *blame.Report, groups int, whole bool) {
	if len(r.Counts) > 0 {
		w.hanging(nil, join(moduleTitle(r.Module), plain(": the count of %s over the passes", r.Query)))
		w.tallies(r.Counts)
		w.Notes(r.Notes)
		return
	}
	fit := " fit "
	if r.Total == 1 {
		fit = " fits "
	}
	w.hanging(nil, join(moduleTitle(r.Module), plain(": %s%s%s at: %s", phrase.Plural(r.Total, "instruction"), fit, r.Query, r.At)))
	if r.Total > 1 {
		w.Gap()
		w.blameGroups("", r.Groups, groups)
	}
	shown := slices.Clone(r.Instructions)
	areCopies := !slices.ContainsFunc(shown, func(in blame.Instruction) bool { return in.Copy == nil })
	if areCopies {
		slices.SortStableFunc(shown, func(a, b blame.Instruction) int { return cmp.Compare(b.Copy.Bytes, a.Copy.Bytes) })
	}
	if r.Total > len(shown) {
		w.Gap()
		if areCopies {
			w.line(dim("The copy that moves the most follows. Name another for its history, or give %s.", w.Flags.All))
			shown = shown[:1]
		} else {
			w.line(dim("Name one instruction for its history, or give %s.", w.Flags.All))
			shown = nil
		}
	}
	for i := range shown {
		w.Gap()
		w.instructionFacts(&shown[i])
		w.instructionHistory(&shown[i], whole)
	}
	w.Notes(r.Notes)
}

func (w *Writer) blameGroups(indent string, groups []blame.Group, limit int) {
	shown, leftOut := query.Top(groups, limit)
	t := &Table{Indent: indent, Right: []int{0}}
	hasBytes := slices.ContainsFunc(shown, func(g blame.Group) bool { return g.Bytes > 0 })
	if hasBytes {
		t.Right = append(t.Right, 1)
	}
	for _, g := range shown {
		row := []Text{words(number(g.Count))}
		if hasBytes {
			row = append(row, words(volume(g.Bytes)))
		}
		t.add(append(row, bold("%s", g.Summary), words(cmp.Or(g.Source, "-")), groupExamples(g))...)
	}
	w.table(t)
	w.omitted(indent, leftOut, "groups")
}

// groupExamples names as many instructions as fit a short column.
func groupExamples(g blame.Group) Text {
	const room = 28
	names := g.Names
	for len(names) > 1 && len(strings.Join(names, ", %")) > room {
		names = names[:len(names)-1]
	}
	examples := "%" + strings.Join(names, ", %")
	if g.Count > len(names) {
		examples += ", …"
	}
	if g.Guesses > 0 {
		examples += fmt.Sprintf("  (%d by a guess)", g.Guesses)
	}
	return dim("%s", examples)
}

func stepLabel(step null.Count) Text {
	if step == null.NoCount {
		return nil
	}
	return dim("%04d", int(step))
}

// instructionFacts shows what an instruction is, where it comes from in the program, and what a copy costs.
func (w *Writer) instructionFacts(in *blame.Instruction) {
	source := sourceLine(in.Source, in.Inference).String()
	if others := slices.DeleteFunc(slices.Clone(in.Sources), func(line string) bool { return line == in.Source }); len(others) > 0 {
		source += ", with " + some(others, 7)
	}
	w.hanging(nil, join(bold("%%%s", in.Name), plain(" = %s %s", w.fitted(in.Shape, 60), in.Opcode), dim("  in %%%s", in.Computation)))
	if source+in.OpName != "" {
		w.hanging(Blanks(2), join(words(source), Blanks(min(len(source), 2)), dim("%s", in.OpName)))
	}
	if c := in.Copy; c != nil {
		w.hanging(Blanks(2), CopyCost(c))
		if c.Why != "" {
			w.hanging(plain("  why: "), words(c.Why))
		}
	}
}

// CopyCost says what a copy moves in one run.
func CopyCost(c *blame.Copy) Text {
	times := quantity(c.Executions) + " executions"
	if c.Executions == 1 {
		times = "1 execution"
	}
	line := join(plain("%s × %s: ", Size(c.Size), times), bold("%s read and written", volume(c.Bytes)))
	if c.Fused {
		line = join(line, dim(", at most, as it is fused"))
	}
	if !c.Exact {
		line = join(line, dim("; a loop or branch around it counts once, as the dump does not say how often it runs"))
	}
	return line
}

func (w *Writer) instructionHistory(in *blame.Instruction, whole bool) {
	t := &Table{Indent: "  "}
	name := in.Name
	if in.Origin != nil {
		name = in.IntroducedAs
		if in.Wraps != nil {
			t.add(nil, wrappedOrigin(in.Wraps))
		}
		t.add(stepLabel(in.Step), historyEnd(in))
	}
	var renamers []string
	for _, e := range in.Events {
		if e.OnlyRenames() && !whole {
			renamers = append(renamers, e.String())
		} else {
			t.add(stepLabel(e.Step), historyEvent(e, name))
		}
		name = e.Name
	}
	if in.Fate != nil {
		t.add(stepLabel(in.Step), historyEnd(in))
	}
	if len(renamers) == 1 {
		t.add(nil, dim("renamed by %s", renamers[0]))
	} else if len(renamers) > 1 {
		t.add(nil, dim("renamed in %d more steps; %s lists them", len(renamers), w.Flags.All))
	}
	w.table(t)
}

// wrappedOrigin says where the one instruction in a fusion came from.
func wrappedOrigin(inner *lineage.Wrapped) Text {
	text := join(plain("wraps %%%s (%s), ", inner.Name, inner.Opcode), yellow("%s", inner.Origin))
	if inner.Guess {
		return join(text, red("  a guess"))
	}
	return text
}

// historyEnd says how an instruction came, or went.
func historyEnd(in *blame.Instruction) Text {
	end := yellow("%s", in.Summary)
	if in.Origin != nil && in.IntroducedAs != in.Name {
		end = join(end, plain(" as %%%s", in.IntroducedAs))
	}
	switch {
	case in.Origin != nil && in.Replaces != "":
		end = join(end, plain(", in place of %s", in.Replaces))
	case in.Fate != nil && in.SurvivesAs != "":
		end = join(end, plain(" as %%%s", in.SurvivesAs))
	case in.Fate != nil && in.ReplacedBy != "":
		end = join(end, plain(", for %s", in.ReplacedBy))
	}
	if in.Guess && !slices.ContainsFunc(in.Events, func(e lineage.Event) bool { return e.Guess }) {
		end = join(end, red("  a guess"))
	}
	return end
}

func historyEvent(e lineage.Event, nameBefore string) Text {
	what := plain("%s: %s", e.Cause, strings.Join(e.Actions, ", "))
	if e.Detail != "" {
		what = join(what, dim(" (%s)", e.Detail))
	}
	if e.Name != nameBefore {
		what = join(what, plain(" → %%%s", e.Name))
	}
	if e.Guess {
		what = join(what, red("  a guess"))
	}
	return what
}

func (w *Writer) tallies(counts []blame.Tally) {
	t := &Table{Indent: "  ", Right: []int{2, 3}}
	for i, c := range counts {
		var change Text
		if i > 0 {
			change = yellow("%s", signed(c.Change))
		}
		t.add(stepLabel(c.Step), words(c.String()), words(number(c.Count)), change)
	}
	w.table(t)
}
