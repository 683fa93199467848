package history

import (
	"errors"

	"xladump/internal/dump"
	"xladump/internal/snapshot"
)

// Listing is one line of `ls`.
type Listing struct {
	Module
	Steps    int      `json:"steps"`
	In       Count    `json:"instructions_in"`
	Out      Count    `json:"instructions_out"`
	Bytes    int64    `json:"bytes"`
	Default  bool     `json:"default"` // commands take it when no module is named
	Stopped  *Stop    `json:"stopped"`
	Mixed    bool     `json:"mixed_runs"`
	Warnings []string `json:"warnings"`
}

// List describes compilations, reading only their inputs and results.
func (r *Reader) List(compilations []*dump.Compilation, chosen *dump.Compilation) []Listing {
	listings := make([]Listing, len(compilations))
	var files []*dump.File
	for i, c := range compilations {
		h := r.Outline(c)
		listings[i] = Listing{
			Module: h.Module, Steps: len(c.Steps), In: NoCount, Out: NoCount, Bytes: c.Size(),
			Default: c == chosen, Stopped: h.Stopped, Mixed: h.Mixed, Warnings: h.Warnings,
		}
		files = append(files, c.Input, c.Result)
	}
	for k, loaded := range r.Stream(files) {
		l := &listings[k/2]
		switch {
		case errors.Is(loaded.Err, snapshot.ErrMissing):
		case loaded.Err != nil:
			l.Warnings = append(l.Warnings, loaded.Err.Error())
		case k%2 == 0:
			l.In = Count(loaded.Instructions())
		default:
			l.Out = Count(loaded.Instructions())
		}
	}
	return listings
}
