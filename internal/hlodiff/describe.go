package hlodiff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/support/linediff"
)

// The diagnostics for what the text hides.
const (
	// HiddenConstants means that large constants are printed as `{...}`, so a change in them cannot be seen.
	// `--xla_dump_large_constants=true` prints them.
	HiddenConstants diag.Code = "hidden-constants"
	// HiddenTupleElements means that the text leaves out `get-tuple-element` instructions, so a diff cannot show unused or repeated
	// ones coming or going.
	HiddenTupleElements diag.Code = "hidden-tuple-elements"
)

// Diff is what changed between two modules, ready to be shown.
type Diff struct {
	Outcome
	InstructionsBefore int `json:"instructions_before"`
	InstructionsAfter  int `json:"instructions_after"`
	Counts
	Opcodes      []OpcodeChange     `json:"opcodes"`
	Header       []Part             `json:"header"`
	Computations []ComputationDiff  `json:"computations"`
	Omitted      int                `json:"omitted"` // changes past the limit
	Rewrites     []Rewrite          `json:"rewrites,omitempty"`
	RewriteKinds int                `json:"rewrite_kinds,omitzero"` // Rewrites may list fewer
	Reprint      *ReprintDifference `json:"reprint,omitempty"`
	Caveats      diag.List          `json:"caveats"`

	// HasComputation reports whether either side has Options.Computation.
	HasComputation bool `json:"-"`
}

// Counts counts edits. Added includes Duplicated and FusionParameters, so that
// before + Added - Removed = after.
type Counts struct {
	Added            int `json:"added"`
	Removed          int `json:"removed"`
	Modified         int `json:"modified"`
	Moved            int `json:"moved"`
	Rescheduled      int `json:"rescheduled"`
	Duplicated       int `json:"duplicated"`
	FusionParameters int `json:"fusion_parameters"` // added to carry values into fusions; not listed
}

// Listed returns the number of changes that are worth a line.
func (c Counts) Listed() int {
	return c.Added - c.FusionParameters + c.Removed + c.Modified + c.Moved + c.Rescheduled
}

// OpcodeChange is an opcode whose count differs.
type OpcodeChange struct {
	Opcode string `json:"opcode"`
	Before int    `json:"before"`
	After  int    `json:"after"`
}

// ComputationDiff holds the changes in one computation.
type ComputationDiff struct {
	Name   string `json:"name"`
	Entry  bool   `json:"entry"`
	Action Action `json:"action"` // added, removed or modified
	Counts
	Changes []Change `json:"changes"`
	Omitted int      `json:"omitted"`

	edits []Edit
}

// Change is an Edit as text.
type Change struct {
	Action     Action `json:"action"`
	Name       string `json:"name"`
	Opcode     string `json:"opcode"`
	BeforeName string `json:"before_name,omitempty"`
	Before     string `json:"before,omitempty"`
	After      string `json:"after,omitempty"`
	From       string `json:"from,omitempty"` // the computation that it moved out of
	Parts      []Part `json:"parts"`
	Source     string `json:"source,omitempty"`

	Edit Edit `json:"-"`
}

// ReprintDifference says how two texts of one program differ.
type ReprintDifference struct {
	Lines int      `json:"lines"`
	What  []string `json:"what"` // of names, metadata, order and formatting
}

// Options limit what Describe lists. Counts always cover everything.
type Options struct {
	Limit       int    // changes to list; 0 lists all, and a negative number none
	Metadata    bool   // keep metadata in the lines
	Computation string // list only this computation
	WithoutText bool   // leave Before and After empty, for a caller that prints the instructions itself
	Rewrites    bool   // also fold the changes into rewrites

	lineBefore, lineAfter func(hlo.Instr) string
}

// WithLines returns the options with a way to name the source lines of each module. Without one, changes have no lines.
func (o Options) WithLines(before, after func(hlo.Instr) string) Options {
	o.lineBefore = before
	o.lineAfter = after
	return o
}

func (o Options) textOf(in hlo.Instr) string {
	if o.WithoutText || !in.Valid() {
		return ""
	}
	return in.Line(o.Metadata)
}

func lineOf(in hlo.Instr, name func(hlo.Instr) string) string {
	if name == nil || !in.Valid() {
		return ""
	}
	return name(in)
}

