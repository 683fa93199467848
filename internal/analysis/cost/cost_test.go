package cost_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xladump/internal/analysis/cost"
	"xladump/internal/facts"
	"xladump/internal/facts/measured"
	"xladump/internal/query"
	"xladump/internal/session/sessiontest"
)

func at(name string, line int) string {
	return fmt.Sprintf(`, metadata={op_name="jit(f)/%s" source_file="/src/a.py" source_line=%d}`, name, line)
}

const (
	parameter = "  x = f32[4,4] parameter(0), metadata={op_name=\"x\"}\n"
	dot       = "  d = f32[4,4] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}"
)

// compilation is constructed: one pass drops the dot's metadata, one adds a copy, and one fuses.
func compilation() sessiontest.Files {
	tanh := func(operand string) string { return "  ROOT t = f32[4,4] tanh(" + operand + ")" + at("act/tanh", 2) }
	copied := parameter + dot + "\n  c = f32[4,4] copy(d)\n"
	return sessiontest.Compilation(1, "jit_f", sessiontest.Module(parameter+dot+at("transpose(jvp(mix))/dot_general", 1)+"\n"+tanh("d")),
		sessiontest.Pass{Name: "rewriter", After: sessiontest.Module(parameter + dot + "\n" + tanh("d"))},
		sessiontest.Pass{Name: "copier", After: sessiontest.Module(copied + tanh("c"))},
		sessiontest.Pass{Name: "fuser", After: sessiontest.Module(copied+"  ROOT f = f32[4,4] fusion(c), kind=kLoop, calls=fused",
			"fused {\n  p = f32[4,4] parameter(0)\n"+tanh("p")+"\n}")})
}

func TestRows(t *testing.T) {
	s, o := sessiontest.Outline(t, compilation())
	for by, want := range map[query.By]string{
		query.ByLine:        "a.py:1 128 0 256 matmul; a.py:2 0 16 128 elementwise",
		query.ByScope:       "mix 128 0 128 matmul; (no scope) 0 0 128 copy; act 0 16 128 elementwise",
		query.ByPhase:       "backward 128 0 128 matmul; (no phase) 0 0 128 copy; forward 0 16 128 elementwise",
		query.ByInstruction: "d 128 0 128 matmul; c 0 0 128 copy; f 0 16 128 elementwise",
		query.ByOpcode:      "dot 128 0 128 matmul; copy 0 0 128 copy; fusion 0 0 128 elementwise; tanh 0 16 0 elementwise",
		query.ByPass:        "input 128 16 256 matmul; copier 0 0 128 copy",
	} {
		report, err := cost.Analyse(t.Context(), s, o, cost.Options{By: by})
		if err != nil {
			t.Fatal(err)
		}
		var rows []string
		for _, row := range report.Rows {
			rows = append(rows, fmt.Sprint(row.Key, " ", row.FLOPs, row.Transcendentals, row.Bytes, " ", row.Mostly))
		}
		if got := strings.Join(rows, "; "); got != want {
			t.Errorf("by %s:\n got %s\nwant %s", by, got, want)
		}
	}
}

func TestOnlyAFusionOfSeveralHasBytesOfItsOwnPass(t *testing.T) {
	const copied = "c = f32[4,4] copy(p)\n"
	fusion := func(body string) string {
		return sessiontest.Module(parameter+"ROOT f = f32[4,4] fusion(x), kind=kLoop, calls=fused", "fused {\np = f32[4,4] parameter(0)\n"+body+"}")
	}
	for body, want := range map[string]string{"ROOT " + copied: "copier", copied + "ROOT again = f32[4,4] copy(c)\n": "fuser"} {
		s, o := sessiontest.Outline(t, sessiontest.Compilation(1, "jit_f", sessiontest.Module(parameter),
			sessiontest.Pass{Name: "copier", After: sessiontest.Module(parameter + strings.ReplaceAll(body, "(p)", "(x)"))},
			sessiontest.Pass{Name: "fuser", After: fusion(body)}))
		report, err := cost.Analyse(t.Context(), s, o, cost.Options{By: query.ByPass})
		if err != nil || len(report.Rows) != 1 || report.Rows[0].Key != want {
			t.Errorf("got %+v, %v, want all under %s", report.Rows, err, want)
		}
	}
}

