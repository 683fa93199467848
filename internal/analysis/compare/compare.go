// Package compare finds where compilations of one program part, and how their results differ.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/query"
	"xladump/internal/session"
)

// The diagnostics of this package.
const (
	// FlagsNotCompared means that one dump has no `debug_options` file, so the XLA flags of the two runs are not compared.
	FlagsNotCompared diag.Code = "flags-not-compared"
	// IncompleteSide means that one of the compared compilations stopped early, or has damaged files.
	IncompleteSide diag.Code = "incomplete-side"
	// MemoryNotCompared means that one dump has no usable buffer assignment, so memory is not compared.
	MemoryNotCompared diag.Code = "memory-not-compared"
	// NoHistory means that one side came from the compilation cache, so only the two results are compared.
	NoHistory diag.Code = "results-only"
	// OtherArguments means that a function takes different arguments in each dump, so its compilations were not paired.
	OtherArguments diag.Code = "other-arguments"
	// OtherPrograms means that the dumps have no function in common.
	OtherPrograms diag.Code = "other-programs"
	// PassNotShown means that two compilations differ, but the dumps have too few snapshots to show at which pass.
	PassNotShown diag.Code = "pass-not-shown"
)

// Report compares two or more dumps.
type Report struct {
	// Same is set when every compilation has partners, and their results are one program.
	Same     bool       `json:"same"`
	Dumps    []string   `json:"dumps"`
	Modules  []Variants `json:"modules"`
	Unpaired []Unpaired `json:"unpaired"`
}

// Variants is one program's compilations in the dumps that have it.
type Variants struct {
	Name string `json:"name"`
	Same bool   `json:"same"`
	// Pair is the first two that differ, or else the first two.
	*Pair
	// Groups hold the dumps that agree at every step. The first is the largest; each other one splits off from it.
	Groups []Group `json:"groups"`
}

// Group is dumps whose compilations agree.
type Group struct {
	Dumps []string `json:"dumps"`
	// FirstDivergence is where it splits off from the first group, and SameResult whether it ends the same all the same.
	FirstDivergence *Divergence `json:"first_divergence"`
	SameResult      bool        `json:"same_result"`

	Pair *Pair `json:"-"`
	side Side
}

// Unpaired is a compilation that some dumps lack.
type Unpaired struct {
	Dump        string   `json:"dump"`
	Name        string   `json:"name"`
	Selector    string   `json:"selector"`
	MissingFrom []string `json:"missing_from"`
}

// Options say what to compare with, and how much of it to list.
type Options struct {
	Others []string // the paths of the other dumps
	Diff   hlodiff.Options
}

// Analyse pairs the selected compilations with those of the other dumps, and compares each program's.
func Analyse(ctx context.Context, s *session.Session, first *session.Selection, options Options) (*Report, error) {
	dumps := []*session.Selection{first}
	for _, path := range options.Others {
		other, err := Counterpart(ctx, s, path, first)
		if err != nil {
			return nil, err
		}
		dumps = append(dumps, other)
	}
	rows, err := gather(ctx, s, dumps)
	if err != nil {
		return nil, err
	}
	report := &Report{Same: true}
	for _, d := range dumps {
		report.Dumps = append(report.Dumps, d.Path)
	}
	for _, sides := range rows {
		present := slices.DeleteFunc(slices.Clone(sides), func(s Side) bool { return s.Outline == nil })
		if len(present) < len(sides) {
			u := Unpaired{Dump: present[0].Path, Name: present[0].Name, Selector: present[0].Selector}
			for _, s := range sides {
				if s.Outline == nil {
					u.MissingFrom = append(u.MissingFrom, s.Path)
				}
			}
			report.Unpaired = append(report.Unpaired, u)
			report.Same = false
		}
		if len(present) > 1 {
			v, err := compareVariants(ctx, s, present, options)
			if err != nil {
				return nil, err
			}
			report.Modules = append(report.Modules, v)
			report.Same = report.Same && v.Same
		}
	}
	if name := resized(rows); name != "" {
		why := diag.Notef(OtherArguments, "%s takes other arguments in each dump, so its compilations do not pair", name)
		if len(report.Modules) == 0 {
			return nil, why
		}
		s.Warn(why)
	}
	if len(report.Modules) == 0 {
		return nil, diag.Errorf(OtherPrograms, "%v", NoPartners(ctx, s, dumps...))
	}
	return report, ctx.Err()
}

