package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xladump/internal/analysis/collective"
	"xladump/internal/facts/estimated"
	"xladump/internal/hlo"
)

// Schedule is a run as rows of bars over time.
type Schedule struct {
	Rows   []ScheduleRow `json:"rows"`
	Tracks []Track       `json:"tracks"` // the first is the whole run
	// WorstWait is a moment in the wait that takes most in all, or nil if the device never waits.
	WorstWait *float64 `json:"worst_wait,omitzero"`
}

// ScheduleRow is a row of bars.
type ScheduleRow struct {
	Title string `json:"title"`
	Kind  string `json:"kind"` // loop, work, wait or transfer
}

// Track is a part of a run, which others can repeat. Its times count from its own start.
type Track struct {
	Seconds float64  `json:"seconds"`
	Bars    [][]Bar  `json:"bars"` // by row, in order
	Repeats []Repeat `json:"repeats"`
}

// Repeat is another track, run some times back to back.
type Repeat struct {
	Begin float64 `json:"begin"`
	Times float64 `json:"times"`
	Track int     `json:"track"`
}

// Bar is a time in which an instruction does one thing.
type Bar struct {
	Instruction string  `json:"instruction"`
	Begin       float64 `json:"begin"`
	End         float64 `json:"end"`
	// Idle is the part of the bar in which its link serves other transfers.
	Idle   float64 `json:"idle,omitzero"`
	Turns  float64 `json:"turns,omitzero"`
	Remark string  `json:"remark"`
}

// deepestLoop is how many rows of loops there are at most. Deeper loops are drawn out too, but not named.
const deepestLoop = 3

// rowKey tells rows apart, and orders them.
type rowKey struct {
	activity estimated.Activity
	loops    int
	link     string
}

func rowOf(track *estimated.Track, s estimated.Stretch) (key rowKey, drawn bool) {
	if s.Activity == estimated.Looping {
		return rowKey{loops: track.Loops}, track.Loops < deepestLoop
	}
	return rowKey{activity: s.Activity, link: s.Link}, true
}

func (k rowKey) row() ScheduleRow {
	return [...]ScheduleRow{
		estimated.Looping:      {strings.Repeat("inner ", min(k.loops, 1)) + "loops", "loop"},
		estimated.Computing:    {"computes", "work"},
		estimated.Waiting:      {"waits", "wait"},
		estimated.Transferring: {k.link, "transfer"},
		estimated.Finishing:    {k.link + ", from the last turn", "transfer"},
	}[k.activity]
}

// rowKeys returns the loops, the device and then its links. The device's two rows are always there.
func rowKeys(t *estimated.Timeline) []rowKey {
	keys := []rowKey{{activity: estimated.Computing}, {activity: estimated.Waiting}}
	for _, track := range t.Tracks {
		for _, s := range track.Stretches {
			if key, drawn := rowOf(track, s); drawn && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, func(a, b rowKey) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.link), strings.ToLower(b.link)), cmp.Compare(a.link, b.link), cmp.Compare(a.activity, b.activity), cmp.Compare(a.loops, b.loops))
	})
	return keys
}

// NewSchedule puts a timeline in rows. lineOf returns an instruction's source line, or "".
func NewSchedule(t *estimated.Timeline, lineOf func(hlo.Instr) string) *Schedule {
	keys := rowKeys(t)
	schedule := &Schedule{}
	for _, key := range keys {
		schedule.Rows = append(schedule.Rows, key.row())
	}
	var worst float64
	for _, track := range t.Tracks {
		laid := Track{Seconds: track.Seconds, Bars: make([][]Bar, len(keys))}
		for _, r := range track.Repeats {
			laid.Repeats = append(laid.Repeats, Repeat(r))
		}
		for _, s := range track.Stretches {
			if key, drawn := rowOf(track, s); drawn {
				row := &laid.Bars[slices.Index(keys, key)]
				*row = append(*row, barOf(s, track.Runs, lineOf(s.Instr)))
			}
			if s.Activity == estimated.Waiting && s.Seconds*track.Runs > worst {
				worst = s.Seconds * track.Runs
				schedule.WorstWait = new(track.First + (s.Begin+s.End)/2)
			}
		}
		schedule.Tracks = append(schedule.Tracks, laid)
	}
	return schedule
}

func barOf(s estimated.Stretch, runs float64, line string) Bar {
	const rounding = 1e-6
	bar := Bar{Instruction: s.Instr.Name(), Begin: s.Begin, End: s.End, Turns: s.Turns, Remark: doing(s)}
	if idle := 1 - s.Seconds/(s.End-s.Begin); idle > rounding {
		bar.Idle = idle
		bar.Remark += "; it shares the link meanwhile"
	}
	if runs > 1 {
		bar.Remark += fmt.Sprintf("; %s times in a run, %s in all", quantity(runs), elapsed(runs*s.Seconds))
	}
	if line != "" {
		bar.Remark += "; " + line
	}
	return bar
}

func doing(s estimated.Stretch) string {
	took := elapsed(s.Seconds)
	switch {
	case s.Activity == estimated.Looping && s.Turns == 0:
		return "turns an unknown number of times, and is drawn as one turn of " + took
	case s.Activity == estimated.Looping:
		return fmt.Sprintf("takes %s: %s × %s", took, quantity(s.Turns), elapsed(s.Seconds/s.Turns))
	case s.Activity == estimated.Computing:
		return fmt.Sprintf("takes %s, bound by %s", took, s.Bound)
	case s.Activity == estimated.Waiting:
		return "keeps the device waiting for " + took
	case s.Activity == estimated.Finishing:
		return "goes on from the loop's previous turn for " + took
	case s.Exposed == 0:
		return "takes " + took + ", all hidden"
	}
	return fmt.Sprintf("takes %s, of which %s is exposed", took, elapsed(s.Exposed))
}

// schedule draws when the device computes, sends and waits, or says why it cannot. It draws nothing unless that was asked for.
func (w *Writer) schedule(r *collective.Report) {
	t := r.Timeline
	switch {
	case t == nil:
	case t.Timeline == nil:
		w.heading("No timeline")
		w.paragraph("", words(w.Wording(t.Why)))
	case t.Tracks[0].Seconds > 0:
		w.heading("One run on %s, as estimated", r.Device.Name)
		w.Draw(Block{Kind: Timeline, Schedule: NewSchedule(t.Timeline, t.LineOf)})
	}
}
