package page

import (
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/query"
)

// Diff is a hlodiff.Diff whose text is in the page's tables.
type Diff struct {
	Counts       hlodiff.Counts         `json:"counts"`
	Opcodes      []hlodiff.OpcodeChange `json:"opcodes"`
	Header       [][]int                `json:"header"` // what, before and after
	Computations []ComputationDiff      `json:"computations"`
	Omitted      int                    `json:"omitted"`
	Caveats      []string               `json:"caveats"`
	Inlined      bool                   `json:"inlined,omitzero"` // it is of the two programs with their calls written out
}

// ComputationDiff is the changes in one computation.
type ComputationDiff struct {
	Name   int            `json:"name"`
	Entry  bool           `json:"entry,omitzero"`
	Action hlodiff.Action `json:"action"`
	// Changes are [action, instruction before or -1, after or -1, moved from, then what, before and after of each part].
	Changes [][]int `json:"changes"`
	Omitted int     `json:"omitted,omitzero"` // all come after those listed
}

// changesWithin returns how many changes to ask for, given the bytes that they may take.
func changesWithin(bytes int) hlodiff.Options {
	const perChange, most = 150, 5000
	return hlodiff.Options{Limit: min(max(bytes/perChange, 1), most), WithoutText: true}
}

// side returns the program that the instructions on one side of a diff belong to.
type side func(*hlo.Module) *program

// diff adds the changes that fit.
func (b *builder) diff(d *hlodiff.Diff, before, after side) *Diff {
	const mostOpcodes, perComputation = 100, len(`{"name":1000000,"entry":true,"action":"modified","changes":[],"omitted":1000000},`)
	encoded := &Diff{Counts: d.Counts, Omitted: d.Omitted, Caveats: b.texts(d.Caveats)}
	encoded.Opcodes, _ = query.Top(d.Opcodes, mostOpcodes)
	b.charge(encoded)
	fit := func(overhead int, row func() []int) (added []int, fits bool) {
		fits = b.room() > 0 && b.attempt(func() {
			added = row()
			b.size += rowLen(added) + overhead
		})
		encoded.Omitted += flag(!fits)
		return added, fits
	}
	for _, part := range d.Header {
		if row, fits := fit(0, func() []int { return b.appendPart(nil, part) }); fits {
			encoded.Header = append(encoded.Header, row)
		}
	}
	for _, c := range d.Computations {
		listed := ComputationDiff{Entry: c.Entry, Action: c.Action, Omitted: c.Omitted}
		for k, change := range c.Changes {
			row, fits := fit(perComputation*flag(listed.Changes == nil), func() []int {
				listed.Name = b.text(c.Name)
				return b.change(change, before, after)
			})
			if !fits {
				// The lines between two listed changes are shown as unchanged, so none may be skipped.
				listed.Omitted += len(c.Changes) - k
				encoded.Omitted += len(c.Changes) - k - 1
				break
			}
			listed.Changes = append(listed.Changes, row)
		}
		if listed.Changes != nil {
			encoded.Computations = append(encoded.Computations, listed)
		}
	}
	b.cuts.diffs += flag(encoded.Omitted > 0)
	return encoded
}

func (t *tables) change(c hlodiff.Change, before, after side) []int {
	add := func(in hlo.Instr, of side) int {
		if !in.Valid() {
			return -1
		}
		index, _ := t.instruction(in, of(in.Module()), nil)
		return index
	}
	row := []int{t.text(string(c.Action)), add(c.Edit.Before, before), add(c.Edit.After, after), t.text(c.From)}
	for _, part := range c.Parts {
		row = t.appendPart(row, part)
	}
	return row
}

func (t *tables) appendPart(row []int, part hlodiff.Part) []int {
	return append(row, t.text(part.What), t.text(part.Before), t.text(part.After))
}
