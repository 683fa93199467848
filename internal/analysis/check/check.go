// Package check proves, for CI, that disabled passes were real and mattered,
// and holds a compilation's result to limits.
package check

import (
	"context"
	"slices"

	"xladump/internal/analysis/compare"
	"xladump/internal/diag"
	"xladump/internal/format/xlaflags"
	"xladump/internal/history"
	"xladump/internal/pipeline"
	"xladump/internal/session"
)

// The diagnostics of this package.
const (
	// DamagedEvidence means that a dump that `check` relies on is incomplete or mixes two runs, so the check fails.
	DamagedEvidence diag.Code = "damaged-evidence"
	// NothingToCheck means that `check` was given no gate, and no pass is disabled.
	NothingToCheck diag.Code = "nothing-to-check"
	// NoBaseline means that a budget is given in percent, but there is no baseline to take it of.
	NoBaseline diag.Code = "no-baseline"
	// OtherBaseline means that the baseline is a dump of another program.
	OtherBaseline diag.Code = "other-baseline"
	// OtherFlags means that the baseline differs in other XLA flags too, and those may be why the results differ.
	OtherFlags diag.Code = "baseline-has-other-flags"
	// AllDisabled means that the run had `--xla_disable_all_hlo_passes`, so no pass ran.
	AllDisabled diag.Code = "all-passes-disabled"
	// NamesChecked means that `check` found disabled passes in the dump or in `XLA_FLAGS`, and checks them along with the gates.
	NamesChecked diag.Code = "recorded-names-checked"
	// AssumedAlike means that a budget holds only if something that neither dump tells, such as how often a loop runs, is the same
	// in both.
	AssumedAlike diag.Code = "assumed-alike"
	// HiddenInBoth means that two programs are the same apart from constants that both print as `{...}`.
	HiddenInBoth diag.Code = "hidden-in-both"
	// SeveralDumps means that the folder holds several dumps with different flags. Check one at a time.
	SeveralDumps diag.Code = "several-dumps"
)

// Options say what to check.
type Options struct {
	// Disabled and EnabledOnly take the place of the dump's own lists if either is not nil.
	Disabled, EnabledOnly []string
	Environment           xlaflags.Flags // the lists of last resort
	Baseline              string         // the path of a dump made without the flag, or for budgets of another version
	AllowNoEffect         bool

	Max       []Limit
	MaxMemory *int64
	Budgets   []Budget
	SameAs    string // the path of a dump or a file
	Strict    bool   // fail on any warning

	IgnoreHiddenConstants bool // SameAs may pass where constants are printed as {...}
}

// Report is the outcome of all checks.
type Report struct {
	OK          bool      `json:"ok"`
	NamesFrom   string    `json:"names_from,omitempty"`
	Disabled    []Finding `json:"disabled"`
	EnabledOnly []Finding `json:"enabled_only"`
	Gates       []Gate    `json:"gates"`
	// Problems are faults in the evidence. With any, the check fails.
	Problems diag.List `json:"problems"`
	Notes    diag.List `json:"notes"`
	Modules  int       `json:"modules_checked"`
}

// Analyse checks the selected compilations. It returns an error when there is nothing to check, or nothing to check against.
func Analyse(ctx context.Context, s *session.Session, d *session.Selection, options Options) (*Report, error) {
	if options.isRelative() && options.Baseline == "" {
		return nil, diag.Errorf(NoBaseline, "a budget in percent is taken of a baseline, and none is given")
	}
	report := &Report{Modules: len(d.Outlines)}
	report.addFaults(d)
	baseline, err := report.open(ctx, s, options.Baseline, d)
	if err != nil {
		return nil, err
	}
	reference, err := report.open(ctx, s, options.SameAs, d)
	if err != nil {
		return nil, err
	}
	names, err := namesToCheck(d, options)
	if err != nil {
		return nil, err
	}
	cases, err := report.gather(ctx, s, d, baseline, options, names.from != "")
	if err != nil {
		return nil, err
	}
	report.judgeNames(s, cases, names, options)
	lacking := func(b Budget) []Gate {
		if !b.Relative || d.IsExplicit() {
			return nil
		}
		return missing(ctx, s, cases, baseline, b)
	}
	report.Gates = runGates(ctx, s, cases, lacking, options)
	if reference != nil {
		report.Gates = append(report.Gates, report.sameAs(ctx, s, d, reference, options.IgnoreHiddenConstants)...)
	}
	if options.hasGates() {
		withhold(report.Gates, unseen(s, d))
	}
	if options.Strict {
		report.Gates = append(report.Gates, strict(slices.Concat(s.Warnings(), report.Notes)))
	}
	report.OK = len(report.Problems) == 0 && report.namesOK() && !slices.ContainsFunc(report.Gates, func(g Gate) bool { return !g.OK })
	return report, ctx.Err()
}

func (o Options) hasGates() bool {
	return len(o.Max)+len(o.Budgets) > 0 || o.MaxMemory != nil || o.SameAs != ""
}

func (o Options) isRelative() bool {
	return slices.ContainsFunc(o.Budgets, func(b Budget) bool { return b.Relative })
}

func (report *Report) namesOK() bool {
	return !slices.ContainsFunc(slices.Concat(report.Disabled, report.EnabledOnly), func(f Finding) bool { return !f.OK })
}

// gather reads each compilation and its partner in the baseline, and records what is damaged.
func (report *Report) gather(ctx context.Context, s *session.Session, d, baseline *session.Selection, options Options, hasNames bool) ([]evidence, error) {
	cases := make([]evidence, len(d.Outlines))
	for i, o := range d.Outlines {
		v, err := s.Verdicts(ctx, o)
		if err != nil {
			return nil, err
		}
		cases[i] = evidence{outline: o, here: v}
		report.examine(d.Path, v)
		if disablesAll(o) {
			report.Notes.Add(diag.Notef(AllDisabled, "%s", allDisabled))
		}
	}
	if baseline == nil {
		return cases, nil
	}
	if err := pairWithBaseline(ctx, s, cases, d, baseline, options); err != nil {
		return nil, err
	}
	for _, e := range cases {
		switch {
		case e.version != nil && e.version.Mixed:
			report.Problems.Add(diag.Warnf(DamagedEvidence, "%s: %s", baseline.Path, pipeline.MixedRuns))
		case hasNames && e.baseline != nil && !e.cured():
			report.examine(baseline.Path, e.baseline)
		}
	}
	return cases, nil
}

// open opens a dump to check against. It returns nil for no path.
func (report *Report) open(ctx context.Context, s *session.Session, path string, d *session.Selection) (*session.Selection, error) {
	if path == "" {
		return nil, nil
	}
	other, err := compare.Counterpart(ctx, s, path, d)
	if err == nil {
		report.addFaults(other)
	}
	return other, err
}

// addFaults records the faults of a dump as a whole, such as an archive that ends early.
func (report *Report) addFaults(d *session.Selection) {
	for _, fault := range d.Warnings {
		report.Problems.Add(diag.Warnf(fault.Code, "%s: %v", d.Path, fault))
	}
}

// examine records what is damaged in a compilation.
func (report *Report) examine(path string, v *history.Verdicts) {
	const most = 5
	damage := v.Damage()
	// A lone file is whole as far as it goes, and each gate says what it lacks.
	if v.Outcome == history.Lone && v.Snapshot(v.Latest()).Readable() && !v.Files.IsCutByLimit() {
		return
	}
	if damage != "" && len(report.Problems) < most {
		report.Problems.Add(diag.Warnf(DamagedEvidence, "%s, module %s: %s", path, v.Selector, damage).About(v.Selector))
	}
}
