package session

import (
	"cmp"
	"context"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/history"
)

// The diagnostics of selecting modules.
const (
	// ModuleLeftOut means that one of several modules could not be analysed, and the answer covers the others.
	ModuleLeftOut diag.Code = "module-left-out"
	// OneModuleOnly means that the command takes one module at a time.
	OneModuleOnly diag.Code = "one-module-only"
)

// Selection is the compilations of a dump that a command is about.
type Selection struct {
	*dump.Dump
	Selector string // "" if the dump's default was taken
	Outlines []*history.Outline
}

// Select outlines the compilations that a selector names, as [dump.Dump.SelectAsked] reads it.
func (s *Session) Select(d *dump.Dump, selector string) (*Selection, error) {
	compilations, err := s.named(d, selector, d.SelectAsked)
	if err != nil {
		return nil, err
	}
	if selector == dump.All {
		s.WarnOfLimit(d)
	}
	return &Selection{d, selector, s.outlineAll(compilations, s.Outline)}, nil
}

// SelectWithInternal is Select for a command that only lists what ran. There, all takes in XLA's own modules.
func (s *Session) SelectWithInternal(d *dump.Dump, selector string) (*Selection, error) {
	if selector != dump.All {
		return s.Select(d, selector)
	}
	s.WarnOfLimit(d)
	return s.selectWith(d, selector, s.Outline)
}

// WarnOfLimit says so if XLA stopped dumping before the program stopped compiling.
func (s *Session) WarnOfLimit(d *dump.Dump) {
	for _, batch := range d.Batches {
		for _, diagnostic := range batch.Diagnostics() {
			if diagnostic.Code == dump.ModuleLimit {
				s.Warn(diagnostic)
			}
		}
	}
}

// SelectByNames is SelectWithInternal, with outlines that open no file.
func (s *Session) SelectByNames(d *dump.Dump, selector string) (*Selection, error) {
	return s.selectWith(d, selector, func(c *dump.Compilation) *history.Outline {
		return history.OutlineFromNames(c, s.Catalogue).WithLog(s.given)
	})
}

// SelectFunction outlines every compilation of the functions that a selector fits.
func (s *Session) SelectFunction(d *dump.Dump, selector string) (*Selection, error) {
	compilations, err := d.SelectFunction(selector)
	if err != nil {
		return nil, err
	}
	s.WarnOfLimit(d)
	return &Selection{d, selector, s.outlineAll(compilations, s.Outline)}, nil
}

func (s *Session) selectWith(d *dump.Dump, selector string, outline func(*dump.Compilation) *history.Outline) (*Selection, error) {
	compilations, err := s.named(d, selector, d.Select)
	if err != nil {
		return nil, err
	}
	return &Selection{d, selector, s.outlineAll(compilations, outline)}, nil
}

// named returns what a selector names, which for the empty one is [Session.Default].
func (s *Session) named(d *dump.Dump, selector string, pick func(string) ([]*dump.Compilation, error)) ([]*dump.Compilation, error) {
	if selector == "" && !s.Default(d).IsInternal() {
		return []*dump.Compilation{s.Default(d)}, nil
	}
	return pick(selector)
}

func (s *Session) outlineAll(compilations []*dump.Compilation, outline func(*dump.Compilation) *history.Outline) []*history.Outline {
	outlines := make([]*history.Outline, len(compilations))
	for i, c := range compilations {
		outlines[i] = outline(c)
		s.Warn(outlines[i].Warnings...)
	}
	return outlines
}

// IsExplicit reports whether the user named one module.
func (sel *Selection) IsExplicit() bool { return sel.Selector != "" && sel.Selector != dump.All }

// Only returns the outline, for a question about one module.
func (sel *Selection) Only() (*history.Outline, error) {
	if len(sel.Outlines) > 1 {
		return nil, diag.Errorf(OneModuleOnly, "this command takes one module at a time")
	}
	return sel.Outlines[0], nil
}

// Analysis answers a question about one compilation.
type Analysis[O, R any] func(context.Context, *Session, *history.Outline, O) (R, error)

// Modules is one answer for each selected compilation.
type Modules[R any] struct {
	Answers []R `json:"modules"`
	Others  int `json:"other_modules"` // in the dump
}

// Each runs an analysis on each selected compilation. One that fails among
// several is a warning, so that one bad module does not sink the rest.
func Each[O, R any](ctx context.Context, s *Session, sel *Selection, analyse Analysis[O, R], options O) (*Modules[R], error) {
	var (
		answers  []R
		failures diag.List
		first    error
	)
	for _, o := range sel.Outlines {
		answer, err := analyse(ctx, s, o, options)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			first = cmp.Or(first, err)
			failures = append(failures, diag.FromError(ModuleLeftOut, err).About(o.Selector))
		default:
			answers = append(answers, answer)
		}
	}
	if len(answers) == 0 {
		return nil, first
	}
	s.Warn(failures...)
	return &Modules[R]{answers, len(sel.Compilations) - len(answers)}, nil
}
