package catalogue

import (
	"fmt"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/filename"
	"xladump/internal/support/nearest"
)

// NotInCatalogue means that no pass or pipeline of this name is known. It may be misspelt, or newer than xladump.
const NotInCatalogue diag.Code = "not-in-catalogue"

// Definition is a file of openxla/xla that defines a pass or builds a pipeline.
type Definition struct {
	Name    string `json:"name"` // in its real spelling
	Kind    string `json:"kind"`
	Backend string `json:"backend"` // cpu, gpu or any
	Class   string `json:"class,omitempty"`
	Path    string `json:"path"`
	URL     string `json:"url"`
}

// Whereabouts says where a name's source is.
type Whereabouts struct {
	Name string `json:"name"`
	// Status is recorded, not-recorded, or closed-source for a name seen only on TPU.
	Status      string       `json:"status"`
	Definitions []Definition `json:"definitions"`
	Backends    []string     `json:"backends"` // where it was seen
	Advice      string       `json:"advice,omitempty"`
}

// Where finds the source of a pass or pipeline. It accepts the spelling of
// flags and of file names, and - for _ where that leaves no doubt.
func (c *Catalogue) Where(name string) (*Whereabouts, error) {
	known := c.Names(filename.UnknownBackend)
	all := sources()
	for _, s := range all {
		known = append(known, s.Name)
	}
	at := slices.IndexFunc(known, func(k string) bool { return filename.Spell(k) == filename.Spell(name) })
	if at < 0 {
		at = slices.IndexFunc(known, func(k string) bool { return nearest.Fold(k) == nearest.Fold(name) })
	}
	if at < 0 {
		return nil, diag.Warnf(NotInCatalogue, "%q is not in the catalogue.%s If it is newer than the catalogue: %s", name, nearest.Hint(name, known), searchAdvice(name)).
			WithHint("`xladump vocab gpu` lists a backend's names")
	}
	w := &Whereabouts{Name: known[at], Status: "recorded", Backends: c.Backends(known[at])}
	for _, s := range all {
		if filename.Spell(s.Name) == filename.Spell(w.Name) {
			w.Definitions = append(w.Definitions, s.Definition)
			w.Advice = s.caveat()
		}
	}
	switch {
	case len(w.Definitions) > 0:
	case slices.Equal(w.Backends, []string{string(filename.TPU)}):
		w.Status = "closed-source"
		w.Advice = "It was seen only on TPU, whose compiler (libtpu) is closed-source. Some of its passes are shared with openxla/xla: " + searchAdvice(w.Name)
	default:
		w.Status = "not-recorded"
		w.Advice = "Its file is not recorded. To find it: " + searchAdvice(w.Name)
	}
	return w, nil
}

func searchAdvice(name string) string {
	return fmt.Sprintf(`in a clone of github.com/openxla/xla, run git grep -F '"%s"' -- xla/hlo xla/service xla/backends`, name)
}
