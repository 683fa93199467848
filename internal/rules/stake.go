package rules

import (
	"cmp"
	"slices"

	"xladump/internal/facts/costmodel"
	"xladump/internal/hlo"
)

const (
	// A finding is minor under this share of each of the program's time, bytes and memory, and under leastBytes.
	leastShare = 0.2
	leastBytes = 1 << 20
	// leastFLOPs stands in for leastBytes where a fix saves arithmetic alone.
	leastFLOPs = 1e8
	// leastSeconds does so where it saves only time.
	leastSeconds = 1e-4
	// leastOfMain is the share of the main module under which nothing in another module matters.
	leastOfMain = 0.01
)

// Stake is what a finding's fix would save in one run on one device. A rule fills in what applies.
type Stake struct {
	// Work has instructions of the result, fused or not, whose work would go, over all their executions.
	Work []hlo.Instr
	// Part is how much of Work would go, if not all of it.
	Part float64
	// Figures is saved work that is not in Work, such as that seen in the input.
	Figures costmodel.Figures
	// Seconds is for a rule that knows the time better than its work tells.
	Seconds float64
	// Memory is the bytes by which the program would need less.
	Memory float64
	// Size is for what the rule judges by its own size, in multiples of the least that matters. Under 1 is minor.
	Size float64
}

// sizeable is the stake of what matters whatever its size.
func sizeable() Stake { return Stake{Size: 1} }

// judgeBySize ranks what has no share of a run: the least that matters counts as the least share that does.
func (f *Finding) judgeBySize() {
	size := f.Stake.Size
	f.share = max(f.share, size/(size+1/leastShare-1))
	f.Minor = size < 1 && f.urgency <= holdsBack
}

// weigh turns a finding's stake into its bytes, its seconds and its share, none of them more than the program has.
func (c *Compilation) weigh(f *Finding) {
	f.judgeBySize()
	stake := f.Stake
	if len(stake.Work) == 0 && stake.Figures.IsZero() && stake.Seconds == 0 && stake.Memory == 0 {
		return
	}
	total := c.Totals()
	saved := c.saving(stake)
	if bytes := max(saved.Bytes, saved.SentBytes, saved.Memory); f.Bytes == nil && bytes > 0 {
		f.Bytes = atStake(cmp.Or(saved.Memory, saved.SentBytes, bytes))
	}
	if saved.Seconds > 0 {
		f.Seconds = &saved.Seconds
		f.Measured = total.measured
	}
	f.savesMemoryOnly = saved.IsZero() && saved.Seconds == 0 && stake.Size < 1
	share := saved.shareOf(total)
	isLarge := max(saved.Bytes, saved.SentBytes, saved.Memory) >= leastBytes || saved.FLOPs >= leastFLOPs || stake.Seconds >= leastSeconds
	matters := isLarge && max(share, ratio(saved.Bytes, total.Bytes)) >= leastShare
	if c.Main != nil {
		share = min(share, saved.shareOf(c.Main))
		matters = matters && share >= leastOfMain
	}
	f.share = max(f.share, share)
	f.Minor = f.Minor && !matters
}

// saving adds up a stake.
func (c *Compilation) saving(stake Stake) *Totals {
	total := c.Totals()
	saved := &Totals{Figures: stake.Figures, Memory: min(stake.Memory, total.Memory)}
	seconds := total.secondsFor(stake.Figures)
	part := cmp.Or(stake.Part, 1)
	seen := map[hlo.Instr]bool{}
	for _, in := range stake.Work {
		seen[in] = true
	}
	for _, in := range stake.Work {
		kernel := in.Kernel()
		if kernel != in && seen[kernel] || c.Result == nil || in.Module() != c.Result.Module {
			continue
		}
		work := c.workOf(in)
		saved.Figures = saved.Plus(work.Times(part))
		if kernel == in {
			seconds += part * c.secondsOf(in)
		} else {
			seconds += part * c.secondsOf(kernel) * work.Weight(c.workOf(kernel))
		}
	}
	saved.FLOPs = min(saved.FLOPs, total.FLOPs)
	saved.Bytes = min(saved.Bytes, total.Bytes)
	saved.SentBytes = min(saved.SentBytes, total.SentBytes)
	saved.Seconds = min(cmp.Or(stake.Seconds, seconds), total.Seconds)
	return saved
}

// workOf returns the work of an instruction of the result over all its executions, with all that is fused into it.
func (c *Compilation) workOf(in hlo.Instr) costmodel.Figures {
	cost := c.Result.Cost()
	if in.IsFused() {
		return cost.Counted(in)
	}
	return cost.Once(in).Times(cost.Executions(in))
}

// BesideLargest makes minor what saves next to nothing of the memory that the dump's largest module needs anyway.
func BesideLargest(findings []Finding) {
	at := slices.IndexFunc(findings, func(f Finding) bool { return f.Code == LargeMemory })
	if at < 0 {
		return
	}
	least := leastOfMain * float64(*findings[at].Bytes)
	for k, f := range findings {
		if f.savesMemoryOnly && f.Bytes != nil && float64(*f.Bytes) < least {
			findings[k].Minor = true
		}
	}
}

// oneForEachCause drops a finding that is mostly about the instructions of a weightier one, or that another explains.
func oneForEachCause(findings []Finding) []Finding {
	slices.SortStableFunc(findings, byWeight)
	explained := map[Code]bool{}
	for _, f := range findings {
		for _, code := range f.Explains {
			explained[code] = explained[code] || !f.Minor
		}
	}
	taken := map[hlo.Instr]bool{}
	var kept []Finding
	for _, f := range findings {
		shared := 0
		for _, in := range f.Stake.Work {
			if taken[in] {
				shared++
			}
		}
		if explained[f.Code] || 2*shared > len(f.Stake.Work) {
			continue
		}
		for _, in := range f.Stake.Work {
			// What holds the whole program back says nothing of why, so it leaves the cause its own finding.
			taken[in] = taken[in] || f.urgency == byShare
		}
		f.Stake = Stake{} // its instructions would keep the whole snapshot alive
		kept = append(kept, f)
	}
	return kept
}
