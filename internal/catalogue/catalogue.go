// Package catalogue knows the names of passes and pipelines: those in a dump, and
// those in the built-in catalogue, which cmd/gencatalogue writes.
package catalogue

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"slices"
	"strings"

	"xladump/internal/filename"
	"xladump/internal/pipeline"
)

//go:embed catalogue.tsv
var builtinCatalogue string

// The values of Sighting.Parent that are no pipeline.
const (
	TopLevel      = "-"
	UnknownParent = "?"
)

// The values of Sighting.Last. Of several, the greatest counts.
const (
	No  = "no"
	Yes = "yes"
)

// Sighting is one place where a name was seen: a row of the catalogue.
type Sighting struct {
	Name       string // as in file names
	IsPipeline bool
	Backend    filename.Backend
	Parent     string
	Host       string // the pass that runs this pipeline inside itself, if any
	Spelling   string // the real spelling, from a log; empty if no log had it
	Versions   []string
	Last       string // Yes if it was ever the last pass of Parent, No if another always followed, else empty
}

// Catalogue is a set of sightings, sorted by name.
type Catalogue struct{ rows []Sighting }

// Builtin returns the catalogue that is compiled in.
func Builtin() *Catalogue {
	c := &Catalogue{}
	for _, f := range rows(builtinCatalogue) {
		c.rows = append(c.rows, Sighting{f[0], f[1] == "pipeline", filename.Backend(f[2]), f[3], f[4], f[5], strings.Split(f[6], ","), f[7]})
	}
	return c
}

// rows splits an embedded table, without its header.
func rows(table string) [][]string {
	r := csv.NewReader(strings.NewReader(table))
	r.Comma = '\t'
	all, err := r.ReadAll()
	if err != nil {
		panic(err) // the tables are compiled in, and tests read them
	}
	return all[1:]
}

// New returns a catalogue of the sightings, with equal ones merged.
func New(sightings []Sighting) *Catalogue {
	order := func(a, b Sighting) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Backend, b.Backend),
			cmp.Compare(kindName(a.IsPipeline), kindName(b.IsPipeline)), cmp.Compare(a.Parent, b.Parent), cmp.Compare(a.Host, b.Host))
	}
	c := &Catalogue{}
	for _, s := range slices.SortedFunc(slices.Values(sightings), order) {
		if n := len(c.rows); n == 0 || order(c.rows[n-1], s) != 0 {
			c.rows = append(c.rows, s)
		}
		last := &c.rows[len(c.rows)-1]
		last.Spelling = cmp.Or(last.Spelling, s.Spelling)
		last.Versions = union(last.Versions, s.Versions)
		last.Last = max(last.Last, s.Last)
	}
	return c
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func kindName(isPipeline bool) string {
	if isPipeline {
		return "pipeline"
	}
	return "pass"
}

// String returns the catalogue in the form of its data file.
func (c *Catalogue) String() string {
	var b strings.Builder
	table := [][]string{{"name", "kind", "backend", "parent", "host", "spelling", "versions", "last"}}
	for _, s := range c.rows {
		table = append(table, []string{s.Name, kindName(s.IsPipeline), string(s.Backend), s.Parent, s.Host, s.Spelling, strings.Join(s.Versions, ","), s.Last})
	}
	w := csv.NewWriter(&b)
	w.Comma = '\t'
	_ = w.WriteAll(table) // a strings.Builder takes anything
	return b.String()
}

// Find returns the sightings of a name, in either spelling, on a backend.
// The unknown backend stands for all of them.
func (c *Catalogue) Find(name string, backend filename.Backend) []Sighting {
	var found []Sighting
	for _, s := range c.named(name) {
		if s.isOn(backend) {
			found = append(found, s)
		}
	}
	return found
}

// named returns the catalogue's own rows for a name. It copies none, as each line of a log asks.
func (c *Catalogue) named(name string) []Sighting {
	name = filename.Spell(name)
	first, _ := slices.BinarySearchFunc(c.rows, name, func(s Sighting, name string) int { return cmp.Compare(s.Name, name) })
	end := first
	for end < len(c.rows) && c.rows[end].Name == name {
		end++
	}
	return c.rows[first:end]
}

func (s *Sighting) isOn(backend filename.Backend) bool {
	return s.Backend == backend || backend == filename.UnknownBackend
}

// Spelling returns the real spelling of a name on a backend, or "" if no log has shown it.
func (c *Catalogue) Spelling(name string, backend filename.Backend) string {
	for _, s := range c.Find(name, backend) {
		if s.Spelling != "" {
			return s.Spelling
		}
	}
	return ""
}

// Backends returns the backends on which a name was seen.
func (c *Catalogue) Backends(name string) []string {
	var backends []string
	for _, s := range c.Find(name, filename.UnknownBackend) {
		backends = append(backends, string(s.Backend))
	}
	return slices.Compact(backends)
}

