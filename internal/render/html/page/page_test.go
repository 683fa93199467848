package page

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"xladump/internal/analysis/blame"
	"xladump/internal/analysis/compare"
	"xladump/internal/analysis/cost"
	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/rules"
	"xladump/internal/session/sessiontest"
	"xladump/internal/view"
)

const dumps = "../../../../testdata/dumps/"

func tryBuild(t *testing.T, dir, baseline string, limit int) (*Page, error) {
	t.Helper()
	s, sel := sessiontest.Open(t, dir)
	options := Options{
		Bytes: limit, View: view.Options{Wording: diag.Diagnostic.Error}, Argument: func(path string) string { return path },
		Evidence: func(string, rules.Evidence) []string { return nil },
	}
	if baseline != "" {
		other, err := compare.Counterpart(t.Context(), s, baseline, sel)
		if err != nil {
			t.Fatal(err)
		}
		options.Baseline = other
	}
	return Build(t.Context(), s, sel, options)
}

func build(t *testing.T, dir, baseline string, limit int) *unpacked {
	t.Helper()
	p, err := tryBuild(t, dir, baseline, limit)
	if err != nil {
		t.Fatal(err)
	}
	return unpack(t, p)
}

const plenty = 20_000_000

func expand(runs []int) []int {
	var all []int
	for run := range slices.Chunk(runs, 2) {
		for k := range run[1] {
			all = append(all, run[0]+k)
		}
	}
	return all
}

// rowsAt returns the instructions of a frame, by computation and name.
func (p *unpacked) rowsAt(f Frame) map[string][]int {
	found := map[string][]int{}
	for _, c := range expand(p.Snapshots[f.Snapshot][1:]) {
		for _, index := range expand(p.Computations[c][2:]) {
			found[p.Strings[p.Computations[c][0]]+"/"+p.Strings[p.Instructions[index][0]]] = p.Instructions[index]
		}
	}
	return found
}

func TestSourcesAndOriginsAreBlames(t *testing.T) {
	for _, name := range []string{"cpu-attend-all", "cpu-sharded", "cpu-sharpen", "cpu-two-loops", "gpu-attend", "tpu-constructed"} {
		p := build(t, dumps+name, "", plenty)
		s, sel := sessiontest.Open(t, dumps+name)
		o := sel.Outlines[0]
		timeline := o.Timeline()
		for _, at := range []history.Point{timeline[len(timeline)/2], o.End()} {
			blamed, err := blame.Backward(t.Context(), s, o, at, blame.Query{})
			if err != nil {
				t.Fatal(err)
			}
			rows := p.rowsAt(p.Chapters[0].Steps[frameOf(at)])
			for _, want := range blamed.Instructions {
				row := rows[want.Computation+"/"+want.Name]
				first := p.Events[row[3]]
				for first[0] >= 0 {
					first = p.Events[first[0]]
				}
				origin := p.Origins[row[2]]
				got := fmt.Sprintln(p.Strings[origin[2]], origin[3] == 1, p.Strings[first[2]])
				if want := fmt.Sprintln(want.Source, want.SourceInferred, want.Summary); got != want {
					t.Errorf("%s at %s: %%%s is from %sand blame says %s", name, o.Describe(at), p.Strings[row[0]], got, want)
				}
			}
		}
	}
}

func TestCostsAreThoseOfCost(t *testing.T) {
	for _, name := range []string{"cpu-sharded", "cpu-sharpen", "cpu-two-loops", "gpu-attend"} {
		c := build(t, dumps+name, "", plenty).Chapters[0]
		s, sel := sessiontest.Open(t, dumps+name)
		for _, f := range c.Steps {
			want, err := cost.Analyse(t.Context(), s, sel.Outlines[0], cost.Options{Step: f.Number})
			if err != nil || !slices.Equal(f.Cost, []float64{want.FLOPs, want.Bytes, want.SentBytes}) {
				t.Fatalf("%s at %s: the chart has %v, and cost %+v, %v", name, f.Number, f.Cost, want, err)
			}
		}
		want, _ := cost.Analyse(t.Context(), s, sel.Outlines[0], cost.Options{})
		sheet := c.Sheets["cost"]
		flame := sheet[slices.IndexFunc(sheet, func(b Block) bool { return b.Flames != nil })].Flames[0].Root
		lines := sheet[slices.IndexFunc(sheet, func(b Block) bool { return b.Kind == view.Rows && b.Table.Titles[0] == "line" })].Table.Rows
		if flame.Values != (cost.Amounts{want.FLOPs, want.Bytes, want.SentBytes, 0, flame.Values[4]}) || math.Abs(flame.Values[4]-want.Span().Seconds) > 1e-12 || len(lines) != len(want.Rows) {
			t.Fatalf("%s: the flame graph has %v in %d lines, and cost %+v", name, flame.Values, len(lines), want)
		}
		for k, row := range want.Rows {
			if lines[k][0].String() != row.Key || valueOf(lines[k][1]) != row.FLOPs || valueOf(lines[k][3]) != row.Bytes {
				t.Errorf("%s: line %d is %s, and in cost %+v", name, k, lines[k][0], row)
			}
		}
	}
}

