package session

// This file is the one place that consults the index: what earlier commands worked out about a large
// compilation. An entry holds only what the snapshots' bytes tell. Names, flags and the log are read
// afresh by every command, so they are no part of a key, except through the plan that they lead to.

import (
	"path/filepath"
	"slices"

	"xladump/internal/dump"
	"xladump/internal/facts/lineage"
	"xladump/internal/history"
	"xladump/internal/support/cache"
)

// IndexOptions say where the index is, and which compilations have one.
type IndexOptions struct {
	Store    *cache.Store // nil keeps and uses none
	MinBytes int64        // of a compilation's snapshots
}

// shelf is the index's entries for one compilation. A nil shelf has none, and keeps none.
type shelf struct {
	session *Session
	key     cache.Key
	stamps  map[string]cache.Stamp // of the files that the key rests on, by path
	record  *history.Record        // nil until some command has judged it
}

// shelfOf returns a compilation's shelf. From then on, no walk reads a file that is known to repeat the one before it.
func (s *Session) shelfOf(o *history.Outline) *shelf {
	sh, isKnown := s.shelves[o]
	if isKnown {
		return sh
	}
	sh = s.newShelf(o)
	s.shelves[o] = sh
	if sh == nil {
		return nil
	}
	sh.record = cache.Get[history.Record](s.options.Index.Store, sh.key)
	if sh.record != nil {
		for k, p := range o.Points() {
			s.loader.Expect(o.File(p), sh.record.Points[k].Digest)
		}
	}
	return sh
}

func (s *Session) newShelf(o *history.Outline) *shelf {
	if s.options.Index.Store == nil || !s.isLarge(o) || s.indexIsInDump() {
		return nil
	}
	sh := &shelf{session: s, stamps: map[string]cache.Stamp{}}
	parts := []any{o.Selector, o.Plan(), o.Timeline()}
	for _, p := range o.Points() {
		f := o.File(p)
		if f == nil {
			parts = append(parts, nil)
			continue
		}
		path, stamp, ok := s.stampOf(o, f)
		if !ok || !stamp.IsSettled(s.began) {
			return nil
		}
		sh.stamps[path] = stamp
		parts = append(parts, f.Path(), stamp)
	}
	sh.key = cache.KeyOf(parts...)
	return sh
}

func (s *Session) isLarge(o *history.Outline) bool {
	var total int64
	for _, f := range o.FilesAt(o.Points()) {
		if f != nil {
			total += f.RoughSize()
		}
		if total >= s.options.Index.MinBytes {
			return true
		}
	}
	return false
}

func (s *Session) indexIsInDump() bool {
	for _, d := range s.dumps {
		folders := []string{d.Path}
		// A dump's folders may be links that lead out of it.
		for _, batch := range d.Batches {
			if f := batch.Compilations[0].Latest(); f != nil && f.Location() != "" {
				folders = append(folders, filepath.Dir(f.Location()))
			}
		}
		if slices.ContainsFunc(folders, s.options.Index.Store.IsInside) {
			return true
		}
	}
	return false
}

// stampOf returns the file on disk that a snapshot comes from, which is its own or an archive.
func (s *Session) stampOf(o *history.Outline, f *dump.File) (path string, stamp cache.Stamp, ok bool) {
	if path := f.Location(); path != "" {
		stamp, err := cache.StampOf(path)
		return path, stamp, err == nil
	}
	at := slices.IndexFunc(s.dumps, func(d *dump.Dump) bool { return slices.Contains(d.Batches, o.Files.Batch) })
	if at < 0 || s.dumps[at].Warnings.Has(dump.DamagedArchive) {
		return "", cache.Stamp{}, false
	}
	path = s.dumps[at].Path
	stamp, ok = s.archives[path]
	return path, stamp, ok
}

// stampArchive must come before a dump is opened, since that is when an archive is unpacked. A folder or a pipe has no stamp.
func (s *Session) stampArchive(path string) {
	if s.options.Index.Store == nil || path == "-" {
		return
	}
	if stamp, err := cache.StampOf(path); err == nil {
		s.archives[path] = stamp
	}
}

// keep writes entries while the command goes on, unless a file has changed since the key was made.
func (sh *shelf) keep(put func(*cache.Store)) {
	if sh == nil || sh.session.indexIsInDump() {
		return
	}
	store := sh.session.options.Index.Store
	sh.session.hasKept = true
	sh.session.keeping.Go(func() {
		for path, before := range sh.stamps {
			if now, err := cache.StampOf(path); err != nil || now != before {
				return
			}
		}
		put(store)
	})
}

// closeIndex waits for the entries that are being written, and makes room for them.
func (s *Session) closeIndex() {
	s.keeping.Wait()
	if s.hasKept {
		s.options.Index.Store.Trim()
	}
}

// verdicts returns nil unless they were kept.
func (sh *shelf) verdicts(o *history.Outline) *history.Verdicts {
	if sh == nil || sh.record == nil {
		return nil
	}
	return sh.record.Verdicts(o)
}

func (sh *shelf) keepVerdicts(v *history.Verdicts) {
	if sh == nil || sh.record != nil {
		return
	}
	if record := v.Record(); record != nil {
		sh.record = record
		sh.keep(func(store *cache.Store) { cache.Put(store, sh.key, record) })
	}
}

// legKeeper is a compilation's [lineage.Keeper]. It looks at the dump only once something is traced.
type legKeeper struct {
	session *Session
	outline *history.Outline
}

func (k legKeeper) Recall(start lineage.Start) *lineage.Leg {
	sh := k.session.shelfOf(k.outline)
	if sh == nil {
		return nil
	}
	return cache.Get[lineage.Leg](k.session.options.Index.Store, cache.KeyOf(sh.key, start))
}

func (k legKeeper) Keep(legs []*lineage.Leg) {
	sh := k.session.shelfOf(k.outline)
	sh.keep(func(store *cache.Store) {
		for _, leg := range legs {
			cache.Put(store, cache.KeyOf(sh.key, leg.Start), leg)
		}
	})
}
