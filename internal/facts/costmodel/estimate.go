// Package costmodel says what one run of a module costs one device, in FLOPs and bytes.
//
// A first pass goes through the computations from the callees up. It prices one
// execution of each instruction, and notes how often that runs each callee. A
// second pass goes down from the entry and multiplies those counts out. An
// instruction's share of the total is its price times its computation's count.
//
// Of a conditional's branches, the one that is largest in a figure counts for
// that figure. So a count is kept for each figure, as a weight.
package costmodel

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"xladump/internal/hlo"
)

// Estimate is the cost of one run of a module on one device.
type Estimate struct {
	Total Figures
	// Low and High bound the true cost. They equal Total in each figure that is exact, and High may be infinite.
	Low, High Figures
	Exact     bool
	Loops     []Loop // in print order

	m            *hlo.Module
	asXLA        bool
	partitions   func() int64
	computations []computation
	doubts       []doubt
	inputs       []input            // of the computation that is being priced
	fusedPrices  map[uint64]Figures // by the hash of opcode and shape
}

// Loop is a while instruction.
type Loop struct {
	hlo.Instr
	Trips *int64 // for one execution of the loop; nil if the text does not tell
}

type computation struct {
	cost       span      // of one run, with all that it runs
	own        Figures   // of one run, without what it runs
	prices     []Figures // of each instruction
	read       []float64 // the part of each price's bytes that is read; nil in a fusion
	runs       []run
	traffic    *fusedTraffic
	xlaReads   []float64
	reached    bool
	executions float64
	weights    Figures
}

// run is one instruction's use of a computation.
type run struct {
	caller  hlo.Instr
	callee  int
	times   float64 // for each execution of the caller, at most
	weights Figures // how often the callee's instructions count towards the total, for each execution
}

// Of estimates what a module really does: loops count by their trip counts, and library calls for their work.
func Of(m *hlo.Module) *Estimate { return estimate(m, false) }

// AsXLA counts as XLA's own cost analysis does: a loop's body once, and nothing for a custom call.
func AsXLA(m *hlo.Module) *Estimate { return estimate(m, true) }

func estimate(m *hlo.Module, asXLA bool) *Estimate {
	e := newEstimate(m, asXLA)
	for c := range m.BottomUp() {
		e.priceAll(c)
	}
	e.finish()
	return e
}

func newEstimate(m *hlo.Module, asXLA bool) *Estimate {
	return &Estimate{
		m: m, asXLA: asXLA, partitions: sync.OnceValue(m.Partitions), fusedPrices: map[uint64]Figures{},
		computations: make([]computation, len(m.Computations)),
	}
}

// priceAll prices a computation's instructions. Its callees must have their prices.
func (e *Estimate) priceAll(index int) {
	c := &e.computations[index]
	n := e.m.Computations[index].Len()
	c.prices = make([]Figures, n)
	if !e.m.IsFused(index) {
		c.read = make([]float64, n)
		e.inputs = make([]input, n)
	}
	for in := range e.m.In(index) {
		c.cost = c.cost.plus(e.price(in))
		c.own = c.own.Plus(*e.own(in))
	}
}

// own is the price of one execution of an instruction, without the computations that it runs.
func (e *Estimate) own(in hlo.Instr) *Figures {
	return &e.computations[in.Computation()].prices[in.Position()]
}

func (e *Estimate) setRead(in hlo.Instr, bytes float64) {
	e.computations[in.Computation()].read[in.Position()] = bytes
}

func (e *Estimate) finish() {
	e.countExecutions()
	for c := range e.computations {
		e.Total = e.Total.Plus(e.computations[c].own.weighted(e.computations[c].weights))
	}
	e.Loops = slices.DeleteFunc(e.Loops, func(l Loop) bool { return !e.computations[l.Computation()].reached })
	slices.SortFunc(e.Loops, func(a, b Loop) int { return cmp.Compare(a.ID(), b.ID()) })
	e.settleDoubts()
}

// price records what one execution of an instruction costs, and returns it with all that the instruction runs.
func (e *Estimate) price(in hlo.Instr) span {
	// Most instructions of a large module are fused, and repeat a few operations on a few shapes.
	if own, known := e.fusedPrices[in.Facets().Graph]; known && in.IsFused() {
		*e.own(in) = own
		return exactly(own)
	}
	op := in.Op()
	var own span
	if !op.Has(hlo.Free) || e.asXLA {
		own = e.ownCost(in)
		*e.own(in) = own.counted
	}
	// An array that a tuple only passes on is looked at where it is made or taken out.
	passesOn := op.Has(hlo.Free|hlo.Runs) && (in.IsFused() || in.Shape().IsTuple())
	if !passesOn && in.Shape().Size().Short {
		own = own.plus(e.atLeast(in, Figures{}, CodeOverflow, "", each(1)))
	}
	switch {
	case len(in.Callees()) == 0 && op != hlo.While:
		if in.IsFused() && pricedByShape(op) && own.low == own.high {
			e.fusedPrices[in.Facets().Graph] = own.counted
		}
		return own
	case op == hlo.While:
		return own.plus(e.loop(in))
	case op == hlo.Conditional:
		return own.plus(e.conditional(in))
	case !in.Phase().Begins():
		return own
	}
	for call := range in.Calls {
		weights := each(1)
		switch {
		case call.Role == hlo.Applied, e.asXLA && loneAccess(in).Valid():
			weights = Figures{}
		case call.Role == hlo.FusionBody:
			weights.Bytes = 0
		}
		own = own.plus(e.run(in, call.Callee, 1, weights))
	}
	return own
}

// pricedByShape reports whether an operation's price in a fusion depends on nothing but its result's shape.
func pricedByShape(op hlo.Op) bool {
	return op.Has(hlo.Elementwise|hlo.Supplies) || op == hlo.Pad || op == hlo.Slice || op == hlo.Copy || op == hlo.Transpose
}

// Executions returns how often an instruction runs in one run of the module. A
// loop with no trip count runs once, and each branch of a conditional as if it were taken.
func (e *Estimate) Executions(in hlo.Instr) float64 {
	return e.computations[in.Computation()].executions
}

// Counted returns an instruction's own share of the total, over all its executions.
// A fusion has the bytes, and the instructions in it have the rest.
func (e *Estimate) Counted(in hlo.Instr) Figures {
	return e.own(in).weighted(e.computations[in.Computation()].weights)
}

// Once returns the cost of one execution of an instruction. That of a fusion covers all that is in it.
func (e *Estimate) Once(in hlo.Instr) Figures {
	own := *e.own(in)
	if body, ok := in.Callee(hlo.FusionBody); ok {
		inside := e.computations[body].cost.counted.pairwise(each(math.MaxFloat64), math.Min)
		inside.Bytes = 0
		return own.Plus(inside)
	}
	return own
}

// Traffic returns the bytes that one execution of an instruction reads, and those that it writes.
func (e *Estimate) Traffic(in hlo.Instr) (read, written float64) {
	if in.IsFused() {
		return 0, 0
	}
	read = e.computations[in.Computation()].read[in.Position()]
	return read, e.own(in).Bytes - read
}
