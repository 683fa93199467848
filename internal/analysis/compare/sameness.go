package compare

import (
	"cmp"
	"context"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
)

// This file says which snapshots of two dumps hold one program.
//
// Fingerprints say so within a dump. Two dumps can print a program otherwise: one
// as a proto, or with its large constants. Then the snapshots that might be equal
// are loaded and compared, and those that are get one number.

// HiddenElements means that a dump was made with `--xla_dump_compact_gte`, so the programs may still differ in their
// `get-tuple-element` instructions.
const HiddenElements diag.Code = "tuple-elements-not-compared"

// Ends are the inputs, or the results, of two compilations.
type Ends struct {
	A, B *hlo.Module
	hlodiff.Outcome
}

// Inputs loads and compares the inputs of two compilations.
func Inputs(ctx context.Context, s *session.Session, a, b Side) Ends {
	return loadEnds(ctx, s, a, b, history.Input, history.Input)
}

// Results loads and compares the results of two compilations.
func Results(ctx context.Context, s *session.Session, a, b Side) Ends {
	return loadEnds(ctx, s, a, b, a.Outline.End(), b.Outline.End())
}

func loadEnds(ctx context.Context, s *session.Session, a, b Side, atA, atB history.Point) Ends {
	x, err := s.LoadAt(ctx, a.Outline, atA)
	if err != nil {
		return Ends{Outcome: hlodiff.Undecided(a.Path + ": " + err.Error())}
	}
	y, err := s.LoadAt(ctx, b.Outline, atB)
	if err != nil {
		return Ends{Outcome: hlodiff.Undecided(b.Path + ": " + err.Error())}
	}
	// A proto beside the text holds the constants that the text hides.
	if x.ElidedConstants()+y.ElidedConstants() > 0 {
		wholeX, errX := s.Load(ctx, whole(a.Outline.File(atA)))
		wholeY, errY := s.Load(ctx, whole(b.Outline.File(atB)))
		if errX == nil && errY == nil && wholeX.ElidedConstants()+wholeY.ElidedConstants() == 0 {
			x = wholeX
			y = wholeY
		}
	}
	return Ends{x, y, hlodiff.Compare(x, y)}
}

func whole(f *dump.File) *dump.File { return cmp.Or(f.Twin, f) }

// Same reports whether the two are known to be one program.
func (e Ends) Same() bool { return isSame(e.Outcome) }

func isSame(o hlodiff.Outcome) bool {
	return o.Verdict == hlodiff.Identical || o.Verdict == hlodiff.Reprint
}

// Unseen warns of what the text hides, if the two seem to be one program.
func (e Ends) Unseen() diag.List {
	var warnings diag.List
	if e.Same() && e.A.ElidedConstants()+e.B.ElidedConstants() > 0 {
		warnings.Add(diag.Warnf(hlodiff.HiddenConstants, "Constants printed as {...} cannot be compared, so the programs may still differ in them").
			WithHint("Capture both with --xla_dump_large_constants=true."))
	}
	if e.Same() && (e.A.HidesTupleElements() || e.B.HidesTupleElements()) {
		warnings.Add(diag.Warnf(HiddenElements, "A compact dump gives a get-tuple-element no line, so the programs may still differ in those").
			WithHint("Capture both with --xla_dump_compact_gte=false."))
	}
	return warnings
}

// printedOtherwise reports whether one shows something that the other cannot.
func (e Ends) printedOtherwise() bool {
	if e.A == nil {
		return false
	}
	a, b := hlo.Comparable(e.A, e.B)
	return a.Fingerprint != e.A.Fingerprint || b.Fingerprint != e.B.Fingerprint
}

// Programs numbers the programs of two compilations, so that one program has one number in both. The zero value goes by fingerprints.
type Programs struct{ sameAs map[uint64]uint64 }

// Of returns the number of the program in a snapshot.
func (p Programs) Of(s history.Snapshot) uint64 { return p.find(s.Program) }

// Same reports whether two snapshots were read, and hold one program.
func (p Programs) Same(a, b history.Snapshot) bool {
	return a.Readable() && b.Readable() && p.Of(a) == p.Of(b)
}

func (p Programs) find(program uint64) uint64 {
	for {
		other, ok := p.sameAs[program]
		if !ok {
			return program
		}
		program = other
	}
}

func (p Programs) join(a, b uint64) {
	if p.find(a) != p.find(b) {
		p.sameAs[p.find(a)] = p.find(b)
	}
}

// Reconcile numbers the programs of two compilations.
func Reconcile(ctx context.Context, s *session.Session, a, b *history.Verdicts) Programs {
	p := Programs{map[uint64]uint64{}}
	if !printedOtherwise(ctx, s, a, b) {
		return p
	}
	// Hiding changes no count, and few programs of a compilation have one count.
	const mostTries = 8
	unmatched := newTrack(b, Programs{}).states
	for _, x := range newTrack(a, Programs{}).states {
		tries := 0
		for k, y := range unmatched {
			if a.Snapshot(x.at).Instructions != b.Snapshot(y.at).Instructions {
				continue
			}
			if x.program == y.program || sameFiles(ctx, s, a.File(x.at), b.File(y.at)) {
				p.join(x.program, y.program)
				unmatched = unmatched[k:]
				break
			}
			tries++
			if tries == mostTries {
				break
			}
		}
	}
	if a.Result().Readable() && b.Result().Readable() && sameFiles(ctx, s, a.Files.Result, b.Files.Result) {
		p.join(a.Result().Program, b.Result().Program)
	}
	return p
}

func sameFiles(ctx context.Context, s *session.Session, a, b *dump.File) bool {
	x, errX := s.Load(ctx, a)
	y, errY := s.Load(ctx, b)
	return errX == nil && errY == nil && isSame(hlodiff.Compare(x, y))
}

func printedOtherwise(ctx context.Context, s *session.Session, a, b *history.Verdicts) bool {
	const largeConstants = "xla_dump_large_constants"
	if a.Flags.Value(largeConstants) != b.Flags.Value(largeConstants) {
		return true
	}
	return slices.ContainsFunc([][2]history.Point{{history.Input, history.Input}, {a.End(), b.End()}}, func(at [2]history.Point) bool {
		if a.Snapshot(at[0]).Program == b.Snapshot(at[1]).Program {
			return false
		}
		x, errX := s.Load(ctx, a.File(at[0]))
		y, errY := s.Load(ctx, b.File(at[1]))
		return errX == nil && errY == nil && Ends{A: x, B: y}.printedOtherwise()
	})
}

// ignoreOutlining gives one number to the programs that are equal once their calls are written out.
func (p Programs) ignoreOutlining(ctx context.Context, s *session.Session, sides ...*history.Verdicts) {
	for _, v := range sides {
		var files []*dump.File
		for _, state := range newTrack(v, Programs{}).states {
			files = append(files, v.File(state.at))
		}
		for _, loaded := range s.Stream(ctx, files) {
			if loaded.Err == nil {
				p.join(loaded.Fingerprint.Program, loaded.Inlined().Fingerprint.Program)
			}
		}
	}
}
