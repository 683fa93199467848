package memory

import (
	"github.com/dustin/go-humanize"

	"xladump/internal/diag"
	"xladump/internal/facts/device"
	"xladump/internal/filename"
)

// OverFraction means that the module fits the GPU, but not the 75% of its memory that JAX takes by default.
const OverFraction diag.Code = "over-memory-fraction"

// Fit says whether a module fits a device. With no device, all of it is empty.
type Fit struct {
	DeviceName string `json:"device_name,omitempty"`
	Capacity   *int64 `json:"capacity_bytes"`
	Fits       *bool  `json:"fits"` // also null where the dump cannot tell
	// Spare is the capacity less what the module takes. Without a buffer assignment, it is the most that could be.
	Spare *int64 `json:"spare_bytes"`
}

// Exceeds reports whether the module is known not to fit.
func (f Fit) Exceeds() bool { return f.Fits != nil && !*f.Fits }

// setFit gives a verdict only on sure figures: a part of the bytes can show that they do not fit, but never that they do.
func (r *Report) setFit(d *device.Device) {
	if d == nil || d.MemoryBytes == 0 {
		return
	}
	capacity := int64(d.MemoryBytes)
	r.Fit = Fit{DeviceName: d.Name, Capacity: &capacity}
	needed := r.AtLeast()
	if s := r.Shapes; s != nil {
		// XLA may yet put an output in the place of an argument that is offered for that.
		needed = min(needed, max(s.ArgumentBytes, s.OutputBytes)-s.HostBytes)
	}
	if r.UnsplitDevices > 0 || needed <= capacity && !r.Confirmed {
		return
	}
	r.Fits = new(needed <= capacity)
	r.Spare = new(capacity - needed)
	const byDefault = 0.75
	if share := byDefault * d.MemoryBytes; *r.Fits && d.Backend == filename.GPU && float64(needed) > share {
		r.Notes.Add(diag.Warnf(OverFraction, "By default JAX takes only 75%% of a GPU's memory, here %s, and this module needs more.", humanize.IBytes(uint64(share))).
			WithHint("Raise XLA_PYTHON_CLIENT_MEM_FRACTION."))
	}
}
