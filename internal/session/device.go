package session

import (
	"fmt"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/facts/device"
	"xladump/internal/filename"
	"xladump/internal/history"
)

// UnreadDevice means that the dump's description of the device cannot be read.
const UnreadDevice diag.Code = "unreadable-device"

// UseDevice names the device for every module: a built-in one, or a file.
func (s *Session) UseDevice(word string) (err error) {
	s.givenDevice, err = device.Open(word)
	return err
}

// Device returns the device that was given, or else the one that the dump or its profile records, or nil.
func (s *Session) Device(o *history.Outline) *device.Device {
	if s.givenDevice != nil {
		return s.givenDevice
	}
	d, known := s.devices[o.Files]
	if !known {
		var err error
		d, err = s.recordedDevice(o)
		if err != nil {
			d = nil
			s.Warn(diag.Warnf(UnreadDevice, "the device is not known, as %v", err))
		}
		s.devices[o.Files] = d
	}
	return d
}

func (s *Session) recordedDevice(o *history.Outline) (*device.Device, error) {
	if o.Backend == filename.CPU {
		return nil, nil
	}
	if file := targetConfigOf(o); file != nil {
		text, err := file.ReadAll()
		var d *device.Device
		if err == nil {
			d, err = device.FromTargetConfig(text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", file.Base, err)
		}
		return d, nil
	}
	profile := s.ProfileOf(o)
	if profile == nil || profile.Hardware == nil {
		return nil, nil
	}
	d, err := device.FromProfile(profile.Hardware)
	if err != nil {
		return nil, fmt.Errorf("the profile's figures make no sense: %w", err)
	}
	return d, nil
}

// targetConfigOf falls back on another module's, since XLA writes none for one that came from the cache.
func targetConfigOf(o *history.Outline) *dump.File {
	if o.Files.TargetConfig != nil || o.Backend != filename.GPU || o.Files.Batch == nil {
		return o.Files.TargetConfig
	}
	for _, other := range o.Files.Batch.Compilations {
		if other.TargetConfig != nil {
			return other.TargetConfig
		}
	}
	return nil
}
