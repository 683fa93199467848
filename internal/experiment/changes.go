package experiment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"xladump/internal/analysis/compare"
	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
)

// SameOptions means that XLA recorded the same options with and without the flags, so the flags may have done nothing.
const SameOptions diag.Code = "same-options"

// Comparison is how the results of a trial's two dumps differ.
type Comparison struct {
	// ProgramChanged is nil if no result is known to differ, but some cannot be compared.
	ProgramChanged *bool              `json:"program_changed"`
	Changes        []Change           `json:"changes"` // the main program first
	Unpaired       []compare.Unpaired `json:"unpaired"`
	Costs          []CostPair         `json:"costs"`

	caveats     diag.List // of the results that are not known to differ
	sameOptions bool
}

// Change is a module whose result is another program. Its side a is the plain one.
type Change struct {
	Name string `json:"name"`
	*compare.Pair
}

func compareDumps(ctx context.Context, s *session.Session, plain, tried *session.Selection) (Comparison, error) {
	c := Comparison{sameOptions: true}
	partners := pairModules(ctx, s, plain, tried)
	undecided := false
	for i, j := range partners {
		o := tried.Outlines[i]
		if j < 0 {
			c.addUnpaired(o, tried, plain)
			continue
		}
		pair, err := compare.InFull(ctx, s, compare.NewSide(plain.Path, plain.Outlines[j]), compare.NewSide(tried.Path, o), hlodiff.Options{Limit: 30, Rewrites: true})
		if err != nil {
			return c, err
		}
		c.sameOptions = c.sameOptions && hasSameOptions(pair)
		// The trial set the flags itself, so it matters little that a dump does not record them.
		pair.Notes = slices.DeleteFunc(pair.Notes, func(d diag.Diagnostic) bool { return d.Code == compare.FlagsNotCompared })
		switch {
		case pair.Result.Verdict == hlodiff.Unknown:
			undecided = true
			c.caveats.Add(diag.Warnf(compare.IncompleteSide, "the results of %s cannot be compared: %s", o.ShortName(), pair.Result.Reason))
		case pair.SameResult():
			c.addWarnings(pair.Notes)
		default:
			c.Changes = append(c.Changes, Change{o.ShortName(), pair})
		}
	}
	for j, o := range plain.Outlines {
		if !slices.Contains(partners, j) {
			c.addUnpaired(o, plain, tried)
		}
	}
	changed := len(c.Changes)+len(c.Unpaired) > 0
	if changed || !undecided {
		c.ProgramChanged = &changed
	}
	main := s.Outline(s.Default(tried.Dump))
	slices.SortStableFunc(c.Changes, func(a, b Change) int { return cmp.Compare(b.weight(main), a.weight(main)) })
	c.Costs = costChanges(ctx, s, plain, tried, partners)
	return c, ctx.Err()
}

// pairModules returns the index of each tried module's plain partner, or -1.
// The two main programs pair even if a new version gave its function another name.
func pairModules(ctx context.Context, s *session.Session, plain, tried *session.Selection) []int {
	partners := compare.Versions(ctx, s, tried.Outlines, plain.Outlines)
	i := slices.Index(tried.Outlines, s.Outline(s.Default(tried.Dump)))
	j := slices.Index(plain.Outlines, s.Outline(s.Default(plain.Dump)))
	if i >= 0 && partners[i] < 0 && !slices.Contains(partners, j) {
		partners[i] = j
	}
	return partners
}

func hasSameOptions(pair *compare.Pair) bool {
	return len(pair.Flags) == 0 && pair.A.Outline.Files.FlagsFile() != nil && pair.B.Outline.Files.FlagsFile() != nil
}

func (c *Comparison) addUnpaired(o *history.Outline, in, notIn *session.Selection) {
	c.Unpaired = append(c.Unpaired, compare.Unpaired{Dump: in.Path, Name: o.ShortName(), Selector: o.Selector, MissingFrom: []string{notIn.Path}})
}

// addWarnings keeps one warning of each kind, as every module may have the same.
func (c *Comparison) addWarnings(notes diag.List) {
	for _, note := range notes {
		isNew := !slices.ContainsFunc(c.caveats, func(d diag.Diagnostic) bool { return d.Code == note.Code })
		if isNew && note.Severity == diag.Warning {
			c.caveats.Add(note)
		}
	}
}

func (c Change) weight(main *history.Outline) float64 {
	switch {
	case c.B.Outline == main:
		return math.Inf(1)
	case c.Result.Cost == nil:
		return 0
	}
	return math.Abs(c.Result.Cost.Change.Bytes)
}
