package rules

import (
	"context"
	"fmt"

	"xladump/internal/analysis/memory"
	"xladump/internal/facts/device"
	"xladump/internal/query"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// DoesNotFit is a module that needs more memory than its device has.
const DoesNotFit Code = "does-not-fit"

func doesNotFitRule() Rule {
	return Rule{
		Code: DoesNotFit, Topic: "whether it fits", Needs: NeedsDevice, urgency: doesNotFit, inDump: tooLarge,
		Looks: "A module needs more memory than its device has. At stake are the bytes by which it is over.",
		Why:   "It will fail when it is loaded or run.",
		Fix:   "Shrink what is live at the peak: a smaller batch, `jax.checkpoint`, `donate_argnums`, or sharding over more devices.",
	}
}

func tooLarge(ctx context.Context, s *session.Session, sel *session.Selection) []Finding {
	var findings []Finding
	for _, o := range sel.Outlines {
		d := s.Device(o)
		if d == nil {
			continue
		}
		// Only the main module is worth reading for the least that its shapes need.
		bytes, assigned := s.DeviceBytes(o)
		if !overCapacity(d, bytes) && (assigned || o.Files != s.Default(sel.Dump)) {
			continue
		}
		if failed := s.FailedAllocation(o.Files.Batch); failed != nil && failed.Module == o.Files {
			continue // the log's word for it is a finding already
		}
		report, err := memory.Analyse(ctx, s, o, memory.Options{Limit: 1, By: query.ByLine, SkipOrigins: true})
		if err != nil || !report.Exceeds() {
			continue
		}
		over := -*report.Spare
		f := Finding{Module: o.Selector, Bytes: &over, Explains: []Code{OverMemoryLimit}, Evidence: Evidence{Question: MemoryUse}}
		f.Message = fmt.Sprintf("%s needs at least %s more than the %s of %s", o.ShortName(), size(float64(over)), size(float64(*report.Capacity)), report.DeviceName)
		if len(report.Rows) > 0 {
			largest := report.Rows[0]
			f.Evidence.Instruction = largest.Largest
			f.Message += fmt.Sprintf(". At the peak, %s holds most: %s", largest.Key, size(float64(largest.Bytes)))
			f.Source = null.String(largest.Line)
		}
		findings = append(findings, f)
	}
	return findings
}

// overCapacity reports whether some bytes are more than a device, which may be nil, is known to have.
func overCapacity(d *device.Device, bytes int64) bool {
	return d != nil && d.MemoryBytes > 0 && float64(bytes) > d.MemoryBytes
}
