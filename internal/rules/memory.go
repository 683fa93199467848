package rules

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"xladump/internal/format/bufferassign"
	"xladump/internal/history"
	"xladump/internal/session"
	"xladump/internal/support/phrase"
)

const (
	// OutOfMemory is an allocation that the run's log says failed.
	OutOfMemory Code = "out-of-memory"
	// LargeMemory is a module that takes far more memory than the main one, whose figure the summary shows.
	LargeMemory Code = "large-memory"
)

func outOfMemoryRule() Rule {
	return Rule{
		Code: OutOfMemory, Topic: "running out of memory", urgency: ranOut, inModule: outOfMemory,
		Looks: "The run's log says that an allocation failed. If several modules have one of that size, the latest is named, as a guess.",
		Why:   "The run ended there.",
		Fix:   "Shrink the largest values at the peak: a smaller batch, `jax.checkpoint`, donation or more sharding.",
	}
}

func outOfMemory(c *Compilation) []Finding {
	failed := c.FailedAllocation
	if failed == nil {
		return nil
	}
	f := Finding{Bytes: &failed.Size, Evidence: Evidence{Question: MemoryUse}}
	f.Message = fmt.Sprintf("%s says that memory ran out, at the size of this module's %s allocation of %s bytes", failed.Log, failed.Kind, humanize.Comma(failed.Size))
	if largest := largestValue(c, failed.Index); largest != nil {
		f.Evidence.Instruction = largest.Instruction
		f.Message += fmt.Sprintf(". At the peak, its largest value is %s (%s)", largest.Shape, size(float64(largest.Size)))
		if p := c.Result; p != nil {
			if in, ok := p.Find(largest.Instruction); ok {
				f.Source = lineOf(p, in)
			}
		}
	}
	if n := len(failed.Others); n > 0 {
		f.Message += fmt.Sprintf(". That it is this module is a guess: the size also fits %s, such as %s", phrase.Plural(n, "earlier module"), failed.Others[0].Selector())
	}
	return []Finding{f}
}

// largestValue returns the largest value in an allocation that is live at the peak, or nil.
func largestValue(c *Compilation, allocation int) *bufferassign.Value {
	assignment := c.assignment()
	if assignment == nil {
		return nil
	}
	for _, holder := range assignment.Holders() {
		if holder.Allocation.Index == allocation {
			return holder.Value
		}
	}
	return nil
}

func largeMemoryRule() Rule {
	return Rule{
		Code: LargeMemory, Topic: "modules that take much memory", inDump: largeMemory,
		Looks: "Another module allocates at least 1 GiB, and four times as much as the main module. The largest such module is named.",
		Why:   "The summary's figures are the main module's, but this one decides whether the run fits.",
		Fix:   "If it makes the initial state, give its `jax.jit` `out_shardings`. Else look at what is live at its peak.",
	}
}

func largeMemory(_ context.Context, s *session.Session, sel *session.Selection) []Finding {
	const (
		least = 1 << 30
		times = 4
	)
	if len(sel.Outlines) < 2 {
		return nil
	}
	main := s.Outline(s.Default(sel.Dump))
	shown, ok := s.DeviceBytes(main)
	if !ok {
		return nil
	}
	var (
		largest *history.Outline
		most    int64
	)
	for _, o := range sel.Outlines {
		if o == main {
			continue
		}
		if bytes, _ := s.DeviceBytes(o); bytes > most {
			largest = o
			most = bytes
		}
	}
	if most < least || most/times < shown || overCapacity(s.Device(largest), most) {
		return nil
	}
	message := fmt.Sprintf("%s allocates %s, where %s allocates %s", largest.ShortName(), size(float64(most)), main.ShortName(), size(float64(shown)))
	return []Finding{{Module: largest.Selector, Message: message, Bytes: &most, Stake: sizeable(), Evidence: largestAtPeak(s, largest)}}
}

// largestAtPeak returns the evidence that is the largest value at a module's peak, if the dump shows one.
func largestAtPeak(s *session.Session, o *history.Outline) Evidence {
	evidence := Evidence{Question: MemoryUse}
	assignment, err := s.Assignment(o)
	if err != nil {
		return evidence
	}
	if holders := assignment.Holders(); len(holders) > 0 {
		evidence.Instruction = holders[0].Instruction
	}
	return evidence
}