func TestABaselineIsCompared(t *testing.T) {
	same := sessiontest.Compilation(0, "jit_same", sessiontest.Chain(9), sessiontest.Pass{Name: "a", After: sessiontest.Chain(8)})
	grown := func(n int) sessiontest.Files {
		return sessiontest.Compilation(1, "jit_f", sessiontest.Chain(1), sessiontest.Pass{Name: "a", After: sessiontest.Chain(2)}, sessiontest.Pass{Name: "b", After: sessiontest.Chain(n)})
	}
	p := build(t, sessiontest.Folder(t, same, grown(5), sessiontest.Compilation(2, "jit_new", sessiontest.Chain(1))), sessiontest.Folder(t, same, grown(2)), plenty)
	if c := p.Chapters[0].Comparison; c == nil || c.Parts || !strings.Contains(said(c.Sheet), "No divergence") {
		t.Errorf("equal modules compare as %+v", c)
	}
	c := p.Chapters[1].Comparison
	if c == nil || !c.Parts || p.First != 1 || !strings.Contains(said(c.Sheet), "They part for good at opt/b") || c.Diff.Counts.Added-c.Diff.Counts.Removed != 3 {
		t.Fatalf("it opens at %d, and unequal modules compare as %+v", p.First, c)
	}
	if partner := p.Chapters[c.Baseline]; !partner.OfBaseline || partner.Name != "jit_f" || p.Chapters[1].Steps[c.StepB].Title != "b" {
		t.Errorf("the partner is %+v, and the step %d", partner, c.StepB)
	}
	if lone := p.Chapters[2]; lone.Comparison != nil || !strings.Contains(lone.Unpaired, "baseline has no compilation") {
		t.Errorf("a module with no partner has %+v", lone)
	}
}

func TestOutcomesShowAndNoHistoryIsInvented(t *testing.T) {
	other := sessiontest.Compilation(1, "jit_g", sessiontest.Chain(1))
	for _, c := range []struct {
		name, says, tree string
		files            sessiontest.Files
		events           bool
	}{
		{name: "lone", files: sessiontest.Files{"f.hlo": sessiontest.Chain(2)}, says: "one snapshot alone", tree: "snapshot"},
		{name: "stopped", files: sessiontest.Steps("A:^>a A:a>b+"), says: "No result: the compilation stopped in A/b", tree: "input A", events: true},
		{name: "a cache hit", files: merge(other, sessiontest.Files{"module_0000.jit_f.after_optimizations.txt": sessiontest.Chain(2)}), says: "compilation cache", tree: "result"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := build(t, sessiontest.Folder(t, c.files), "", plenty)
			chapter := p.Chapters[0]
			var labels []string
			for _, b := range chapter.Tree {
				labels = append(labels, b.Label)
			}
			if says := fmt.Sprint(chapter.Warnings, chapter.Remarks); !strings.Contains(says, c.says) || strings.Join(labels, " ") != c.tree {
				t.Errorf("it says %s of the tree %q", says, labels)
			}
			f := chapter.Steps[chapter.OpensAt]
			if chapter.OpensAt != chapter.Latest || (f.Verdict != "") != c.events {
				t.Errorf("it opens at %+v", f)
			}
			for name, row := range p.rowsAt(f) {
				if (row[3] >= 0) != c.events {
					t.Errorf("%s has the event %d", name, row[3])
				}
			}
		})
	}
}

func merge(all ...sessiontest.Files) sessiontest.Files {
	merged := sessiontest.Files{}
	for _, files := range all {
		maps.Copy(merged, files)
	}
	return merged
}

