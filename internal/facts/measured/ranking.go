package measured

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"xladump/internal/filename"
	"xladump/internal/format/xplane"
	"xladump/internal/hlo"
)

// total is the time of all programs of one name.
type total struct {
	picoseconds int64 // over all devices
	busiest     int64 // on one device
	events      int
	devices     int
	ambiguous   int64 // the picoseconds of runs that fit several programs
}

func (t total) seconds() float64 { return float64(t.picoseconds) / 1e12 / float64(max(t.devices, 1)) }

// rank sums the time of the programs by name, and orders the names by it.
func (p *Profile) rank() {
	p.totals = map[string]total{}
	for _, h := range p.hosts {
		names := map[uint64]string{}
		for _, embedded := range h.programs {
			names[embedded.ID] = embedded.Name
		}
		for _, d := range h.devices {
			p.addTotals(h.ops, d, names)
		}
	}
	p.ranked = slices.SortedFunc(maps.Keys(p.totals), func(a, b string) int {
		return cmp.Or(cmp.Compare(p.totals[b].seconds(), p.totals[a].seconds()), cmp.Compare(a, b))
	})
}

func (p *Profile) addTotals(ops []xplane.Op, d device, names map[uint64]string) {
	here := map[string]int64{}
	for index, u := range d.usages {
		op := ops[index]
		if !op.HasProgram {
			continue
		}
		name := op.Module
		if op.Owner == xplane.ByID {
			name = cmp.Or(names[op.Program], op.Module, fmt.Sprintf("program %d", op.Program))
		}
		here[name] += u.picoseconds
		t := p.totals[name]
		t.events += u.events
		if op.Owner == xplane.Ambiguous {
			t.ambiguous += u.picoseconds
		}
		p.totals[name] = t
	}
	for name, picoseconds := range here {
		t := p.totals[name]
		t.picoseconds += picoseconds
		t.busiest = max(t.busiest, picoseconds)
		t.devices++
		p.totals[name] = t
	}
}

// Candidate is a compilation that may have run during a profile.
type Candidate struct {
	Name string // the module's, as it is or as a file's name spells it
	IDs  []int
	Load func() (*hlo.Module, error)
}

// Longest returns the index of the candidate that ran longest, if any ran.
// It loads only those whose name took long enough for them to be that one.
func (p *Profile) Longest(candidates []Candidate) (index int, ok bool) {
	bounds := map[string]float64{}
	for name, t := range p.totals {
		bounds[filename.Spell(name)] = max(bounds[filename.Spell(name)], float64(t.busiest)/1e12)
	}
	order := make([]int, len(candidates))
	atMost := make([]float64, len(candidates))
	for k, c := range candidates {
		order[k] = k
		atMost[k] = bounds[filename.Spell(c.Name)]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(atMost[b], atMost[a]) })
	most := 0.0
	for _, k := range order {
		if atMost[k] <= most {
			break
		}
		m, err := candidates[k].Load()
		if err != nil {
			continue
		}
		if t, err := p.Time(m, candidates[k].IDs...); err == nil && t.Seconds > most {
			index = k
			most = t.Seconds
		}
	}
	return index, most > 0
}

// whatRan names the programs that took longest, without the events that one module of a name accounts for. It is "" if none is left.
func (p *Profile) whatRan(name string, own total) string {
	seconds := map[string]float64{}
	for _, other := range p.ranked[:min(named+1, len(p.ranked))] {
		seconds[other] = p.totals[other].seconds()
	}
	count := len(p.ranked)
	if rest, ran := p.totals[name]; ran {
		rest.picoseconds -= own.picoseconds
		seconds[name] = rest.seconds()
		if rest.events == own.events {
			delete(seconds, name)
			count--
		}
	}
	return largest(seconds, count)
}

// named is how many of a list a message names.
const named = 3

// largest names those that took longest, of a count in all.
func largest(seconds map[string]float64, count int) string {
	var parts []string
	for _, name := range longest(seconds) {
		parts = append(parts, fmt.Sprintf("%.60s (%s)", name, duration(seconds[name])))
	}
	if count > named {
		parts = append(parts, fmt.Sprintf("and %d more", count-named))
	}
	return strings.Join(parts, ", ")
}

// longest returns the names that a message has room for.
func longest(seconds map[string]float64) []string {
	names := slices.SortedFunc(maps.Keys(seconds), func(a, b string) int {
		return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b))
	})
	return names[:min(named, len(names))]
}
