package view

import (
	"cmp"
	"fmt"
	"slices"

	"xladump/internal/analysis/recompile"
	"xladump/internal/query"
	"xladump/internal/support/null"
	"xladump/internal/support/phrase"
)

// Recompiles shows the functions that were compiled more than once: the user's
// in full, and JAX's helpers in a line each. limit bounds each list.
func (w *Writer) Recompiles(r *recompile.Report, limit int) {
	var own, helpers []recompile.Group
	for _, g := range r.Groups {
		switch {
		case len(g.Compilations) == 1:
		case g.Helper && limit > 0 && len(r.Groups) > 1:
			helpers = append(helpers, g)
		default:
			own = append(own, g)
		}
	}
	w.RecompileTotals(r)
	slices.SortStableFunc(own, func(a, b recompile.Group) int { return b.Recompilations - a.Recompilations })
	shown, leftOut := query.Top(own, limit)
	for _, g := range shown {
		w.Recompiled(g, limit)
	}
	w.omitted("", leftOut, "functions")
	if len(helpers) > 0 {
		w.heading("JAX's own helpers")
		t := &Table{Indent: "  ", Right: []int{1}}
		shown, leftOut := query.Top(helpers, limit)
		for _, g := range shown {
			t.add(words(groupName(g)), plain("×%d", len(g.Compilations)), dim("%s", g.Why()))
		}
		w.table(t)
		w.omitted("  ", leftOut, "helpers")
		if at := slices.IndexFunc(helpers, func(g recompile.Group) bool { return g.Recompilations > 0 }); at >= 0 {
			w.wayOut("  ", helpers[at].Advice[0])
		}
	}
}

// RecompileTotals counts the compilations and the functions.
func (w *Writer) RecompileTotals(r *recompile.Report) {
	total := 0
	again := 0
	for _, g := range r.Groups {
		total += len(g.Compilations)
		again += min(g.Recompilations, 1)
	}
	w.title(plain("%s of %s; %d compiled more than once", phrase.Plural(total, "compilation"), phrase.Plural(len(r.Groups), "function"), again))
	w.Notes(r.Notes)
}

func groupName(g recompile.Group) string {
	name := fmt.Sprintf("%s (%s)", clip(cmp.Or(g.Name, "(no name)"), 60), g.Backend)
	if g.Source != "" {
		name += " at " + string(g.Source)
	}
	if g.Dump != "" {
		return name + " in " + g.Dump
	}
	return name
}

// Recompiled shows how each compilation of a function differs from an earlier one.
func (w *Writer) Recompiled(g recompile.Group, limit int) {
	w.Draw(Block{Kind: Heading, Text: join(bold("%s", groupName(g)).to(Link{Name: g.Name}), plain(" ×%d: %s", len(g.Compilations), g.Why()))})
	t := &Table{Indent: "  ", Right: []int{0}}
	shown, leftOut := query.Top(g.Compilations, limit)
	for _, c := range shown {
		id := plain("%d", c.ID).to(Link{Module: c.Selector})
		var against Text
		if c.Against != null.NoCount {
			against = dim("against %d", int(c.Against))
		}
		why := yellow("%s", cmp.Or(all(c.Differences), string(c.Cause)))
		if c.CacheHit {
			why = join(why, dim(" (cache hit)"))
		}
		if limit > 0 || len(c.Details) == 0 {
			t.add(id, why, against, words(some(c.Details, 1)))
			continue
		}
		t.add(id, why, against, words(c.Details[0]))
		for _, detail := range c.Details[1:] {
			t.add(nil, nil, nil, words(detail))
		}
	}
	w.table(t)
	w.omitted("  ", leftOut, "compilations")
	for _, advice := range g.Advice {
		w.wayOut("  ", advice)
	}
}
