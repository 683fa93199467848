package compare

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"xladump/internal/diag"
	"xladump/internal/hlodiff"
	"xladump/internal/session/sessiontest"
)

type (
	files = sessiontest.Files
	pass  = sessiontest.Pass
)

// program is a constructed module: a chain of unary operations on 1,024 floats, the kth on line k.
func program(opcodes ...string) string {
	entry := "v0 = f32[1024] parameter(0)"
	for k, opcode := range opcodes {
		entry += fmt.Sprintf("\n  v%d = f32[1024] %s(v%d), metadata={op_name=\"x\" source_file=\"a.py\" source_line=%[1]d}", k+1, opcode, k)
	}
	return sessiontest.Module(strings.Replace(entry, fmt.Sprintf("v%d = ", len(opcodes)), fmt.Sprintf("ROOT v%d = ", len(opcodes)), 1))
}

func step(name, after string) pass { return pass{Name: name, After: after} }

func compiled(input string, passes ...pass) files {
	return sessiontest.Compilation(0, "jit_f", input, passes...)
}

func analyse(t testing.TB, dumps ...files) (*Report, error) {
	t.Helper()
	s, first := sessiontest.Open(t, sessiontest.Folder(t, dumps[0]))
	var options Options
	for _, other := range dumps[1:] {
		options.Others = append(options.Others, sessiontest.Folder(t, other))
	}
	return Analyse(t.Context(), s, first, options)
}

func only(t testing.TB, dumps ...files) Variants {
	t.Helper()
	report, err := analyse(t, dumps...)
	if err != nil || len(report.Modules) != 1 {
		t.Fatalf("got %+v, %v", report, err)
	}
	return report.Modules[0]
}

func where(d *Divergence) string {
	if d == nil {
		return "none"
	}
	return d.Where() + " " + d.Side
}

func TestDivergences(t *testing.T) {
	one, two, three, other := program("abs"), program("abs", "abs"), program("abs", "abs", "abs"), program("negate")
	outlined := func(inside, outside string) string {
		return sessiontest.Module("x = f32[1024] parameter(0)\n  c = f32[1024] call(x), to_apply=g\n  ROOT r = f32[1024] "+outside+"(c)",
			"g {\n  p = f32[1024] parameter(0)\n  ROOT a = f32[1024] "+inside+"(p)\n}")
	}
	table := func(values, opcode string) string {
		return sessiontest.Module("c = f32[12] constant({" + values + "})\n  ROOT r = f32[12] " + opcode + "(c)")
	}
	const values = "1,2,3,4,5,6,7,8,9,10,11,12"
	for _, c := range []struct {
		name           string
		a, b           files
		same           bool
		first, lasting string
		note           diag.Code
	}{
		{name: "equal", a: compiled(two, step("dce", one)), b: compiled(two, step("dce", one)), same: true, first: "none", lasting: "none"},
		{name: "one pass", a: compiled(three, step("dce", two), step("cse", one)), b: compiled(three, step("dce", two), step("cse", two)),
			first: "at opt/cse a", lasting: "at opt/cse a"},
		{name: "files of equal sizes", a: compiled(one, step("dce", program("sine")), step("cse", one)), b: compiled(one, step("dce", program("tanh")), step("cse", one)),
			same: true, first: "at opt/dce both", lasting: "none"},
		{name: "part and meet", a: compiled(three, step("dce", two), step("cse", one)), b: compiled(three, step("dce", three), step("cse", one)),
			same: true, first: "at opt/dce a", lasting: "none"},
		{name: "part, meet and part", a: compiled(three, step("dce", two), step("cse", one), step("fusion", one)),
			b: compiled(three, step("dce", three), step("cse", one), step("fusion", other)), first: "at opt/dce a", lasting: "at opt/fusion b"},
		{name: "inputs", a: compiled(one), b: compiled(two), first: "at the input both", lasting: "at the input both"},
		{name: "outlining alone", a: compiled(two, step("algsimp", two), step("call-inliner", two)),
			b: compiled(outlined("abs", "abs"), step("algsimp", outlined("abs", "abs")), step("call-inliner", two)), same: true, first: "none", lasting: "none"},
		{name: "a pass behind outlining", a: compiled(two, step("algsimp", two)), b: compiled(outlined("abs", "abs"), step("algsimp", outlined("abs", "negate"))),
			first: "at opt/algsimp b", lasting: "at opt/algsimp b"},
		{name: "a constant that one side hides", a: compiled(table("...", "abs"), step("dce", table("...", "sine")), step("cse", table("...", "negate"))),
			b: compiled(table(values, "abs"), step("dce", table(values, "sine")), step("cse", table(values, "negate"))), same: true, first: "none", lasting: "none", note: hlodiff.HiddenConstants},
		{name: "a pass behind a hidden constant", a: compiled(table("...", "abs"), step("dce", table("...", "sine")), step("cse", table("...", "sine"))),
			b: compiled(table(values, "abs"), step("dce", table(values, "sine")), step("cse", table(values, "negate"))), first: "at opt/cse b", lasting: "at opt/cse b"},
		{name: "a cache hit", a: compiled(two, step("dce", one)),
			b: files{"module_0003.jit_f.after_optimizations.txt": other, "module_0003.jit_f.debug_options": "xla_dump_to: \"d\"\n"}, first: "none", lasting: "none", note: NoHistory},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := only(t, c.a, c.b)
			if m.Same != c.same || where(m.FirstDivergence) != c.first || where(m.LastingDivergence) != c.lasting {
				t.Errorf("same %v, first %s, lasting %s; want %v, %s, %s", m.Same, where(m.FirstDivergence), where(m.LastingDivergence), c.same, c.first, c.lasting)
			}
			if c.note != "" && !m.Notes.Has(c.note) {
				t.Errorf("no note %s among %v", c.note, m.Notes)
			}
			shown := m.Result.Diff
			if m.LastingDivergence != nil {
				shown = m.LastingDivergence.Diff
			}
			if !c.same && (shown == nil || shown.Verdict != hlodiff.Changed) {
				t.Errorf("the results differ, but the diff is %+v", shown)
			}
		})
	}
}

