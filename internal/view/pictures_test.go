package view_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"xladump/internal/analysis/collective"
	"xladump/internal/analysis/cost"
	"xladump/internal/analysis/fusion"
	"xladump/internal/analysis/memory"
	"xladump/internal/analysis/summary"
	"xladump/internal/diag"
	"xladump/internal/query"
	"xladump/internal/rules"
	"xladump/internal/session/sessiontest"
	"xladump/internal/view"
)

const testDumps = "../../testdata/dumps/"

// onPage returns the blocks of a layout as a page gets them.
func onPage(layout func(*view.Writer)) []view.Block {
	var blocks []view.Block
	options := view.Options{Page: true, Wording: diag.Diagnostic.Error, Flags: view.FlagNames{Device: "--device", Profile: "--profile"}}
	layout(&view.Writer{Options: options, Draw: func(b view.Block) { blocks = append(blocks, b) }})
	return blocks
}

func firstOf(blocks []view.Block, kind view.Kind) view.Block {
	if at := slices.IndexFunc(blocks, func(b view.Block) bool { return b.Kind == kind }); at >= 0 {
		return blocks[at]
	}
	return view.Block{}
}

// wordsIn returns the text of some blocks, with a line for each and for each row of a table.
func wordsIn(blocks ...view.Block) string {
	var lines []string
	for _, b := range blocks {
		lines = append(lines, b.Text.String())
		if b.Table != nil {
			lines = append(lines, strings.Join(b.Table.Titles, "|"))
			for _, row := range b.Table.Rows {
				lines = append(lines, fmt.Sprint(row))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func answered[Report any](report Report, err error) Report {
	if err != nil {
		panic(err)
	}
	return report
}

func TestTheSummaryLeadsWithTimeFitAndFindings(t *testing.T) {
	for dump, wants := range map[string][]string{
		"h100-train":  {"[one run, estimated ", "[waiting for transfers ", "[memory It fits ", "[worth a look "},
		"cpu-sharded": {"[one run not timed The dump records no accelerator", "give --profile", "No device's capacity is known", "[worth a look "},
	} {
		s, sel := sessiontest.Open(t, testDumps+dump)
		r := answered(summary.Analyse(t.Context(), s, sel, summary.Options{Limit: 9, Command: func(string, rules.Evidence) []string { return nil }}))
		blocks := onPage(func(w *view.Writer) { w.Summary(r) })
		rest := wordsIn(firstOf(blocks, view.Glance))
		for _, want := range wants {
			before, after, found := strings.Cut(rest, want)
			if !found {
				t.Fatalf("%s: no %q in %s", dump, want, before)
			}
			rest = after
		}
		if blocks[len(blocks)-1].Kind != view.Rows {
			t.Errorf("%s: the table of figures does not come last in\n%s", dump, wordsIn(blocks...))
		}
	}
}

func TestTheScheduleHasComputationAboveTransfers(t *testing.T) {
	s, sel := sessiontest.Open(t, testDumps+"h100-train")
	r := answered(collective.Analyse(t.Context(), s, sel.Outlines[0], collective.Options{Timeline: true}))
	schedule := firstOf(onPage(func(w *view.Writer) { w.Collectives(r) }), view.Timeline).Schedule
	var kinds []string
	for _, row := range schedule.Rows {
		kinds = append(kinds, row.Kind)
	}
	if got := strings.TrimPrefix(strings.Join(slices.Compact(kinds), " "), "loop "); got != "work wait transfer" {
		t.Errorf("the rows are %v", schedule.Rows)
	}
	want := answered(cost.Analyse(t.Context(), s, sel.Outlines[0], cost.Options{})).Span().Seconds
	if got := schedule.Tracks[0].Seconds; math.Abs(got-want) > 1e-9 || *schedule.WorstWait > got {
		t.Errorf("it takes %v s with the worst wait at %v, and cost says %v s", got, *schedule.WorstWait, want)
	}
}

func TestWithNoTimelineThePageSaysWhy(t *testing.T) {
	for _, test := range []struct{ device, step, want string }{
		{"", "", "The dump records no accelerator"},
		{"h100", "0032", "This snapshot has no schedule"},
	} {
		s, sel := sessiontest.Open(t, testDumps+"cpu-sharded")
		if test.device != "" {
			answered(0, s.UseDevice(test.device))
		}
		r := answered(collective.Analyse(t.Context(), s, sel.Outlines[0], collective.Options{Step: test.step, Timeline: true}))
		blocks := onPage(func(w *view.Writer) { w.Collectives(r) })
		if got := wordsIn(blocks...); !strings.Contains(got, "No timeline\n"+test.want) || firstOf(blocks, view.Timeline).Schedule != nil {
			t.Errorf("want %q in\n%s", test.want, got)
		}
	}
}

func TestMemoryIsDrawnAgainstTheCapacity(t *testing.T) {
	s, sel := sessiontest.Open(t, testDumps+"cpu-sharded")
	layout := func() (*memory.Report, []view.Block) {
		r := answered(memory.Analyse(t.Context(), s, sel.Outlines[0], memory.Options{}))
		return r, onPage(func(w *view.Writer) { w.Memory([]*memory.Report{r}, memory.Options{}) })
	}
	if _, blocks := layout(); !strings.Contains(wordsIn(blocks...), "name it with --device") || firstOf(blocks, view.Filled).Gauge != nil {
		t.Errorf("with no device it says\n%s", wordsIn(blocks...))
	}
	answered(0, s.UseDevice("h100"))
	r, blocks := layout()
	gauge := firstOf(blocks, view.Filled).Gauge
	var used int64
	for _, part := range gauge.Parts {
		used += part.Bytes
	}
	if used != *r.Device || gauge.Capacity.Bytes != *r.Capacity || *firstOf(blocks, view.Area).Chart.Capacity != gauge.Capacity {
		t.Errorf("the gauge is %+v, for %d of %d bytes", gauge, *r.Device, *r.Capacity)
	}
}

func TestAPageHasTheKindAndSizeOfFusions(t *testing.T) {
	s, sel := sessiontest.Open(t, testDumps+"cpu-sharded")
	r := answered(fusion.Analyse(t.Context(), s, sel.Outlines[0], fusion.Options{}))
	if got := wordsIn(onPage(func(w *view.Writer) { w.Fusions(r) })...); !strings.Contains(got, "|name|kind|instructions|") {
		t.Errorf("got\n%s", got)
	}
}

func TestAFlameNamesTheKernelThatAddsMostToEachFigure(t *testing.T) {
	part := func(id int, flops, bytes float64) cost.Part {
		return cost.Part{Kernel: fmt.Sprint("k", id), ID: id, Amounts: cost.Amounts{flops, bytes}}
	}
	// The first kernel has most FLOPs only when its two parts are taken together.
	flames := view.NewFlames([]cost.Sample{
		{Path: []string{"main", "f"}, Parts: []cost.Part{part(1, 3, 1), part(2, 5, 1)}},
		{Path: []string{"main", "g"}, Parts: []cost.Part{part(3, 1, 9), part(1, 3, 1)}},
	}, 20)
	main := flames[0].Root.Below[0]
	got := fmt.Sprint(flames[0].By, " ", flames[1].By, main.Instructions[:3], main.Below[0].Instructions[:1])
	if want := fmt.Sprint(query.ByStack, " ", query.ByScope, "[k1 k3 ] [k2]"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