// Names returns a backend's names, in their real spelling where it is known.
func (c *Catalogue) Names(backend filename.Backend) []string {
	var names []string
	for _, e := range c.seenOn(backend).Entries {
		names = append(names, cmp.Or(e.Spelling, e.Name))
	}
	return names
}

// HasPasses reports whether any pass was seen inside a pipeline.
func (c *Catalogue) HasPasses(pipeline string, backend filename.Backend) bool {
	return slices.ContainsFunc(c.rows, func(s Sighting) bool { return s.Parent == pipeline && s.isOn(backend) })
}

// PassesIn returns the passes that were seen directly inside some pipelines, or with none given, anywhere.
func (c *Catalogue) PassesIn(pipelines []string, backend filename.Backend) []string {
	var names []string
	for _, s := range c.rows {
		if !s.IsPipeline && s.isOn(backend) && (pipelines == nil || slices.Contains(pipelines, s.Parent)) {
			names = append(names, s.Name)
		}
	}
	return slices.Compact(names)
}

// IsAlwaysFollowed reports whether another pass came after this one wherever it was seen in a pipeline.
func (c *Catalogue) IsAlwaysFollowed(pass, pipeline string, backend filename.Backend) bool {
	last := ""
	for _, s := range c.Find(pass, backend) {
		if s.Parent == pipeline {
			last = max(last, s.Last)
		}
	}
	return last == No
}

// Nesting returns where things are known to run on a backend.
func (c *Catalogue) Nesting(backend filename.Backend) pipeline.Nesting {
	return func(name string, isPipeline bool) []pipeline.Place {
		var own, hosted []pipeline.Place
		for _, s := range c.named(name) {
			place := pipeline.Place{Parent: s.Parent, Host: s.Host}
			if s.Parent == TopLevel {
				place.Parent = ""
			}
			switch {
			case s.IsPipeline != isPipeline || s.Parent == UnknownParent:
			case s.isOn(backend):
				own = append(own, place)
			case s.Host != "":
				hosted = append(hosted, place) // a pass takes its own pipeline to every backend
			}
		}
		if len(own) == 0 {
			return hosted
		}
		return own
	}
}

// GuessBackend returns the backend that knows more of the files' names than any other does.
func (c *Catalogue) GuessBackend(files []*filename.Name) filename.Backend {
	votes := map[string]int{}
	seen := map[string]bool{}
	for _, f := range files {
		for _, name := range []string{f.Scope, f.After, f.Before} {
			if !seen[name] {
				seen[name] = true
				for _, backend := range c.Backends(name) {
					votes[backend]++
				}
			}
		}
	}
	cpu := votes[string(filename.CPU)]
	gpu := votes[string(filename.GPU)]
	tpu := votes[string(filename.TPU)]
	switch {
	case cpu > max(gpu, tpu):
		return filename.CPU
	case gpu > max(cpu, tpu):
		return filename.GPU
	case tpu > max(cpu, gpu):
		return filename.TPU
	}
	return filename.UnknownBackend
}

// Sightings returns the names that one compilation shows. A pipeline whose
// place is only inferred, or may be in a missing file, gets UnknownParent.
func Sightings(files []*filename.Name, tree *pipeline.Tree, backend filename.Backend) []Sighting {
	var all []Sighting
	gaps := slices.ContainsFunc(tree.Steps, func(s pipeline.Placement) bool { return s.Problem != "" })
	for p := range tree.Pipelines {
		s := Sighting{Name: p.Name, IsPipeline: true, Backend: backend, Parent: TopLevel, Host: p.Host}
		announced := p.First() > 0 && files[p.First()-1].Before == p.Name
		if gaps || p.Inferred && p.Closing == 0 && !announced {
			s.Parent = UnknownParent
			s.Host = ""
		} else if n := len(p.Path); n > 1 {
			s.Parent = p.Path[n-2]
		}
		all = append(all, s)
	}
	for i, f := range files {
		step := &tree.Steps[i]
		if step.Kind == pipeline.Pass && !step.Repeats {
			last := No
			if f.Before == filename.PipelineEnd {
				last = Yes
			}
			all = append(all, Sighting{Name: f.After, Backend: backend, Parent: f.Scope, Last: last})
		}
		startsNext := i+1 < len(files) && tree.Steps[i+1].Kind == pipeline.Start && files[i+1].Scope == f.Before && f.Scope != f.Before
		if step.Kind != pipeline.Inside && f.Before != filename.PipelineEnd && !startsNext {
			all = append(all, Sighting{Name: f.Before, Backend: backend, Parent: f.Scope})
		}
	}
	return all
}
