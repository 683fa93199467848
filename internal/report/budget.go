package report

import (
	"fmt"
	"math"
	"slices"

	"xladump/internal/history"
)

// budget bounds the page. It also remembers what it cut.
type budget struct {
	instructions int // of each snapshot
	changes      int // of each diff
	rows         int // of each table

	cutSnapshots, cutDiffs int
}

func newBudget(histories []*history.History, trim int) *budget {
	// What fits in about 20 MB, given how little one snapshot differs from the next.
	const instructions, changes = 700_000, 160_000
	var sizes []int
	for _, h := range histories {
		for i := history.Input; i <= h.End(); i++ {
			if s := h.Snapshot(i); s.Readable() && (i == history.Input || s.Digest != h.Snapshot(i-1).Digest) {
				sizes = append(sizes, int(s.Instructions))
			}
		}
	}
	return &budget{
		instructions: fairShare(sizes, instructions>>trim), changes: max(min(fairShare(sizes, changes>>trim), 4000), 1),
		rows: max(min(20_000/len(histories), 200)>>trim, 3),
	}
}

// fairShare returns the largest cap on each size that keeps their sum within a total.
func fairShare(sizes []int, total int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := total / (len(sizes) - i); size > share {
			return share
		}
		total -= size
	}
	return math.MaxInt32
}

func (b *budget) notes() []string {
	var notes []string
	if b.cutSnapshots > 0 {
		notes = append(notes, fmt.Sprintf("To keep this page small, computations were left out of %d large snapshots, so search and graphs "+
			"do not cover them. `xladump show STEP`, `xladump blame NAME` and `xladump graph NAME --step STEP` do.", b.cutSnapshots))
	}
	if b.cutDiffs > 0 {
		notes = append(notes, fmt.Sprintf("Changes beyond the first %d were left out of %d diffs; their counts are whole. "+
			"`xladump diff STEP --all` lists them all.", b.changes, b.cutDiffs))
	}
	return notes
}
