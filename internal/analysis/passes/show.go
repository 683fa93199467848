package passes

import (
	"context"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// NoPath means that the file lies inside an archive or a saved log, so it has no path that another program could open.
const NoPath diag.Code = "no-path"

// ShowOptions say which snapshot to show, and how much of it.
type ShowOptions struct {
	Word        string // a step, a pass or a stage; "" is the result, or else the last snapshot
	Run         int    // of the pass, from 1; 0 takes the last
	Before      bool
	Computation string
	Metadata    bool
	PathOnly    bool
}

// Shown is a snapshot's text, or only where it is.
type Shown struct {
	Module history.Identity `json:"module"`
	File   string           `json:"file"`
	Path   null.String      `json:"path"`
	Text   string           `json:"text,omitempty"`
}

// Show finds a snapshot and prints it.
func Show(ctx context.Context, s *session.Session, o *history.Outline, options ShowOptions) (*Shown, error) {
	file, err := findFile(s, o, options)
	if err != nil {
		return nil, err
	}
	shown := &Shown{Module: o.Identity, File: file.Base, Path: null.String(file.Location())}
	switch {
	case options.PathOnly && shown.Path == "":
		return nil, diag.Errorf(NoPath, "%s is inside an archive or a capture, and has no path", file.Path())
	case options.PathOnly:
		return shown, nil
	}
	m, err := s.Load(ctx, file)
	if err != nil {
		return nil, err
	}
	if options.Computation == "" {
		shown.Text = m.Print(options.Metadata)
		return shown, nil
	}
	c, err := m.RequireComputation(options.Computation)
	if err != nil {
		return nil, err
	}
	shown.Text = m.Computations[c].Print(options.Metadata)
	return shown, nil
}

func findFile(s *session.Session, o *history.Outline, options ShowOptions) (*dump.File, error) {
	if options.Word == "" {
		latest, err := s.PointAt(o, "")
		if err != nil {
			return nil, err
		}
		return o.RequireFile(latest)
	}
	for _, stage := range o.Files.Stages {
		if stage.Scope == options.Word {
			return stage, nil
		}
	}
	p, err := s.PointAround(o, options.Word, options.Run, options.Before)
	if err != nil {
		return nil, err
	}
	return o.RequireFile(p)
}
