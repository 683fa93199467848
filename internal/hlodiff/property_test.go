package hlodiff

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xladump/internal/hlo"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the same cases on every run, unless the command line says otherwise
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// program is a constructed module. Computation k is called once, from computation k+1; the last is the entry.
type program [][]node

// node is an instruction. Its operands come before it, and the last one is the root.
type node struct {
	opcode, literal, layout, attrs string
	operands                       []int
	calls                          bool
}

// drawProgram draws from few opcodes and constants, so that many instructions are twins.
func drawProgram(t *rapid.T) program {
	p := make(program, rapid.IntRange(1, 3).Draw(t, "computations"))
	for c := range p {
		nodes := []node{{opcode: "parameter", literal: "0"}}
		size := rapid.IntRange(3, 25).Draw(t, "size")
		callAt := rapid.IntRange(1, size-1).Draw(t, "call")
		for i := 1; i < size; i++ {
			operand := rapid.IntRange(0, i-1)
			switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
			case c > 0 && i == callAt:
				opcode := rapid.SampledFrom([]string{"fusion", "call", "map"}).Draw(t, "caller")
				nodes = append(nodes, node{opcode: opcode, operands: []int{operand.Draw(t, "a")}, calls: true})
			case kind == 0:
				nodes = append(nodes, node{opcode: "constant", literal: fmt.Sprint(rapid.IntRange(0, 1).Draw(t, "value"))})
			case kind == 1:
				nodes = append(nodes, node{opcode: "negate", operands: []int{operand.Draw(t, "a")}})
			default:
				nodes = append(nodes, node{opcode: []string{"add", "subtract"}[kind%2], operands: []int{operand.Draw(t, "a"), operand.Draw(t, "b")}})
			}
		}
		// The root uses all that nothing else does, so each instruction has a place of its own.
		root := node{opcode: "concatenate"}
		for i := range nodes {
			if !slices.ContainsFunc(nodes, func(n node) bool { return slices.Contains(n.operands, i) }) {
				root.operands = append(root.operands, i)
			}
		}
		p[c] = append(nodes, root)
	}
	return p
}

// print writes the program. With a generator, it deals the names out anew and draws a legal order.
func (p program) print(t *rapid.T) string {
	var computations []string
	for c, nodes := range p {
		names, order, metadata := make([]int, len(nodes)), []int{}, ""
		for i := range names {
			names[i] = i
		}
		if t != nil {
			names, metadata = rapid.Permutation(names).Draw(t, "names"), `, metadata={op_name="other"}`
		}
		for len(order) < len(nodes) {
			var ready []int
			for i, n := range nodes {
				if !slices.Contains(order, i) && !slices.ContainsFunc(n.operands, func(o int) bool { return !slices.Contains(order, o) }) {
					ready = append(ready, i)
				}
			}
			if t != nil {
				ready[0] = rapid.SampledFrom(ready).Draw(t, "next")
			}
			order = append(order, ready[0])
		}
		name := func(c, i int) string { return fmt.Sprintf("%%v%d.%d", c, names[i]) }
		callee := func(c int) string { return fmt.Sprintf("%%c%d_%t", c, t != nil) }
		text := map[bool]string{true: "ENTRY "}[c == len(p)-1] + callee(c) + " {\n"
		for _, i := range order {
			n := nodes[i]
			var operands []string
			for _, o := range n.operands {
				operands = append(operands, name(c, o))
			}
			if n.calls {
				n.attrs += ", calls=" + callee(c-1)
			}
			text += fmt.Sprintf("  %s%s = f32[2,2]%s %s(%s%s)%s%s\n", map[bool]string{true: "ROOT "}[i == len(nodes)-1],
				name(c, i), n.layout, n.opcode, n.literal, strings.Join(operands, ", "), n.attrs, metadata)
		}
		computations = append(computations, text+"}\n")
	}
	if t != nil {
		computations = rapid.Permutation(computations).Draw(t, "computations")
	}
	return "HloModule m\n\n" + strings.Join(computations, "\n")
}

