package session

import (
	"context"
	"slices"

	"xladump/internal/dump"
	"xladump/internal/facts/measured"
	"xladump/internal/format/bufferassign"
	"xladump/internal/history"
	"xladump/internal/hlo"
)

// Default returns the module that every command takes when none is named: the one that
// ran out of memory, or else the one that ran longest, or else the user's largest.
func (s *Session) Default(d *dump.Dump) *dump.Compilation { return s.defaults[d]() }

func (s *Session) chooseDefault(ctx context.Context, d *dump.Dump) *dump.Compilation {
	if len(d.Compilations) == 1 {
		return d.Compilations[0]
	}
	for _, batch := range d.Batches {
		if failed := s.FailedAllocation(batch); failed != nil {
			return failed.Module
		}
	}
	if c := s.ranLongest(ctx, d); c != nil {
		return c
	}
	return d.Largest()
}

// ranLongest returns the module with the most measured time, or nil if no profile shows any.
func (s *Session) ranLongest(ctx context.Context, d *dump.Dump) *dump.Compilation {
	profile := s.Profile(d)
	if profile == nil {
		return nil
	}
	compiled := slices.DeleteFunc(dump.WithoutInternal(d.Compilations), func(c *dump.Compilation) bool { return c.Result == nil })
	candidates := make([]measured.Candidate, len(compiled))
	for k, c := range compiled {
		candidates[k] = measured.Candidate{Name: c.Name, IDs: c.IDs, Load: func() (*hlo.Module, error) { return s.Load(ctx, c.Result) }}
	}
	if k, ok := profile.Longest(candidates); ok {
		return compiled[k]
	}
	return nil
}

// FailedAllocation is the allocation for which a run's log says that memory ran out.
type FailedAllocation struct {
	*bufferassign.Allocation
	Module *dump.Compilation
	Log    string // its name
	// Others are the earlier modules with an allocation of the same size. The log does not tell them apart.
	Others []*dump.Compilation
}

// FailedAllocation returns the last allocation of a folder's run that failed, or nil. XLA's error gives only
// its size, and a module can be compiled long before it runs, so the buffer assignments say whose it is.
func (s *Session) FailedAllocation(batch *dump.Batch) *FailedAllocation {
	failed, isKnown := s.failedAllocations[batch]
	if !isKnown {
		failed = s.findFailedAllocation(batch, s.Log(batch.Compilations[0]))
		s.failedAllocations[batch] = failed
	}
	return failed
}

func (s *Session) findFailedAllocation(batch *dump.Batch, log *history.Log) *FailedAllocation {
	if log == nil {
		return nil
	}
	for _, failure := range slices.Backward(log.Failures) {
		least, most, ok := failure.FailedSize()
		if !ok {
			continue
		}
		var found *FailedAllocation
		for _, c := range slices.Backward(dump.WithoutInternal(batch.Compilations)) {
			switch allocation := s.allocationOfSize(c, least, most); {
			case allocation == nil:
			case found == nil:
				found = &FailedAllocation{Allocation: allocation, Module: c, Log: log.Name}
			default:
				found.Others = append(found.Others, c)
			}
		}
		return found
	}
	return nil
}

// allocationOfSize passes over arguments, as their memory is there before the program starts.
func (s *Session) allocationOfSize(c *dump.Compilation, least, most int64) *bufferassign.Allocation {
	assignment, err := s.Assignment(s.Outline(c))
	if err != nil {
		return nil
	}
	for _, a := range assignment.Allocations {
		if a.Kind != bufferassign.Parameter && least <= a.Size && a.Size <= most {
			return a
		}
	}
	return nil
}
