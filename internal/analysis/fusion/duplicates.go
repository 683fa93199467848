package fusion

import (
	"cmp"
	"slices"

	"xladump/internal/facts"
	"xladump/internal/hlo"
	"xladump/internal/query"
)

// Duplicate is one value that several fusions each compute.
type Duplicate struct {
	Opcode  string   `json:"opcode"`
	Name    string   `json:"name"` // of the first copy
	Shape   string   `json:"shape"`
	Fusions []string `json:"fusions"`
	// AlsoUnfused is set if it is computed outside fusions as well.
	AlsoUnfused bool `json:"also_unfused"`
	// Elements counts those of all copies but one, and Bytes is their size over all executions.
	Elements int64   `json:"elements_recomputed"`
	Bytes    float64 `json:"bytes_recomputed"`
	// Rounds is set for floating-point arithmetic, whose copies need not agree to the last bit.
	Rounds bool   `json:"floating_point"`
	Source string `json:"source,omitempty"`

	extra int // copies beyond the first
}

// Duplicates finds the values that are computed more than once, those with the most elements first.
func Duplicates(p *facts.Program) []Duplicate {
	m := p.Module
	type copies struct {
		first   hlo.Instr
		fusions []string
		unfused bool
	}
	// A value is the same only within one run of a computation, so each is keyed by the one that its fusion stands in.
	type key struct {
		value uint64
		host  int
	}
	values := m.DistinctValues()
	index := map[key]int{}
	var all []copies
	for c := range m.Computations {
		var fusion hlo.Instr
		host := c
		for m.IsFused(host) {
			fusion = m.CallsTo(host)[0].Caller
			host = fusion.Computation()
		}
		for in := range m.In(c) {
			if values.IsPlumbing(in) || in.Has(hlo.Supplies) {
				continue
			}
			k := key{values.Of[in.ID()], host}
			at, ok := index[k]
			if !ok {
				at = len(all)
				index[k] = len(all)
				all = append(all, copies{first: in})
			}
			if found := &all[at]; !fusion.Valid() {
				found.unfused = true
			} else if n := len(found.fusions); n == 0 || found.fusions[n-1] != fusion.Name() {
				found.fusions = append(found.fusions, fusion.Name())
			}
		}
	}
	var duplicates []Duplicate
	for _, found := range all {
		slices.Sort(found.fusions)
		found.fusions = slices.Compact(found.fusions)
		extra := len(found.fusions) - 1
		if found.unfused {
			extra++
		}
		if in := found.first; extra > 0 {
			duplicates = append(duplicates, Duplicate{
				Opcode: in.Opcode(), Name: in.Name(), Shape: string(in.Shape().Plain()), Fusions: found.fusions, AlsoUnfused: found.unfused,
				Elements: int64(min(float64(extra)*float64(in.Shape().Elements()), hlo.MaxSize)),
				Bytes:    float64(extra) * float64(in.Shape().Bytes()) * p.Cost().Executions(in),
				Rounds:   in.Rounds(), Source: p.LineName(in), extra: extra,
			})
		}
	}
	slices.SortStableFunc(duplicates, func(a, b Duplicate) int { return cmp.Compare(b.Elements, a.Elements) })
	return duplicates
}

// DuplicatedLine is the duplicated values of one source line.
type DuplicatedLine struct {
	Source     string   `json:"source"` // "" for those with no line
	Values     int      `json:"values"`
	MostCopies int      `json:"most_copies"` // of any one value
	Opcodes    []string `json:"opcodes"`
	Bytes      float64  `json:"bytes_recomputed"`
	Rounds     bool     `json:"floating_point"`
	Example    string   `json:"example"` // the name of its largest value
}

// ByLine groups duplicates by their source line, the most bytes first.
func ByLine(duplicates []Duplicate) []DuplicatedLine {
	lines, _ := query.Query[Duplicate, string, DuplicatedLine]{
		Key: func(d Duplicate) string { return d.Source },
		New: func(line string, d Duplicate) DuplicatedLine { return DuplicatedLine{Source: line, Example: d.Name} },
		Add: func(line *DuplicatedLine, d Duplicate) {
			line.Values++
			line.Bytes += d.Bytes
			line.MostCopies = max(line.MostCopies, d.extra+1)
			line.Rounds = line.Rounds || d.Rounds
			if !slices.Contains(line.Opcodes, d.Opcode) {
				line.Opcodes = append(line.Opcodes, d.Opcode)
			}
		},
		Order: func(a, b DuplicatedLine) int { return cmp.Compare(b.Bytes, a.Bytes) },
	}.Run(slices.Values(duplicates))
	return lines
}