// edit makes one real edit, and returns its kind.
func (p program) edit(t *rapid.T) Kind {
	nodes := rapid.SampledFrom(p).Draw(t, "computation")
	i := rapid.IntRange(1, len(nodes)-1).Draw(t, "instruction")
	n := &nodes[i]
	switch edit := rapid.IntRange(0, 5).Draw(t, "edit"); {
	case edit == 0:
		n.layout = "{0,1}"
		return Layout
	case edit == 1:
		n.attrs = ", sharding={replicated}"
		return Sharding
	case edit == 2 || n.calls:
		n.attrs = ", never_seen=1"
		return Attributes
	case n.opcode == "constant":
		n.literal = "7"
	case edit == 3 || i == 1:
		n.opcode = "maximum"
	default:
		// Changing how often a value is used makes another graph, even if the new operand is the old one's twin.
		k := rapid.IntRange(0, len(n.operands)-1).Draw(t, "operand")
		uses := func(o int) (count int) {
			for _, user := range nodes {
				count += len(slices.DeleteFunc(slices.Clone(user.operands), func(x int) bool { return x != o }))
			}
			return count
		}
		other := rapid.IntRange(0, i-1).Draw(t, "other")
		if other == n.operands[k] || uses(other) == uses(n.operands[k])-1 {
			t.Skip("this may be the same graph")
		}
		n.operands[k] = other
	}
	return Graph
}

func parse(t interface{ Fatalf(string, ...any) }, text string) *hlo.Module {
	m, err := hlo.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return m
}

func TestRenamingAndReorderingIsAReprint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		before, after := parse(t, p.print(nil)), parse(t, p.print(t))
		if got := Compare(before, after); got.Verdict != Reprint {
			t.Fatalf("got %v for\n%s\n%s", got, before.Text(), after.Text())
		}
		for e := range NewMatch(before, after).Edits {
			t.Fatalf("a reprint has an edit: %s", e.Action)
		}
	})
}

func TestAnyOneEditIsAChangeOfItsKind(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		before := parse(t, p.print(nil))
		kind := p.edit(t)
		after := parse(t, p.print(t))
		if got := Compare(before, after); got.Verdict != Changed || got.Kinds[0] != kind || kind != Graph && len(got.Kinds) > 1 {
			t.Fatalf("got %v, want %s, for\n%s\n%s", got, kind, before.Text(), after.Text())
		}
	})
}

func TestOneEditShowsAsOneEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		before := parse(t, p.print(nil))
		p.edit(t)
		old := before.Values().Of
		for id, value := range parse(t, p.print(nil)).Values().Of {
			if value != old[id] && slices.Contains(old, value) {
				t.Skip("the edit makes one instruction compute what another did, and the matcher takes it for that one")
			}
		}
		after := parse(t, p.print(t))
		if d := Describe(before, after, Options{}); d.Counts != (Counts{Modified: 1}) {
			var lines []string
			for _, c := range d.Computations {
				for _, change := range c.Changes {
					lines = append(lines, fmt.Sprint(change.Action, ": ", change.Before, " → ", change.After, change.Parts))
				}
			}
			t.Fatalf("got\n%s\nfor\n%s\n%s", strings.Join(lines, "\n"), before.Print(false), after.Print(false))
		}
	})
}

func TestAnotherScheduleIsAChange(t *testing.T) {
	scheduled := func(text string) string {
		return strings.Replace(text, "HloModule m", "HloModule m, is_scheduled=true", 1)
	}
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		before, after := parse(t, scheduled(p.print(nil))), parse(t, scheduled(p.print(t)))
		moved := false
		match := NewMatch(before, after)
		for in := range after.All() {
			origin, _ := match.Origin(in)
			moved = moved || !in.IsFused() && origin.Position() != in.Position()
		}
		d := match.Describe(Options{})
		if slices.Equal(d.Kinds, []Kind{Schedule}) != moved || (d.Rescheduled > 0) != moved {
			t.Fatalf("moved: %t, got %v with %+v", moved, d.Outcome, d.Counts)
		}
	})
}
