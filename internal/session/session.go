// Package session holds what one command has read, so that nothing is read twice:
// the dumps, the outline, verdicts and facts of each compilation, and the loader through
// which snapshots share their computations. It also gathers the command's warnings.
//
// A Session belongs to one goroutine. Only [Session.Progress] may be called from another.
package session

import (
	"context"
	"slices"
	"sync"
	"time"
	"weak"

	"xladump/internal/catalogue"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/facts"
	"xladump/internal/facts/device"
	"xladump/internal/facts/measured"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/snapshot"
	"xladump/internal/support/cache"
	"xladump/internal/support/null"
)

// Options say how a session opens dumps, and where its warnings go.
type Options struct {
	Dump  dump.Options
	Index IndexOptions
	// OnWarning, if set, is told of each warning once, as it arises.
	OnWarning func(diag.Diagnostic)
}

// Session is the state of one command. Close it when done.
type Session struct {
	Catalogue *catalogue.Catalogue

	options  Options
	loader   snapshot.Loader
	dumps    []*dump.Dump
	outlines map[*dump.Compilation]*history.Outline
	verdicts map[*history.Outline]*history.Verdicts
	modules  map[*dump.File]weak.Pointer[hlo.Module]
	latest   *hlo.Module // keeps the last one loaded in modules
	programs map[*dump.File]weak.Pointer[facts.Program]
	given    *history.Log // by UseLog
	logs     map[*dump.Batch]*history.Log
	// givenProfile is that of UseProfile.
	givenProfile      *measured.Profile
	profiles          map[*dump.Dump]*measured.Profile
	defaults          map[*dump.Dump]func() *dump.Compilation
	failedAllocations map[*dump.Batch]*FailedAllocation
	givenDevice       *device.Device // by UseDevice
	devices           map[*dump.Compilation]*device.Device
	assignments       [2]readAssignment           // the latest first
	deviceBytes       map[*history.Outline]*int64 // nil where there is no assignment
	warnings          diag.List
	warned            map[diag.Diagnostic]bool

	// These belong to the index.
	began    time.Time // nothing was read before then
	archives map[string]cache.Stamp
	shelves  map[*history.Outline]*shelf
	keeping  sync.WaitGroup
	hasKept  bool
}

// New returns a session that has read nothing yet.
func New(options Options) *Session {
	s := &Session{
		Catalogue:         catalogue.Builtin(),
		options:           options,
		outlines:          map[*dump.Compilation]*history.Outline{},
		verdicts:          map[*history.Outline]*history.Verdicts{},
		modules:           map[*dump.File]weak.Pointer[hlo.Module]{},
		programs:          map[*dump.File]weak.Pointer[facts.Program]{},
		logs:              map[*dump.Batch]*history.Log{},
		profiles:          map[*dump.Dump]*measured.Profile{},
		defaults:          map[*dump.Dump]func() *dump.Compilation{},
		failedAllocations: map[*dump.Batch]*FailedAllocation{},
		devices:           map[*dump.Compilation]*device.Device{},
		deviceBytes:       map[*history.Outline]*int64{},
		warned:            map[diag.Diagnostic]bool{},
		began:             time.Now(),
		archives:          map[string]cache.Stamp{},
		shelves:           map[*history.Outline]*shelf{},
	}
	s.loader.OnWarning = s.Warn
	return s
}

// Close releases the open and temporary files of every dump, once the index is written.
func (s *Session) Close() {
	s.closeIndex()
	for _, d := range s.dumps {
		d.Close()
	}
}

// Warn records warnings that the user should see whatever the output's format.
func (s *Session) Warn(warnings ...diag.Diagnostic) {
	for _, w := range warnings {
		if s.warned[w] {
			continue
		}
		s.warned[w] = true
		s.warnings = append(s.warnings, w)
		if s.options.OnWarning != nil {
			s.options.OnWarning(w)
		}
	}
}

// Warnings returns the warnings so far, in the order they arose.
func (s *Session) Warnings() diag.List { return slices.Clip(s.warnings) }

// Dumps returns the dumps that have been opened.
func (s *Session) Dumps() []*dump.Dump { return slices.Clip(s.dumps) }

// Open returns the dump at a path, and warns of what could not be taken in.
func (s *Session) Open(ctx context.Context, path string) (*dump.Dump, error) {
	if at := slices.IndexFunc(s.dumps, func(d *dump.Dump) bool { return d.Path == path }); at >= 0 {
		return s.dumps[at], nil
	}
	s.stampArchive(path)
	d, err := open(ctx, path, s.options.Dump)
	if err != nil {
		return nil, err
	}
	s.dumps = append(s.dumps, d)
	s.defaults[d] = sync.OnceValue(func() *dump.Compilation { return s.chooseDefault(ctx, d) })
	s.Warn(d.Warnings...)
	if len(s.dumps) == 1 && s.given != nil {
		for _, batch := range d.Batches {
			s.logs[batch] = s.given
		}
	}
	return d, nil
}

// open does not wait for a cancelled dump.Open, since a read from a pipe cannot be interrupted.
func open(ctx context.Context, path string, options dump.Options) (*dump.Dump, error) {
	var (
		d   *dump.Dump
		err error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		d, err = dump.Open(ctx, path, options)
	}()
	select {
	case <-done:
		return d, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Outline returns a compilation's outline.
func (s *Session) Outline(c *dump.Compilation) *history.Outline {
	if s.outlines[c] == nil {
		s.outlines[c] = history.NewOutline(c, s.Catalogue).WithLog(s.Log(c))
	}
	return s.outlines[c]
}

// Verdicts returns a compilation's verdicts, and warns of what is wrong with it. It fails only if ctx ends.
func (s *Session) Verdicts(ctx context.Context, o *history.Outline) (*history.Verdicts, error) {
	if v := s.verdicts[o]; v != nil {
		return v, nil
	}
	if v := s.shelfOf(o).verdicts(o); v != nil {
		s.adopt(v)
		return v, nil
	}
	return s.Judge(ctx, o, nil)
}

// Counted returns the number of instructions at a point, if an earlier walk has read it.
func (s *Session) Counted(o *history.Outline, p history.Point) null.Count {
	if v := s.verdicts[o]; v != nil {
		return v.Snapshot(p).Instructions
	}
	return null.NoCount
}

// Judge is Verdicts for a caller that needs the modules too. It always reads them.
func (s *Session) Judge(ctx context.Context, o *history.Outline, visit history.Visitor) (*history.Verdicts, error) {
	s.shelfOf(o) // the files are stamped before they are read
	v, err := history.Judge(ctx, &s.loader, o, func(v *history.Verdicts, p history.Point, m *hlo.Module) {
		// The result comes last, and is often asked for next.
		if p == o.End() && m != nil && s.modules[o.File(p)].Value() == nil {
			s.modules[o.File(p)] = weak.Make(m)
		}
		if visit != nil {
			visit(v, p, m)
		}
	})
	if err != nil {
		return nil, err
	}
	s.adopt(v)
	return v, nil
}

// adopt takes in a compilation's verdicts, with the same warnings wherever they come from.
func (s *Session) adopt(v *history.Verdicts) {
	s.verdicts[v.Outline] = v
	s.Warn(v.LoadWarnings()...)
	s.Warn(v.AllWarnings()...)
	s.shelfOf(v.Outline).keepVerdicts(v)
}
