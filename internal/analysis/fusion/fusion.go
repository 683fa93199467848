// Package fusion says what was fused, what was not, and what is computed more than once.
package fusion

import (
	"cmp"
	"context"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/format/fusionlog"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/session"
)

// Report describes the fusions of one snapshot. Each list has its largest entry first.
type Report struct {
	history.Identity
	At         string      `json:"at"`
	Fusions    []Fusion    `json:"fusions"`
	Unfused    []Operation `json:"unfused"`
	Duplicated []Duplicate `json:"duplicated"`
	// DuplicatedLines groups Duplicated by source line.
	DuplicatedLines []DuplicatedLine `json:"duplicated_lines"`
	Counts          Counts           `json:"counts"`
	// Copies counts the instructions that repeat another's work, and Fused all that fusions hold.
	Copies int `json:"duplicate_instructions"`
	Fused  int `json:"fused_instructions"`
	// Bytes is what the whole program reads and writes.
	Bytes float64   `json:"bytes"`
	Notes diag.List `json:"notes"`

	// Apart has the kernels that were kept from their users for more than a routine reason.
	Apart []Apart `json:"-"`
}

// Counts are the lengths of a report's lists before any limit.
type Counts struct {
	Fusions         int `json:"fusions"`
	Unfused         int `json:"unfused"`
	Duplicated      int `json:"duplicated"`
	DuplicatedLines int `json:"duplicated_lines"`
	Apart           int `json:"-"`
}

// Traffic is the memory that a kernel touches.
type Traffic struct {
	// BytesIn and BytesOut are the whole of its operands and of its result.
	BytesIn  int64 `json:"bytes_in"`
	BytesOut int64 `json:"bytes_out"`
	// Read and Written are what one execution really touches, which for a slice or an update is less.
	Read       float64 `json:"bytes_read"`
	Written    float64 `json:"bytes_written"`
	Executions float64 `json:"executions"`
	// Moved is all of that in one run of the program. A fusion inside another moves none of its own.
	Moved float64 `json:"bytes_moved"`
}

func trafficOf(in hlo.Instr, e *costmodel.Estimate) Traffic {
	t := Traffic{BytesIn: bytesIn(in), BytesOut: in.ResultShape().Bytes(), Executions: e.Executions(in), Moved: moved(in, e)}
	t.Read, t.Written = e.Traffic(in)
	return t
}

func moved(in hlo.Instr, e *costmodel.Estimate) float64 {
	if in.IsFused() {
		return 0
	}
	return e.Once(in).Bytes * e.Executions(in)
}

// Fusion is one fusion instruction.
type Fusion struct {
	Name         string        `json:"name"`
	Kind         string        `json:"kind"`
	Computation  string        `json:"computation"` // that holds it
	Nested       bool          `json:"nested"`      // it lies inside another fusion
	Shape        string        `json:"shape"`
	Instructions int           `json:"instructions"` // without its parameters
	Operations   []OpcodeCount `json:"operations"`   // the costliest first, without those that only rearrange
	Traffic
	Sources []string `json:"sources"` // its own line, then the others in it, the most frequent first
	// KeptApart says why it was not fused into its users, if the dump records that.
	KeptApart *fusionlog.Refusal `json:"kept_apart"`
}

// Operation is an instruction outside all fusions that reads and writes memory.
type Operation struct {
	Name   string `json:"name"`
	Opcode string `json:"opcode"`
	Target string `json:"target,omitempty"` // of a custom-call
	Shape  string `json:"shape"`
	Traffic
	Source    string             `json:"source,omitempty"`
	KeptApart *fusionlog.Refusal `json:"kept_apart"`
}

// Options say which snapshot to describe.
type Options struct {
	Step  string // as [session.Session.PointAt] reads it
	Limit int    // entries of each list; 0 lists all
}

// Analyse describes the fusions of a snapshot.
func Analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	p, err := s.Program(ctx, o, options.Step)
	if err != nil {
		return nil, err
	}
	m := p.Module
	go p.Cost() // beside the search for duplicates, which needs it only at its end
	duplicates := Duplicates(p)
	e := p.Cost()
	report := &Report{Identity: o.Identity, At: p.Snapshot(), Bytes: e.Total.Bytes}
	var fusions, unfused []hlo.Instr
	for in := range m.All() {
		switch {
		case isFusion(in):
			fusions = append(fusions, in)
		case in.IsFused() && in.Op() != hlo.Parameter:
			report.Fused++
		case runsAlone(m, in.Computation()) && touchesMemory(in):
			unfused = append(unfused, in)
		}
	}
	refusals, unread := keptApart(ctx, s, p)
	report.Apart, report.Counts.Apart = worthKnowing(p, refusals, options.Limit)
	for _, in := range mostMoved(fusions, e, options.Limit) {
		f := describe(p, in)
		f.KeptApart = refusals[in]
		report.Fusions = append(report.Fusions, f)
	}
	for _, in := range mostMoved(unfused, e, options.Limit) {
		report.Unfused = append(report.Unfused, Operation{
			in.Name(), in.Opcode(), in.Target(), string(in.ResultShape().Plain()), trafficOf(in, e), p.LineName(in), refusals[in],
		})
	}
	lines := ByLine(duplicates)
	for _, d := range duplicates {
		report.Copies += d.extra
	}
	report.Counts = Counts{len(fusions), len(unfused), len(duplicates), len(lines), report.Counts.Apart}
	report.Duplicated, _ = query.Top(duplicates, options.Limit)
	report.DuplicatedLines, _ = query.Top(lines, options.Limit)
	report.Notes = e.Doubts(func(f costmodel.Figures) float64 { return f.Bytes }, p.LineName)
	report.Notes.Add(unread...)
	if slices.ContainsFunc(duplicates, func(d Duplicate) bool { return d.Rounds }) {
		report.Notes.Add(diag.Notef(MayRound, "Two copies of a floating-point value can round differently."))
	}
	return report, nil
}

// MayRound means that a floating-point value is computed more than once, and the copies can round differently.
const MayRound diag.Code = "copies-may-differ"

func isFusion(in hlo.Instr) bool { return in.Is(hlo.Fusion) && len(in.Callees()) == 1 }

func mostMoved(kernels []hlo.Instr, e *costmodel.Estimate, limit int) []hlo.Instr {
	slices.SortStableFunc(kernels, func(a, b hlo.Instr) int { return cmp.Compare(moved(b, e), moved(a, e)) })
	kernels, _ = query.Top(kernels, limit)
	return kernels
}

// runsAlone reports whether a computation's instructions are scheduled one by
// one, unlike those of a reduction's or a sort's scalar function.
func runsAlone(m *hlo.Module, computation int) bool {
	call, called := m.Caller(computation)
	return !called || call.Role.Scheduled()
}

func touchesMemory(in hlo.Instr) bool { return in.Phase().Begins() && !in.Has(hlo.Free|hlo.Runs) }
