package view

import (
	"slices"
	"strings"

	"xladump/internal/analysis/cost"
	"xladump/internal/query"
	"xladump/internal/support/phrase"
)

// Flames is the same work, nested in each way that tells something. The first is the one to open with.
type Flames []Nesting

// Nesting is one flame graph.
type Nesting struct {
	By   query.By `json:"by"`
	Root *Flame   `json:"root"`
}

// Flame is a frame of a stack, a scope or a source line, with all the work in it.
type Flame struct {
	Name   string       `json:"name"`
	Values cost.Amounts `json:"values"`
	// Instructions has for each figure the kernel that adds most to it here, or "".
	Instructions [len(cost.Amounts{})]string `json:"instructions"`
	Below        []*Flame                    `json:"below,omitempty"`

	most   cost.Amounts // that those add
	latest cost.Part    // the sum so far of the kernel that is being credited
}

// weight is the largest share of a total, so that no figure hides behind another.
func weight(part, total cost.Amounts) float64 {
	most := 0.0
	for k, whole := range total {
		if whole > 0 {
			most = max(most, part[k]/whole)
		}
	}
	return most
}

// credit takes the parts of one kernel after another.
func (f *Flame) credit(part cost.Part) {
	if part.ID == f.latest.ID {
		part.Amounts = part.Amounts.Plus(f.latest.Amounts)
	}
	f.latest = part
	for k, amount := range part.Amounts {
		if amount > f.most[k] {
			f.most[k] = amount
			f.Instructions[k] = part.Kernel
		}
	}
}

// nest returns all the frames of some samples, with their sums and their largest kernels.
func nest(samples []cost.Sample, path func(cost.Sample) []string) *query.Node[Flame] {
	type placed struct {
		cost.Sample
		frames []*Flame
	}
	type placedPart struct {
		*cost.Part
		in *placed
	}
	all := make([]*placed, len(samples))
	var parts []placedPart
	for k, s := range samples {
		all[k] = &placed{Sample: s}
		for j := range s.Parts {
			parts = append(parts, placedPart{&s.Parts[j], all[k]})
		}
	}
	root := query.Nest(all, func(p *placed) []string { return shallow(path(p.Sample)) }, func(f *Flame, p *placed) {
		f.Values = f.Values.Plus(p.Amounts())
		p.frames = append(p.frames, f)
	})
	slices.SortStableFunc(parts, func(a, b placedPart) int { return a.ID - b.ID })
	for _, part := range parts {
		for _, f := range part.in.frames {
			f.credit(*part.Part)
		}
	}
	return root
}

// NewFlames nests samples by stack and by scope, and keeps about the heaviest n frames of each.
// Where the dump has no callers, stacks would only repeat the table of lines.
func NewFlames(samples []cost.Sample, n int) Flames {
	byScope := Nesting{query.ByScope, newFlame(samples, n, func(s cost.Sample) []string { return append(strings.Split(s.Scope, "/"), s.Line) })}
	if !slices.ContainsFunc(samples, func(s cost.Sample) bool { return len(s.Path) > 1 }) {
		return Flames{byScope}
	}
	return Flames{{query.ByStack, newFlame(samples, n, func(s cost.Sample) []string { return s.Path })}, byScope}
}

func newFlame(samples []cost.Sample, n int, path func(cost.Sample) []string) *Flame {
	root := nest(samples, path)
	root.Name = "the whole program"
	total := root.Value.Values

	var weights []float64
	for node := range root.All() {
		weights = append(weights, weight(node.Value.Values, total))
	}
	slices.Sort(weights)
	tooLight := -1.0
	if len(weights) > n {
		tooLight = weights[len(weights)-n-1]
	}
	return flameOf(root, func(a cost.Amounts) bool { return weight(a, total) > tooLight })
}

// shallow keeps the outer frames of a long path, and its innermost.
func shallow(path []string) []string {
	const deepest = 40
	if len(path) <= deepest {
		return path
	}
	return slices.Concat(path[:deepest-2], []string{"…"}, path[len(path)-1:])
}

// flameOf gives each frame one more below it for those that are not kept, so that the sums stay whole.
func flameOf(node *query.Node[Flame], keep func(cost.Amounts) bool) *Flame {
	const longestName = 300
	f := node.Value
	f.Name = clip(node.Name, longestName)
	var rest cost.Amounts
	for _, child := range node.Children {
		if keep(child.Value.Values) {
			f.Below = append(f.Below, flameOf(child, keep))
		} else {
			rest = rest.Plus(child.Value.Values)
		}
	}
	if n := len(node.Children) - len(f.Below); n > 0 {
		f.Below = append(f.Below, &Flame{Name: "(" + phrase.Plural(n, "smaller part") + ", left out)", Values: rest})
	}
	return &f
}
