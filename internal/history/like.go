package history

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"xladump/internal/dump"
)

// Repeated returns the verdicts of a compilation that has the steps and the
// bytes of one that was judged already, or else nil. It only hashes the files.
func Repeated(ctx context.Context, o *Outline, like *Verdicts) *Verdicts {
	if !o.hasStepsOf(like) {
		return nil
	}
	var parser dump.Parser
	differs := errors.New("other bytes")
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range o.Points() {
		group.Go(func() error {
			digest, err := parser.Digest(ctx, o.File(p))
			if err == nil && digest != like.Snapshot(p).Digest {
				return differs
			}
			return err
		})
	}
	if group.Wait() != nil {
		return nil
	}
	return like.Record().Verdicts(o)
}

// hasStepsOf reports whether names and sizes are all the same, so that equal bytes would get equal verdicts.
func (o *Outline) hasStepsOf(like *Verdicts) bool {
	if o.End() != like.End() || o.Coverage != like.Coverage {
		return false
	}
	for _, p := range o.Points() {
		if o.File(p) == nil || !like.Snapshot(p).Readable() || !sameNameAndSize(o.File(p), like.File(p)) {
			return false
		}
		if p == Input {
			continue
		}
		a := o.RunAt(p)
		b := like.RunAt(p)
		if a.From != b.From || a.Pass != b.Pass || a.Problem != b.Problem || a.Hidden != b.Hidden {
			return false
		}
	}
	return true
}

func sameNameAndSize(a, b *dump.File) bool {
	sizeA, errA := a.Size()
	sizeB, errB := b.Size()
	return errA == nil && errB == nil && sizeA == sizeB && a.Scope == b.Scope && a.After == b.After && a.Before == b.Before
}
