package history

import (
	"xladump/internal/diag"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/snapshot"
	"xladump/internal/support/null"
)

// Record is the part of [Verdicts] that only the snapshots' bytes can tell, as plain data.
// It names no file or pass, and holds for any outline with the same bytes and the same [Outline.Plan].
type Record struct {
	Points   []PointRecord // from the input on
	Opcodes  []hlodiff.OpcodeChange
	Compact  bool
	Warnings diag.List // of reading the snapshots
}

// PointRecord is what was read at one point. It is empty where the dump has no file.
type PointRecord struct {
	Instructions null.Count
	Program      uint64
	Digest       hlo.Digest
	Verdict      hlodiff.Verdict
	Kinds        []hlodiff.Kind
}

// Comparison says what a point is compared with, and whether names alone rule out a verdict.
type Comparison struct {
	Base            Point
	Blocked, Hidden bool
}

// Plan returns the comparison of each step, and of the result.
func (o *Outline) Plan() []Comparison {
	var plan []Comparison
	for p := range o.End() + 1 {
		problem, hidden := o.obstacle(p)
		plan = append(plan, Comparison{Base: o.Base(p), Blocked: problem != "", Hidden: hidden})
	}
	return plan
}

// Record returns nil if some file could not be read, as it may be readable the next time.
func (v *Verdicts) Record() *Record {
	r := &Record{Opcodes: v.Opcodes, Compact: v.compact, Warnings: v.loadWarnings}
	for _, p := range v.Points() {
		s := v.Snapshot(p)
		if !s.Readable() && v.File(p) != nil {
			return nil
		}
		j := v.At(p)
		r.Points = append(r.Points, PointRecord{Instructions: s.Instructions, Program: s.Program, Digest: s.Digest, Verdict: j.Verdict, Kinds: j.Kinds})
	}
	return r
}

// Verdicts returns what [Judge] would, without reading a snapshot.
func (r *Record) Verdicts(o *Outline) *Verdicts {
	v := Unopened(o)
	v.Opened = true
	v.Opcodes = r.Opcodes
	v.compact = r.Compact
	v.loadWarnings = r.Warnings
	for k, p := range o.Points() {
		at := r.Points[k]
		v.snapshots[k] = Snapshot{Instructions: at.Instructions, Program: at.Program, Digest: at.Digest}
		if o.File(p) == nil {
			v.snapshots[k] = o.SnapshotOf(p, snapshot.Loaded{Err: snapshot.ErrMissing})
		}
		if p != Input {
			v.judgements[k] = v.judge(p, func() hlodiff.Outcome { return hlodiff.Outcome{Verdict: at.Verdict, Kinds: at.Kinds} })
		}
	}
	return v
}
