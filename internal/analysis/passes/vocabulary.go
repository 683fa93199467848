package passes

import (
	"xladump/internal/catalogue"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/pipeline"
	"xladump/internal/session"
)

// Vocabulary returns the names of the passes and pipelines that the selected compilations show.
func Vocabulary(s *session.Session, sel *session.Selection) (*catalogue.Vocabulary, error) {
	var sightings []catalogue.Sighting
	complete := true
	for _, o := range sel.Outlines {
		sightings = append(sightings, o.Sightings()...)
		complete = complete && (o.Outcome == history.CacheHit || o.Coverage == pipeline.All && !o.StoppedEarly() && len(o.LostSteps) == 0)
	}
	if len(sightings) == 0 {
		return nil, diag.Warnf(history.NoPassFiles, "%s has no per-pass files, so it names no passes. %s", sel.Path, dump.CaptureAdvice).
			WithHint("`xladump vocab cpu` lists a backend's")
	}
	return s.Catalogue.OfDump(sel.Path, sightings, complete), nil
}
