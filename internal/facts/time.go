package facts

import (
	"xladump/internal/diag"
	"xladump/internal/facts/device"
	"xladump/internal/facts/estimated"
)

// The reasons why there is no estimate of time.
const (
	// NoDevice means that the dump records no accelerator and none was named, so no time is estimated.
	NoDevice diag.Code = "no-device"
	// UnknownDevice means that the dump names a device but not its speed, so no time is estimated.
	UnknownDevice diag.Code = "device-speed-unknown"
)

// Time estimates one run on a device, which may be nil. Where there can be no estimate, the error says why.
// It may be called from another goroutine.
func (p *Program) Time(d *device.Device) (*estimated.Time, error) {
	switch {
	case d == nil:
		return nil, diag.Notef(NoDevice, "The dump records no accelerator, so no time is estimated.")
	case !d.HasSpeed():
		return nil, diag.Notef(UnknownDevice, "The dump does not say how fast %s is, so no time is estimated.", d.Name)
	case p.UnsplitDevices() > 0:
		return nil, p.Unpartitioned()[0]
	}
	return p.Schedule().On(d), nil
}
