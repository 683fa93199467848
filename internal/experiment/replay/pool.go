// Package replay compiles and runs HLO on the user's own JAX, in Python processes that it may lose at any time.
// It also writes the folder with which anyone can do the same.
package replay

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/tensor"
	"xladump/internal/format/xlaflags"
)

//go:embed python/*.py
var sources embed.FS

// Request is one replay.
type Request struct {
	On          hook.Installation
	Flags       xlaflags.CommandLine
	HLO         string
	Arguments   []tensor.Array
	OnlyCompile bool
	Limit       time.Duration
	// Afresh asks for a new process, in which nothing is left of earlier replays.
	Afresh bool
}

// Outcome is what a replay gave: results, or a failure.
type Outcome struct {
	Results []tensor.Array
	Failure *Failure
	Took    time.Duration // without the start of Python
}

// Pool keeps a worker for each set of flags in recent use, as XLA reads its flags once.
type Pool struct {
	folder  string
	environ []string
	workers []*worker // the most recently used last
}

// NewPool writes the workers' Python to a new folder. They start with the given environment.
func NewPool(folder string, environ []string) (*Pool, error) {
	python, err := fs.Sub(sources, "python")
	if err != nil {
		return nil, err
	}
	return &Pool{folder: folder, environ: environ}, os.CopyFS(folder, python)
}

// Run replays a module. Whatever XLA does to it is an outcome; an error means that no replay is possible.
func (p *Pool) Run(ctx context.Context, request Request) (Outcome, error) {
	w, err := p.take(ctx, request)
	if err != nil {
		return Outcome{}, errors.Join(err, ctx.Err())
	}
	outcome, err := w.run(ctx, request)
	if w.hasEnded {
		return outcome, errors.Join(err, ctx.Err())
	}
	p.workers = append(p.workers, w)
	return outcome, err
}

// take removes a fitting worker from the pool, or else starts one.
func (p *Pool) take(ctx context.Context, request Request) (*worker, error) {
	k := slices.IndexFunc(p.workers, func(w *worker) bool {
		return w.on.Python == request.On.Python && w.on.Platform == request.On.Platform &&
			maps.Equal(w.on.Environment, request.On.Environment) && slices.Equal(w.flags, request.Flags)
	})
	if k >= 0 {
		w := p.workers[k]
		p.workers = slices.Delete(p.workers, k, k+1)
		if !request.Afresh {
			return w, nil
		}
		w.end()
	}
	others := 2
	if request.On.Platform == "tpu" { // only one process can hold the chips
		others = 0
	}
	p.keepOnly(others)
	return startWorker(ctx, p.folder, p.environ, request)
}

func (p *Pool) keepOnly(count int) {
	for len(p.workers) > count {
		p.workers[0].end()
		p.workers = p.workers[1:]
	}
}

// Close ends the workers.
func (p *Pool) Close() { p.keepOnly(0) }