func TestALimitLeavesTheTotals(t *testing.T) {
	s, o := sessiontest.Outline(t, compilation())
	report, err := cost.Analyse(t.Context(), s, o, cost.Options{Limit: 1})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Rows) != 1 || report.RowsLeftOut != 1 || report.Bytes != 384 || len(report.Phases) != 3 || fmt.Sprint(report.Matmuls) != "[{f32[4,4] 4 128 1}]" {
		t.Errorf("got %+v", report)
	}
}

func TestOnlySnapshotsBeforeThePartitionerAreWarnedOf(t *testing.T) {
	module := func(rows int) string {
		return strings.Replace(sessiontest.Module(fmt.Sprintf("  ROOT x = f32[%d] parameter(0), sharding={devices=[2]<=[2]}", rows)), "jit_f", "jit_f, num_partitions=2", 1)
	}
	s, o := sessiontest.Outline(t, sessiontest.Compilation(1, "jit_f", module(8),
		sessiontest.Pass{Name: "early", After: module(8)}, sessiontest.Pass{Name: "spmd-partitioning", After: module(4)}))
	for step, want := range map[string]bool{"input": true, "early": true, "spmd-partitioning": false, "": false} {
		report, err := cost.Analyse(t.Context(), s, o, cost.Options{Step: step})
		if err != nil {
			t.Fatal(err)
		}
		if report.Notes.Has(facts.NotPartitioned) != want {
			t.Errorf("at %q: %v", step, report.Notes)
		}
	}
}

func TestRowsAddUp(t *testing.T) {
	for _, name := range []string{"cpu-sharded", "cpu-two-loops", "gpu-attend", "tpu-constructed"} {
		s, sel := sessiontest.Open(t, "../../../testdata/dumps/"+name)
		o := sel.Outlines[0]
		rapid.Check(t, func(r *rapid.T) {
			options := cost.Options{By: rapid.SampledFrom(cost.Groupings()).Draw(r, "by"), AsXLA: rapid.Bool().Draw(r, "as XLA")}
			// Passes are slow to follow, so only the input is listed by them.
			options.Step = "input"
			if options.By != query.ByPass {
				options.Step = rapid.SampledFrom([]string{"input", "result"}).Draw(r, "step")
			}
			report, err := cost.Analyse(t.Context(), s, o, options)
			if err != nil {
				r.Fatal(err)
			}
			left := report.Figures
			for _, row := range report.Rows {
				left = left.Minus(row.Figures)
			}
			if !left.IsZero() {
				r.Fatalf("%s: the rows leave %v of %v", name, left, report.Figures)
			}
		})
	}
}

func TestTimeAddsUpAndGivesRates(t *testing.T) {
	s, sel := sessiontest.Open(t, "../../../testdata/protos/turns.xplane.pb")
	profile, err := measured.Read(sel.Profiles)
	if err != nil {
		t.Fatal(err)
	}
	o := s.Outline(s.Default(sel.Dump))
	for _, by := range cost.Groupings() {
		r, err := cost.Analyse(t.Context(), s, o, cost.Options{By: by, Profile: profile})
		if err != nil || r.Measured == nil {
			t.Fatal(r, err)
		}
		var seconds float64
		for _, row := range r.Rows {
			seconds += row.Seconds
			if row.Seconds > r.Rows[0].Seconds {
				t.Errorf("by %s: %s took longer than the first row", by, row.Key)
			}
		}
		// The CPU does not run the condition of a counted loop, so its five comparisons are no part of the rate.
		work := r.FLOPsPerSecond * r.Seconds / float64(r.Runs)
		if r.Runs < 2 || math.Abs(seconds/r.Seconds-1) > 1e-9 || math.Abs(r.FLOPs-work-5) > 1e-3 {
			t.Errorf("by %s: rows of %v s, in %+v for %v FLOPs", by, seconds, r.Measured, r.FLOPs)
		}
	}
}
