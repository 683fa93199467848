package rules

import (
	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/estimated"
	"xladump/internal/hlo"
)

// Totals is what one run of a program takes on one device.
type Totals struct {
	costmodel.Figures
	Memory  float64
	Seconds float64 // measured, or else estimated, or else 0

	measured bool
	// The parts of Seconds that go to matmuls and to collectives.
	matmulSeconds, sendingSeconds float64
}

// Totals returns those of the result, or else of the input. They keep no snapshot alive.
func (c *Compilation) Totals() *Totals {
	if c.totals != nil {
		return c.totals
	}
	c.totals = &Totals{}
	p := c.latest()
	if p == nil {
		return c.totals
	}
	c.totals.Figures = p.Cost().Total
	c.totals.Memory = c.memory()
	c.startClock()
	if c.clock == nil {
		return c.totals
	}
	for in := range p.All() {
		seconds := c.clock(in)
		c.totals.Seconds += seconds
		switch {
		case seconds == 0:
		case c.waitFor(in) > 0:
			c.totals.sendingSeconds += c.waitFor(in)
		case p.Cost().Once(in).MatmulFLOPs > 0:
			c.totals.matmulSeconds += seconds
		}
	}
	return c.totals
}

// memory returns what XLA allocates or, where the dump does not say, the least that the program can need.
func (c *Compilation) memory() float64 {
	if assignment := c.assignment(); assignment != nil {
		// The CPU's assignment leaves out constants that a fusion holds.
		return max(float64(assignment.DeviceBytes()), constantBytes(c.latest()))
	}
	p := c.latest()
	held := float64(p.Root(p.Entry).Shape().Bytes())
	largest := 0.0
	for in := range p.All() {
		switch {
		case in.IsArgument(), in.Op() == hlo.Constant:
			held += float64(in.Shape().Bytes())
		case !in.IsFused() && !in.Shape().IsTuple() && in.Op() != hlo.Parameter && in != p.Root(p.Entry):
			largest = max(largest, float64(in.Shape().Bytes()))
		}
	}
	return held + largest
}

func constantBytes(p *facts.Program) float64 {
	bytes := 0.0
	for in := range p.All() {
		if in.Op() == hlo.Constant {
			bytes += float64(in.Shape().Bytes())
		}
	}
	return bytes
}

// startClock takes each kernel's time from the profile, or else from the estimate.
func (c *Compilation) startClock() {
	if c.Result == nil {
		return
	}
	if c.Profile != nil {
		if t, err := c.Profile.Time(c.Result.Module, c.Files.IDs...); err == nil && t.Runs > 0 && t.Seconds > 0 {
			c.clock = func(in hlo.Instr) float64 { return t.Of(in) / float64(t.Runs) }
			c.totals.measured = true
			return
		}
	}
	if t := c.estimate(); t != nil {
		c.clock = func(in hlo.Instr) float64 { return t.Of(in).Seconds }
	}
}

// estimate returns the estimated time of the result, or nil.
func (c *Compilation) estimate() *estimated.Time {
	if c.estimated == nil && c.Result != nil {
		c.estimated, _ = c.Result.Time(c.Device) // the summary says why there is none
	}
	return c.estimated
}

// waitFor returns how long the device waits for a kernel's collectives in one run. It needs the clock.
func (c *Compilation) waitFor(kernel hlo.Instr) float64 {
	work := c.Result.Cost().Once(kernel)
	op, phase := hlo.SplitOpcode(kernel.Opcode())
	switch {
	case !c.totals.measured && work.SentBytes > 0:
		return c.estimate().Of(kernel).Exposed
	// A profile does not tell how much of a kernel that also computes is waiting.
	case c.totals.measured && (kernel.Collective() != "" || phase == hlo.Done && op.Has(hlo.Collective)):
		return c.clock(kernel)
	}
	return 0
}

// secondsOf returns the time of a kernel in one run, or 0.
func (c *Compilation) secondsOf(kernel hlo.Instr) float64 {
	if c.Totals().Seconds == 0 {
		return 0
	}
	return c.clock(kernel)
}

// secondsFor prices work at the pace that the program has for work of its kind.
func (t *Totals) secondsFor(work costmodel.Figures) float64 {
	computing := ratio(work.MatmulFLOPs, t.MatmulFLOPs) * t.matmulSeconds
	moving := ratio(work.Bytes, t.Bytes) * (t.Seconds - t.sendingSeconds)
	return max(computing, moving) + ratio(work.SentBytes, t.SentBytes)*t.sendingSeconds
}

// shareOf returns the larger of a saving's shares of memory and of time. With no seconds, the work stands in for the time.
func (t *Totals) shareOf(whole *Totals) float64 {
	memory := ratio(t.Memory, whole.Memory)
	if t.Seconds > 0 && whole.Seconds > 0 {
		return max(memory, ratio(t.Seconds, whole.Seconds))
	}
	// A link is some tens of times slower than memory, so a program that sends far less than that does not wait for it.
	const slowerLink = 50
	sent := ratio(t.SentBytes, max(whole.SentBytes, whole.Bytes/slowerLink))
	return max(memory, ratio(t.FLOPs, whole.FLOPs), ratio(t.Bytes, whole.Bytes), sent)
}

// ratio returns a share, which is at most 1, also of a whole that is nothing.
func ratio(part, whole float64) float64 {
	if part <= 0 {
		return 0
	}
	if part >= whole {
		return 1
	}
	return part / whole
}
