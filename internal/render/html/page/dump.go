package page

import (
	"context"
	"path"
	"slices"

	"xladump/internal/analysis/check"
	"xladump/internal/analysis/passes"
	"xladump/internal/analysis/recompile"
	"xladump/internal/analysis/summary"
	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/rules"
	"xladump/internal/session"
	"xladump/internal/view"
)

// This file has the sheets that are about the whole dump.

// overview returns the summary, and the list of compilations that it rests on.
func (b *builder) overview(ctx context.Context) (findings, compilations Sheet) {
	const mostFindings = 100
	r, err := summary.Analyse(ctx, b.s, b.sel, summary.Options{Limit: mostFindings, Minor: true, Command: b.Evidence})
	if err != nil {
		return b.refusal("Summary", err), b.refusal("Compilations", err)
	}
	b.addChecks(ctx, r.Findings)
	sheet := b.lay(ShowFindings, func(w *view.Writer) { w.Summary(r) })
	findings = b.fit(slices.Insert(sheet, 1, b.warnings()...), b.room()/3)

	digests := map[string]view.Digest{}
	for _, o := range b.sel.Outlines {
		digests[o.Selector] = b.digest(o)
	}
	// Those with a chapter come first, so that a cut spares them.
	lacksChapter := func(l passes.Listing) int {
		_, shown := b.chapterOf[l.Selector]
		return flag(!shown)
	}
	slices.SortStableFunc(r.Modules, func(x, y passes.Listing) int { return lacksChapter(x) - lacksChapter(y) })
	return findings, b.fit(b.lay(ShowCompilations, func(w *view.Writer) { w.List(r.Contents, digests) }), b.room())
}

// warnings returns what the command prints beside its summary, less those that stand above every tab.
func (b *builder) warnings() Sheet {
	above := b.sel.Warnings
	if b.Baseline != nil {
		above = slices.Concat(above, b.Baseline.Warnings)
	}
	said := map[string]bool{}
	for _, d := range above {
		said[d.Message] = true
	}
	// Two analyses can warn of one thing, each with its own hint.
	others := slices.DeleteFunc(slices.Clone(b.s.Warnings()), func(d diag.Diagnostic) bool {
		again := said[d.Message]
		said[d.Message] = true
		return again || d.Code == NotInProfile
	})
	var sheet Sheet
	for _, text := range b.texts(others) {
		sheet = append(sheet, Block{Block: view.Block{Kind: view.Prose, Text: view.Text{{Text: "⚠ " + text, Style: view.Yellow}}}})
	}
	return sheet
}

// addChecks gives a sheet to each chapter whose flags are a finding's evidence.
func (b *builder) addChecks(ctx context.Context, findings []rules.Finding) {
	const key = string(rules.Check)
	for _, f := range findings {
		k, shown := b.chapterOf[f.Module]
		if !shown || f.Evidence.Question != rules.Check || b.chapters[k].Sheets[key] != nil {
			continue
		}
		c := b.chapters[k]
		alone := &session.Selection{Dump: b.sel.Dump, Selector: c.Selector, Outlines: []*history.Outline{c.outline}}
		r, err := check.Analyse(ctx, b.s, alone, check.Options{})
		if err != nil {
			c.Sheets[key] = b.fit(b.refusal("Flags", err), b.room())
			continue
		}
		sheet := append(remark(view.Title, "The passes that the flags of "+c.Name+" name"), b.lay("", func(w *view.Writer) { w.Check(r) })...)
		c.Sheets[key] = b.fit(sheet, b.room()/10)
	}
}

func (b *builder) digest(o *history.Outline) view.Digest {
	k, shown := b.chapterOf[o.Selector]
	d := view.Digest{Helper: o.Files.IsHelper(), LeftOut: !shown}
	if !shown {
		return d
	}
	c := b.chapters[k]
	d.Changed = c.changed
	d.Memory = c.memory
	if cost := c.Steps[c.Latest].Cost; cost != nil {
		d.FLOPs = cost[0]
	}
	if c.Comparison != nil {
		d.Parts = &c.Comparison.Parts
	}
	return d
}

// Recompiled is a function that was compiled more than once.
type Recompiled struct {
	Name    string   `json:"name"`
	Modules []string `json:"modules"` // their selectors
	Causes  string   `json:"causes"`
	Sheet   Sheet    `json:"sheet"`
}

// recompiles returns the head of the view, and the functions that fit: the user's own first.
func (b *builder) recompiles(ctx context.Context) (Sheet, []Recompiled) {
	sel := b.sel
	if sel.IsExplicit() {
		// A module alone was never compiled again. Its function was.
		function, err := b.s.SelectFunction(sel.Dump, sel.Selector)
		if err != nil {
			return b.refusal("Recompiles", err), nil
		}
		sel = function
	}
	r, err := recompile.Analyse(ctx, b.s, sel)
	if err != nil {
		return b.refusal("Recompiles", err), nil
	}
	head := b.lay("", func(w *view.Writer) { w.RecompileTotals(r) })
	groups := slices.DeleteFunc(slices.Clone(r.Groups), func(g recompile.Group) bool { return len(g.Compilations) < 2 })
	slices.SortStableFunc(groups, func(x, y recompile.Group) int { return flag(x.Helper) - flag(y.Helper) })
	var functions []Recompiled
	for _, g := range groups {
		if b.room() <= 0 {
			head = append(head, Block{view.Block{Kind: view.LeftOut, Text: view.Text{{Text: "functions"}}, Omitted: len(groups) - len(functions)}, ShowRecompiles})
			b.cuts.blocks++
			break
		}
		functions = append(functions, b.recompiled(g))
	}
	b.charge(head)
	return head, functions
}

func (b *builder) recompiled(g recompile.Group) Recompiled {
	f := Recompiled{Name: path.Join(g.Dump, nameOf(g.Name)), Causes: g.Why()}
	for _, c := range g.Compilations {
		f.Modules = append(f.Modules, c.Selector)
	}
	if g.Helper {
		f.Causes += "; JAX's helper"
	}
	b.charge(f)
	f.Sheet = b.fit(b.lay(ShowRecompiles, func(w *view.Writer) { w.Recompiled(g, 0) }), b.room()/2)
	return f
}
