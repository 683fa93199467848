package cli_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"xladump/internal/cli"
	"xladump/internal/session/sessiontest"
)

// BenchmarkGrowth runs a command on a constructed dump at two sizes. Ten times the size should take about ten times as long.
func BenchmarkGrowth(b *testing.B) {
	streams := cli.Streams{Out: io.Discard, Err: io.Discard, Getenv: func(string) string { return "" }}
	for _, axis := range []struct {
		name, command string
		small         int
		module        func(n int) string
	}{
		{"nested-loops", "summary", 90, nestedLoops},
		{"loop-state", "summary", 500, wideLoop},
		{"branches", "cost", 500, manyBranches},
		{"stack-depth", "cost", 200, deepStacks},
	} {
		for _, n := range []int{axis.small, 10 * axis.small} {
			b.Run(fmt.Sprint(axis.name, "=", n), func(b *testing.B) {
				dump := sessiontest.Folder(b, sessiontest.Compilation(0, "jit_f", axis.module(n)))
				for b.Loop() {
					if code := cli.Run(b.Context(), append(strings.Fields(axis.command), dump), streams, ""); code != 0 {
						b.Fatalf("%s exits %d", axis.command, code)
					}
				}
			})
		}
	}
}

const matrix = "f32[256,256]"

// numbered repeats a text with each number below n in place of #, and the next in place of @.
func numbered(n int, text string) string {
	var all strings.Builder
	for k := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(k), "@", fmt.Sprint(k+1)).Replace(text))
	}
	return all.String()
}

const lineOfItsOwn = `, metadata={op_name="jit(f)/while" source_file="f.py" source_line=@}`

// nestedLoops has n loops of one turn, each inside the next, and a copy in each.
func nestedLoops(n int) string {
	const state = "(s32[], " + matrix + ")"
	const loops = `test@ {
  p = ` + state + ` parameter(0)
  i = s32[] get-tuple-element(p), index=0
  one = s32[] constant(1)
  ROOT go = pred[] compare(i, one), direction=LT
}
body@ {
  p = ` + state + ` parameter(0)
  i = s32[] get-tuple-element(p), index=0
  x = ` + matrix + ` get-tuple-element(p), index=1
  c = ` + matrix + ` copy(x)
  one = s32[] constant(1)
  next = s32[] add(i, one)
  zero = s32[] constant(0)
  t = ` + state + ` tuple(zero, c)
  w = ` + state + ` while(t), condition=test#, body=body#` + lineOfItsOwn + `
  y = ` + matrix + ` get-tuple-element(w), index=1
  ROOT r = ` + state + ` tuple(next, y)
}
`
	const innermost = "test0 {\n  p = " + state + " parameter(0)\n  ROOT go = pred[] constant(false)\n}\nbody0 {\n  ROOT p = " + state + " parameter(0)\n}"
	return sessiontest.Module(fmt.Sprintf("p = %s parameter(0)\nROOT r = %[1]s call(p), to_apply=body%d", state, n), innermost, numbered(n, loops))
}

// wideLoop has one loop that carries and copies n arrays.
func wideLoop(n int) string {
	state := "(" + strings.Repeat(matrix+", ", n) + "pred[])"
	start := "  p = " + state + " parameter(0)\n"
	goOn := fmt.Sprintf("  go = pred[] get-tuple-element(p), index=%d\n", n)
	copies := numbered(n, "  x# = "+matrix+" get-tuple-element(p), index=#\n  c# = "+matrix+" copy(x#)\n")
	return sessiontest.Module(start+"ROOT w = "+state+" while(p), condition=test, body=body",
		"test {\n"+start+goOn+"}", "body {\n"+start+goOn+copies+"  ROOT r = "+state+" tuple("+numbered(n, "c#, ")+"go)\n}")
}

// manyBranches has one conditional with n branches.
func manyBranches(n int) string {
	names := strings.TrimSuffix(numbered(n, "b#, "), ", ")
	entry := "i = s32[] parameter(0)\nROOT r = s32[] conditional(i" + strings.Repeat(", i", n) + "), branch_computations={" + names + "}"
	return sessiontest.Module(entry, numbered(n, "b# {\n  p = s32[] parameter(0)\n  ROOT r = s32[] negate(p)\n}\n"))
}

// deepStacks has n instructions, each one call deeper than the one before.
func deepStacks(n int) string {
	tables := "\nFileNames\n1 \"f.py\"\n\nFunctionNames\n1 \"f\"\n\nFileLocations\n" + numbered(n, "@ {file_name_id=1 function_name_id=1 line=@}\n") +
		"\nStackFrames\n" + numbered(n, "@ {file_location_id=@ parent_frame_id=#}\n")
	module := sessiontest.Module("x0 = f32[] parameter(0)\n" + numbered(n, "x@ = f32[] negate(x#), metadata={stack_frame_id=@}\n"))
	return strings.Replace(module, "\n", "\n"+tables, 1)
}
