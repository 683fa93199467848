package lineage

import (
	"fmt"
	"slices"
	"strings"

	"xladump/internal/facts/source"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
)

// Links says, for every instruction of one snapshot, what it is in a neighbouring one and what happened
// on the way. It is plain data that holds neither snapshot, so following it needs no text and no matcher.
type Links struct {
	// These four are the columns of a table. A row holds from one instruction up to the next row's, as most passes leave long stretches alone.
	First   []int32 // that instruction's ID
	Shift   []int32 // what an ID gains on the far side
	Change  []int32 // a place in Changes
	FarName []int32 // a place in Names, or 0 if it keeps its name

	Changes []Change // the first is no change
	Names   []string
	// Merges has, for an instruction that took over the work of others, its own origin and then those others.
	Merges map[int32][]Part
	FarLen int // the number of instructions on the far side
}

// row returns the row that holds for an instruction.
func (l *Links) row(id int32) int {
	row, begins := slices.BinarySearch(l.First, id)
	if !begins {
		row--
	}
	return row
}

// addRow adds the row of the next instruction, unless the last row holds for it too.
func (l *Links) addRow(id, shift int, change, farName int32) {
	if last := len(l.First) - 1; last >= 0 && l.Shift[last] == int32(shift) && l.Change[last] == change && l.FarName[last] == farName {
		return
	}
	l.First = append(l.First, int32(id))
	l.Shift = append(l.Shift, int32(shift))
	l.Change = append(l.Change, change)
	l.FarName = append(l.FarName, farName)
}

// Part is one of the older instructions that a pass merged.
type Part struct {
	ID   int32
	Name string
	Line source.Detached
}

// linker fills the Links from one module to another.
type linker struct {
	*Links
	match     *hlodiff.Match
	describer describer
	forward   bool
	changes   map[Change]int32
	names     []int32 // by ID on the far side: the place in Names, once it has one
}

// newLinks matches two modules. It leaves the lines of the merges to addLines.
func newLinks(near, far *hlo.Module, forward bool) *Links {
	x := &linker{
		Links:   &Links{Changes: []Change{{}}, Names: []string{""}, Merges: map[int32][]Part{}, FarLen: far.Len()},
		forward: forward, changes: map[Change]int32{{}: 0}, names: make([]int32, far.Len()),
	}
	if forward {
		x.match = hlodiff.NewMatch(near, far)
	} else {
		x.match = hlodiff.NewMatch(far, near)
	}
	x.describer = describer{match: x.match}
	for c, twin := range hlodiff.Unchanged(near, far) {
		if twin >= 0 {
			first := near.At(c, 0).ID()
			x.addRow(first, far.At(twin, 0).ID()-first, 0, 0)
			continue
		}
		for in := range near.In(c) {
			x.add(in)
		}
	}
	return x.Links
}

// link returns an instruction's link, and what is on the far side of it.
func (x *linker) link(in hlo.Instr) (link, hlo.Instr) {
	if x.forward {
		l := fate(x.match, in)
		return l, l.after
	}
	l := origin(x.match, in)
	return l, l.before
}

// add links one instruction of a computation that changed.
func (x *linker) add(in hlo.Instr) {
	id := in.ID()
	l, far := x.link(in)
	if !l.livesOn {
		end := Change{Ends: true, Guess: l.gaveUp}
		if far.Valid() {
			end.Detail = fmt.Sprintf("%%%s (%s)", far.Name(), far.Opcode())
		}
		x.addRow(id, 0, x.placeOfChange(end), 0)
		return
	}
	var farName int32
	if far.Name() != in.Name() {
		farName = x.placeOfName(far)
	}
	x.addRow(id, far.ID()-id, x.placeOfChange(x.describer.describe(l)), farName)
	if x.forward {
		return
	}
	if others := x.match.Merged(in); len(others) > 0 && !in.Has(hlo.Supplies) {
		for _, part := range append([]hlo.Instr{far}, others...) {
			x.Merges[int32(id)] = append(x.Merges[int32(id)], Part{ID: int32(part.ID()), Name: strings.Clone(part.Name())})
		}
	}
}

// The strings of Links are clones, or they would keep the text of every snapshot in memory.

func (x *linker) placeOfChange(change Change) int32 {
	if last := len(x.Change) - 1; last >= 0 && x.Changes[x.Change[last]] == change {
		return x.Change[last]
	}
	place, isListed := x.changes[change]
	if !isListed {
		change.Detail = strings.Clone(change.Detail)
		place = int32(len(x.Changes))
		x.Changes = append(x.Changes, change)
		x.changes[change] = place
	}
	return place
}

func (x *linker) placeOfName(far hlo.Instr) int32 {
	if x.names[far.ID()] == 0 {
		x.names[far.ID()] = int32(len(x.Names))
		x.Names = append(x.Names, strings.Clone(far.Name()))
	}
	return x.names[far.ID()]
}

// addLines gives each merged instruction its line.
func (l *Links) addLines(places *source.Map, far *hlo.Module) {
	for _, parts := range l.Merges {
		for k, part := range parts {
			parts[k].Line = places.Recorded(far.ByID(int(part.ID))).Detach()
		}
	}
}
