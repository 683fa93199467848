package cli

import (
	"runtime/debug"
	"slices"

	"xladump/internal/history"
	"xladump/internal/session"
)

// collectOften has the garbage collector run more often, until the command ends, if it is about a huge program.
// Snapshots hold few pointers, so that saves a third of the memory for little time.
func (c *call) collectOften(sel *session.Selection) {
	const (
		hugeSnapshot = 16 << 20
		percent      = 30
	)
	hasHugeSnapshot := func(o *history.Outline) bool {
		latest := o.Files.Latest()
		return latest != nil && latest.RoughSize() > hugeSnapshot
	}
	if c.restoreCollector == nil && slices.ContainsFunc(sel.Outlines, hasHugeSnapshot) {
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
