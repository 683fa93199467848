// Package memory says how much memory a program takes, what holds it at the
// peak, and which values share bytes.
package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts/buffers"
	"xladump/internal/format/bufferassign"
	"xladump/internal/history"
	"xladump/internal/query"
	"xladump/internal/session"
)

// NoOrigins means that the passes that introduced the buffers are not known.
const NoOrigins diag.Code = "no-origins"

// Groupings returns what the bytes at the peak can be divided by.
func Groupings() []query.By { return []query.By{query.ByLine, query.ByStack, query.ByScope} }

// Options say how much to find out.
type Options struct {
	Limit       int // entries of each list; 0 lists all
	By          query.By
	Sharing     bool
	SkipOrigins bool // do not find which pass introduced each buffer
}

// Report is one module's use of memory.
type Report struct {
	history.Identity
	Total     *int64 `json:"total_bytes"`     // all allocations, in all memory spaces; null with no buffer assignment
	Device    *int64 `json:"device_bytes"`    // the part of Total that has to fit the device
	Host      *int64 `json:"host_bytes"`      // the rest
	Confirmed bool   `json:"total_confirmed"` // XLA's own stated total is the same
	Fit
	Spaces []Space `json:"spaces"`
	Kinds  []Share `json:"kinds"`

	// PeakBytes is the sum of XLA's own list at its peak, which leaves out padding and counts the host's memory.
	PeakBytes *int64 `json:"peak_bytes"`
	// PeakAssignedBytes is the most assigned bytes that are live on the device at once. Bytes that values share count once.
	PeakAssignedBytes *int64  `json:"peak_assigned_bytes"`
	PeakAt            *Moment `json:"peak_at"`
	Live              []int64 `json:"live_bytes"` // at each place in the schedule

	// Buffers are those live at the peak, or without live ranges all of them; the largest first.
	Buffers        []Buffer `json:"buffers"`
	OmittedBuffers int      `json:"omitted_buffers"`
	// Rows divide the bytes live at the peak; the largest first.
	By          query.By `json:"by,omitempty"`
	Rows        []Row    `json:"rows"`
	OmittedRows int      `json:"omitted_rows"`

	Undonated        []Donatable `json:"undonated"`
	UndonatedBytes   int64       `json:"undonated_bytes"`
	OmittedUndonated int         `json:"omitted_undonated"`

	*Sharing
	// UnsplitDevices is the number of devices that the shapes are of together, before the partitioner. Otherwise it is 0.
	UnsplitDevices int64 `json:"unsplit_devices,omitzero"`
	// Shapes is what the text alone shows, where there is no buffer assignment.
	Shapes *Shapes   `json:"from_shapes,omitempty"`
	Notes  diag.List `json:"notes"`

	// Tree has the rows by stack under their callers, with subtotals.
	Tree *query.Node[Row] `json:"-"`
	// lacks says why the rows or the sharing that were asked for are absent.
	lacks error
}

// Space is the memory of one colour. 0 is the device's main memory.
type Space struct {
	Space int     `json:"space"`
	Host  bool    `json:"host"`
	Bytes int64   `json:"bytes"`
	Kinds []Share `json:"kinds"`
}

// Share is the allocations of one kind.
type Share struct {
	Kind        bufferassign.Kind `json:"kind"`
	Bytes       int64             `json:"bytes"`
	Allocations int               `json:"allocations"`
}

// Moment is a place in the schedule.
type Moment struct {
	Position    int    `json:"position"`
	Instruction string `json:"instruction"`
}

// Rank analyses each selected compilation, and puts those that take the most memory first.
// Rows or sharing are the answer here, so a module that cannot give them has none.
func Rank(ctx context.Context, s *session.Session, sel *session.Selection, options Options) (*session.Modules[*Report], error) {
	inFull := func(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
		report, err := Analyse(ctx, s, o, options)
		if err != nil {
			return nil, err
		}
		return report, report.lacks
	}
	modules, err := session.Each(ctx, s, sel, inFull, options)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(modules.Answers, func(a, b *Report) int { return cmp.Compare(b.AtLeast(), a.AtLeast()) })
	return modules, nil
}

