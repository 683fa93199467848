// Package neighbourhood picks the part of a module that is worth drawing.
package neighbourhood

import (
	"cmp"
	"context"
	"fmt"

	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/history/locate"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
	"xladump/internal/support/nearest"
)

// NoSuchName means that the snapshot has no instruction or computation of this name to draw.
const NoSuchName diag.Code = "nothing-to-draw"

// The diagnostics of this package.
const (
	// NothingToColour means that the pass did not change the program, so the graph has no colours.
	NothingToColour diag.Code = "nothing-to-colour"
	// TookFirstChange means that the pass ran several times, and the graph shows the first run that changed the program.
	TookFirstChange diag.Code = "took-first-change"
	// Trimmed means that the graph was too large to read, so some instructions are left out.
	Trimmed diag.Code = "graph-trimmed"
)

// Options say what to draw.
type Options struct {
	Step        string // the snapshot, as [session.Session.PointAt] reads it
	Diff        string // in place of Step: the pass whose changes are coloured
	Run         int    // of that pass, from 1; 0 takes the first that changed something
	Computation string
	Around      string // an instruction, or a computation
	Radius      int
	MaxNodes    int
}

// Report is a graph of one compilation.
type Report struct {
	Module history.Identity `json:"module"`
	*Graph
}

// Analyse returns the graph that the options ask for.
func Analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	load := loadStep
	if options.Diff != "" {
		load = loadChange
	}
	m, view, err := load(ctx, s, o, options)
	if err != nil {
		return nil, err
	}
	if err := view.aim(m, options); err != nil {
		return nil, err
	}
	view.Title = fmt.Sprintf("%s, %%%s, %s", m.Name, m.Computations[view.Computation].Name, view.Title)
	view.Radius = options.Radius
	view.MaxNodes = options.MaxNodes
	view.LineOf = s.Lines(ctx, o)
	g := New(m, view)
	if g.Note != "" {
		s.Warn(diag.Warnf(Trimmed, "the graph is %s", g.Note))
	}
	return &Report{o.Identity, g}, nil
}

func loadStep(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*hlo.Module, View, error) {
	p, err := s.Program(ctx, o, options.Step)
	if err != nil {
		return nil, View{}, err
	}
	return p.Module, View{Title: p.Snapshot()}, nil
}

// loadChange matches the two sides of the pass's first run that changed the program, or else of its last.
func loadChange(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*hlo.Module, View, error) {
	runs, err := locate.Runs(o, options.Diff, options.Run)
	if err != nil {
		return nil, View{}, err
	}
	for k := 0; ; k++ {
		run := runs[k]
		before, errBefore := s.LoadAt(ctx, o, run.From)
		after, errAfter := s.LoadAt(ctx, o, run.To)
		switch err := cmp.Or(errBefore, errAfter); {
		case err != nil:
			return nil, View{}, err
		case run.Obstacle() != "":
			return nil, View{}, fmt.Errorf("cannot tell what %s did: %s", run.Title, run.Obstacle())
		case before.Fingerprint.Program != after.Fingerprint.Program:
			if len(runs) > 1 {
				s.Warn(diag.Warnf(TookFirstChange, "%s has %d runs; took run %d, the first that changed the program", options.Diff, len(runs), run.Number))
			}
		case k == len(runs)-1:
			s.Warn(diag.Warnf(NothingToColour, "%s did not change the program, so nothing is coloured", options.Diff))
		default:
			continue
		}
		return after, View{Title: "what " + run.Title + " did", Match: hlodiff.NewMatch(before, after)}, nil
	}
}

// aim finds the computation and the instruction that the options name.
func (v *View) aim(m *hlo.Module, options Options) error {
	v.Computation = m.Entry
	if v.Match != nil {
		v.Computation = busiest(v.Match)
	}
	if options.Computation != "" {
		c, err := m.RequireComputation(options.Computation)
		if err != nil {
			return err
		}
		v.Computation = c
	}
	if options.Around == "" {
		return nil
	}
	if in, ok := m.Find(options.Around); ok {
		v.Focus = in
		v.Computation = in.Computation()
		return nil
	}
	if c, ok := m.FindComputation(options.Around); ok {
		v.Computation = c
		return nil
	}
	var names []string
	for in := range m.In(v.Computation) {
		names = append(names, in.Name())
	}
	return diag.Warnf(NoSuchName, "no instruction, computation or dump is called %q.%s", options.Around, nearest.Hint(options.Around, names)).
		WithHint("`xladump show result DIR` prints the program")
}