// Describe compares two modules in full.
func Describe(before, after *hlo.Module, options Options) *Diff {
	return describe(before, after, func() *Match { return NewMatch(before, after) }, options)
}

// Describe is the function Describe, for modules that are matched already.
func (m *Match) Describe(options Options) *Diff {
	return describe(m.Before(), m.After(), func() *Match { return m }, options)
}

func describe(before, after *hlo.Module, match func() *Match, options Options) *Diff {
	d := &Diff{Outcome: Compare(before, after), InstructionsBefore: before.Len(), InstructionsAfter: after.Len()}
	if n := after.ElidedConstants(); n > 0 && d.Verdict != Changed {
		d.Caveats = append(d.Caveats, diag.Notef(HiddenConstants, "a change in a constant printed as {...} cannot be seen (%d here)", n).
			WithHint("--xla_dump_large_constants=true prints them"))
	}
	if before.HidesTupleElements() || after.HidesTupleElements() {
		d.Caveats.Add(diag.Notef(HiddenTupleElements, "this text gives a get-tuple-element no line, so unused or repeated ones cannot be seen to come or go").
			WithHint("--xla_dump_compact_gte=false prints them"))
	}
	switch d.Verdict {
	case Reprint:
		d.Reprint = match().reprintDifference()
	case Changed:
		m := match()
		d.Opcodes = opcodeChangesOf(before, after)
		d.Header = append(headerParts(before, after), m.computationParts()...)
		d.list(m, options)
		if options.Rewrites {
			d.Rewrites = m.rewrites(options)
			d.RewriteKinds = len(d.Rewrites)
			d.Rewrites, _ = query.Top(d.Rewrites, options.Limit)
		}
	case Identical, Unknown:
	}
	return d
}

func headerParts(before, after *hlo.Module) []Part {
	before, after = hlo.Comparable(before, after)
	return attrParts(before.Header, after.Header)
}

// computationParts lists the changes to the computations' own attributes, which no instruction shows.
func (m *Match) computationParts() []Part {
	var parts []Part
	for c, before := range m.Before().Computations {
		fate := m.ComputationFate(c)
		if fate == none {
			continue
		}
		after := m.After().Computations[fate]
		for _, part := range attrParts(before.Attrs(), after.Attrs()) {
			part.What += " of %" + after.Name
			parts = append(parts, part)
		}
	}
	return parts
}

// opcodeChangesOf counts the computations that two modules share only once, and only if it must.
func opcodeChangesOf(before, after *hlo.Module) []OpcodeChange {
	sides := map[*hlo.Computation]int{}
	for _, c := range slices.Concat(before.Computations, after.Computations) {
		sides[c]++
	}
	count := func(m *hlo.Module, inSides int) map[string]int {
		counts := map[string]int{}
		for c, computation := range m.Computations {
			if sides[computation] != inSides {
				continue
			}
			for in := range m.In(c) {
				counts[in.Opcode()]++
			}
		}
		return counts
	}
	changes := OpcodeChanges(count(before, 1), count(after, 1))
	if len(changes) > 0 {
		shared := count(after, 2)
		for k := range changes {
			changes[k].Before += shared[changes[k].Opcode]
			changes[k].After += shared[changes[k].Opcode]
		}
	}
	return changes
}

// OpcodeChanges lists the opcodes whose counts differ, the largest difference first.
func OpcodeChanges(before, after map[string]int) []OpcodeChange {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changes []OpcodeChange
	for opcode := range all {
		if before[opcode] != after[opcode] {
			changes = append(changes, OpcodeChange{opcode, before[opcode], after[opcode]})
		}
	}
	size := func(c OpcodeChange) int { return max(c.After-c.Before, c.Before-c.After) }
	slices.SortFunc(changes, func(a, b OpcodeChange) int { return cmp.Or(size(b)-size(a), cmp.Compare(a.Opcode, b.Opcode)) })
	return changes
}

// count adds an edit, and reports whether it is worth a line.
func (c *Counts) count(e Edit) (listed bool) {
	switch e.Action {
	case Added, Duplicated:
		c.Added++
		if !e.isListed() {
			c.FusionParameters++
			return false
		}
		if e.Action == Duplicated {
			c.Duplicated++
		}
	case Removed:
		c.Removed++
	case Modified:
		c.Modified++
	case Moved:
		c.Moved++
	case Rescheduled:
		c.Rescheduled++
	}
	return true
}

