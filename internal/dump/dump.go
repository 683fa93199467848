// Package dump opens what XLA dumped, and groups its files into compilations.
//
// [Open] takes a folder, an archive, a capture of standard output, a profile or one
// HLO file, and reads only names where it can. A [Dump] lists each [Compilation],
// and [Dump.Select] picks among them. Nothing here writes to a dump.
package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/filename"
)

// DefaultMaxUnpacked is how much of an archive or capture is unpacked, unless the user raises it.
const DefaultMaxUnpacked = 16 << 30

// Dump is all that was found under one path.
type Dump struct {
	Path         string
	Compilations []*Compilation // by folder, then id
	Lost         []*Compilation // of which only the flags are left
	Folders      []string       // that hold compilations; each is a dump of its own
	Batches      []*Batch       // one for each of Folders
	Profiles     []*File        // one recording: the one in the dump, or the one that embeds its modules
	Files        int
	Ignored      int       // files that are not HLO
	Warnings     diag.List // each is about files that could not be taken in
	// ProfileWarnings matter only to an answer that uses Profiles.
	ProfileWarnings diag.List

	closers []io.Closer
}

// Options say how to open a dump.
type Options struct {
	Stdin       io.Reader // read when the path is "-"
	MaxUnpacked int64
}

// Open opens the dump at a path. It fails if there is no compilation in it.
// It stops listing or unpacking when ctx ends.
func Open(ctx context.Context, path string, options Options) (*Dump, error) {
	d := &Dump{Path: path}
	if options.MaxUnpacked == 0 {
		options.MaxUnpacked = DefaultMaxUnpacked
	}
	c := newCollector(ctx)
	err := d.collect(c, options)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err == nil {
		c.finish(d)
		if len(d.Compilations) == 0 {
			err = c.explainEmpty()
		}
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

var errNotFound = diag.Errorf(NoDump, "no such file or folder. Give the folder that --xla_dump_to named")

func (d *Dump) collect(c *collector, options Options) error {
	if d.Path == "-" {
		return d.collectStream(c, options.Stdin, nil, options)
	}
	info, err := os.Stat(d.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return errNotFound
	}
	if err != nil {
		return cause(err)
	}
	if info.IsDir() {
		return walk(c, d.Path)
	}
	file, err := os.Open(d.Path)
	if err != nil {
		return cause(err)
	}
	d.closers = append(d.closers, file)
	if !info.Mode().IsRegular() {
		return d.collectStream(c, file, nil, options)
	}
	return d.collectStream(c, file, io.NewSectionReader(file, 0, info.Size()), options)
}

// collectStream collects a dump that is one file. seekable is the same bytes as raw, or nil for a pipe.
func (d *Dump) collectStream(c *collector, raw io.Reader, seekable *io.SectionReader, options Options) error {
	s := &stream{collector: c, path: d.Path, seekable: seekable, limit: options.MaxUnpacked}
	err := s.collect(raw)
	if s.spool != nil {
		d.closers = append(d.closers, s.spool.file)
	}
	return err
}

// Close releases the dump's open and temporary files.
func (d *Dump) Close() {
	for _, c := range d.closers {
		_ = c.Close() // they were only read, or are being thrown away
	}
}

// CaptureAdvice gives the flags that make XLA write a snapshot after each pass.
const CaptureAdvice = `XLA_FLAGS="--xla_dump_to=DIR --xla_dump_hlo_as_text --xla_dump_hlo_pass_re=.+" dumps every pass; ` +
	`with .* in place of .+, only those that report a change`

func (c *collector) explainEmpty() error {
	switch {
	case c.profileErr != nil:
		return c.profileErr
	case c.otherForm != nil:
		return c.otherForm
	case c.kinds[filename.LLO] > 0:
		return diag.Errorf(NoDump, "this is an LLO dump (--xla_jf_dump_to): %d files of TPU machine code, not HLO. %s", c.kinds[filename.LLO], CaptureAdvice)
	case c.kinds[filename.Mosaic] > 0:
		return diag.Errorf(NoDump, "this is a Mosaic dump (--xla_mosaic_dump_to): %d files of Pallas kernels, not HLO. %s", c.kinds[filename.Mosaic], CaptureAdvice)
	case c.warnings.Has(DamagedArchive):
		return fmt.Errorf("no XLA dump files could be read%s", c.troubles())
	case c.files == 0 && len(c.hidden) > 0:
		return fmt.Errorf("no XLA dump files%s", c.troubles())
	case c.files == 0:
		return diag.Errorf(NoDump, "no XLA dump files: it is empty%s. A hit in JAX's compilation cache dumps nothing, "+
			"and XLA_FLAGS must be set before the backend starts. %s", c.troubles(), CaptureAdvice)
	}
	slices.Sort(c.examples)
	return diag.Errorf(NoDump, "no XLA dump files among its %d files (%s)%s. If one is an archive or a capture, "+
		"give that file's path. Otherwise %s", c.files, strings.Join(c.examples[:min(len(c.examples), 3)], ", "), c.troubles(), CaptureAdvice)
}

func (c *collector) troubles() string {
	if all := c.allWarnings(); len(all) > 0 {
		return "; " + all[0].Error()
	}
	if len(c.hidden) > 0 {
		return fmt.Sprintf("; hidden folders such as %s are searched only if you give their path", slices.Min(c.hidden))
	}
	return ""
}
