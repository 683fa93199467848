package cost

import (
	"cmp"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/device"
	"xladump/internal/facts/estimated"
	"xladump/internal/facts/source"
	"xladump/internal/filename"
	"xladump/internal/hlo"
	"xladump/internal/support/null"
)

// Estimated is how long one run would take on a device. With no device, all of it is nil.
type Estimated struct {
	Device *device.Device `json:"device"`
	estimated.Times
	// MFU is the part of the run that its matmuls would need at the device's peak, without those that are recomputed. HFU has them too.
	MFU *float64 `json:"mfu"`
	HFU *float64 `json:"hfu"`
	// MeasuredMFU is the same for the time of one run in a profile.
	MeasuredMFU *float64 `json:"measured_mfu,omitempty"`
	// WhyNone is set where an estimate was tried, and there can be none.
	WhyNone *diag.Diagnostic `json:"-"`
}

// forecast is the estimated time of some work.
type forecast struct {
	estimated.Span
	byBound [len(bounds)]float64
	first   estimated.Bound // for work that has no time, as it is hidden or its kernel stands elsewhere
}

var bounds = [...]estimated.Bound{estimated.Compute, estimated.Memory, estimated.Network, estimated.Latency} //nolint:gochecknoglobals // Go has no constant arrays.

func forecastOf(part estimated.Part, share float64) forecast {
	f := forecast{Span: estimated.Span{Seconds: part.Seconds * share, Exposed: part.Exposed * share}, first: part.Bound}
	if at := slices.Index(bounds[:], part.Bound); at >= 0 {
		f.byBound[at] = f.Seconds
	}
	return f
}

func (f *forecast) add(g *forecast) {
	f.first = cmp.Or(f.first, g.first)
	if g.Seconds == 0 {
		return
	}
	f.Seconds += g.Seconds
	f.Exposed += g.Exposed
	for k, seconds := range g.byBound {
		f.byBound[k] += seconds
	}
}

func (f *forecast) bound() null.String {
	if f.Seconds == 0 {
		return null.String(f.first)
	}
	return null.String(bounds[slices.Index(f.byBound[:], slices.Max(f.byBound[:]))])
}

// forecaster hands each kernel's time to the charges that it stands for, so that a function
// which is called from several places has its time at each of them.
type forecaster struct {
	time *estimated.Time
	cost *costmodel.Estimate
	// besideProfile keeps a fusion's time where its measured time is, and not at its matmuls.
	besideProfile bool
	given         []float64 // the share of each kernel that has been handed out, by ID
	atPeak        float64   // the seconds that all matmuls would need at the peak
	recomputed    float64   // the part of those

	kernel hlo.Instr // the last one, with what is known of it
	part   estimated.Part
	whole  costmodel.Figures
}

// of returns a charge's share of its kernel: by the FLOPs of a matmul, and else by the bytes, which are the kernel's own.
func (f *forecaster) of(charge *costmodel.Charge) forecast {
	if charge.Kernel != f.kernel {
		f.kernel = charge.Kernel
		f.part = f.time.Of(f.kernel)
		if f.part.Bound == "" && f.kernel.Collective() == hlo.Recv {
			f.part.Bound = estimated.Network // its send has the time
		}
		f.whole = f.cost.Once(f.kernel).Times(f.cost.Executions(f.kernel))
	}
	if charge.Instr != charge.Kernel && charge.MatmulFLOPs == 0 {
		return forecast{first: f.part.Bound}
	}
	if flops := estimated.MatrixFLOPs(charge.Instr, charge.Figures); flops > 0 {
		seconds := flops / f.time.Device.Peak(charge.Instr.Arithmetic())
		f.atPeak += seconds
		if charge.Phase == source.Recompute {
			f.recomputed += seconds
		}
	}
	var share float64
	if f.whole.MatmulFLOPs > 0 && !f.besideProfile {
		share = charge.MatmulFLOPs / f.whole.MatmulFLOPs
	} else if f.whole.Bytes > 0 {
		share = charge.Bytes / f.whole.Bytes
	}
	share = min(share, 1-f.given[f.kernel.ID()])
	f.given[f.kernel.ID()] += share
	return forecastOf(f.part, share)
}

// addRest lists the time that no charge stood for where its kernel stands, as for a branch that is the slowest and not the largest.
func (l *lister) addRest() {
	const rounding = 1e-9
	for in, part := range l.forecaster.time.Kernels {
		if rest := 1 - l.forecaster.given[in.ID()]; rest > rounding && part.Seconds > 0 {
			l.add(costmodel.Charge{Instr: in, Kernel: in, Place: l.program.Places().Place(in)}, pace{}, forecastOf(part, rest))
		}
	}
}

// explainNoEstimate says why there is none, where the user has reason to expect one.
func (r *Report) explainNoEstimate(err error) {
	r.WhyNone = new(diag.FromError("", err))
	if why := diag.CodeOf(err); why == facts.UnknownDevice || why == facts.NoDevice && (r.Backend == filename.GPU || r.Backend == filename.TPU) {
		r.Notes.Add(diag.Notef(why, "%v", err))
	}
}

// finishEstimate fills in the module's figures, once all charges have been seen.
func (l *lister) finishEstimate() {
	f := l.forecaster
	r := l.report
	r.Estimated = Estimated{Device: f.time.Device, Times: f.time.Whole().Times()}
	if f.time.Seconds > 0 {
		r.MFU = new(min((f.atPeak-f.recomputed)/f.time.Seconds, 1))
		r.HFU = new(min(f.atPeak/f.time.Seconds, 1))
	}
	if once := r.TimeOfOneRun(r.Time()); once > 0 && r.Exact {
		r.MeasuredMFU = new((f.atPeak - f.recomputed) / once)
	}
	r.Notes.Add(f.time.Diagnostics(r.Backend, l.program.LineName)...)
	slices.SortStableFunc(l.dataBound, func(a, b hlo.Instr) int { return cmp.Compare(f.time.Of(b).Seconds, f.time.Of(a).Seconds) })
	r.Notes.Add(estimated.Unpredictable(l.dataBound, l.program.LineName)...)
	r.Notes.Add(estimated.Limits())
}

// TimeOfOneRun divides measured seconds by the profile's runs. It is 0 if those are not known.
func (r *Report) TimeOfOneRun(seconds float64) float64 {
	if r.Measured == nil || r.Runs <= 0 {
		return 0
	}
	return seconds / float64(r.Runs)
}

func (row *Row) setForecast(f forecast) {
	row.forecast = f
	row.Times = f.Times()
	row.Bound = f.bound()
}

// hasTime widens a test for measured time to estimated time.
func (l *lister) hasTime(ran func(hlo.Instr) bool) func(hlo.Instr) bool {
	return func(in hlo.Instr) bool { return ran(in) || l.forecaster != nil && l.forecaster.time.Of(in).Seconds > 0 }
}
