package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"xladump/internal/facts/buffers"
	"xladump/internal/query"
	"xladump/internal/session/sessiontest"
)

// placed is a value of a constructed assignment.
type placed struct {
	name                     string
	offset, size, start, end int
}

// assignment writes one allocation for each kind, in the order given. The schedule has a place for each instruction.
func assignment(schedule []string, kinds []string, allocations ...[]placed) string {
	var text, ranges strings.Builder
	total := 0
	text.WriteString("BufferAssignment:\n")
	for k, values := range allocations {
		size := 0
		for _, v := range values {
			size = max(size, v.offset+v.size)
		}
		total += size
		fmt.Fprintf(&text, "allocation %d: size %d, %s:\n", k, size, kinds[k])
		for _, v := range values {
			fmt.Fprintf(&text, " value: <0 %s @0> (size=%d,offset=%d): f32[%d]{0}\n", v.name, v.size, v.offset, v.size/4)
			if !strings.Contains(v.name, "{") {
				v.name += "{}"
			}
			fmt.Fprintf(&ranges, "    %s:%d-%d\n", v.name, v.start, v.end)
		}
	}
	fmt.Fprintf(&text, "\nTotal bytes used: %d (B)\n\nHloLiveRange (max %d):\n  InstructionSequence:\n", total, len(schedule))
	for k, name := range schedule {
		fmt.Fprintf(&text, "    %d:%s\n", k, name)
	}
	return text.String() + "  BufferLiveRange:\n" + ranges.String()
}

const assignmentFile = "module_0000.jit_f.cpu_after_optimizations-buffer-assignment.txt"

func at(scope string, line int) string {
	return fmt.Sprintf(`, metadata={op_name="jit(f)/%s" source_file="m.py" source_line=%d}`, scope, line)
}

// scan stacks a tanh, beside a constant that only an early instruction reads.
func scan() sessiontest.Files {
	const state = "(f32[4], f32[16])"
	files := sessiontest.Compilation(0, "jit_f", sessiontest.Module(`
  w = f32[4] parameter(0), metadata={op_name="weights"}
  table = f32[8] constant({1,2,3,4,5,6,7,8})
  early = f32[8] sine(table)`+at("prepare/sin", 2)+`
  zeros = f32[16] iota(), iota_dimension=0`+at("iota", 3)+`
  init = `+state+` tuple(w, zeros)
  loop = `+state+` while(init), condition=cond, body=body`+at("while", 7)+`
  late = f32[8] cosine(early)`+at("prepare/cos", 9)+`
  ROOT out = f32[4] slice(late), slice={[0:4]}`, `body {
  arg = `+state+` parameter(0)
  kept = f32[4] get-tuple-element(arg), index=0
  stack = f32[16] get-tuple-element(arg), index=1
  i = s32[] constant(0)
  act = f32[4] tanh(kept)`+at("layer/tanh", 5)+`
  stored = f32[16] dynamic-update-slice(stack, act, i)`+at("dynamic_update_slice", 7)+`
  ROOT next = `+state+` tuple(kept, stored)
}`, `cond {
  now = `+state+` parameter(0)
  ROOT go = pred[] constant(true)
}`))
	files[assignmentFile] = assignment([]string{"w", "table", "early", "zeros", "loop", "late", "out"}, []string{"parameter 0", "constant", "preallocated-temp"},
		[]placed{{"w", 0, 16, 0, 7}}, []placed{{"table", 0, 32, 1, 2}},
		[]placed{{"loop{1}", 0, 64, 4, 4}, {"stored", 0, 64, 4, 4}, {"act", 60, 16, 4, 4}, {"early", 80, 32, 2, 5}, {"late", 0, 32, 5, 6}})
	return files
}

func analyse(t testing.TB, files sessiontest.Files, options Options) (*Report, error) {
	s, o := sessiontest.Outline(t, files)
	return Analyse(t.Context(), s, o, options)
}

