package page

import (
	"slices"
	"strings"

	"xladump/internal/facts/lineage"
	"xladump/internal/facts/source"
	"xladump/internal/hlo"
)

// program is a snapshot, with the line and the history of each instruction.
type program struct {
	*lineage.Carried // nil if it has no history
	places           *source.Map

	snapshot int  // in the tables, or -1 until it is added
	copies   int  // its list in the tables, or -1
	isWhole  bool // no computation was left out of it
}

func (p *program) side(*hlo.Module) *program { return p }

// packer adds one compilation's snapshots to the tables.
type packer struct {
	*tables
	// refused holds the room in which a computation did not fit. Finding that out again at each step took a fifth of the time.
	refused map[string]int
}

// addSnapshot adds the computations that fit.
func (p packer) addSnapshot(l *program) {
	const head, perRun, mostRefusals = 1, len("1000000,1,"), 50
	row := make([]int, head)
	ceiling := p.ceiling
	rollbacks := p.rollbacks
	for _, c := range byInterest(l.Module) {
		p.ceiling = ceiling - len(row)/2*perRun // the row itself must fit too
		at, added := p.lasting(l.Columns[c], roleOf(l.Module, c))
		if !added && (p.rollbacks-rollbacks < mostRefusals || l.Columns[c].Mark != 0) {
			at, added = p.addComputation(l, c)
		}
		if added && p.room() >= 0 {
			row = appendRun(row, head, at)
		} else {
			row[0]++
		}
	}
	p.ceiling = ceiling
	l.snapshot = p.add(snapshots, row...)
	l.isWhole = row[0] == 0
}

// byInterest returns the entry, the computations that run step by step, the fused ones, and then the rest. Within each, callers come first.
func byInterest(m *hlo.Module) []int {
	var scheduled, fused, rest []int
	for c := range m.TopDown() {
		switch call, called := m.Caller(c); {
		case c == m.Entry:
		case called && call.Role.Scheduled():
			scheduled = append(scheduled, c)
		case m.IsFused(c):
			fused = append(fused, c)
		default:
			rest = append(rest, c)
		}
	}
	return slices.Concat([]int{m.Entry}, scheduled, fused, rest)
}

// A column's mark is its row in the tables, from 1. It is negative if some line in it was inferred
// from outside the computation, so that the row must be made again for each snapshot.
// A slot's mark is the instruction's row, from 1. It is negative if its line is a neighbour's, so that only the rest is sure to hold.

func markOf(row int, lasts bool) int {
	if lasts {
		return row + 1
	}
	return -row - 1
}

func rowOf(mark int) int { return max(mark, -mark) - 1 }

// lasting returns the row that an earlier snapshot made for a computation, if that still holds.
func (p packer) lasting(column *lineage.Column, role string) (row int, holds bool) {
	row = column.Mark - 1
	return row, row >= 0 && p.isText(p.row(computations, int32(row))[1], role)
}

func (p packer) addComputation(l *program, c int) (index int, fits bool) {
	name := l.Computations[c].Name
	column := l.Columns[c]
	room := p.room()
	if column.Mark == 0 && room <= p.refused[name]*3/2 {
		return 0, false
	}
	marks := make([]int, 0, min(len(column.Slots), max(room, 0)))
	fits = p.attempt(func() {
		const head = 2
		row := []int{p.text(name), p.text(roleOf(l.Module, c))}
		for in := range l.In(c) {
			at, standsAlone := p.instruction(in, l, marks)
			row = appendRun(row, head, at)
			marks = append(marks, markOf(at, standsAlone))
			if p.room() < 0 {
				return
			}
		}
		index = p.add(computations, row...)
	})
	if !fits {
		p.refused[strings.Clone(name)] = room
		return 0, false
	}
	column.Mark = markOf(index, !slices.ContainsFunc(marks, func(mark int) bool { return mark < 0 }))
	for position, mark := range marks {
		column.Slots[position].Mark = mark
	}
	return index, true
}

func roleOf(m *hlo.Module, c int) string {
	call, called := m.Caller(c)
	switch {
	case c == m.Entry:
		return "entry"
	case !called:
		return "unused"
	}
	return [...]string{
		hlo.Applied: "applied", hlo.FusionBody: "fusion body", hlo.CallBody: "called", hlo.AsyncBody: "asynchronous",
		hlo.LoopBody: "loop body", hlo.LoopCondition: "loop condition", hlo.Branch: "branch",
	}[call.Role]
}

// instruction adds an instruction, with its history if it has one. standsAlone reports
// whether the row holds for as long as the instruction's own text does, as its source is no neighbour's.
// before may have the marks of the instructions before it in its computation.
func (t *tables) instruction(in hlo.Instr, l *program, before []int) (index int, standsAlone bool) {
	var slot lineage.Slot
	if l.Carried != nil {
		slot = l.Slot(in)
	}
	if slot.Mark > 0 {
		return rowOf(slot.Mark), true
	}
	line := l.places.Line(in)
	source := line.String()
	opName := l.places.OpName(in)
	if slot.Mark < 0 {
		index = rowOf(slot.Mark)
		origin := t.row(origins, t.row(instructions, int32(index))[2])
		if t.isText(origin[1], opName) && t.isText(origin[2], source) && (origin[3] == 1) == line.Inferred() {
			return index, false
		}
	}
	var buffer [16]int
	row := append(buffer[:0], t.text(string(in.Shape())), t.text(in.Opcode()), t.text(in.Literal()), t.text(in.AttrText()), flag(in.IsRoot()))
	for _, callee := range in.Callees() {
		row = append(row, t.text(in.Module().Computations[callee].Name))
	}
	form := t.add(forms, row...)
	origin := t.add(origins, t.text(in.Attr("metadata")), t.text(opName), t.text(source), flag(line.Inferred()))
	row = append(buffer[:0], t.text(in.Name()), form, origin, t.event(slot.Trail))
	for _, operand := range in.Operands {
		if position := operand.Position(); position < len(before) { // its row is quicker to reach than its text
			row = append(row, int(t.row(instructions, int32(rowOf(before[position])))[0]))
		} else {
			row = append(row, t.text(operand.Name()))
		}
	}
	return t.add(instructions, row...), l.places.StandsAlone(in)
}

// event returns the row of a trail's latest entry, or -1.
func (t *tables) event(trail *lineage.Trail) int {
	if trail == nil {
		return -1
	}
	row, known := t.eventIndex[trail]
	if known {
		return row
	}
	var what, formerName string
	if e := trail.Event; e != nil {
		what = e.String() + ": " + strings.Join(e.Actions, ", ")
		formerName = e.FormerName
	} else {
		what = trail.End.Origin()
	}
	row = t.add(events, t.event(trail.Next), frameOf(trail.At), t.text(what), t.text(formerName), flag(trail.Guess))
	t.eventIndex[trail] = row
	return row
}
