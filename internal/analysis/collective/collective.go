// Package collective lists what devices send to each other, and along which axes of the user's mesh.
package collective

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/device"
	"xladump/internal/facts/estimated"
	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// Options say which snapshot to look at.
type Options struct {
	Step  string // as [session.Session.PointAt] reads it
	Limit int    // of the collectives; 0 for none
	// Timeline also lays the whole run out in time.
	Timeline bool
}

// Report is what one device sends in one run of a module. Each list has the longest wait first, and then the most bytes.
type Report struct {
	history.Identity
	At        string      `json:"at"`
	Mesh      null.String `json:"mesh"`
	SentBytes float64     `json:"sent_bytes"`
	// SynchronousBytes is the part of SentBytes that nothing overlaps, or null before there is a schedule.
	SynchronousBytes *float64       `json:"synchronous_sent_bytes"`
	Device           *device.Device `json:"device"`
	estimated.Times                 // of all transfers together, hidden or not
	Exact            bool           `json:"exact"`
	Axes             []AxisTotal    `json:"by_axes"`
	Collectives      []Collective   `json:"collectives"`
	LeftOut          int            `json:"collectives_left_out"`
	Notes            diag.List      `json:"notes"`
	// UnsplitDevices is set before the partitioner, where only the collectives that the user wrote are there.
	UnsplitDevices int64 `json:"unsplit_devices,omitzero"`

	// Repeats sums up each set of collectives that differ only in their names, as those of unrolled layers do, under the first name.
	Repeats        []Collective `json:"-"`
	RepeatsLeftOut int          `json:"-"`
	Timeline       *Timeline    `json:"-"` // nil unless it is asked for
}

// Collective is one collective operation.
type Collective struct {
	Name string `json:"name"`
	Likeness
	Span
	Executions float64  `json:"executions"`
	SentBytes  float64  `json:"sent_bytes"`        // by one device, over all executions
	Sources    []string `json:"sources,omitempty"` // of all that it combines, if they are several
	Scope      string   `json:"scope,omitempty"`
	Phase      string   `json:"phase"`
	Timing
	// Synchronous says that no work lies between its start and its done. It is null before there is a schedule.
	Synchronous *bool `json:"synchronous"`
}

// Likeness is what the same collective has in common from layer to layer.
type Likeness struct {
	Kind     string      `json:"kind"`
	Operands []string    `json:"operands"` // their shapes
	Source   null.String `json:"source"`
	source.Inference
	IntroducedBy null.String      `json:"introduced_by"`
	Between      *history.Between `json:"between,omitempty"`
}

// AxisTotal is all that is sent within one kind of group.
type AxisTotal struct {
	Span
	Collectives int     `json:"collectives"`
	SentBytes   float64 `json:"sent_bytes"`
	Timing
}

// Analyse lists the collectives of one snapshot.
func Analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	p, err := s.Program(ctx, o, options.Step)
	if err != nil {
		return nil, err
	}
	report := &Report{Identity: o.Identity, At: p.Snapshot(), Exact: true, UnsplitDevices: p.UnsplitDevices(), Notes: p.Unpartitioned()}
	found := communicating(p.Module)
	if p.Scheduled {
		report.SynchronousBytes = new(0.0)
	}
	if len(found) == 0 {
		if d := s.Device(o); d.HasSpeed() && report.UnsplitDevices == 0 {
			report.Device = d
			report.Times = estimated.Span{}.Times()
		}
		return report, nil
	}
	e := p.Cost()
	found = slices.DeleteFunc(found, func(in hlo.Instr) bool {
		return e.Executions(in) == 0 || in.Collective() == "" && e.Once(in).SentBytes == 0 && !in.Communicates()
	})
	doubts := e.Doubts(func(f costmodel.Figures) float64 { return f.SentBytes }, p.LineName)
	report.SentBytes = e.Total.SentBytes
	report.Exact = len(doubts) == 0

	trails := p.Origins(ctx, lineage.Request{Instrs: found, Merges: true})
	spans := newSpans(ctx, s, o, p.Module)
	for _, in := range found {
		report.Collectives = append(report.Collectives, describe(p, in, spans.of(in), trails.Of(in)))
	}
	report.addTime(p, s.Device(o), found, options.Timeline)
	report.Mesh = spans.describeMeshes()
	report.summarise(options.Limit)
	report.Notes.Add(slices.Concat(doubts, trails.Notes, spans.notes())...)
	report.Notes = report.Notes.About(o.Selector)
	return report, ctx.Err()
}

// communicating returns the instructions that may send something. A receive is the other end of a send.
func communicating(m *hlo.Module) []hlo.Instr {
	var found []hlo.Instr
	for in := range m.All() {
		if kind := in.Collective(); kind != "" && kind != hlo.Recv || in.Routine() == hlo.PallasKernel || in.Communicates() {
			found = append(found, in)
		}
	}
	return found
}

func describe(p *facts.Program, in hlo.Instr, span Span, trail *lineage.Trail) Collective {
	var shapes []string
	for _, operand := range in.Payload() {
		shapes = append(shapes, string(operand.Shape().Plain()))
	}
	place := p.Places().Place(in)
	origin := trail.Outcome()
	return Collective{
		Name: in.Name(), Span: span, Executions: p.Cost().Executions(in), SentBytes: p.Cost().Counted(in).SentBytes,
		Scope: place.Scope, Phase: place.Key(query.ByPhase), Sources: p.Sources(in, trail),
		Likeness: Likeness{
			Kind: string(cmp.Or(in.Collective(), in.Op())), Operands: shapes, IntroducedBy: origin.Pass(), Between: origin.Between(),
			Source: null.String(place.Line.String()), Inference: place.Line.Inference(),
		},
	}
}

func (r *Report) summarise(limit int) {
	slices.SortStableFunc(r.Collectives, func(a, b Collective) int {
		return cmp.Or(byWait(a.Times, b.Times), cmp.Compare(b.SentBytes, a.SentBytes))
	})
	r.Axes, _ = query.Query[Collective, string, AxisTotal]{
		Key: func(c Collective) string { return fmt.Sprint(c.Span, c.Link, c.Hosts) },
		New: func(_ string, c Collective) AxisTotal { return AxisTotal{Span: c.Span} },
		Add: func(total *AxisTotal, c Collective) {
			total.Collectives++
			total.SentBytes += c.SentBytes
			total.add(c.Timing)
		},
		Order: func(a, b AxisTotal) int {
			return cmp.Or(byWait(a.Times, b.Times), cmp.Compare(b.SentBytes, a.SentBytes))
		},
	}.Run(slices.Values(r.Collectives))

	r.Repeats, r.RepeatsLeftOut = query.Query[Collective, string, Collective]{
		Key: func(c Collective) string {
			return fmt.Sprintln(c.Span, c.Kind, c.Operands, c.Source, c.IntroducedBy, c.Between, c.IsSynchronous())
		},
		New: func(_ string, c Collective) Collective {
			return Collective{Name: c.Name, Likeness: c.Likeness, Span: c.Span, Synchronous: c.Synchronous}
		},
		Add: func(sum *Collective, c Collective) {
			sum.Executions += c.Executions
			sum.SentBytes += c.SentBytes
			sum.add(c.Timing)
		},
		Order: func(a, b Collective) int {
			return cmp.Or(byWait(a.Times, b.Times), cmp.Compare(b.SentBytes, a.SentBytes))
		},
		Limit: limit,
	}.Run(slices.Values(r.Collectives))

	r.Collectives, r.LeftOut = query.Top(r.Collectives, limit)
}
