package facts

import (
	"xladump/internal/diag"
	"xladump/internal/history"
)

// The diagnostics of what a snapshot cannot tell.
const (
	// NotPartitioned means that XLA has not yet split the program over its devices in this snapshot. Work outside a `shard_map` is
	// that of all devices together, and the collectives that its shardings need are missing.
	NotPartitioned diag.Code = "not-partitioned"
	// NoCallers means that the dump records only one frame for each instruction, so a stack is just its last line.
	NoCallers diag.Code = "no-callers"
)

// UnsplitDevices returns the number of devices that a sharded program is for, if it has not yet
// been cut into each one's part. Its figures are then those of all of them together. Otherwise it is 0.
func (p *Program) UnsplitDevices() int64 {
	o := p.Outline
	devices := p.Partitions()
	if devices < 2 || p.Scheduled || p.Point == o.End() && !o.Files.Lone {
		return 0
	}
	before := p.Point == history.Input
	if runs := o.Runs("", "spmd-partitioning"); len(runs) > 0 {
		before = p.Point < runs[0].To
	} else if !before || o.Files.Lone {
		before = p.AsksForPartitioning()
	}
	if !before {
		return 0
	}
	return devices
}

// Unpartitioned warns if a sharded program has not yet been cut into each device's part.
func (p *Program) Unpartitioned() diag.List {
	devices := p.UnsplitDevices()
	if devices == 0 {
		return nil
	}
	return diag.List{diag.Warnf(NotPartitioned, "XLA has not yet split the program over its %d devices here, "+
		"so work outside a shard_map counts for all of them, and the collectives that its shardings need are missing.", devices).
		WithHint("The result has each device's part.")}
}

// Stackless says so if the snapshot records no callers, for an answer that is by stack.
func (p *Program) Stackless() diag.List {
	if p.HasCallers() {
		return nil
	}
	return diag.List{diag.Notef(NoCallers, "This dump records at most one frame for each instruction, so a stack is only its last line.").
		WithHint("Newer versions record the callers too: jaxlib 0.10.2 does.")}
}
