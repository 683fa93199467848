package pprof_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"xladump/internal/analysis/cost"
	"xladump/internal/facts/costmodel"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/render/pprof"
	"xladump/internal/session/sessiontest"
)

func readBack(t *testing.T, reports ...*cost.Report) *profile.Profile {
	t.Helper()
	data, err := pprof.Marshal(reports)
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func stackOf(s *profile.Sample) string {
	var names []string
	for _, location := range slices.Backward(s.Location) {
		names = append(names, location.Line[0].Function.Name)
	}
	return strings.Join(names, " > ")
}

func TestTheProfileAddsUpToTheReport(t *testing.T) {
	s, sel := sessiontest.Open(t, "../../../testdata/dumps/cpu-sharded")
	for by, stack := range map[query.By]string{
		query.ByLine:   "train_step > ",
		query.ByScope:  " > (no scope) > programs.py:",
		query.ByPhase:  " > backward > (no scope) > programs.py:",
		query.ByOpcode: " > all-gather",
	} {
		r, err := cost.Analyse(t.Context(), s, sel.Outlines[0], cost.Options{By: by, Samples: by, Limit: 1})
		if err != nil {
			t.Fatal(err)
		}
		p := readBack(t, r)
		sums, stacks := map[string]float64{}, ""
		for _, sample := range p.Sample {
			stacks += stackOf(sample) + "\n"
			for k, value := range sample.Value {
				sums[p.SampleType[k].Type] += float64(value)
			}
		}
		got := costmodel.Figures{FLOPs: sums["flops"], MatmulFLOPs: sums["matmul_flops"], Transcendentals: sums["transcendentals"], Bytes: sums["bytes"], SentBytes: sums["sent_bytes"]}
		if got != r.Figures || got.SentBytes == 0 || p.DefaultSampleType != "flops" || !strings.Contains(stacks, stack) {
			t.Errorf("by %s: %v, want %v, and %q in\n%s", by, got, r.Figures, stack, stacks)
		}
	}
}

func TestTheEstimateIsAColumnOfItsOwn(t *testing.T) {
	s, sel := sessiontest.Open(t, "../../../testdata/dumps/h100-train")
	r, err := cost.Analyse(t.Context(), s, sel.Outlines[0], cost.Options{Samples: query.ByStack})
	if err != nil {
		t.Fatal(err)
	}
	p := readBack(t, r)
	last := len(p.SampleType) - 1
	var nanoseconds float64
	for _, sample := range p.Sample {
		nanoseconds += float64(sample.Value[last])
	}
	// Each sample is rounded.
	want := r.Span().Seconds * 1e9
	if p.SampleType[last].Type != "estimated_time" || want == 0 || math.Abs(nanoseconds-want) > float64(len(p.Sample)) {
		t.Errorf("%s adds up to %v, want %v", p.SampleType[last].Type, nanoseconds, want)
	}
}

func TestTimeAndHugeCounts(t *testing.T) {
	r := &cost.Report{Measured: &cost.Measured{UnmatchedSeconds: 0.5}, Samples: []cost.Sample{
		{Stack: []hlo.Location{{File: "/src/a.py", Line: 3, Function: "a.py:3"}}, Kind: "matmul", Figures: costmodel.Figures{FLOPs: 4e20}, Seconds: 2},
	}}
	r.Selector = "7"
	p := readBack(t, r)
	got := fmt.Sprintln(p.DefaultSampleType, p.SampleType[0].Unit, stackOf(p.Sample[0]), p.Sample[0].Label["kind"], p.Sample[0].Value, stackOf(p.Sample[1]), p.Sample[1].Value[5])
	if want := "time e3 flops module 7 > a.py:3 [matmul] [400000000000000000 0 0 0 0 2000000000] module 7 > (unmatched) 500000000\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}
