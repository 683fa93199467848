package rules

import (
	"fmt"
	"slices"

	"xladump/internal/filename"
	"xladump/internal/hlo"
)

// WaitsForCollectives is a program whose device idles while it communicates.
const WaitsForCollectives Code = "waits-for-collectives"

func waitsForCollectivesRule() Rule {
	return Rule{
		Code: WaitsForCollectives, Topic: "waiting for collectives", Needs: NeedsDevice, urgency: holdsBack, inModule: waitsForCollectives,
		Looks: "The device waits for collectives, because no computation runs beside them. This is not reported on the CPU, where all " +
			"collectives are synchronous.",
		Why: "The device idles for that long in each run.",
		Fix: "Give each device more work for what it sends (a larger batch, fewer shards across hosts), and on a GPU overlap them with " +
			"`--xla_gpu_enable_latency_hiding_scheduler=true`.",
	}
}

func waitsForCollectives(c *Compilation) []Finding {
	// On the CPU every collective is synchronous, whatever the user does.
	if c.Backend == filename.CPU || c.Result.Cost().Total.SentBytes == 0 {
		return nil
	}
	total := c.Totals()
	if total.sendingSeconds <= share*total.Seconds {
		return nil
	}
	p := c.Result
	var longest hlo.Instr
	for in := range p.All() {
		if !longest.Valid() || c.waitFor(in) > c.waitFor(longest) {
			longest = in
		}
	}
	how := "By the estimate"
	if total.measured {
		how = "In the profile"
	}
	message := fmt.Sprintf("%s, %.0f%% of a run goes to collectives that no computation hides; the longest wait is for %%%s, at %.0f%%",
		how, 100*total.sendingSeconds/total.Seconds, longest.Name(), 100*c.waitFor(longest)/total.Seconds)
	fix := ""
	if c.Backend != filename.GPU || slices.Contains(c.Flags["xla_gpu_enable_latency_hiding_scheduler"], "true") {
		fix = "Give each device more work for what it sends: a larger batch, fewer shards across hosts, or 16 bits in the collectives."
	}
	return []Finding{{
		Message: message, Fix: fix, Source: lineOf(p, longest), Evidence: Collectives.about(p, longest),
		Stake: Stake{Seconds: total.sendingSeconds},
	}}
}
