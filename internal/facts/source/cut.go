package source

// JAX keeps only the innermost frames of a deep stack: 10 in older versions, and 100 in newer ones.
// The shallower stacks of a module mostly show what called the outermost frame that is left.

import (
	"slices"

	"xladump/internal/hlo"
)

// NoCallersKey heads the stacks that do not reach back to the program's start, in a tree where others do.
const NoCallersKey = "(callers not recorded)"

// topLevel is Python's name for the code of a file that is in no function.
const topLevel = "<module>"

// callGraph is what a module's table of frames says as a whole.
type callGraph struct {
	callers      map[hlo.Location]hlo.Location // the zero location for a line that has several
	deepest      int                           // so the limit, if any stack was cut
	reachesStart bool                          // some stack begins at a file's top level
}

func readCallGraph(m *hlo.Module) *callGraph {
	g := &callGraph{callers: map[hlo.Location]hlo.Location{}}
	seen := map[int]bool{}
	for _, id := range unsplicedFrames(m) {
		g.deepest = max(g.deepest, len(beforeSplice(m, id)))
		for id > 0 && !seen[id] {
			seen[id] = true
			at, parent := m.Frame(id)
			id = parent
			if parent <= 0 {
				g.reachesStart = g.reachesStart || at.Function == topLevel
				break
			}
			caller, _ := m.Frame(parent)
			if earlier, known := g.callers[at]; known && earlier != caller {
				caller = hlo.Location{}
			}
			g.callers[at] = caller
		}
	}
	return g
}

// unsplicedFrames returns the innermost frames of the stacks that are as Python had them. JAX and XLA also
// put one stack behind another, which shows in a line that comes twice. Up to its first time, such a stack is true.
func unsplicedFrames(m *hlo.Module) []int {
	var ids, repeats []int
	isCaller := map[int]bool{}
	isSpliced := map[int]bool{}
	for id := 1; ; id++ {
		at, parent := m.Frame(id)
		if at.File == "" {
			return append(slices.DeleteFunc(ids, func(id int) bool { return isCaller[id] }), repeats...)
		}
		isCaller[parent] = true
		isSpliced[id] = isSpliced[parent]
		for outer := parent; outer > 0 && !isSpliced[id]; {
			earlier, next := m.Frame(outer)
			if earlier == at {
				isSpliced[id] = true
				repeats = append(repeats, outer)
			}
			outer = next
		}
		if !isSpliced[id] {
			ids = append(ids, id)
		}
	}
}

// beforeSplice returns a frame's stack, outermost first, until a line comes again.
func beforeSplice(m *hlo.Module, id int) []hlo.Location {
	var lines []hlo.Location
	for id > 0 {
		var at hlo.Location
		at, id = m.Frame(id)
		lines = append(lines, at)
	}
	slices.Reverse(lines)
	for k, at := range lines {
		if slices.Contains(lines[:k], at) {
			return lines[:k]
		}
	}
	return lines
}

// above returns the lines that lead to one, outermost first, as far back as each has only one caller.
func (g *callGraph) above(at hlo.Location) []hlo.Location {
	var lines []hlo.Location
	start := at
	for at.Function != topLevel {
		at = g.callers[at]
		if at.File == "" || at == start || slices.Contains(lines, at) {
			break
		}
		lines = append(lines, at)
	}
	slices.Reverse(lines)
	return lines
}

// uncut returns an instruction's stack with the frames that the limit took from it, where the other stacks leave no doubt.
// A shorter stack stays as it is: it begins at a function that JAX traced by itself, and the call around it has the rest.
func (x *Map) uncut(stack *Frame, frameID int) *Frame {
	if stack == nil || frameID <= 0 || stack.outermost.Function == topLevel {
		return stack
	}
	g := x.index.callGraph()
	// A splice that repeats no line can make a stack deeper than the limit, so the usual limits count too.
	if depth := len(beforeSplice(x.m, frameID)); depth < g.deepest && depth != 10 && depth != 100 {
		return stack
	}
	var whole *Frame
	for _, at := range g.above(stack.outermost.Location) {
		if at.Owner() != hlo.Framework {
			whole = x.index.push(whole, at)
		}
	}
	for _, f := range stack.chain() {
		whole = x.index.push(whole, f.Location)
	}
	return whole
}
