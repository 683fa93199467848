package cli

import (
	"runtime/debug"

	"xladump/internal/session"
)

// tuneHeap prepares for a huge program, if the command is about one. Until the command ends, the garbage
// collector then runs more often. Snapshots hold few pointers, so that saves a third of the memory for little time.
func (c *call) tuneHeap(sel *session.Selection) {
	const (
		hugeSnapshot = 16 << 20
		percent      = 35
		// A command that follows a program through its passes takes about this many times a snapshot's size.
		growth = 7
	)
	var largest int64
	for _, o := range sel.Outlines {
		if latest := o.Files.Latest(); latest != nil {
			largest = max(largest, latest.RoughSize())
		}
	}
	if c.restoreCollector == nil && largest > hugeSnapshot {
		preferHugePages(min(growth*largest, 1<<30))
		before := debug.SetGCPercent(percent)
		c.restoreCollector = func() { debug.SetGCPercent(before) }
	}
}

func (c *call) close() {
	c.session.Close()
	if c.restoreCollector != nil {
		c.restoreCollector()
	}
}