func TestWhatHoldsThePeak(t *testing.T) {
	r, err := analyse(t, scan(), Options{Limit: 3})
	if err != nil {
		t.Fatal(err)
	}
	// The constant counts after its last use, and the four bytes that act shares with the stack count once.
	if got, want := fmt.Sprint(*r.Total, r.Live, *r.PeakAt), "160 [48 48 80 80 156 112 80 48] {4 loop}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var buffers []string
	for _, b := range r.Buffers {
		buffers = append(buffers, fmt.Sprintf("%s|%s|%s", b.Name, b.Holds, b.Source))
	}
	if want := []string{"loop{1}|slices of tanh|m.py:5", "table||", "early||m.py:2"}; !slices.Equal(buffers, want) || r.OmittedBuffers != 2 {
		t.Errorf("got %q and %d more, want %q and 2", buffers, r.OmittedBuffers, want)
	}
	if got := fmt.Sprint(r.Undonated, r.UndonatedBytes); got != "[{0 weights f32[4] 16 w}] 16" {
		t.Errorf("undonated: %s", got)
	}
}

func TestRowsAddUpToThePeak(t *testing.T) {
	for by, want := range map[query.By]string{
		query.ByLine:  "m.py:5=76 (constants)=32 m.py:2=32 (arguments)=16 ",
		query.ByScope: "layer=76 (constants)=32 prepare=32 (arguments)=16 ",
	} {
		r, err := analyse(t, scan(), Options{By: by})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, row := range r.Rows {
			got += fmt.Sprintf("%s=%d ", row.Key, row.Bytes)
			if isLine := strings.HasPrefix(row.Key, "m.py"); isLine != (row.Line == row.Key) || !isLine && row.Line != "" {
				t.Errorf("the row %s has the line %q", row.Key, row.Line)
			}
		}
		if got != want {
			t.Errorf("by %s: got %s, want %s", by, got, want)
		}
	}
}

func TestWithoutAnAssignment(t *testing.T) {
	files := scan()
	delete(files, assignmentFile)
	r, err := analyse(t, files, Options{Limit: 3})
	if err != nil {
		t.Fatal(err)
	}
	want := "&{result 16 16 0 0 [{zeros 64 f32[16] iota m.py:3} {loop{1} 64 f32[16] slices of tanh m.py:5} {table 32 f32[8] constant }] 7}"
	if got := fmt.Sprint(r.Shapes); got != want || r.Total != nil || !r.Notes.Has(buffers.NoAssignment) {
		t.Errorf("got %s, total %v, notes %v", got, r.Total, r.Notes)
	}
}

