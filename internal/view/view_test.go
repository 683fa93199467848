package view_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"xladump/internal/analysis/collective"
	"xladump/internal/analysis/compare"
	"xladump/internal/analysis/cost"
	"xladump/internal/analysis/fusion"
	"xladump/internal/analysis/memory"
	"xladump/internal/analysis/passes"
	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/source"
	"xladump/internal/format/bufferassign"
	"xladump/internal/history"
	"xladump/internal/query"
	"xladump/internal/render/text"
	"xladump/internal/view"
)

// drawn returns a layout as a terminal of some width shows it.
func drawn(width int, layout func(*view.Writer)) string {
	var out strings.Builder
	p := text.New(&out, text.Options{Width: width, AllFlag: "--all"})
	layout(&view.Writer{Options: view.Options{Width: width, Wording: diag.Diagnostic.Error}, Draw: p.Draw})
	_ = p.Flush()
	return out.String()
}

// cells returns the tables of a layout, a row to a line, with each cell after its column's title.
func cells(layout func(*view.Writer)) string {
	var lines []string
	layout(&view.Writer{Options: view.Options{Wording: diag.Diagnostic.Error}, Draw: func(b view.Block) {
		if b.Table == nil {
			return
		}
		for _, row := range b.Table.Rows {
			var said []string
			for k, cell := range row {
				if k < len(b.Table.Titles) && b.Table.Titles[k] != "" {
					said = append(said, b.Table.Titles[k]+"="+cell.String())
				} else if cell.String() != "" {
					said = append(said, cell.String())
				}
			}
			lines = append(lines, strings.Join(said, " | "))
		}
	}})
	return strings.Join(lines, "\n")
}

