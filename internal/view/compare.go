package view

import (
	"cmp"
	"fmt"
	"slices"

	"xladump/internal/analysis/compare"
	"xladump/internal/diag"
	"xladump/internal/hlodiff"
	"xladump/internal/query"
	"xladump/internal/support/phrase"
)

// Compare shows whether results differ, by how much, and where they part. Of many modules it
// lists at most limit that differ and tells the first in full; with no limit it tells each.
func (w *Writer) Compare(r *compare.Report, limit int, options DiffOptions) {
	differing := r.Ranked()
	if len(r.Modules) > 1 || len(r.Unpaired) > 0 {
		differing = slices.DeleteFunc(differing, func(m compare.Variants) bool { return len(m.Groups) == 1 })
		w.comparedModules(r, differing, limit)
	}
	if limit > 0 {
		differing, _ = query.Top(differing, 1)
	}
	for k, m := range differing {
		if k > 0 || len(r.Modules) > 1 || len(r.Unpaired) > 0 {
			w.Gap()
		}
		if len(r.Dumps) > 2 {
			w.groups(m, limit, options)
		} else {
			w.pairWithDiff(cmp.Or(m.Name, "(no name)"), m.Pair, limit, options)
		}
	}
	w.warningsOfTheRest(r, differing)
}

// comparedModules counts the modules by how they end, and lists those that do not agree.
func (w *Writer) comparedModules(r *compare.Report, differing []compare.Variants, limit int) {
	counts := map[ending]int{agree: len(r.Modules) - len(differing)}
	for _, m := range differing {
		counts[endingOf(m)]++
	}
	var parts []string
	for _, how := range []ending{differ, undecided, meetAgain, agree} {
		if counts[how] > 0 {
			parts = append(parts, number(counts[how])+" "+string(how))
		}
	}
	w.hanging(bold("%s compared: ", phrase.Plural(len(r.Modules), "module")), words(all(parts)))
	if len(differing) > 1 {
		shown, leftOut := query.Top(differing, limit)
		t := &Table{Indent: "  ", Right: []int{2, 3, 4}}
		t.header("module", compared(shown[0].Pair)+"s", "FLOPs", "bytes", "sent", "they part")
		for _, m := range shown {
			row := []Text{words(m.A.Selector), words(endingOf(m)), nil, nil, nil, nil}
			if c := m.Result.Cost; c != nil {
				row[2], row[3], row[4] = growth(c.A.FLOPs, c.B.FLOPs), growth(c.A.Bytes, c.B.Bytes), growth(c.A.SentBytes, c.B.SentBytes)
			}
			if d := cmp.Or(m.LastingDivergence, m.FirstDivergence); d != nil {
				row[5] = words(briefly(d))
			}
			t.add(row...)
		}
		w.table(t)
		if limit > 0 {
			w.hint("  The first is below; %s ID picks another.", w.Flags.Module)
		}
		w.omitted("  ", leftOut, "modules that differ")
	}
	if len(r.Unpaired) > 0 {
		w.line(bold("No partner of the same name and signature:"))
		unpaired, leftOut := query.Top(r.Unpaired, limit)
		for _, u := range unpaired {
			w.hanging(plain("  %s  ", u.Selector), dim("of %s, not in %s", u.Dump, all(u.MissingFrom)))
		}
		w.omitted("  ", leftOut, "compilations")
	}
}

// ending is how the compilations of one module compare.
type ending string

const (
	differ    ending = "differ"
	undecided ending = "cannot be compared"
	meetAgain ending = "part but end the same"
	agree     ending = "agree at every step"
)

func endingOf(m compare.Variants) ending {
	switch {
	case m.Same:
		return meetAgain
	case m.Result.Verdict == hlodiff.Unknown:
		return undecided
	}
	return differ
}

// briefly is where a divergence lies, without the pipelines around it.
func briefly(d *compare.Divergence) string {
	if d.Pass != "" {
		return "at " + string(d.Pass)
	}
	return d.Where()
}

// warningsOfTheRest gives what limits the word "agree", for the modules that were only counted.
func (w *Writer) warningsOfTheRest(r *compare.Report, told []compare.Variants) {
	said := map[diag.Code]bool{}
	var warnings diag.List
	for k, m := range slices.Concat(told, r.Modules) {
		for _, note := range m.Notes {
			if k >= len(told) && !said[note.Code] && note.Severity == diag.Warning && len(m.Groups) == 1 {
				warnings = append(warnings, note)
			}
			said[note.Code] = said[note.Code] || k < len(told) || len(m.Groups) == 1
		}
	}
	w.Notes(warnings)
}

func (w *Writer) groups(m compare.Variants, limit int, options DiffOptions) {
	w.line(bold("%s", cmp.Or(m.Name, "(no name)")), plain("  %s of dumps that agree", phrase.Plural(len(m.Groups), "group")))
	t := &Table{Indent: "  "}
	for k, g := range m.Groups {
		var split Text
		switch {
		case g.FirstDivergence != nil && g.SameResult:
			split = yellow("splits off %s, and ends the same", briefly(g.FirstDivergence))
		case g.FirstDivergence != nil:
			split = red("splits off %s", briefly(cmp.Or(g.Pair.LastingDivergence, g.FirstDivergence)))
		case k > 0:
			split = outcome(g.Pair.Result.Outcome)
		}
		t.add(plain("%d", k+1), words(some(g.Dumps, 4)), split)
	}
	w.table(t)
	for k, g := range m.Groups[1:] {
		w.Gap()
		w.pairWithDiff(fmt.Sprintf("Group 1 against group %d", k+2), g.Pair, limit, options)
	}
	if len(m.Groups) == 1 {
		w.Notes(m.Notes)
	}
}
