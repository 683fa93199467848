// Package recompile says why a function was compiled more than once.
package recompile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/filename"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// Cause is the one thing that best sets a compilation apart from the most similar earlier one.
type Cause string

// The causes.
const (
	First     Cause = "first"
	Shape     Cause = "shape"
	DType     Cause = "dtype"
	Constant  Cause = "constant"
	Sharding  Cause = "sharding"
	Graph     Cause = "graph"
	Identical Cause = "identical"
	Unknown   Cause = "unknown" // its input cannot be read
)

// Distinction is one way in which two compilations differ.
type Distinction string

// The differences.
const (
	OtherShape     Distinction = "shape"
	OtherDType     Distinction = "dtype"
	OtherConstant  Distinction = "constant"
	OtherSharding  Distinction = "sharding"
	OtherMesh      Distinction = "mesh"
	OtherDonation  Distinction = "donation"
	OtherLayout    Distinction = "layout"
	OtherArguments Distinction = "arguments" // their number, names or order
	OtherFlags     Distinction = "flags"
	OtherGraph     Distinction = "graph"
)

// The diagnostics of this package.
const (
	// NoInputs means that the dump has no inputs, so `recompiles` compares the results instead.
	NoInputs diag.Code = "no-inputs"
	// CacheHits means that some modules came from the compilation cache. JAX traced them, but XLA did not compile them again.
	CacheHits diag.Code = "cache-hits"
	// NoOrder means that the files have names of your own, which do not tell in what order they were compiled.
	NoOrder diag.Code = "no-order"
)

// Report lists every function, those compiled most often first.
type Report struct {
	Groups []Group   `json:"groups"`
	Notes  diag.List `json:"notes"`
}

// Group is the compilations of one function.
type Group struct {
	Name    string           `json:"name"`
	Source  null.String      `json:"source"` // its first line that does any work
	Dump    string           `json:"dump,omitempty"`
	Backend filename.Backend `json:"backend"`
	Helper  bool             `json:"jax_helper"`
	// Recompilations leaves out the first, cache hits, and repeats that another process may have made.
	Recompilations int          `json:"recompilations"`
	Compilations   []Occurrence `json:"compilations"`
	Advice         []string     `json:"advice"`
}

// Occurrence is one compilation of a function, and why it happened.
type Occurrence struct {
	ID          int           `json:"id"`
	Selector    string        `json:"selector"`
	CacheHit    bool          `json:"cache_hit"`
	Cause       Cause         `json:"cause"`
	Against     null.Count    `json:"against"` // the most similar earlier one, the latest among equals
	Differences []Distinction `json:"differences"`
	Details     []string      `json:"details"`
}

// Analyse groups compilations by function, and compares each with the most similar earlier one.
func Analyse(ctx context.Context, s *session.Session, sel *session.Selection) (*Report, error) {
	r := newReader(sel.Outlines)
	if err := r.read(ctx, s); err != nil {
		return nil, err
	}
	report := &Report{Notes: r.notes()}
	for _, f := range r.functions {
		report.Groups = append(report.Groups, f.finish())
	}
	slices.SortStableFunc(report.Groups, func(a, b Group) int { return len(b.Compilations) - len(a.Compilations) })
	return report, nil
}

// Recompiled returns the user's own functions that were compiled again, the most often first.
func (r *Report) Recompiled() []Group {
	groups := slices.DeleteFunc(slices.Clone(r.Groups), func(g Group) bool { return g.Helper || g.Recompilations == 0 })
	slices.SortStableFunc(groups, func(a, b Group) int { return b.Recompilations - a.Recompilations })
	return groups
}

// Limited returns the report with at most n functions, and n compilations of each. An n of 0 is no limit.
func (r *Report) Limited(n int) *Report {
	if n == 0 {
		return r
	}
	groups := slices.Clone(r.Groups[:min(len(r.Groups), n)])
	for k, g := range groups {
		groups[k].Compilations = g.Compilations[:min(len(g.Compilations), n)]
	}
	return &Report{groups, r.Notes}
}

// Why counts the later compilations by their chief difference, as in "2 shape, 1 constant".
func (g Group) Why() string {
	counts := map[string]int{}
	for _, c := range g.Compilations[1:] {
		counts[c.Chief()]++
	}
	var parts []string
	for _, chief := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[chief], chief))
	}
	return strings.Join(parts, ", ")
}

// Chief returns the difference that can explain the others, or the cause where nothing differs.
func (c Occurrence) Chief() string {
	if len(c.Differences) == 0 {
		return string(c.Cause)
	}
	return string(c.Differences[0])
}