func TestOutliningDoesNotBuryAnotherInput(t *testing.T) {
	outlined := sessiontest.Module("x = f32[1024] parameter(0)\n  c = f32[1024] call(x), to_apply=g\n  ROOT r = f32[1024] sine(c)",
		"g {\n  p = f32[1024] parameter(0)\n  ROOT a = f32[1024] abs(p)\n}")
	d := only(t, compiled(program("abs")), compiled(outlined)).FirstDivergence
	if !d.AtInput || !d.CallsInlined || d.Diff.Added != 1 || d.Diff.Moved != 0 {
		t.Errorf("got %+v with %+v, want only the sine added", d, d.Diff.Counts)
	}
}

func TestLinesThatAccountForTheCost(t *testing.T) {
	// Two operations on line 2 and one on line 5 are new, and all below each has moved.
	a := program("abs", "sine")
	b := strings.NewReplacer("source_line=3", "source_line=2").Replace(program("abs", "negate", "negate", "sine", "copy"))
	cost := only(t, compiled(a), compiled(b)).Result.Cost
	var lines []string
	for _, line := range cost.Lines {
		lines = append(lines, fmt.Sprintf("%s %+.0f", line.Key, line.Change.Bytes))
	}
	if got := fmt.Sprint(lines); got != "[a.py:2 +16384 a.py:5 +8192]" || cost.Change.Bytes != 3*8192 || !cost.Exact {
		t.Errorf("got %s of %+v", got, cost.Change)
	}
	if savings := only(t, compiled(b), compiled(a)).Result.Cost.Lines; len(savings) != 2 || savings[0].Change.Bytes != -16384 {
		t.Errorf("the other way round, got %+v", savings)
	}
}

// The text of these dumps is the same, and hides the constant that their protos hold.
func TestProtosBesideTheText(t *testing.T) {
	const protos = "../../../testdata/protos/"
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	a := files{}
	for _, end := range []string{"before_optimizations", "cpu_after_optimizations"} {
		for _, format := range []string{".txt", ".hlo.pb"} {
			a["module_0000.jit_turns."+end+format] = read(protos + "both/module_0000.jit_turns.cpu_after_optimizations" + format)
		}
	}
	if m := only(t, a, a); !m.Same || m.Notes.Has(hlodiff.HiddenConstants) {
		t.Errorf("against itself: same %v, with %v", m.Same, m.Notes)
	}
	b := maps.Clone(a)
	b["module_0000.jit_turns.cpu_after_optimizations.hlo.pb"] = read(protos + "other-constant.hlo.pb")
	if m := only(t, a, b); m.Same || m.Result.Diff == nil {
		t.Errorf("with another constant in the result: same %v", m.Same)
	}
	b["module_0000.jit_turns.before_optimizations.hlo.pb"] = read(protos + "other-constant.hlo.pb")
	if m := only(t, a, b); *m.InputsSame || where(m.LastingDivergence) != "at the input both" {
		t.Errorf("with another in the input too: they part %s", where(m.LastingDivergence))
	}
}