// AtLeast returns the bytes on the device or, with no buffer assignment, those of the arguments and outputs there.
func (r *Report) AtLeast() int64 {
	if r.Device != nil {
		return *r.Device
	}
	return r.Shapes.ArgumentBytes + r.Shapes.OutputBytes - r.Shapes.AliasedBytes - r.Shapes.HostBytes
}

// Analyse returns as much as the dump can tell. Its notes say what is left out.
func Analyse(ctx context.Context, s *session.Session, o *history.Outline, options Options) (*Report, error) {
	a, err := s.Assignment(o)
	if diag.CodeOf(err) == buffers.NoAssignment {
		return fromShapes(ctx, s, o, options, err)
	}
	if err != nil {
		return nil, err
	}
	report := newReport(o, a)
	report.setFit(s.Device(o))
	result, unreadable := s.ProgramAt(ctx, o, o.End())
	if unreadable != nil {
		report.Notes.Add(diag.Warnf(history.UnreadableSnapshot, "Source lines, donation and dependences are not known: %v.", unreadable))
	}
	p := newProgram(result)
	live := a.Holders()
	if options.By == "" && report.Exceeds() && unreadable == nil && report.PeakAt != nil {
		options.By = query.ByLine
	}
	switch {
	case options.By == "":
	case unreadable != nil:
		report.lacks = fmt.Errorf("the %s of each buffer is not known: %w", options.By, unreadable)
	case report.PeakAt == nil:
		report.lacks = diag.Errorf(buffers.NoLiveRanges, "module %s has no live ranges, so its peak cannot be divided by %s. "+
			"Copy the file that ends in -live-range.txt along with the others", o.Selector, options.By)
	default:
		report.setRows(p, live, options)
	}

	live, report.OmittedBuffers = query.Top(live, options.Limit)
	for _, h := range live {
		report.Buffers = append(report.Buffers, p.buffer(h.Value))
	}
	if options.Sharing {
		report.Sharing = findSharing(a.Assignment, p, options.Limit)
	}
	if result != nil {
		report.setUndonated(undonated(result.Module, a.Assignment), options.Limit)
		if !options.SkipOrigins && len(o.Steps) > 0 {
			report.addOrigins(ctx, result)
		}
	}
	return report, ctx.Err()
}

func newReport(o *history.Outline, a *buffers.Assignment) *Report {
	report := &Report{
		Identity: o.Identity, Total: new(a.Total()), Device: new(a.DeviceBytes()), Host: new(a.HostBytes()), Confirmed: a.Confirmed,
		Kinds: shares(a.Allocations), PeakBytes: a.PeakBytes, Live: a.Live, Notes: slices.Clone(a.Notes),
	}
	bySpace := map[int][]*bufferassign.Allocation{}
	for _, allocation := range a.Allocations {
		bySpace[allocation.Space] = append(bySpace[allocation.Space], allocation)
	}
	for _, number := range slices.Sorted(maps.Keys(bySpace)) {
		space := Space{Space: number, Host: buffers.IsHostSpace(o.Backend, number), Kinds: shares(bySpace[number])}
		for _, share := range space.Kinds {
			space.Bytes += share.Bytes
		}
		report.Spaces = append(report.Spaces, space)
	}
	if peak, at := a.Peak(); peak != nil {
		report.PeakAssignedBytes = peak
		report.PeakAt = &Moment{at, a.Schedule[min(at, len(a.Schedule)-1)]}
	}
	return report
}

func shares(allocations []*bufferassign.Allocation) []Share {
	all := []Share{{Kind: bufferassign.Parameter}, {Kind: bufferassign.Output}, {Kind: bufferassign.Constant}, {Kind: bufferassign.Temporary}, {Kind: bufferassign.ThreadLocal}}
	for _, a := range allocations {
		share := &all[slices.IndexFunc(all, func(s Share) bool { return s.Kind == a.Kind })]
		share.Bytes += a.Size
		share.Allocations++
	}
	return all
}
