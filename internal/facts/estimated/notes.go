package estimated

import (
	"fmt"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/filename"
	"xladump/internal/hlo"
)

// The diagnostics of an estimate.
const (
	// CodeEstimate means that the time is worked out from shapes and the device's figures, and is not a measurement.
	CodeEstimate diag.Code = "time-is-estimated"
	// CodeNoSchedule means that the snapshot has no schedule, so every transfer counts as time spent waiting.
	CodeNoSchedule diag.Code = "overlap-unknown"
	// CodeOtherBackend means that the module was compiled for another kind of device, so the estimate is rough.
	CodeOtherBackend diag.Code = "device-of-other-backend"
	// CodeHostWork means that the estimate has no time for the calls that the host's CPU computes.
	CodeHostWork diag.Code = "host-work-not-timed"
	// CodeDataBound means that the program scatters or sorts, which can take many times the estimate for some data.
	CodeDataBound diag.Code = "time-depends-on-data"
)

// Limits says what every estimate leaves out.
func Limits() diag.Diagnostic {
	return diag.Notef(CodeEstimate, "The estimate comes from shapes and a few figures of the device, and is no measurement. "+
		"It leaves out the host, gaps between kernels, waiting for slower devices, and contention.")
}

// Diagnostics says what this estimate leaves out, besides what the cost model cannot count. backend is the module's, if known.
func (t *Time) Diagnostics(backend filename.Backend, lineOf func(hlo.Instr) string) diag.List {
	var list diag.List
	if d := t.Device; backend != "" && backend != "unknown" && d.Backend != "" && backend != d.Backend {
		list.Add(diag.Warnf(CodeOtherBackend, "This module was compiled for a %s. For %s, XLA would fuse, lay out and schedule it otherwise, so the estimate is rough.",
			strings.ToUpper(string(backend)), d.Name))
	}
	if !t.schedule.m.Scheduled {
		list.Add(diag.Notef(CodeNoSchedule, "This snapshot has no schedule, so overlap is not known: each transfer counts in full, and each operation that is not yet fused as a kernel."))
	}
	return append(list, t.Untimed(lineOf)...)
}

// Untimed warns of work that the estimate has no time for.
func (t *Time) Untimed(lineOf func(hlo.Instr) string) diag.List {
	if !t.LeavesOutHostWork() {
		return nil
	}
	return diag.List{diag.Warnf(CodeHostWork, "The estimate has no time for what the host's CPU computes: %s.", names(t.schedule.onHost, lineOf))}
}

// Unpredictable warns of kernels that scatter or sort, whose time depends on their values.
func Unpredictable(kernels []hlo.Instr, lineOf func(hlo.Instr) string) diag.List {
	if len(kernels) == 0 {
		return nil
	}
	return diag.List{diag.Notef(CodeDataBound, "A scatter whose indices collide, or a sort, can take many times its estimate: %s.", names(kernels, lineOf))}
}

func names(instrs []hlo.Instr, lineOf func(hlo.Instr) string) string {
	const shown = 2
	var parts []string
	for _, in := range instrs[:min(len(instrs), shown)] {
		name := in.Name()
		if line := lineOf(in); line != "" {
			name += " (" + line + ")"
		}
		parts = append(parts, name)
	}
	if len(instrs) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(instrs)-shown)
	}
	return strings.Join(parts, ", ")
}
