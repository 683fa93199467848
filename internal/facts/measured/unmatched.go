package measured

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/format/xplane"
)

// This file accounts for the time on a module's devices that belongs to none of its instructions.

// anonymous is the kernels that name no program, summed over some devices.
type anonymous struct {
	seconds   float64
	byName    map[string]float64
	longest   []string // as many as a message names
	hasGraphs bool
}

// anonymousOn sums once for all the programs that ran on the same devices.
func (p *Profile) anonymousOn(devices []*device) *anonymous {
	var key strings.Builder
	for _, d := range devices {
		fmt.Fprintf(&key, "%p ", d)
	}
	if a := p.anonymous[key.String()]; a != nil {
		return a
	}
	a := &anonymous{byName: map[string]float64{}}
	for _, d := range devices {
		for _, kernel := range d.anonymous {
			a.seconds += kernel.seconds
			a.byName[kernel.name] += kernel.seconds
		}
	}
	a.longest = longest(a.byName)
	a.hasGraphs = hasGraphs(a.byName)
	p.anonymous[key.String()] = a
	return a
}

// kernelTime is what one op took on one device.
type kernelTime struct {
	name    string
	seconds float64
}

func nameOf(op xplane.Op) string { return cmp.Or(op.Name, op.Kernel, "unnamed events") }

// hasGraphs reports whether some of the time is that of a CUDA or HIP graph.
func hasGraphs(byName map[string]float64) bool {
	for name := range byName {
		if strings.HasPrefix(name, "command_buffer") {
			return true
		}
	}
	return false
}

func (t *tally) unmatchedTime() diag.Diagnostic {
	const noteworthy = 0.05
	seconds := maps.Clone(t.unmatched)
	count := len(t.anonymous.byName)
	for _, name := range t.anonymous.longest {
		seconds[name] = t.unmatched[name]
	}
	for name, own := range seconds {
		shared, isShared := t.anonymous.byName[name]
		if !isShared {
			count++
		}
		seconds[name] = (own + shared) / float64(len(t.ranOn))
	}
	d := diag.Notef(CodeUnmatchedTime, "%s on these devices belongs to no instruction of %s: %s", duration(t.Unmatched), t.module.Name, largest(seconds, count))
	if t.Unmatched > noteworthy*t.Seconds {
		d.Severity = diag.Warning
	}
	if t.anonymous.hasGraphs || hasGraphs(t.unmatched) {
		return d.WithHint("Kernels in a CUDA or HIP graph do not name their instruction; turn graphs off with --xla_gpu_enable_command_buffer=")
	}
	return d
}
