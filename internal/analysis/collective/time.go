package collective

import (
	"cmp"

	"xladump/internal/facts"
	"xladump/internal/facts/device"
	"xladump/internal/facts/estimated"
	"xladump/internal/hlo"
)

// Timing is how long some collectives would take on a device, and by which way. With no device it is empty.
type Timing struct {
	estimated.Times
	Link  string `json:"link,omitempty"` // the slowest on the way
	Hosts int64  `json:"hosts,omitzero"` // that a group spans
}

func (t *Timing) add(more Timing) {
	more.Times = t.And(more.Times)
	*t = more
}

// IsSynchronous reports whether the collective is known to be synchronous.
func (c Collective) IsSynchronous() bool { return c.Synchronous != nil && *c.Synchronous }

// byWait puts the longest wait first, and then the longest transfer.
func byWait(a, b estimated.Times) int {
	return cmp.Or(cmp.Compare(b.Span().Exposed, a.Span().Exposed), cmp.Compare(b.Span().Seconds, a.Span().Seconds))
}

// addTime says what the schedule, and then the device, make of each collective. found is in the order of the report's own.
func (r *Report) addTime(p *facts.Program, d *device.Device, found []hlo.Instr, withTimeline bool) {
	for k, in := range found {
		if synchronous, known := p.Schedule().Synchronous(in); known {
			r.Collectives[k].Synchronous = &synchronous
			if synchronous {
				*r.SynchronousBytes += r.Collectives[k].SentBytes
			}
		}
	}
	t, err := p.Time(d)
	if withTimeline {
		r.Timeline = timelineOf(p, t, err)
	}
	if err != nil {
		return
	}
	r.Device = d
	r.Times = estimated.Span{}.Times()
	for k, in := range found {
		transfer := t.Transfer(in)
		times := estimated.Span{Seconds: transfer.Seconds, Exposed: transfer.Exposed}.Times()
		r.Collectives[k].Timing = Timing{times, transfer.Link, transfer.Hosts}
		r.Times = r.And(times)
	}
	r.Notes.Add(t.Diagnostics(r.Backend, p.LineName)...)
	r.Notes.Add(estimated.Limits())
}
