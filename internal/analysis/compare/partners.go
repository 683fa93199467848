package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/session"
)

// identity is what compilations are paired by. Ids are no part of it: they
// depend on all that a process compiled before.
type identity struct {
	*history.Outline
	function string
	// The signature and fingerprint of the input; zero where it is unreadable.
	signature string
	program   uint64
}

func identify(ctx context.Context, s *session.Session, outlines []*history.Outline) []identity {
	identities := make([]identity, len(outlines))
	var files []*dump.File
	for i, o := range outlines {
		identities[i] = identity{Outline: o, function: o.Files.Function()}
		files = append(files, o.Files.Input)
	}
	for i, loaded := range s.Stream(ctx, files) {
		if loaded.Err == nil {
			identities[i].signature = loaded.Signature()
			identities[i].program = loaded.Fingerprint.Program
		}
	}
	return identities
}

// pairing pairs the compilations of two dumps by one rule after another, from the surest to the loosest.
type pairing struct {
	xs, ys   []identity
	partners []int
	taken    []bool
}

// rule gives a compilation a key, or "" if the rule says nothing of it.
type rule func(identity) string

// pair pairs what is still free, where the function and the keys are equal. Among equals, compilations pair in order.
func (p *pairing) pair(ofX, ofY rule) {
	waiting := map[[2]string][]int{}
	for j, y := range p.ys {
		if !p.taken[j] {
			key := [2]string{y.function, ofY(y)}
			waiting[key] = append(waiting[key], j)
		}
	}
	for i, x := range p.xs {
		if p.partners[i] >= 0 {
			continue
		}
		key := [2]string{x.function, ofX(x)}
		if queue := waiting[key]; key[1] != "" && len(queue) > 0 {
			p.partners[i], p.taken[queue[0]], waiting[key] = queue[0], true, queue[1:]
		}
	}
}

// only narrows a rule to the compilations that fit.
func (r rule) only(fits func(identity) bool) rule {
	return func(id identity) string {
		if !fits(id) {
			return ""
		}
		return r(id)
	}
}

func arguments(id identity) string {
	shapes, _, _ := strings.Cut(id.signature, " -> ")
	return shapes
}

func byName(identity) string { return "any" }

func hasInput(id identity) bool   { return id.signature != "" }
func lacksInput(id identity) bool { return id.signature == "" }

func pairBySignature(ctx context.Context, s *session.Session, as, bs []*history.Outline) *pairing {
	p := &pairing{identify(ctx, s, as), identify(ctx, s, bs), slices.Repeat([]int{-1}, len(as)), make([]bool, len(bs))}
	for _, r := range []rule{
		func(id identity) string { return fmt.Sprint(id.program, " ", id.Backend, " ", id.Dump) },
		func(id identity) string { return fmt.Sprint(id.program) },
		func(id identity) string { return id.signature },
	} {
		p.pair(r.only(hasInput), r.only(hasInput))
	}
	// A change to a function may change what it returns. Lambdas share a name by chance, and helpers are not changed.
	byArguments := rule(arguments).only(func(id identity) bool { return !id.Files.IsHelper() && !strings.Contains(id.function, "_lambda") })
	p.pair(byArguments, byArguments)
	if !slices.ContainsFunc(p.xs, lacksInput) && !slices.ContainsFunc(p.ys, lacksInput) {
		return p
	}
	// With no input, as after a cache hit, the latest snapshot stands in.
	latest := latestOf(ctx, s, p)
	for _, r := range []rule{
		func(id identity) string { return fmt.Sprint(latest[id.Outline].program) },
		func(id identity) string { return latest[id.Outline].signature },
	} {
		r = r.only(func(id identity) bool { return hasInput(latest[id.Outline]) })
		p.pair(r.only(lacksInput), r)
		p.pair(r, r.only(lacksInput))
	}
	// An unreadable side cannot contradict its name.
	unreadable := rule(byName).only(func(id identity) bool { return lacksInput(latest[id.Outline]) })
	p.pair(unreadable.only(lacksInput), byName)
	p.pair(byName, unreadable.only(lacksInput))
	p.pair(unreadable, rule(byName).only(lacksInput))
	p.pair(rule(byName).only(lacksInput), unreadable)
	return p
}

// latestOf identifies each compilation that is still free by its latest snapshot.
func latestOf(ctx context.Context, s *session.Session, p *pairing) map[*history.Outline]identity {
	var (
		free  []*history.Outline
		files []*dump.File
	)
	for k, id := range slices.Concat(p.xs, p.ys) {
		if k < len(p.xs) && p.partners[k] < 0 || k >= len(p.xs) && !p.taken[k-len(p.xs)] {
			free = append(free, id.Outline)
			files = append(files, id.Files.Latest())
		}
	}
	latest := map[*history.Outline]identity{}
	for k, loaded := range s.Stream(ctx, files) {
		if loaded.Err == nil {
			latest[free[k]] = identity{signature: loaded.Signature(), program: loaded.Fingerprint.Program}
		}
	}
	return latest
}

// Partners pairs compilations by function name and signature. It returns, for
// each of as, the index of its partner in bs or -1.
func Partners(ctx context.Context, s *session.Session, as, bs []*history.Outline) []int {
	return pairBySignature(ctx, s, as, bs).partners
}

// Versions is Partners for two versions of a program, in which the user's functions may take other arguments.
func Versions(ctx context.Context, s *session.Session, as, bs []*history.Outline) []int {
	p := pairBySignature(ctx, s, as, bs)
	own := rule(byName).only(func(id identity) bool { return !id.Files.IsHelper() })
	p.pair(own, own)
	return p.partners
}

// NoPartners explains that dumps have no program in common.
func NoPartners(ctx context.Context, s *session.Session, dumps ...*session.Selection) error {
	var contents []string
	for _, d := range dumps {
		o := d.Outlines[0]
		what := o.Selector
		if m, err := s.Load(ctx, cmp.Or(o.Files.Input, o.Files.Latest())); err == nil {
			signature := m.Signature()
			what += " " + signature[:min(len(signature), 120)]
		}
		if len(d.Outlines) > 1 {
			what += fmt.Sprintf(" and %d more", len(d.Outlines)-1)
		}
		contents = append(contents, d.Path+" has "+what)
	}
	return errors.New("these are dumps of different programs: no compilations share a name and a signature. " + strings.Join(contents, "; "))
}

// Counterpart opens a dump that is to be compared with a selection. Ids mean
// nothing across dumps, so where one module was named, its function's name selects.
func Counterpart(ctx context.Context, s *session.Session, path string, first *session.Selection) (*session.Selection, error) {
	d, err := s.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	if !first.IsExplicit() {
		return s.Select(d, dump.All)
	}
	var all, named []*history.Outline
	for _, c := range d.Compilations {
		if c.IsInternal() && !first.Outlines[0].Files.IsInternal() {
			continue
		}
		all = append(all, s.Outline(c))
		if c.Function() == first.Outlines[0].Files.Function() {
			named = append(named, s.Outline(c))
		}
	}
	if len(all) == 0 {
		return s.Select(d, dump.All) // which says why nothing is left
	}
	if len(named) == 0 {
		named = all
	} else if partner := Partners(ctx, s, first.Outlines, named)[0]; partner >= 0 {
		named = named[partner : partner+1]
	}
	return &session.Selection{Dump: d, Selector: first.Selector, Outlines: named}, ctx.Err()
}
