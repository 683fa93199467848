package compare

import (
	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/estimated"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
)

// The names of the figures that are times of one run.
const (
	EstimatedSeconds = "estimated_seconds"
	ExposedSeconds   = "exposed_seconds"
	MeasuredSeconds  = "measured_seconds"
)

// OtherDevices means that the two dumps record different hardware, so their estimates are not for the same device.
const OtherDevices diag.Code = "devices-differ"

// compareTimes puts the times before the other figures: the measured one where both sides have it, and the estimated one.
func (c *comparison) compareTimes() {
	var times []Figure
	measuredA := measuredTime(c.s, c.A.Outline, c.results.A)
	measuredB := measuredTime(c.s, c.B.Outline, c.results.B)
	if measuredA > 0 && measuredB > 0 {
		times = append(times, Figure{MeasuredSeconds, measuredA, measuredB})
	}
	x := c.s.Device(c.A.Outline)
	y := c.s.Device(c.B.Outline)
	if x.HasSpeed() && y.HasSpeed() && c.Result.Cost != nil && c.Result.UnsplitDevices == 0 {
		a := scheduleOf(c.results.A)
		b := a
		if !c.results.Same() {
			b = scheduleOf(c.results.B)
		}
		before := a.On(x)
		after := b.On(y)
		times = append(times, Figure{EstimatedSeconds, before.Seconds, after.Seconds}, Figure{ExposedSeconds, before.Exposed, after.Exposed})
		c.Result.Devices = []string{x.Name, y.Name}
		c.noteEstimates(before, after)
	}
	c.Result.Figures = append(times, c.Result.Figures...)
}

func scheduleOf(m *hlo.Module) *estimated.Schedule { return estimated.ScheduleOf(m, costmodel.Of(m)) }

func (c *comparison) noteEstimates(a, b *estimated.Time) {
	if a.Device.Name != b.Device.Name {
		c.Notes.Add(diag.Warnf(OtherDevices, "The estimates are for different hardware: %s and %s.", a.Device.Name, b.Device.Name))
	}
	if !c.results.Same() {
		unplaced := func(hlo.Instr) string { return "" }
		c.Notes.Add(a.Diagnostics(c.A.Backend, unplaced)...)
		c.Notes.Add(b.Diagnostics(c.B.Backend, unplaced)...)
	}
}

// measuredTime returns the seconds of one run in a side's profile, or 0.
func measuredTime(s *session.Session, o *history.Outline, result *hlo.Module) float64 {
	profile := s.ProfileOf(o)
	if profile == nil {
		return 0
	}
	t, err := profile.Time(result, o.Files.IDs...)
	if err != nil || t.Runs == 0 {
		return 0
	}
	return t.Seconds / float64(t.Runs)
}
