package estimated

import (
	"cmp"
	"slices"

	"xladump/internal/hlo"
)

// Timeline is when each thing happens in an estimated run. Every run of a computation takes the
// same course, so it is there once, however often it runs: the size is that of the program's text.
type Timeline struct {
	Tracks []*Track // the entry's first, and each after one that repeats it
}

// Track is one run of a computation, or one turn of a loop. Its times count from its own start.
type Track struct {
	Seconds float64
	Runs    float64 // in one run of the module
	First   float64 // when it first starts in that
	Loops   int     // that are around it then
	// Stretches of one activity and one link are in order, and do not overlap.
	Stretches []Stretch
	Repeats   []Repeat // in order
}

// Repeat is another track, run some times back to back.
type Repeat struct {
	Begin float64
	Times float64
	Track int
}

// Activity is what happens in a stretch.
type Activity uint8

// The activities. At each moment the device either computes or waits.
const (
	Looping Activity = iota
	Computing
	Waiting // for the transfer that is the stretch's instruction
	Transferring
	// Finishing is the rest of a transfer that a loop's previous turn started.
	Finishing
)

// Stretch is a time in which one instruction does one thing.
type Stretch struct {
	Activity   Activity
	Instr      hlo.Instr
	Begin, End float64
	// Seconds is less than the stretch only for a transfer that shares its link with those of a call.
	Seconds float64
	Bound   Bound   // of a kernel
	Link    string  // of a transfer, with its direction
	Exposed float64 // the part of a transfer that is waited for
	Turns   float64 // of a loop, or 0 if they are not known, so that it counts once
}

// Timeline lays the run out in time.
func (t *Time) Timeline() *Timeline {
	l := &layout{time: t, tracks: map[int]int{}}
	l.trackOf(t.schedule.m.Entry, 0, 0)
	return &l.Timeline
}

type layout struct {
	Timeline
	time   *Time
	tracks map[int]int // by computation
}

func (l *layout) add(track *Track) int {
	l.Tracks = append(l.Tracks, track)
	return len(l.Tracks) - 1
}

// trackOf returns the track of a computation, which it lays out if this is its first run.
func (l *layout) trackOf(computation int, first float64, loops int) int {
	if index, known := l.tracks[computation]; known {
		return index
	}
	plan := l.time.schedule.plans[computation]
	run := l.time.played[computation]
	track := &Track{Seconds: run.seconds, Runs: run.runs, First: first, Loops: loops}
	index := l.add(track)
	l.tracks[computation] = index
	kernels := run.kernels
	for k, step := range plan.steps {
		switch begin := run.begins[k]; step.action {
		case runKernel:
			kernel := kernels[0]
			kernels = kernels[1:]
			track.put(Stretch{Activity: Computing, Instr: step.in, Begin: begin, End: begin + kernel.seconds, Seconds: kernel.seconds, Bound: kernel.bound})
		case runCallee:
			l.addCall(track, step.in, begin)
		default:
		}
	}
	track.addTrips(plan, run)
	return index
}

func (l *layout) addCall(track *Track, in hlo.Instr, begin float64) {
	calls := callsOf(in, l.time.played, false)
	if in.Op() == hlo.While && len(calls) == 2 {
		l.addLoop(track, in, calls, begin)
		return
	}
	for _, c := range calls {
		begin = l.repeat(track, c.callee, begin)
	}
}

// addLoop repeats a turn, which is the condition and then the body. The test that ends the loop comes after the last.
func (l *layout) addLoop(track *Track, loop hlo.Instr, calls []call, begin float64) {
	callee, _ := loop.Callee(hlo.LoopBody)
	at := slices.IndexFunc(calls, func(c call) bool { return c.callee == callee })
	body := calls[max(at, 0)]
	condition := calls[1-max(at, 0)]
	seconds := l.time.played[condition.callee].seconds + l.time.played[body.callee].seconds
	end := begin + float64(body.times*seconds)
	if end > begin {
		turn := &Track{Seconds: seconds, Runs: track.Runs * body.times, First: track.First + begin, Loops: track.Loops + 1}
		track.Repeats = append(track.Repeats, Repeat{begin, body.times, l.add(turn)})
		l.repeat(turn, body.callee, l.repeat(turn, condition.callee, 0))
		trips, _ := loop.TripCount()
		track.put(Stretch{Activity: Looping, Instr: loop, Begin: begin, End: end, Seconds: end - begin, Turns: float64(trips)})
	}
	if condition.times > body.times {
		l.repeat(track, condition.callee, end)
	}
}

// repeat runs a computation once, and returns when it ends.
func (l *layout) repeat(track *Track, computation int, begin float64) float64 {
	seconds := l.time.played[computation].seconds
	if seconds > 0 {
		track.Repeats = append(track.Repeats, Repeat{begin, 1, l.trackOf(computation, track.First+begin, track.Loops)})
	}
	return begin + seconds
}

func (t *Track) addTrips(plan *plan, run *played) {
	var waits []Stretch
	var finished [lanes]float64
	for k, trip := range run.trips {
		in := plan.transfers[k].in
		link := trip.link + [lanes]string{toHostLane: " to host", fromHostLane: " from host", memoryLane: " copies"}[trip.lane]
		t.put(Stretch{Activity: Transferring, Instr: in, Begin: trip.began, End: trip.ended, Seconds: trip.seconds - trip.carried, Link: link, Exposed: trip.exposed})
		t.put(Stretch{Activity: Finishing, Instr: in, Begin: finished[trip.lane], End: finished[trip.lane] + trip.carried, Seconds: trip.carried, Link: link})
		finished[trip.lane] += trip.carried
		waits = append(waits, Stretch{Activity: Waiting, Instr: in, Begin: trip.ended - trip.exposed, End: trip.ended, Seconds: trip.exposed})
	}
	slices.SortStableFunc(waits, func(a, b Stretch) int { return cmp.Compare(a.End, b.End) })
	for _, wait := range waits {
		t.put(wait)
	}
}

// put leaves out what takes no time.
func (t *Track) put(s Stretch) {
	if s.Seconds > 0 && s.End > s.Begin {
		t.Stretches = append(t.Stretches, s)
	}
}