func TestTheLimitHolds(t *testing.T) {
	const limit = 400_000
	// distinct is a module of which nothing is shared with another seed's, with text that JSON has to escape.
	distinct := func(seed, n int) string {
		var b strings.Builder
		opcode := []string{"partition-id", "replica-id"}[seed%2]
		for k := range n {
			fmt.Fprintf(&b, "v%d.%d = u32[%d] %s(), metadata={op_name=\"jit(f)/%s%d/x\"}\n", seed, k, seed*n+k+1, opcode, strings.Repeat("<é", 20), k)
		}
		return sessiontest.Module(b.String())
	}
	var modules, callees, steps = sessiontest.Files{}, []string{}, []sessiontest.Pass{}
	for k := range 600 {
		maps.Copy(modules, sessiontest.Compilation(k, fmt.Sprint("jit_f", k/3), distinct(k, 3)))
	}
	maps.Copy(modules, sessiontest.Compilation(600, "jit_main", distinct(0, 30)))
	for k := range 5000 {
		callees = append(callees, fmt.Sprintf("c%d {\n ROOT k%d = s32[] constant(%d)\n}", k, k, k))
	}
	for k := range 40 {
		steps = append(steps, sessiontest.Pass{Name: fmt.Sprint("p", k), After: distinct(k+1, 100+k)})
	}
	for _, c := range []struct {
		name  string
		files sessiontest.Files
		cut   diag.Code
		twice bool
		whole string // a computation of the main module's result that must be there
	}{
		{name: "many modules", files: modules, cut: CutModules, whole: "main/v0.29"},
		{name: "many modules and a baseline", files: modules, cut: CutModules, twice: true, whole: "main/v0.29"},
		{name: "one huge computation", files: sessiontest.Compilation(0, "jit_f", distinct(0, 5000)), cut: CutSnapshots},
		{name: "many computations", files: sessiontest.Compilation(0, "jit_f", sessiontest.Module("ROOT r = s32[] constant(0)", callees...)), cut: CutSnapshots, whole: "main/r"},
		{name: "many large changes", files: sessiontest.Compilation(0, "jit_f", distinct(0, 100), steps...), cut: CutDiffs, whole: "main/v40.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, baseline := sessiontest.Folder(t, c.files), ""
			if c.twice {
				baseline = dir
			}
			p := build(t, dir, baseline, limit)
			size := encodedSize(p)
			if size > limit || !p.LeftOut.Has(c.cut) || math.Abs(float64(p.size-size)) > limit/4 {
				t.Errorf("it takes %d bytes, counted as %d, and leaves out: %v", size, p.size, p.LeftOut)
			}
			if !strings.HasSuffix(said(p.Summary), strings.Join(messages(p.LeftOut), "\n")) {
				t.Errorf("the page says %q", said(p.Summary))
			}
			main := p.Chapters[p.First]
			if c.whole != "" && p.rowsAt(main.Steps[main.Latest])[c.whole] == nil {
				t.Errorf("the result of %s lacks %s", main.Name, c.whole)
			}
			p.checkIndices(t)
		})
	}
}

// checkIndices fails if a row refers to one that was taken back.
func (p *unpacked) checkIndices(t *testing.T) {
	for _, row := range p.Instructions {
		if row[0] >= len(p.Strings) || row[1] >= len(p.Forms) || row[2] >= len(p.Origins) || row[3] >= len(p.Events) {
			t.Fatalf("the instruction %v refers to nothing", row)
		}
		if e := p.Events[row[3]]; !strings.Contains(p.Strings[e[2]], " ") {
			t.Fatalf("the event of %%%s is %q", p.Strings[row[0]], p.Strings[e[2]])
		}
	}
}

func TestTooManyStepsAreRefused(t *testing.T) {
	_, err := tryBuild(t, dumps+"cpu-attend-all", "", 40_000)
	if diag.CodeOf(err) != TooLarge || !strings.Contains(err.Error(), "1.jit_attend has 130 steps") {
		t.Errorf("got %v", err)
	}
}

func TestAnAttemptIsTakenBackWhole(t *testing.T) {
	tables := newTables()
	tables.allow(20)
	kept := tables.add(forms, tables.text("kept"))
	if tables.attempt(func() { tables.add(forms, tables.text("far too long for the room"), 7) }) {
		t.Fatal("it fits")
	}
	if other, again := tables.text("other"), tables.text("far too long for the room"); other != 1 || again != 2 || tables.add(forms, 0) != kept || tables.add(forms, 5) != 1 || tables.add(forms, 1, 7) != 2 {
		t.Errorf("the tables are %q and %v", tables.strings.items, tables.rows[forms])
	}
}

func TestEncodedLenIsNeverTooSmall(t *testing.T) {
	for _, s := range []string{"", "plain", `"\\`, "<&>", "\x00\n\x7f", "\u0085\u2028\u2029", "é層", "\xff\xc2"} {
		if got, want := encodedLen(s), encodedSize(s); got < want {
			t.Errorf("%q is counted as %d, and takes %d", s, got, want)
		}
	}
}

func valueOf(cell view.Text) float64 { return *cmp.Or(cell[0].Value, new(0.0)) }

// said returns the text of a sheet, without its tables.
func said(sheet Sheet) string {
	var lines []string
	for _, block := range sheet {
		lines = append(lines, block.Text.String())
	}
	return strings.Join(lines, "\n")
}
