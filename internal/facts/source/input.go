package source

import (
	"cmp"
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// This file finds what the input has in an instruction's place. XLA rewrites some heavy operations
// as others with no metadata: a cumulative sum as several windows, or a batched dot as a multiply
// and a sum. The new instructions still lie between the lines that the old one lay between.

// linesOf returns the lines of some witnesses. The zero line stands for the program's arguments or results.
func (x *Map) linesOf(w witnesses) []hlo.Location {
	var lines []hlo.Location
	for _, in := range w.found {
		lines = union(lines, x.stackOf(in).shown.Location)
	}
	if w.open {
		lines = append(lines, hlo.Location{})
	}
	return lines
}

func (x *Map) signatureOf(in hlo.Instr) signature {
	return signature{x.Recorded(in).Location(), kindOf(in), x.recordOf(in).primitive}
}

// isLost reports whether the snapshot has no work of an operation's kind left on its line.
func (x *Map) isLost(op signature) bool {
	sought := op.kind
	if isHeavy(sought) {
		sought = "" // one pass finds all heavy kinds
	}
	if x.present[sought] == nil {
		x.present[sought] = map[signature]bool{}
		for in := range x.m.All() {
			if in.Op() == sought || sought == "" && kindOf(in) != "" {
				x.present[sought][signature{line: x.Recorded(in).Location(), kind: cmp.Or(sought, kindOf(in))}] = true
			}
		}
	}
	return !x.present[sought][signature{line: op.line, kind: op.kind}]
}

// inPlaceOf returns the operation of the input that an instruction with no line is, or is a part of.
func (x *Map) inPlaceOf(in hlo.Instr) *operation {
	all := x.original()
	if all == nil {
		return nil
	}
	if kindOf(in) == "" {
		if original := x.strippedFrom(in); original != nil {
			return original
		}
		if in.Has(hlo.Collective) || !x.hasLostWork(all) {
			return nil
		}
	}
	return x.expandedInto(in, all)
}

// strippedFrom returns the light operation that an instruction is, if a pass only dropped its metadata.
func (x *Map) strippedFrom(in hlo.Instr) *operation {
	if in.Has(hlo.Supplies) {
		return nil
	}
	candidates := x.index.light(in.Op()).bySize[sizeOf(in)]
	if len(candidates) == 0 {
		return nil
	}
	before := x.linesOf(x.operands(in))
	after := x.linesOf(x.users(in))
	return best(candidates, func(op *operation) int {
		sides := count(overlap(before, op.before)) + count(overlap(after, op.after))
		return count(sides == 2 || sides == 1 && x.isLost(op.signature)) * sides
	})
}

// hasLostWork reports whether any operation of the input is lost. In most programs none is, which saves the searches.
func (x *Map) hasLostWork(all *operations) bool {
	if x.lostWork == nil {
		x.lostWork = new(false)
		for s := range all.signatures {
			*x.lostWork = *x.lostWork || x.isLost(s)
		}
	}
	return *x.lostWork
}

// foldedInto returns the matmul of the input that a matmul is, if its metadata is that of a line that followed it.
func (x *Map) foldedInto(in hlo.Instr) *operation {
	all := x.original()
	own := x.signatureOf(in)
	if all == nil || all.signatures[own] {
		return nil
	}
	before := x.linesOf(x.operands(in))
	size := sizeOf(in)
	return best(all.byLine[own.line], func(op *operation) int {
		if op.kind != hlo.Dot {
			return 0
		}
		feeds := slices.Contains(op.feeds, signature{line: own.line, primitive: own.primitive})
		return 8*count(feeds) + 4*count(op.size == size) + 2*count(overlap(before, op.before))
	})
}

// expandedInto returns the heavy operation that an instruction is, or is a part of.
func (x *Map) expandedInto(in hlo.Instr, all *operations) *operation {
	kind := kindOf(in)
	users := x.users(in)
	after := x.linesOf(users)
	var candidates []*operation
	for _, line := range after {
		candidates = append(candidates, firstFew(all.byLine[line])...)
	}
	var size size
	if kind != "" {
		size = sizeOf(in)
		candidates = append(candidates, firstFew(all.bySize[size])...)
	}
	candidates = slices.DeleteFunc(candidates, func(op *operation) bool {
		return op.kind != kind && (kind == hlo.Dot || !x.isLost(op.signature))
	})
	if len(candidates) == 0 {
		return nil
	}
	operands := x.operands(in)
	before := x.linesOf(operands)
	neighbours := slices.Concat(operands.found, users.found)
	return best(candidates, func(op *operation) int {
		follows := overlap(before, op.before) || slices.Contains(before, op.line)
		precedes := overlap(after, op.after) || slices.Contains(after, op.line)
		same := op.kind == kind && op.size == size
		// One sign alone is chance: many lines read an argument, and many layers have one size.
		if count(follows)+count(precedes)+count(same)+count(same && x.isLost(op.signature)) < 2 {
			return 0
		}
		signs := 4*(count(follows)+count(precedes)+count(same)) + 2*count(x.isLost(op.signature)) + count(op.kind == kind)
		return signs*reach + min(x.sharedFrames(op.stack, neighbours), reach-1)
	})
}

// sharedFrames counts the most callers that a stack has in common with any of some instructions.
// It tells apart the calls of one helper, whose lines and sizes may all be the same.
func (x *Map) sharedFrames(stack *Frame, neighbours []hlo.Instr) int {
	frames := stack.chain()
	most := 0
	for _, in := range neighbours {
		f := x.stackOf(in)
		for f != nil && !slices.Contains(frames, f) {
			f = f.caller
		}
		most = max(most, slices.Index(frames, f)+1)
	}
	return most
}

// twinOf returns the layer's own instruction among those that an operation stands for: the one
// whose scope is most like a neighbour's. It returns none if two of different scopes fit as well.
func (x *Map) twinOf(op *operation, in hlo.Instr) hlo.Instr {
	neighbours := slices.Concat(x.operands(in).found, x.users(in).found)
	var chosen twin
	highest := -1
	tied := false
	for _, t := range op.twins {
		score := 0
		for _, neighbour := range neighbours {
			score += likeness(t.name, x.recordOf(neighbour).name)
		}
		if score > highest {
			chosen = t
			highest = score
			tied = false
		}
		tied = tied || score == highest && t.name != chosen.name
	}
	if tied {
		return hlo.Instr{}
	}
	return chosen.in
}

// likeness counts the scopes that two names begin with, and their phase if it is the same.
func likeness(a, b opName) int {
	x := strings.Split(a.scope, "/")
	y := strings.Split(b.scope, "/")
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	return shared + count(a.phase == b.phase)
}

// firstFew keeps generated code, with thousands of operations on one line, from taking quadratic time.
func firstFew(ops []*operation) []*operation { return ops[:min(len(ops), 4*reach)] }

// best returns the first operation with the highest score, or nil if all score 0.
func best(ops []*operation, score func(*operation) int) *operation {
	var chosen *operation
	highest := 0
	for _, op := range firstFew(ops) {
		if s := score(op); s > highest {
			chosen = op
			highest = s
		}
	}
	return chosen
}

func overlap(a, b []hlo.Location) bool {
	return slices.ContainsFunc(a, func(line hlo.Location) bool { return slices.Contains(b, line) })
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
