// Package snapshot turns a dump's files into modules, in parallel and in bounded memory.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/hlo"
)

// ErrMissing is the error for a nil file.
var ErrMissing = errors.New("the file is not in the dump")

// Loader loads snapshots. Those from one Loader share their equal
// computations. The zero value is ready, and safe for concurrent use.
type Loader struct {
	// OnWarning, if set, is told what a snapshot holds that could not be taken in. It runs on the caller's goroutine.
	OnWarning func(...diag.Diagnostic)

	parser      dump.Parser
	read, total atomic.Int64
	expected    sync.Map // the hlo.Digest of a *dump.File
}

// Loaded is a module, or the reason why there is none.
type Loaded struct {
	*hlo.Module
	Err      error
	Warnings diag.List // of what the file holds that could not be taken in
}

// Expect tells the loader a file's digest. Where that shows it to repeat the file before it, it is not read at all.
func (l *Loader) Expect(f *dump.File, digest hlo.Digest) { l.expected.Store(f, digest) }

// Progress returns how many bytes have been read, of those asked for so far.
func (l *Loader) Progress() (read, total int64) { return l.read.Load(), l.total.Load() }

// Load loads one snapshot. An error names the file.
func (l *Loader) Load(ctx context.Context, f *dump.File) (*hlo.Module, error) {
	t := l.newTask(f)
	if t.Err == nil {
		l.parse(ctx, t)
	}
	l.Warn(t.Warnings)
	return t.Module, t.Err
}

// LoadPair loads two snapshots at once.
func (l *Loader) LoadPair(ctx context.Context, a, b *dump.File) (*hlo.Module, *hlo.Module, error) {
	var pair [2]Loaded
	for i, loaded := range l.Stream(ctx, []*dump.File{a, b}) {
		pair[i] = loaded
		if loaded.Err != nil {
			return nil, nil, loaded.Err
		}
	}
	return pair[0].Module, pair[1].Module, ctx.Err()
}

type task struct {
	Loaded
	file     *dump.File
	size     int64
	repeat   bool // as long as the file before it, so most likely equal to it
	digest   hlo.Digest
	expected bool // the digest is known without reading
	done     chan struct{}
}

func (l *Loader) newTask(f *dump.File) *task {
	t := &task{file: f, done: make(chan struct{})}
	switch {
	case f == nil:
		t.Err = ErrMissing
	case f.Format == filename.Picture:
		t.Err = errPictures
	default:
		size, err := f.Size()
		t.fail(err)
		if err == nil {
			t.size = size
			l.total.Add(size)
		}
		digest, _ := l.expected.Load(f)
		t.digest, t.expected = digest.(hlo.Digest)
	}
	return t
}

// ErrNotText is wrapped by the error for a snapshot that was dumped only in a form that is not read.
var ErrNotText = dump.ErrOtherForm

var errPictures = fmt.Errorf("the snapshots were dumped as pictures, %w; add --xla_dump_hlo_as_text to XLA_FLAGS", ErrNotText)

func (t *task) fail(err error) {
	if err != nil {
		t.Err = fmt.Errorf("%s: %w", t.file.Base, err)
	}
}

func (l *Loader) parse(ctx context.Context, t *task) {
	var err error
	t.Module, t.Warnings, err = l.parser.Parse(ctx, t.file)
	l.read.Add(t.size)
	t.fail(err)
}

func (l *Loader) hash(ctx context.Context, t *task) {
	var err error
	t.digest, err = l.parser.Digest(ctx, t.file)
	l.read.Add(t.size)
	t.fail(err)
}

// Warn passes warnings on to OnWarning.
func (l *Loader) Warn(warnings diag.List) {
	if l.OnWarning != nil {
		l.OnWarning(warnings...)
	}
}

// Stream yields each file's module in order, while reading ahead on all cores.
// A file equal to the one before it yields the same *hlo.Module. It ends early
// once ctx is cancelled, so a caller checks ctx.Err afterwards.
//
// Most files are such repeats. One as long as the file before it is only
// hashed, and is read again for parsing in the rare case that it differs.
func (l *Loader) Stream(ctx context.Context, files []*dump.File) iter.Seq2[int, Loaded] {
	return func(yield func(int, Loaded) bool) {
		for i, loaded := range l.StreamQuietly(ctx, files) {
			l.Warn(loaded.Warnings)
			if !yield(i, loaded) {
				return
			}
		}
	}
}

// StreamQuietly is Stream for a caller that may not use all that it reads, and so passes on the warnings itself.
func (l *Loader) StreamQuietly(ctx context.Context, files []*dump.File) iter.Seq2[int, Loaded] {
	return func(yield func(int, Loaded) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		tasks := make([]*task, len(files))
		var fresh, repeats []*task
		for i, f := range files {
			t := l.newTask(f)
			tasks[i] = t
			t.repeat = i > 0 && t.mayRepeat(tasks[i-1])
			switch {
			case t.Err != nil:
				close(t.done)
			case t.repeat && t.expected:
				l.total.Add(-t.size)
				close(t.done)
			case t.repeat:
				repeats = append(repeats, t)
			default:
				fresh = append(fresh, t)
			}
		}
		// Parsed modules that wait for their turn are what takes memory.
		waiting := semaphore.NewWeighted(readAhead)
		go dispatch(ctx, fresh, waiting, l.parse)
		go dispatch(ctx, repeats, nil, l.hash)

		var previous *hlo.Module
		for i, t := range tasks {
			select {
			case <-t.done:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				return
			}
			switch {
			case !t.repeat:
				waiting.Release(t.weight())
			case t.Err != nil:
			case previous != nil && previous.Digest == t.digest:
				t.Module = previous
			default:
				l.total.Add(t.size)
				l.parse(ctx, t)
			}
			loaded := t.Loaded
			previous = t.Module
			t.Module = nil
			if !yield(i, loaded) {
				return
			}
		}
	}
}

func (t *task) mayRepeat(previous *task) bool {
	if t.expected && previous.expected && t.digest != previous.digest {
		return false
	}
	return t.size > 0 && t.size == previous.size
}

// readAhead is how many bytes of text may be parsed and wait for their turn.
const readAhead = 16 << 20

// weight is a task's share of readAhead. Two always fit, however large.
func (t *task) weight() int64 { return min(t.size, readAhead/2) }

// dispatch runs the tasks in order, one for each core at a time. With a
// semaphore, each first acquires its weight.
func dispatch(ctx context.Context, tasks []*task, bytes *semaphore.Weighted, run func(context.Context, *task)) {
	cores := semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	for _, t := range tasks {
		if bytes != nil && bytes.Acquire(ctx, t.weight()) != nil || cores.Acquire(ctx, 1) != nil {
			return
		}
		go func() {
			defer cores.Release(1)
			run(ctx, t)
			close(t.done)
		}()
	}
}