func TestRefusals(t *testing.T) {
	whole := scan()[assignmentFile]
	noRanges, _, _ := strings.Cut(whole, "HloLiveRange")
	for want, c := range map[string]struct{ file, text string }{
		"has no live ranges, so its peak cannot be divided by line": {assignmentFile, noRanges},
		"is damaged or cut short; copy or dump it again":            {assignmentFile, whole[:70]},
		"the line of each buffer is not known":                      {"module_0000.jit_f.cpu_after_optimizations.txt", "HloModule cut\nENTRY e {"},
	} {
		files := scan()
		files[c.file] = c.text
		s, sel := sessiontest.Open(t, sessiontest.Folder(t, files))
		if _, err := Rank(t.Context(), s, sel, Options{By: query.ByLine}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDonation(t *testing.T) {
	for header, want := range map[string]string{
		"": "[{0 a f32[8] 32 a}]", // one output can take only one of the two
		", input_output_alias={ {}: (1, {}, may-alias) }": "[]",
		", buffer_donor={ (0, {}) }":                      "[]",
	} {
		text := sessiontest.Module("a = f32[8] parameter(0)\nb = f32[8] parameter(1)\nc = f32[9] parameter(2)\nROOT s = f32[8] add(a, b)")
		r, err := analyse(t, sessiontest.Compilation(0, "jit_f", strings.Replace(text, "jit_f", "jit_f"+header, 1)), Options{})
		if err != nil || fmt.Sprint(r.Undonated) != want {
			t.Errorf("%q: got %v, %v; want %s", header, r.Undonated, err, want)
		}
		if aliased := strings.Contains(header, "alias"); aliased != (r.AtLeast() == 100) {
			t.Errorf("%q: at least %d bytes, where the arguments have 100", header, r.AtLeast())
		}
	}
}

func TestRankPutsTheLargestFirst(t *testing.T) {
	sized := func(id, n int) sessiontest.Files {
		return sessiontest.Compilation(id, "jit_f", sessiontest.Module(fmt.Sprintf("ROOT p = f32[%d] parameter(0)", n)))
	}
	s, sel := sessiontest.Open(t, sessiontest.Folder(t, scan(), sized(1, 1), sized(2, 1000)))
	modules, err := Rank(t.Context(), s, sel, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(modules.Answers[0].ID, modules.Answers[1].ID, modules.Answers[2].ID); got != "2 0 1" {
		t.Errorf("the order is %s", got)
	}
}

// chain is n sines that take turns in two slots. Each reads the one before, but every third starts afresh from the parameter.
func chain(n int) sessiontest.Files {
	lines, schedule := []string{"a0 = f32[8] parameter(0)"}, []string{"a0"}
	var values []placed
	for i := 1; i <= n; i++ {
		from := i - 1
		if i%3 == 0 {
			from = 0
		}
		lines, schedule = append(lines, fmt.Sprintf("a%d = f32[8] sine(a%d)", i, from)), append(schedule, fmt.Sprint("a", i))
		values = append(values, placed{fmt.Sprint("a", i), 32 * (i % 2), 32, i, i + 1})
	}
	files := sessiontest.Compilation(0, "jit_f", sessiontest.Module(strings.Join(lines, "\n")))
	files[assignmentFile] = assignment(schedule, []string{"preallocated-temp"}, values)
	return files
}

func TestOnlyIndependentOperationsConflict(t *testing.T) {
	r, err := analyse(t, chain(300), Options{Sharing: true})
	if err != nil {
		t.Fatal(err)
	}
	// a(i) follows a(i-2) in its slot, and depends on it unless a fresh start lies between.
	var got, want []string
	for _, c := range r.Conflicts {
		got = append(got, c.Operations[0]+" "+c.Operations[1])
	}
	for i := 3; i <= 300; i++ {
		if i%3 != 2 {
			want = append(want, fmt.Sprintf("a%d a%d", i-2, i))
		}
	}
	if !slices.Equal(got, want) || len(r.Slices) != 2 || len(r.Slices[0].Values) != 150 {
		t.Errorf("%d slices; conflicts %q, want %q", len(r.Slices), got, want)
	}
}

func TestASweepLeavesNothingForTheNext(t *testing.T) {
	// Neighbours in a slot never depend on each other, but each feeds all that lie further on in the other slot.
	lines, schedule := []string{"a0 = f32[8] parameter(0)"}, []string{"a0"}
	var values []placed
	const n = 200
	for i := 1; i <= n; i++ {
		lines, schedule = append(lines, fmt.Sprintf("a%d = f32[8] add(a%d, a%d)", i, max(i-3, 0), max(i-64, 0))), append(schedule, fmt.Sprint("a", i))
		values = append(values, placed{fmt.Sprint("a", i), 32 * (i % 2), 32, i, i + 1})
	}
	files := sessiontest.Compilation(0, "jit_f", sessiontest.Module(strings.Join(lines, "\n")))
	files[assignmentFile] = assignment(schedule, []string{"preallocated-temp"}, values)
	if r, err := analyse(t, files, Options{Sharing: true}); err != nil || len(r.Conflicts) != n-2 {
		t.Errorf("%d conflicts, want %d; %v", len(r.Conflicts), n-2, err)
	}
}

func TestLoopsConflictThoughAnotherValueComesBetween(t *testing.T) {
	loop := func(name string) string {
		return fmt.Sprintf("%s {\n %[1]s_in = f32[8] parameter(0)\n ROOT %[1]s_out = f32[8] sine(%[1]s_in)\n}", name)
	}
	files := sessiontest.Compilation(0, "jit_f", sessiontest.Module(`
  x = f32[8] parameter(0)
  one = f32[8] while(x), condition=cond, body=f
  between = f32[8] cosine(one)
  two = f32[8] while(x), condition=cond, body=g
  ROOT sum = f32[8] add(between, two)`, loop("f"), loop("g"), "cond {\n c = f32[8] parameter(0)\n ROOT go = pred[] constant(true)\n}"))
	files[assignmentFile] = assignment([]string{"x", "f_out", "between", "g_out"}, []string{"preallocated-temp"},
		[]placed{{"f_out", 0, 32, 1, 1}, {"between", 0, 32, 2, 2}, {"g_out", 0, 32, 3, 3}})
	r, err := analyse(t, files, Options{Sharing: true})
	if err != nil || len(r.Conflicts) != 2 || r.Conflicts[0].Operations != [2]string{"one", "two"} {
		t.Errorf("got %+v, %v", r.Conflicts, err)
	}
}

func TestABufferNamesItsPass(t *testing.T) {
	const head = "x = f32[8] parameter(0)\n"
	files := sessiontest.Compilation(0, "jit_f", sessiontest.Module(head+"ROOT s = f32[8] sine(x)"),
		sessiontest.Pass{Name: "copier", After: sessiontest.Module(head + "c = f32[8] copy(x)\nROOT s = f32[8] sine(c)")})
	files[assignmentFile] = assignment([]string{"x", "c", "s"}, []string{"preallocated-temp"}, []placed{{"c", 0, 64, 1, 2}, {"s", 64, 32, 2, 3}})
	r, err := analyse(t, files, Options{})
	if err != nil || fmt.Sprintf("%s %s", r.Buffers[0].IntroducedBy, r.Buffers[1].IntroducedBy) != "copier input" {
		t.Errorf("got %+v, %v", r.Buffers, err)
	}
}

// BenchmarkGrowth has each shape at two sizes, ten times apart.
func BenchmarkGrowth(b *testing.B) {
	// Many small buffers side by side, then as many large ones that each reuse all their bytes.
	tiled := func(n int) sessiontest.Files {
		files := chain(n)
		schedule, values := make([]string, n+1), make([]placed, n)
		for i := range values {
			values[i] = placed{fmt.Sprint("a", i+1), 32 * i, 32, i + 1, n / 2}
			if i >= n/2 {
				values[i] = placed{fmt.Sprint("a", i+1), 0, 16 * n, i + 1, i + 1}
			}
		}
		files[assignmentFile] = assignment(schedule, []string{"preallocated-temp"}, values)
		return files
	}
	for _, n := range []int{8_000, 80_000} {
		for name, files := range map[string]sessiontest.Files{"peak": tiled(n), "sharing": chain(n)} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				s, o := sessiontest.Outline(b, files)
				for b.Loop() {
					if _, err := Analyse(b.Context(), s, o, Options{Limit: 10, Sharing: name == "sharing"}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestAnalyseGivesWhatTheDumpCanTell(t *testing.T) {
	files := scan()
	files[assignmentFile], _, _ = strings.Cut(files[assignmentFile], "HloLiveRange")
	r, err := analyse(t, files, Options{By: query.ByLine})
	if err != nil || r.Total == nil || len(r.Buffers) == 0 || r.Rows != nil || !r.Notes.Has(buffers.NoLiveRanges) {
		t.Errorf("got %+v, %v", r, err)
	}
}