// Ranked returns the modules by how much there is to say: those whose results differ first, the user's own and the costliest change ahead.
func (r *Report) Ranked() []Variants {
	rank := func(v Variants) int {
		switch {
		case !v.Same && !v.A.Outline.Files.IsHelper():
			return 0
		case !v.Same:
			return 1
		case len(v.Groups) > 1:
			return 2
		}
		return 3
	}
	moved := func(v Variants) float64 {
		if v.Result.Cost == nil {
			return math.Inf(1)
		}
		return math.Abs(v.Result.Cost.Change.Bytes) + math.Abs(v.Result.Cost.Change.SentBytes)
	}
	ranked := slices.Clone(r.Modules)
	slices.SortStableFunc(ranked, func(a, b Variants) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(moved(b), moved(a))) })
	return ranked
}

// Limited returns the report with at most n modules, n without a partner, and n lines of each. An n of 0 is no limit.
func (r *Report) Limited(n int) *Report {
	if n == 0 {
		return r
	}
	limited := *r
	limited.Modules, _ = query.Top(r.Ranked(), n)
	limited.Unpaired, _ = query.Top(r.Unpaired, n)
	for k, v := range limited.Modules {
		pair := *v.Pair
		if v.Result.Cost != nil {
			cost := *v.Result.Cost
			cost.Lines, _ = query.Top(cost.Lines, n)
			pair.Result.Cost = &cost
		}
		if v.Result.Memory != nil {
			memory := *v.Result.Memory
			memory.Lines, _ = query.Top(memory.Lines, n)
			pair.Result.Memory = &memory
		}
		limited.Modules[k].Pair = &pair
	}
	return &limited
}

// Differs reports whether some compilations are known to differ, or have no partner.
func (r *Report) Differs() bool {
	return len(r.Unpaired) > 0 || slices.ContainsFunc(r.Modules, func(v Variants) bool { return !v.Same && v.showsAnything() })
}

// Undecided returns an error if some results cannot be compared, and whether the dumps then show nothing at all.
func (r *Report) Undecided() (all bool, err error) {
	for _, v := range r.Modules {
		if v.Result.Verdict == hlodiff.Unknown {
			err = fmt.Errorf("the results of %s cannot be compared: %s", v.Name, v.Result.Reason)
		}
	}
	return !slices.ContainsFunc(r.Modules, Variants.showsAnything), err
}

func (v Variants) showsAnything() bool {
	return v.Result.Verdict != hlodiff.Unknown || v.FirstDivergence != nil
}

// gather returns a row for each program, with a side for each dump. A side that lacks it has no outline.
func gather(ctx context.Context, s *session.Session, dumps []*session.Selection) ([][]Side, error) {
	force := singledOut(dumps...)
	var (
		rows  [][]Side
		first []*history.Outline // of each row
	)
	for k, d := range dumps {
		partners := Partners(ctx, s, d.Outlines, first)
		if force && k > 0 {
			partners[0] = 0
		}
		for i, o := range d.Outlines {
			if partners[i] < 0 {
				row := make([]Side, len(dumps))
				for k, d := range dumps {
					row[k].Path = d.Path
				}
				partners[i] = len(rows)
				rows = append(rows, row)
				first = append(first, o)
			}
			rows[partners[i]][k] = NewSide(d.Path, o)
		}
	}
	return rows, ctx.Err()
}

// resized returns the first function of the user's that each of the first two dumps has without a partner in the other.
func resized(rows [][]Side) string {
	onlyInA := map[string]bool{}
	for _, sides := range rows { // those of the first dump come first
		a := sides[0].Outline
		b := sides[1].Outline
		switch {
		case a != nil && b == nil && !a.Files.IsHelper():
			onlyInA[a.Name] = true
		case a == nil && b != nil && onlyInA[b.Name]:
			return b.Name
		}
	}
	return ""
}

// singledOut reports whether the user named one compilation of each dump. Those pair whatever their names and signatures.
func singledOut(dumps ...*session.Selection) bool {
	return !slices.ContainsFunc(dumps, func(d *session.Selection) bool {
		return len(d.Outlines) != 1 || !d.IsExplicit() && !d.Outlines[0].Files.Lone
	})
}