// group sorts the edits into computations: the entry, then the others in print order.
func (d *Diff) group(m *Match, keep int) []*ComputationDiff {
	news := len(m.new.Computations)
	groups := make([]*ComputationDiff, news+len(m.old.Computations))
	for e := range m.Edits {
		at := 0
		action := Modified
		in := e.After
		if in.Valid() {
			at = in.Computation()
			if m.new.computation[at] == none {
				action = Added
			}
		} else if fate := m.ComputationFate(e.Before.Computation()); fate != none {
			at = fate
			in = m.new.Root(fate)
		} else {
			at = news + e.Before.Computation()
			action = Removed
			in = e.Before
		}
		if groups[at] == nil {
			groups[at] = &ComputationDiff{Name: in.ComputationName(), Entry: at == m.new.Entry, Action: action}
		}
		g := groups[at]
		d.count(e)
		if g.count(e) {
			g.Omitted++
			if keep == 0 || len(g.edits) < keep {
				g.edits = append(g.edits, e)
			}
		}
	}
	entry := groups[m.new.Entry]
	groups[m.new.Entry] = nil
	return slices.DeleteFunc(slices.Insert(groups, 0, entry), func(g *ComputationDiff) bool { return g == nil })
}

func (d *Diff) list(m *Match, options Options) {
	groups := d.group(m, options.Limit)
	if options.Computation != "" {
		ca, inOld := m.old.FindComputation(options.Computation)
		cb, inNew := m.new.FindComputation(options.Computation)
		d.HasComputation = inOld || inNew
		groups = slices.DeleteFunc(groups, func(g *ComputationDiff) bool {
			return (!inOld || g.Name != m.old.Computations[ca].Name) && (!inNew || g.Name != m.new.Computations[cb].Name)
		})
	}
	// No computation takes more than its share of the limit, unless the others leave room.
	total := 0
	for _, g := range groups {
		total += g.Omitted
	}
	room := options.Limit
	for _, g := range groups {
		total -= g.Omitted
		if options.Limit != 0 {
			g.edits = g.edits[:min(len(g.edits), max(room-total, min(room, (options.Limit+3)/4), 0))]
			room -= len(g.edits)
		}
		for _, e := range g.edits {
			g.Changes = append(g.Changes, m.change(e, options))
		}
		g.Omitted -= len(g.Changes)
		d.Omitted += g.Omitted
		if len(g.Changes) > 0 {
			g.edits = nil
			d.Computations = append(d.Computations, *g)
		}
	}
}

func (m *Match) change(e Edit, options Options) Change {
	c := Change{Action: e.Action, Edit: e, Source: cmp.Or(lineOf(e.After, options.lineAfter), lineOf(e.Before, options.lineBefore))}
	if a := e.Before; a.Valid() {
		c.BeforeName = a.Name()
	}
	c.Before = options.textOf(e.Before)
	c.After = options.textOf(e.After)
	latest := cmp.Or(e.After, e.Before)
	c.Name = latest.Name()
	c.Opcode = latest.Opcode()
	if e.Before.Valid() && e.After.Valid() && m.Moved(e.Before, e.After) {
		c.From = e.Before.ComputationName()
	}
	switch e.Action {
	case Modified:
		c.Parts = m.Parts(e.Before, e.After)
	case Rescheduled:
		c.Parts = []Part{{"position", fmt.Sprint(e.Before.Position()), fmt.Sprint(e.After.Position())}}
	default:
	}
	return c
}

func (m *Match) reprintDifference() *ReprintDifference {
	names := m.old.Name != m.new.Name
	metadata := false
	order := false
	for b := range m.new.All() {
		a, ok := m.Origin(b)
		if !ok {
			continue
		}
		order = order || a.ID() != b.ID()
		if m.old.Computations[a.Computation()] != m.new.Computations[b.Computation()] {
			names = names || a.Name() != b.Name() || a.ComputationName() != b.ComputationName()
			metadata = metadata || a.Attr("metadata") != b.Attr("metadata") || a.UserFrame() != b.UserFrame()
		}
	}
	r := &ReprintDifference{Lines: linediff.Count(linediff.Lines(m.old.Text(), m.new.Text()))}
	for i, differs := range []bool{names, metadata, order, !names && !metadata && !order} {
		if differs {
			r.What = append(r.What, []string{"names", "metadata", "order", "formatting"}[i])
		}
	}
	return r
}
