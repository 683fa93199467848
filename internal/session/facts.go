package session

import (
	"context"
	"sync"
	"weak"

	"xladump/internal/facts"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/snapshot"
)

// Program returns the facts of the snapshot that a word names, as [Session.PointAt] reads it.
func (s *Session) Program(ctx context.Context, o *history.Outline, word string) (*facts.Program, error) {
	at, err := s.PointAt(o, word)
	if err != nil {
		return nil, err
	}
	return s.ProgramAt(ctx, o, at)
}

// ProgramAt returns the facts of the snapshot at a point. For as long as someone holds them, everyone gets the same.
func (s *Session) ProgramAt(ctx context.Context, o *history.Outline, at history.Point) (*facts.Program, error) {
	if p := s.programs[o.File(at)].Value(); p != nil {
		return p, nil
	}
	var index func() *source.Index
	if at != history.Input {
		index = s.Index(ctx, o)
	}
	m, err := s.LoadAt(ctx, o, at)
	if err != nil {
		return nil, err
	}
	if at == history.Input {
		index = sync.OnceValue(func() *source.Index { return source.NewIndex(nil) }) // nothing comes before it
	}
	p := facts.New(m, o, at, &lineage.Reader{Loader: &s.loader, Keeper: legKeeper{s, o}}, index)
	s.programs[o.File(at)] = weak.Make(p)
	return p, nil
}

// Index returns the index of a compilation's source lines, which needs its input. A large input
// is read meanwhile on another core, and a small one only when the index is first asked for.
func (s *Session) Index(ctx context.Context, o *history.Outline) func() *source.Index {
	const large = 1 << 20
	file := o.File(history.Input)
	input := s.modules[file].Value()
	index := sync.OnceValue(func() *source.Index {
		if input == nil {
			// A loader of its own warns of nothing: without the input, lines only rest on each snapshot alone.
			input, _ = new(snapshot.Loader).Load(ctx, file)
		}
		return source.NewIndex(input)
	})
	if file != nil {
		if size, _ := file.Size(); size > large {
			go index()
		}
	}
	return index
}

// Lines returns a function that names the line of an instruction in one of a compilation's snapshots.
func (s *Session) Lines(ctx context.Context, o *history.Outline) func(hlo.Instr) string {
	return source.Lines(s.Index(ctx, o))
}
