package estimated

import (
	"sync"

	"xladump/internal/facts/device"
	"xladump/internal/hlo"
)

// Time is one run of a module on one device.
type Time struct {
	Device  *device.Device
	Seconds float64
	// Exposed is the part of Seconds that the device spends waiting for collectives and transfers.
	Exposed float64

	schedule  *Schedule
	played    []*played
	parts     [][]Part // by computation and position
	transfers map[hlo.Instr]Transfer
}

// Part is a kernel's share of the run, over all its executions. A transfer's is the time that it is waited for.
type Part struct {
	Seconds float64
	Exposed float64
	Bound   Bound // "" for what is neither kernel nor transfer
}

// Transfer is a collective or a copy, over all its executions.
type Transfer struct {
	Seconds float64 // hidden or not
	Exposed float64
	Link    string // the name of the slowest link on its way
	Hosts   int64  // that its widest group spans
}

// Of returns the part of an instruction. A fusion has that of all in it, and a loop or a call has none of its own.
func (t *Time) Of(in hlo.Instr) Part {
	if parts := t.parts[in.Computation()]; parts != nil {
		return parts[in.Position()]
	}
	return Part{}
}

// Kernels yields the instructions that have a part, in print order. The parts add up to the whole.
func (t *Time) Kernels(yield func(hlo.Instr, Part) bool) {
	for c, parts := range t.parts {
		for position, part := range parts {
			if part.Bound != "" && !yield(t.schedule.m.At(c, position), part) {
				return
			}
		}
	}
}

// Transfer returns the time of a collective, also of one inside a fusion.
func (t *Time) Transfer(in hlo.Instr) Transfer { return t.transfers[in] }

// played is one run of a computation.
type played struct {
	usage
	kernels []duration // in the order of the plan's steps
	begins  []float64  // of each step
	trips   []trip
	calls   []call
	runs    float64 // in one run of the module
	exposed float64
}

type call struct {
	callee int
	times  float64
}

// On plays the schedule on a device. A loop with no trip count turns once, and a conditional takes its slowest branch.
func (s *Schedule) On(d *device.Device) *Time {
	all := s.playAll(d, false)
	t := &Time{Device: d, schedule: s, played: all, parts: make([][]Part, len(s.plans)), transfers: map[hlo.Instr]Transfer{}}
	all[s.m.Entry].runs = 1
	for c := range s.m.TopDown() {
		if all[c] == nil {
			continue
		}
		for _, call := range all[c].calls {
			all[call.callee].runs = min(all[call.callee].runs+float64(all[c].runs*call.times), hlo.MaxSize)
		}
		t.book(s.plans[c], all[c])
	}
	for _, part := range t.Kernels {
		t.Seconds += part.Seconds
		t.Exposed += part.Exposed
	}
	return t
}

// playAll plays each computation once, the callees first. With least, what the text leaves open is as short as it can be.
func (s *Schedule) playAll(d *device.Device, least bool) []*played {
	p := &pricer{device: d, cost: s.cost, partitions: sync.OnceValue(s.m.Partitions), spreads: map[string]hlo.Spread{}, fusedTimes: map[int]float64{}}
	all := make([]*played, len(s.plans))
	for c := range s.m.BottomUp() {
		if s.plans[c] != nil {
			all[c] = s.play(c, p, all, least)
		}
	}
	return all
}

func (s *Schedule) play(computation int, p *pricer, all []*played, least bool) *played {
	plan := s.plans[computation]
	run := &played{begins: make([]float64, len(plan.steps)), trips: make([]trip, len(plan.transfers))}
	var c clock
	var beforeCarried *usage
	for k, step := range plan.steps {
		run.begins[k] = c.seconds
		switch step.action {
		case runKernel:
			kernel := p.kernel(step.in)
			run.kernels = append(run.kernels, kernel)
			c.pass(usage{seconds: kernel.seconds})
		case runCallee:
			var work usage
			for _, call := range callsOf(step.in, all, least) {
				work.add(all[call.callee].usage, call.times)
				run.calls = append(run.calls, call)
				run.exposed += float64(call.times * all[call.callee].exposed)
			}
			c.pass(work)
		case startTransfer:
			t := &run.trips[step.transfer]
			t.passage = p.transfer(plan.transfers[step.transfer])
			c.start(t)
			if plan.transfers[step.transfer].blocking {
				c.await(t)
			}
		case awaitTransfer:
			c.await(&run.trips[step.transfer])
		case awaitCarried:
			if beforeCarried == nil {
				beforeCarried = new(c.usage)
			}
		}
	}
	var nextTurn usage
	if caller, _ := s.m.Caller(computation); caller.Role == hlo.LoopBody && beforeCarried != nil {
		nextTurn = *beforeCarried
	}
	c.finish(nextTurn)
	run.usage = c.usage
	for _, t := range run.trips {
		run.exposed = min(run.exposed+t.exposed, hlo.MaxSize)
	}
	return run
}

// callsOf returns what one execution of a loop, a call or a conditional runs.
func callsOf(in hlo.Instr, all []*played, least bool) []call {
	if in.Op() == hlo.Conditional {
		if taken, known := in.TakenBranch(); known {
			return []call{{taken, 1}}
		}
	}
	var calls []call
	for edge := range in.Calls {
		next := call{edge.Callee, 1}
		switch edge.Role {
		case hlo.LoopBody, hlo.LoopCondition:
			if trips, known := in.TripCount(); known || least {
				next.times = float64(trips)
				if edge.Role == hlo.LoopCondition {
					next.times++
				}
			}
		case hlo.Branch:
			if calls != nil && (all[edge.Callee].seconds > all[calls[0].callee].seconds) == least {
				continue
			}
			calls = nil
		default:
		}
		calls = append(calls, next)
	}
	return calls
}

// book enters all runs of a computation under its instructions.
func (t *Time) book(plan *plan, run *played) {
	next := 0
	for _, step := range plan.steps {
		if step.action == runKernel {
			kernel := run.kernels[next]
			next++
			t.charge(step.in, Part{Seconds: float64(kernel.seconds * run.runs), Bound: kernel.bound})
		}
	}
	for k, trip := range run.trips {
		planned := plan.transfers[k]
		exposed := float64(trip.exposed * run.runs)
		t.charge(planned.kernel, Part{exposed, exposed, trip.bound})
		sum := t.transfers[planned.in]
		t.transfers[planned.in] = Transfer{sum.Seconds + float64(trip.seconds*run.runs), sum.Exposed + exposed, trip.link, trip.hosts}
	}
}

func (t *Time) charge(in hlo.Instr, more Part) {
	c := in.Computation()
	if t.parts[c] == nil {
		t.parts[c] = make([]Part, t.schedule.m.Computations[c].Len())
	}
	part := &t.parts[c][in.Position()]
	if part.Bound == "" || more.Seconds > part.Seconds {
		part.Bound = more.Bound
	}
	part.Seconds += more.Seconds
	part.Exposed += more.Exposed
}
