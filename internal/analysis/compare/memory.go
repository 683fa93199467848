package compare

import (
	"cmp"
	"context"
	"slices"

	"xladump/internal/analysis/memory"
	"xladump/internal/facts/buffers"
	"xladump/internal/session"
)

// MemoryChange says what is behind a change in the device's memory.
type MemoryChange struct {
	// AtPeak says that the lines divide the peak. Where that does not account for the change, they divide all allocations.
	AtPeak bool         `json:"at_peak"`
	Lines  []MemoryLine `json:"lines"` // the largest change first
}

// MemoryLine is a source line that holds more or less memory.
type MemoryLine struct {
	Key    string `json:"key"`
	A      int64  `json:"a"`
	B      int64  `json:"b"`
	Change int64  `json:"change"`
	// Largest is the line's largest buffer on the side where it holds more.
	Largest string `json:"largest"`
	Shape   string `json:"shape"`
}

// memoryChange returns nil if the device's memory is the same, or is not known on a side.
func memoryChange(ctx context.Context, s *session.Session, a, b Side) (*MemoryChange, error) {
	x, errA := s.Assignment(a.Outline)
	y, errB := s.Assignment(b.Outline)
	if errA != nil || errB != nil {
		return nil, ctx.Err() // the figures already have a note that says why
	}
	allocated := magnitude(y.DeviceBytes() - x.DeviceBytes())
	var peak int64
	peakA, _ := x.Peak()
	peakB, _ := y.Peak()
	if peakA != nil && peakB != nil {
		peak = magnitude(*peakB - *peakA)
	}
	if allocated == 0 && peak == 0 {
		return nil, nil
	}
	change := &MemoryChange{AtPeak: peak > allocated/2}
	holders := (*buffers.Assignment).AllHolders
	if change.AtPeak {
		holders = (*buffers.Assignment).Holders
	}
	before, err := memory.ByLine(ctx, s, a.Outline, holders(x))
	if err != nil {
		return nil, err
	}
	after, err := memory.ByLine(ctx, s, b.Outline, holders(y))
	if err != nil {
		return nil, err
	}
	change.Lines = changedMemory(before, after)
	return change, nil
}

// changedMemory subtracts two divisions of memory. It leaves out changes of under a hundredth of the largest.
func changedMemory(before, after []memory.Row) []MemoryLine {
	was := map[string]memory.Row{}
	for _, row := range before {
		was[row.Key] = row
	}
	now := map[string]memory.Row{}
	for _, row := range after {
		now[row.Key] = row
	}
	dropUnchanged(before, after, was, now)
	var lines []MemoryLine
	for key, row := range was {
		lines = append(lines, newMemoryLine(key, row, now[key]))
		delete(now, key)
	}
	for key, row := range now {
		lines = append(lines, newMemoryLine(key, memory.Row{}, row))
	}
	if len(lines) == 0 {
		return nil
	}
	slices.SortFunc(lines, func(x, y MemoryLine) int {
		return cmp.Or(cmp.Compare(magnitude(y.Change), magnitude(x.Change)), cmp.Compare(x.Key, y.Key))
	})
	negligible := magnitude(lines[0].Change) / 100
	return slices.DeleteFunc(lines, func(l MemoryLine) bool { return magnitude(l.Change) <= negligible })
}

// dropUnchanged takes out the lines that hold the same, also under another number, as all do below an edit.
func dropUnchanged(before, after []memory.Row, was, now map[string]memory.Row) {
	type holding struct {
		file, shape string
		bytes       int64
	}
	holdingOf := func(row memory.Row) holding { return holding{fileOf(row.Key), row.Shape, row.Bytes} }
	earlier := map[holding][]string{}
	for _, row := range before {
		if now[row.Key].Bytes == row.Bytes {
			delete(was, row.Key)
			delete(now, row.Key)
		} else if fileOf(row.Key) != "" {
			earlier[holdingOf(row)] = append(earlier[holdingOf(row)], row.Key)
		}
	}
	for _, row := range after {
		keys := earlier[holdingOf(row)]
		if _, differs := now[row.Key]; differs && len(keys) > 0 {
			delete(was, keys[0])
			delete(now, row.Key)
			earlier[holdingOf(row)] = keys[1:]
		}
	}
}

func newMemoryLine(key string, a, b memory.Row) MemoryLine {
	more := b
	if a.Bytes > b.Bytes {
		more = a
	}
	return MemoryLine{key, a.Bytes, b.Bytes, b.Bytes - a.Bytes, more.Largest, more.Shape}
}

func magnitude(n int64) int64 { return max(n, -n) }
