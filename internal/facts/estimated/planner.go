package estimated

import "xladump/internal/hlo"

// planner lists one computation's steps.
type planner struct {
	*Schedule
	*plan
	open  map[hlo.Instr]*flight // by the instruction that a done names
	fused []*flight             // begun by a TPU's fusions, the oldest first
	work  int                   // the kernels and calls so far. Other transfers are no work to hide behind
}

// flight is the transfers of one start.
type flight struct {
	transfers []int
	channel   string
	workSoFar int
	marked    bool // XLA says that it is synchronous
}

func (p *planner) add(in hlo.Instr) {
	op, phase := hlo.SplitOpcode(in.Opcode())
	switch {
	case op.Has(hlo.Free):
	case !phase.Begins() && in.NumOperands() == 0:
	case phase == hlo.Update:
		p.open[in] = p.open[in.Operand(0)]
	case phase == hlo.Done:
		p.await(p.open[in.Operand(0)])
	case phase == hlo.Start, op == hlo.Send, op == hlo.Recv:
		f := &flight{}
		p.launch(in, f)
		p.open[in] = p.underWay(f, in.MarkedSynchronous())
	case op == hlo.Fusion && (p.endsFused(in) || p.beginsFused(in)):
	default:
		p.perform(in, nil)
	}
}

// launch adds what an asynchronous start does. Its transfers run beside later work, but its kernels need the same cores.
func (p *planner) launch(start hlo.Instr, f *flight) {
	body, wraps := start.Callee(hlo.AsyncBody)
	switch {
	case start.RunsOnHost():
		p.onHost = append(p.onHost, start)
	case wraps:
		p.inline(body, f)
	default:
		p.perform(start, f)
	}
}

func (p *planner) inline(computation int, f *flight) {
	for in := range p.m.In(computation) {
		// A TPU's collective lies one call deeper. Following only a callee's sole call keeps the plan small.
		if body, calls := in.Callee(hlo.CallBody); calls && len(p.m.CallsTo(body)) == 1 {
			p.inline(body, f)
		} else if !in.Has(hlo.Free) && in.Phase().Begins() {
			p.perform(in, f)
			f.marked = f.marked || in.MarkedSynchronous()
		}
	}
}

// perform adds one operation. Its transfers join a flight, or without one are waited for at once.
func (p *planner) perform(in hlo.Instr, f *flight) {
	op := in.Op()
	if op.Has(hlo.Runs) && op != hlo.Fusion {
		for call := range in.Calls {
			if p.plans[call.Callee] == nil {
				p.plans[call.Callee] = &plan{}
			}
		}
		p.run(runCallee, in)
		return
	}
	figures := p.cost.Once(in)
	if figures.IsZero() && in.Collective() == "" || in.Collective() == hlo.Recv {
		return
	}
	found := p.transfersOf(in, figures, f != nil)
	if len(found) == 0 {
		p.run(runKernel, in)
		return
	}
	own := f
	if f == nil {
		own = &flight{}
	}
	p.start(found, own)
	own.workSoFar = p.work
	// A kernel that communicates as it computes hides the one behind the other.
	if in.Routine() == hlo.PallasKernel || figures.MatmulFLOPs > 0 {
		p.run(runKernel, in)
	}
	if f == nil {
		p.await(own)
	}
}

func (p *planner) run(a action, in hlo.Instr) {
	p.steps = append(p.steps, step{action: a, in: in})
	p.work++
}

func (p *planner) start(transfers []transfer, f *flight) {
	for _, t := range transfers {
		f.transfers = append(f.transfers, len(p.transfers))
		p.steps = append(p.steps, step{action: startTransfer, transfer: len(p.transfers)})
		p.transfers = append(p.transfers, t)
	}
}

func (p *planner) underWay(f *flight, synchronous bool) *flight {
	f.workSoFar = p.work
	for _, t := range f.transfers {
		p.transfers[t].blocking = synchronous || f.marked || !p.m.Scheduled
	}
	return f
}

func (p *planner) await(f *flight) {
	if f == nil {
		p.steps = append(p.steps, step{action: awaitCarried})
		return
	}
	for _, t := range f.transfers {
		p.transfers[t].blocking = p.transfers[t].blocking || p.work == f.workSoFar
		p.steps = append(p.steps, step{action: awaitTransfer, transfer: t})
	}
}