func TestGroupsOfDumps(t *testing.T) {
	one, two := program("abs"), program("abs", "abs")
	usual, odd := compiled(two, step("dce", one)), compiled(two, step("dce", two))
	m := only(t, odd, usual, usual)
	if len(m.Groups) != 2 || len(m.Groups[0].Dumps) != 2 || m.Same || where(m.Groups[1].FirstDivergence) != "at opt/dce a" {
		t.Errorf("got %+v", m.Groups)
	}
}

func many(name string, inputs ...string) files {
	all := files{}
	for id, input := range inputs {
		maps.Copy(all, sessiontest.Compilation(id, name, input))
	}
	return all
}

func TestPartners(t *testing.T) {
	abs, sine := program("abs"), program("sine")
	short := strings.ReplaceAll(abs, "1024", "8")
	narrowed := strings.Replace(abs, "f32[1024] abs", "bf16[1024] convert", 1)
	results := func(texts ...string) files {
		all := many("jit_f", texts...)
		maps.DeleteFunc(all, func(name, _ string) bool { return strings.Contains(name, "before_") })
		return all
	}
	for _, c := range []struct {
		name               string
		a, b               files
		partners, versions string
	}{
		{"by program, whatever the ids", many("jit_f", abs, sine), many("jit_f", sine, abs), "[1 0]", "[1 0]"},
		{"by signature", many("jit_f", abs, short), many("jit_f", short, sine), "[1 0]", "[1 0]"},
		{"equals in order, each once", many("jit_f", abs, abs, abs), many("jit_f", abs, abs), "[0 1 -1]", "[0 1 -1]"},
		{"another name", many("jit_f", abs), many("jit_g", abs), "[-1]", "[-1]"},
		{"another signature", many("jit_f", abs), many("jit_f", short), "[-1]", "[0]"},
		{"another result", many("jit_f", abs), many("jit_f", narrowed), "[0]", "[0]"},
		{"lambdas with other results", many("jit__lambda_", abs), many("jit__lambda_", narrowed), "[-1]", "[0]"},
		{"a helper with another signature", many("jit_convert_element_type", abs), many("jit_convert_element_type", short), "[-1]", "[-1]"},
		{"no inputs", many("jit_f", abs, sine, short), results(short, sine, abs), "[2 1 0]", "[2 1 0]"},
		{"unreadable", many("jit_f", abs), many("jit_f", abs[:60]), "[0]", "[0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, a := sessiontest.Open(t, sessiontest.Folder(t, c.a))
			b, err := Counterpart(t.Context(), s, sessiontest.Folder(t, c.b), a)
			if err != nil {
				t.Fatal(err)
			}
			partners, versions := Partners(t.Context(), s, a.Outlines, b.Outlines), Versions(t.Context(), s, a.Outlines, b.Outlines)
			if fmt.Sprint(partners) != c.partners || fmt.Sprint(versions) != c.versions {
				t.Errorf("got %v and %v, want %s and %s", partners, versions, c.partners, c.versions)
			}
		})
	}
}

func TestNothingInCommon(t *testing.T) {
	_, err := analyse(t, many("jit_f", program("abs")), many("jit_g", program("abs")))
	if diag.CodeOf(err) != OtherPrograms || !strings.Contains(err.Error(), "has 0.jit_g") {
		t.Errorf("got %v", err)
	}
}

func TestRankedAndLimited(t *testing.T) {
	one := program("abs")
	report, err := analyse(t, many("jit_f", one, one, one), many("jit_f", one, program("abs", "abs"), program("abs", "abs", "abs")))
	if err != nil {
		t.Fatal(err)
	}
	limited := report.Limited(1)
	if len(limited.Modules) != 1 || limited.Modules[0].A.ID != 2 || len(limited.Modules[0].Result.Cost.Lines) != 1 || len(report.Modules[2].Result.Cost.Lines) != 2 {
		t.Errorf("want module 2 with one of its two lines, got %+v", limited.Modules)
	}
}

func BenchmarkModules(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			inputs := make([]string, size)
			for k := range inputs {
				inputs[k] = strings.ReplaceAll(program("abs"), "1024", fmt.Sprint(k))
			}
			first, second := sessiontest.Folder(b, many("jit_f", inputs...)), sessiontest.Folder(b, many("jit_f", inputs...))
			for b.Loop() {
				s, sel := sessiontest.Open(b, first)
				if _, err := Analyse(b.Context(), s, sel, Options{Others: []string{second}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
