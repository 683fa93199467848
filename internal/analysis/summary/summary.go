// Package summary says what in a dump is worth a look. It only composes the
// other analyses, and the findings of package rules.
package summary

import (
	"cmp"
	"context"
	"slices"

	"xladump/internal/analysis/cost"
	"xladump/internal/analysis/memory"
	"xladump/internal/analysis/passes"
	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/history"
	"xladump/internal/rules"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// Options say how much to list, and how a finding's evidence is shown.
type Options struct {
	Limit int  // findings; 0 lists all
	Minor bool // also list the minor findings
	// Command returns the arguments that make xladump show some evidence in a module.
	Command func(module string, evidence rules.Evidence) []string
}

// Report is a dump on one screen.
type Report struct {
	Modules  []passes.Listing `json:"modules"`
	Main     Main             `json:"main"`
	Findings []rules.Finding  `json:"findings"`
	Omitted  int              `json:"omitted_findings"`
	Minor    int              `json:"minor_findings"` // that are not listed
	Notes    diag.List        `json:"notes"`

	Contents *passes.Contents `json:"-"` // that Modules are from
	// Lacks names in a word or two each thing that the dump lacks, where Notes say what is left out for want of it.
	Lacks []string `json:"-"`
	// Caveats are the other Notes.
	Caveats diag.List `json:"-"`
}

// Main is the user's own program. What the dump cannot tell of it is null.
type Main struct {
	history.Identity
	At string `json:"at"` // the snapshot that Cost is of
	// UnsplitDevices is set before the partitioner, where the figures are those of so many devices together.
	UnsplitDevices int64        `json:"unsplit_devices,omitzero"`
	Changes        []PassChange `json:"largest_changes"`
	Cost           *Cost        `json:"cost"`
	Memory         *Memory      `json:"memory"`
}

// PassChange is a pass that moved the number of instructions.
type PassChange struct {
	Pass   string `json:"pass"`
	Step   string `json:"step"`
	Growth int    `json:"growth"`
}

// Cost is what one run costs one device.
type Cost struct {
	costmodel.Figures
	*cost.Measured // over the whole profile, if there is one
	cost.Estimated
	Exact bool       `json:"exact"`
	Lines []cost.Row `json:"lines"` // the costliest: by measured time, or else by estimated time, if there is any
}

// Memory is what the program allocates or, with no buffer assignment, at least needs.
type Memory struct {
	Bytes    int64       `json:"bytes"` // on the device
	Host     int64       `json:"host_bytes,omitzero"`
	Assigned bool        `json:"assigned"`
	Peak     *int64      `json:"peak_assigned_bytes"`
	Largest  *memory.Row `json:"largest_line"` // at the peak
	memory.Fit
}

// Analyse sums up the selected compilations.
func Analyse(ctx context.Context, s *session.Session, sel *session.Selection, options Options) (*Report, error) {
	main := sel.Outlines[0]
	if chosen := s.Outline(s.Default(sel.Dump)); slices.Contains(sel.Outlines, chosen) {
		main = chosen
	}
	report := &Report{}
	c, err := examine(ctx, s, main, true)
	if err != nil {
		return nil, err
	}
	if c.Result != nil {
		go c.Result.Cost()
		c.Result.PlaceKernels()
	}
	findings := rules.InModule(c)
	totals := c.Totals()
	lacksDevice := c.Result != nil && c.Device == nil
	report.describeMain(ctx, s, c, s.Profile(sel.Dump))
	for _, o := range sel.Outlines {
		if o == main {
			continue
		}
		c, err = examine(ctx, s, o, false)
		if err != nil {
			return nil, err
		}
		c.Main = totals
		findings = append(findings, rules.InModule(c)...)
	}
	findings = append(findings, rules.InDump(ctx, s, sel)...)
	rules.BesideLargest(findings)
	if !options.Minor {
		all, _ := rules.Rank(findings, 0)
		report.Minor = len(slices.DeleteFunc(all, func(f rules.Finding) bool { return !f.Minor }))
		findings = slices.DeleteFunc(findings, func(f rules.Finding) bool { return f.Minor })
	}
	if lacksDevice && !slices.ContainsFunc(findings, func(f rules.Finding) bool { return !f.Minor }) {
		report.lacks("a known accelerator", "No accelerator is known, so "+unchecked(rules.NeedsDevice), "")
	}
	report.Findings, report.Omitted = rules.Rank(findings, options.Limit)
	for k, f := range report.Findings {
		report.Findings[k].Command = options.Command(f.Module, f.Evidence)
	}

	contents, err := passes.List(ctx, s, sel.Dump, passes.ListOptions{Selector: sel.Selector})
	if err != nil {
		return nil, err
	}
	report.Contents = contents
	report.Modules = contents.Modules
	return report, nil
}

// Readable reports whether the dump has anything that could be read.
func (r *Report) Readable() bool {
	return slices.ContainsFunc(r.Modules, func(l passes.Listing) bool { return l.Steps > 0 || l.In != null.NoCount || l.Out != null.NoCount })
}

// examine reads what the rules need. The user cannot change JAX's helpers, so of those it reads nothing.
func examine(ctx context.Context, s *session.Session, o *history.Outline, isMain bool) (*rules.Compilation, error) {
	c := &rules.Compilation{Outline: o, Assignment: s.Assignment}
	if isMain || reruns(o) && !o.Files.IsHelper() {
		v, err := s.Verdicts(ctx, o)
		if err != nil {
			return nil, err
		}
		c.Verdicts = v
	}
	if isMain || !o.Files.IsHelper() {
		// The listing warns of a file that cannot be read.
		c.Input, _ = s.ProgramAt(ctx, o, history.Input)
		c.Result, _ = s.ProgramAt(ctx, o, o.End())
		c.Device = s.Device(o)
		c.Profile = s.ProfileOf(o)
	}
	if isMain {
		c.At = func(at history.Point) *facts.Program {
			p, _ := s.ProgramAt(ctx, o, at)
			return p
		}
	}
	if c.Result != nil && !c.Result.IsOptimized() {
		c.Input = cmp.Or(c.Input, c.Result)
		c.Result = nil
	}
	if failed := s.FailedAllocation(o.Files.Batch); failed != nil && failed.Module == o.Files {
		c.FailedAllocation = failed
	}
	return c, ctx.Err()
}

func reruns(o *history.Outline) bool {
	for p := range o.Tree.Pipelines {
		if len(p.Iterations) > 2 {
			return true
		}
	}
	return false
}
