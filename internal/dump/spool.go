package dump

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/dustin/go-humanize"

	"xladump/internal/diag"
)

// spool holds unpacked files end to end in one temporary file. That file has no
// name, so the system removes it however the process ends, and no path in an
// archive is ever used to write.
type spool struct {
	file   *os.File
	writer *bufio.Writer
	size   int64

	unpacked int64            // the bytes that add was given, repeats too
	bySize   map[int64]extent // the latest file of each size that add has written
	blocks   []byte           // room to compare in
}

func newSpool() (*spool, error) {
	flags := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if runtime.GOOS == "windows" {
		const deleteOnClose = 0x04000000 // Windows cannot unlink an open file
		flags |= deleteOnClose
	}
	name := filepath.Join(os.TempDir(), "xladump-"+rand.Text())
	file, err := os.OpenFile(name, flags, 0o600)
	if err == nil && runtime.GOOS != "windows" {
		err = os.Remove(name)
	}
	if err != nil {
		return nil, noRoom(err)
	}
	return &spool{file: file, writer: bufio.NewWriterSize(file, 1<<20), bySize: map[int64]extent{}}, nil
}

func noRoom(err error) error {
	if err == nil {
		return nil
	}
	return diag.Errorf(NoRoom, "cannot unpack it into a temporary file (%v); set TMPDIR to a folder with room", err)
}

func (s *spool) Write(p []byte) (int, error) {
	n, err := s.writer.Write(p)
	s.size += int64(n)
	return n, noRoom(err)
}

func (s *spool) flush() error { return noRoom(s.writer.Flush()) }

// extent is a stretch of the spool.
type extent struct{ offset, size int64 }

// compareBlock is how much is compared at a time. A smaller file is not worth the comparing.
const compareBlock = 64 << 10

// add keeps a file of a known size. Most snapshots repeat another, so one that
// equals the latest of its size is not written again. With an error, it keeps what it could read.
func (s *spool) add(r io.Reader, size int64) (extent, error) {
	s.unpacked += size
	if earlier, ok := s.bySize[size]; ok {
		whole, err := s.unlessEqual(r, earlier)
		if err != nil {
			return extent{}, err
		}
		if whole == nil {
			return earlier, nil
		}
		r = whole
	}
	kept := extent{offset: s.size}
	_, err := io.Copy(s, r)
	kept.size = s.size - kept.offset
	if size >= compareBlock && kept.size == size {
		s.bySize[size] = kept
	}
	return kept, err
}

// unlessEqual returns nil if r holds what an extent does. Otherwise it returns a reader of all of r, from its start.
func (s *spool) unlessEqual(r io.Reader, earlier extent) (io.Reader, error) {
	if err := s.flush(); err != nil {
		return nil, err
	}
	if s.blocks == nil {
		s.blocks = make([]byte, 2*compareBlock)
	}
	for equal := int64(0); equal < earlier.size; equal += compareBlock {
		length := min(compareBlock, earlier.size-equal)
		kept := s.blocks[:length]
		if _, err := s.file.ReadAt(kept, earlier.offset+equal); err != nil {
			return nil, noRoom(err)
		}
		block := s.blocks[compareBlock:][:length]
		n, err := io.ReadFull(r, block)
		if err != nil {
			r = failing{err}
		}
		if !bytes.Equal(block[:n], kept) {
			return io.MultiReader(io.NewSectionReader(s.file, earlier.offset, equal), bytes.NewReader(block[:n]), r), nil
		}
	}
	return nil, nil
}

// failing is a reader that has met an error.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// opener returns a function that opens the extents as one file.
func (s *spool) opener(extents ...extent) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		parts := make([]io.Reader, len(extents))
		for i, e := range extents {
			parts[i] = io.NewSectionReader(s.file, e.offset, e.size)
		}
		return io.NopCloser(io.MultiReader(parts...)), nil
	}
}

// guard ends the unpacking of a stream at the limit, or when the user cancels it.
// It repeats its first error, so that none is lost in a peek.
type guard struct {
	ctx         context.Context
	r           io.Reader
	read, limit int64
	err         error
}

func (g *guard) Read(p []byte) (n int, err error) {
	if g.err == nil {
		g.err = g.ctx.Err()
	}
	if g.err != nil {
		return 0, g.err
	}
	n, g.err = g.r.Read(p)
	g.read += int64(n)
	if g.read > g.limit {
		g.err = limitError(g.limit)
	}
	return n, g.err
}

func limitError(limit int64) error {
	return diag.Errorf(UnpackLimit, "it unpacks to more than %s", humanize.IBytes(uint64(limit)))
}

// endsUnpacking tells the errors that are no fault of the stream's from damage,
// after which the files so far are still of use.
func endsUnpacking(err error) bool {
	return diag.CodeOf(err) != "" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