// Every figure in these constructed reports is different, so a swapped column or a wrong total changes the cells.
func TestEachFigureStandsUnderItsTitle(t *testing.T) {
	const kib = 1024
	total := costmodel.Figures{FLOPs: 1000, MatmulFLOPs: 900, Bytes: 8 * kib, SentBytes: 5 * kib}
	part := costmodel.Figures{FLOPs: 100, Bytes: 2 * kib, SentBytes: 3 * kib}
	traffic := fusion.Traffic{Moved: 2 * kib, Executions: 7, BytesIn: 11, BytesOut: 13}
	span := collective.Span{GroupSize: 4, Axes: collective.AxisNames{"data"}}
	kinds := []memory.Share{{Kind: bufferassign.Parameter, Bytes: 3 * kib}, {Kind: bufferassign.Temporary, Bytes: 5 * kib}}
	held := &memory.Report{
		Total: new(int64(9 * kib)), Device: new(int64(9 * kib)), Host: new(int64(0)), PeakAssignedBytes: new(int64(4 * kib)), Kinds: kinds, Spaces: []memory.Space{{Space: 1, Bytes: 8 * kib, Kinds: kinds}},
		By: query.ByLine, Rows: []memory.Row{{Key: "a.py:1", Bytes: kib, Buffers: 6, Largest: "d", Shape: "f32[2]"}},
		Buffers:   []memory.Buffer{{Name: "b", Bytes: 2 * kib, Shape: "f32[3]{0}", Kind: bufferassign.Temporary, Source: "a.py:2", IntroducedBy: "fusion", Origin: "introduced by fusion"}},
		Undonated: []memory.Donatable{{Parameter: 2, Name: "w", Shape: "f32[5]", Bytes: 20}},
	}
	for name, c := range map[string]struct {
		layout func(*view.Writer)
		want   string
	}{
		"cost": {func(w *view.Writer) {
			w.Cost(&cost.Report{
				By: query.ByLine, Figures: total, Rows: []cost.Row{{Key: "a.py:1", Figures: part, Mostly: "copy"}},
				Matmuls: []cost.Matmul{{Result: "f32[2]", Depth: 3, FLOPs: 600, Executions: 50}, {Result: "f32[4]", Depth: 5, FLOPs: 300, Executions: 8}},
			}, nil, false)
		}, `FLOPs | 1,000 | 90% in matmuls
bytes | 8.0 KiB | read and written
sent | 5.0 KiB | to other devices
line=a.py:1 | FLOPs=100 | 10% | bytes=2.0 KiB | 25% | sent=3.0 KiB | 60% | mostly=copy
costliest matmuls, by result=f32[2] | summed over=3 | runs=50 | FLOPs=600 | 60%
costliest matmuls, by result=f32[4] | summed over=5 | runs=8 | FLOPs=300 | 30%`},

		"cost with a profile": {func(w *view.Writer) {
			w.Cost(&cost.Report{
				By: query.ByInstruction, Figures: total, Measured: &cost.Measured{Speed: cost.Speed{Seconds: 4, FLOPsPerSecond: 500, BytesPerSecond: 4 * kib}, Runs: 2},
				Rows: []cost.Row{{Key: "d", Figures: part, Speed: &cost.Speed{Seconds: 3, FLOPsPerSecond: 67, BytesPerSecond: kib}, Source: "a.py:1", Inference: source.Inference{SourceInferred: true}}},
			}, nil, false)
		}, `FLOPs | 1,000 | 90% in matmuls
bytes | 8.0 KiB | read and written
sent | 5.0 KiB | to other devices
time | 4.00 s | over 2 runs, at 500 FLOP/s and 4.0 KiB/s
instruction=d | time=3.00 s | 75% | FLOPs=100 | FLOP/s=67 | bytes=2.0 KiB | bytes/s=1.0 KiB | mostly= | source=near a.py:1`},

		"collectives": {func(w *view.Writer) {
			w.Collectives(&collective.Report{
				SentBytes: 8 * kib, Axes: []collective.AxisTotal{{Span: span, Collectives: 3, SentBytes: 6 * kib}},
				Repeats: []collective.Collective{{Likeness: collective.Likeness{Kind: "all-reduce", Operands: []string{"f32[2]"}, Source: "a.py:1"}, Span: span, Executions: 9, SentBytes: 2 * kib}},
			})
		}, `sent=6.0 KiB | 75% | axes=data | devices=4 | collectives=3
sent=2.0 KiB | 25% | kind=all-reduce | axes=data | runs=9 | operands=f32[2] | source=a.py:1`},

		"fusions": {func(w *view.Writer) {
			w.Fusions(&fusion.Report{
				Bytes: 10 * kib, Duplicated: make([]fusion.Duplicate, 1),
				Fusions:         []fusion.Fusion{{Name: "f", Traffic: traffic, Operations: []fusion.OpcodeCount{{Opcode: "add", Count: 2}}, Sources: []string{"a.py:1", "a.py:2"}}},
				Unfused:         []fusion.Operation{{Name: "d", Opcode: "dot", Shape: "f32[2]", Traffic: traffic, Source: "a.py:3"}},
				DuplicatedLines: []fusion.DuplicatedLine{{Source: "a.py:4", Values: 5, MostCopies: 3, Opcodes: []string{"exp"}, Bytes: kib, Example: "e"}},
			})
		}, `moved=2.0 KiB | 20% | runs=7 | name=%f | main operations=add×2 | source=a.py:1 +1
moved=2.0 KiB | 20% | runs=7 | name=%d | operation=dot | shape=f32[2] | source=a.py:3
again=1.0 KiB | values=5 | copies=3 | source=a.py:4 | operations=exp | such as=%e`},

		"memory": {func(w *view.Writer) {
			w.MemoryTotals(held)
			w.MemoryRows(held, false)
			w.Buffers(held)
		}, `space 1 | total=8.0 KiB | parameters=3.0 KiB | temporaries=5.0 KiB
size=1.0 KiB | 25% | buffers=6 | line=a.py:1 | largest=f32[2] %d
size=2.0 KiB | value=%b | shape=f32[3] | kind=temporary | source=a.py:2 | from fusion
size=20 B | parameter=2 | name=w | shape=f32[5]`},

		"compilations": {func(w *view.Writer) {
			identity := history.Identity{IDs: []int{4}, Name: "jit_f", Selector: "4.jit_f", Backend: "cpu", Coverage: "all"}
			w.List(&passes.Contents{Modules: []passes.Listing{{Identity: identity, Steps: 5, In: 6, Out: 7, Bytes: 8}}}, map[string]view.Digest{"4.jit_f": {Changed: 2, FLOPs: 30, Memory: kib}})
		}, `id=4 | name=jit_f | whose=yours | backend=cpu | coverage=all | steps=5 | in=6 | out=7 | size=8 B | passes that changed it=2 | FLOPs=30 | memory=1.0 KiB`},

		"a comparison": {func(w *view.Writer) {
			work := compare.Work{A: total, B: part, Change: part.Minus(total)}
			w.Pair("f", &compare.Pair{Result: compare.Result{Cost: &compare.Costs{Work: work, Lines: []compare.LineChange{{Key: "a.py:1", Work: work}}}}}, 0)
		}, `a | module , , coverage 
b | module , , coverage 
FLOPs | a=1,000 | b=100 | change=-900 | -90.0%
bytes moved | a=8.0 KiB | b=2.0 KiB | change=-6.0 KiB | -75.0%
bytes sent | a=5.0 KiB | b=3.0 KiB | change=-2.0 KiB | -40.0%
Lines that account for it | FLOPs | bytes moved | bytes sent
  a.py:1 | -900 | -6.0 KiB | -2.0 KiB`},
	} {
		if got := cells(c.layout); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestATreeOfStacksFoldsChainsAndHasSubtotals(t *testing.T) {
	rows := []cost.Row{{Key: "m a b c d"}, {Key: "m e d"}, {Key: "m e"}}
	for k := range rows {
		rows[k].FLOPs = []float64{40, 20, 10}[k]
	}
	r := &cost.Report{By: query.ByStack, Figures: costmodel.Figures{FLOPs: 70}, Exact: true, Rows: rows}
	r.Tree = query.Nest(rows, func(row cost.Row) []string { return strings.Fields(row.Key) }, func(sum *cost.Row, row cost.Row) { sum.FLOPs += row.FLOPs })
	const want = `     70  100%      -          └─ m
     40   57%      -             ├─ a > … > d
     30   43%      -             └─ e
     20   29%      -                └─ d
`
	if got := drawn(0, func(w *view.Writer) { w.Cost(r, nil, false) }); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := drawn(0, func(w *view.Writer) { w.Cost(r, nil, true) }); !strings.Contains(got, "a > b > c > d") {
		t.Errorf("in full:\n%s", got)
	}
}

func TestAPrunedFlameKeepsItsSumsAndEachFiguresLargest(t *testing.T) {
	var samples []cost.Sample
	for k := range 100 {
		samples = append(samples, cost.Sample{Line: fmt.Sprint("line", k), Scope: fmt.Sprint("scope", k%10), Figures: costmodel.Figures{FLOPs: float64(k)}})
	}
	samples[0].SentBytes = 1
	var names []string
	var visit func(*view.Flame)
	visit = func(f *view.Flame) {
		names = append(names, f.Name)
		rest := f.Values[0]
		for _, child := range f.Below {
			rest -= child.Values[0]
			visit(child)
		}
		if f.Below != nil && rest != 0 {
			t.Errorf("the parts of %s leave %v", f.Name, rest)
		}
	}
	visit(view.NewFlames(samples, 20)[0].Root)
	if len(names) > 30 || !slices.Contains(names, "line0") || !slices.Contains(names, "line99") || !slices.Contains(names, "(9 smaller parts, left out)") {
		t.Errorf("kept %q", names)
	}
}
