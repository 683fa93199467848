package collective

import (
	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/estimated"
	"xladump/internal/hlo"
)

// Timeline is the course of one run on the device, or why there is none.
type Timeline struct {
	*estimated.Timeline
	LineOf func(hlo.Instr) string
	Why    diag.Diagnostic
}

// timelineOf takes the estimate, or the reason that there is none.
func timelineOf(p *facts.Program, t *estimated.Time, err error) *Timeline {
	switch {
	case !p.Scheduled:
		why := diag.Notef(estimated.CodeNoSchedule, "This snapshot has no schedule, so the order of its work is not known.")
		return &Timeline{Why: why.WithHint("XLA makes one last of all: give the dump of a compilation that finished, with its after_optimizations.txt.")}
	case err != nil:
		return &Timeline{Why: diag.FromError("", err)}
	}
	return &Timeline{Timeline: t.Timeline(), LineOf: p.LineName}
}
