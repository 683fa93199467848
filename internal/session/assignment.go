package session

import (
	"slices"

	"xladump/internal/facts/buffers"
	"xladump/internal/history"
)

// readAssignment is what [buffers.Read] returned for a compilation.
type readAssignment struct {
	outline    *history.Outline
	assignment *buffers.Assignment
	err        error
}

// Assignment returns a compilation's buffer assignment, which the caller must not change.
// Only the two that were last asked for are kept, as a question is about one module or a pair, and a dump can have thousands.
func (s *Session) Assignment(o *history.Outline) (*buffers.Assignment, error) {
	read := readAssignment{outline: o}
	at := slices.IndexFunc(s.assignments[:], func(kept readAssignment) bool { return kept.outline == o })
	if at >= 0 {
		read = s.assignments[at]
	} else {
		read.assignment, read.err = buffers.Read(o)
	}
	if at != 0 {
		s.assignments = [2]readAssignment{read, s.assignments[0]}
	}
	return read.assignment, read.err
}

// DeviceBytes returns what a compilation allocates on its device, if its buffer assignment can be read.
// It is kept for every compilation, as several questions rank them all by it.
func (s *Session) DeviceBytes(o *history.Outline) (bytes int64, ok bool) {
	kept, isRead := s.deviceBytes[o]
	if !isRead {
		if assignment, err := s.Assignment(o); err == nil {
			kept = new(assignment.DeviceBytes())
		}
		s.deviceBytes[o] = kept
	}
	if kept == nil {
		return 0, false
	}
	return *kept, true
}
