// Package buffers reads a result's buffer assignment, and works out which bytes are live when.
package buffers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/format/bufferassign"
	"xladump/internal/format/hloproto"
	"xladump/internal/history"
)

// The diagnostics of this package.
const (
	// NoAssignment means that the dump does not say how XLA laid out the module's memory, so there is no total or peak.
	NoAssignment diag.Code = "no-buffer-assignment"
	// DerivedRanges means that the dump is made of protos, so xladump worked out from the schedule when each buffer is in use.
	DerivedRanges diag.Code = "derived-live-ranges"
	// NoLiveRanges means that the dump does not say when each buffer is in use, so the peak is not known.
	NoLiveRanges diag.Code = "no-live-ranges"
	// UnconfirmedTotal means that the dump lacks XLA's own total of the memory, so a truncated buffer assignment would go
	// unnoticed.
	UnconfirmedTotal diag.Code = "unconfirmed-total"
)

// Assignment is a buffer assignment, with the bytes in use over its schedule.
type Assignment struct {
	*bufferassign.Assignment
	Live  []int64 // on the device, at each place in the schedule; nil without live ranges
	Notes diag.List

	backend filename.Backend
}

// Peak returns the most bytes that are live on the device at once, and the first place where they are. Without live ranges it returns nil.
func (a *Assignment) Peak() (bytes *int64, at int) {
	if a.Live == nil {
		return nil, 0
	}
	peak := slices.Max(a.Live)
	return &peak, slices.Index(a.Live, peak)
}

// Read reads a module's buffer assignment, and no snapshot. Missing live ranges are only a note.
func Read(o *history.Outline) (*Assignment, error) {
	file := o.Files.BufferAssignment
	text := ""
	err := hloproto.ErrNoAssignment
	if file != nil {
		text, err = file.ReadAll()
	}
	if errors.Is(err, hloproto.ErrNoAssignment) {
		why := "XLA writes it beside the result; copy that file along with the others"
		if o.Stopped != nil {
			why = o.Stopped.String()
		}
		return nil, diag.Errorf(NoAssignment, "module %s has no buffer assignment (a file that ends in -buffer-assignment.txt): %s", o.Selector, why)
	}
	if err != nil {
		return nil, err
	}
	a, err := bufferassign.Parse(text)
	if err == nil && !a.Confirmed && o.Files.MemoryReport != nil {
		usage, _ := o.Files.MemoryReport.ReadAll() // without it the total stays unconfirmed, and a note says so
		err = a.Confirm(usage)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; copy or dump it again", file.Base, err)
	}
	var notes diag.List
	if !a.Confirmed {
		notes.Add(diag.Notef(UnconfirmedTotal, "No total of XLA's own confirms this one, so a truncated file would pass unseen. "+
			"XLA states it in the file that ends in -memory-usage-report.txt."))
	}
	if err := readLiveRanges(a, o.Files, text); err != nil {
		notes.Add(diag.Notef(NoLiveRanges, "The live ranges are missing (%v), so the peak is not known and the buffers "+
			"are the largest of all. Newer versions write them to a file that ends in -live-range.txt.", err))
	}
	if a.Derived {
		notes.Add(diag.Notef(DerivedRanges, "A proto holds no live ranges, so these are worked out from its schedule by XLA's rules."))
	}
	assignment := &Assignment{Assignment: a, Notes: notes, backend: o.Backend}
	assignment.Live = assignment.liveBytes()
	return assignment, nil
}

// readLiveRanges reads their own file, or else the assignment's text.
func readLiveRanges(a *bufferassign.Assignment, files *dump.Compilation, text string) error {
	if files.LiveRange != nil {
		own, err := files.LiveRange.ReadAll()
		if err != nil {
			return err
		}
		text = own
	}
	if err := a.ParseLiveRanges(text); err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(files.LiveRange, files.BufferAssignment).Base, err)
	}
	// XLA ends a constant's range at its last use, but nothing ever reuses its allocation.
	for _, allocation := range a.Allocations {
		for _, v := range allocation.Values {
			if allocation.Kind == bufferassign.Constant {
				v.Start = 0
				v.End = len(a.Schedule)
				v.HasRange = true
			}
		}
	}
	return nil
}
