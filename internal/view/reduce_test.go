package view_test

import (
	"strings"
	"testing"

	"xladump/internal/experiment"
	"xladump/internal/experiment/reduce"
	"xladump/internal/view"
)

// The reports are constructed.
func TestAReductionSaysWhoseFaultItIs(t *testing.T) {
	culprit := &reduce.Culprit{Name: "sqrt.1", Opcode: "sqrt", Shape: "f32[4]", Source: "model.py:7", Turns: []int{2, 1500}}
	for _, c := range []struct {
		report reduce.Report
		want   []string
	}{
		{reduce.Report{Outcome: reduce.Reduced, Symptom: reduce.WrongValue, Module: "jit_f", Call: 3, Culprit: culprit, Cure: &reduce.Cure{Flags: "--a --b"},
			Mismatch: &reduce.Mismatch{Wrong: 1, Elements: 4, Index: []int64{2}, Expected: "5", Got: "6"}, InstructionsBefore: 300, InstructionsAfter: 4, Runs: 70},
			[]string{"XLA's fault: jit_f gives wrong values in call 3", "sqrt (%sqrt.1, f32[4]) at model.py:7", "turn 2, and in that turn 1,500",
				"1 of 4 are wrong in the reproducer: at [2] it expects 5 and gets 6", "add '--a --b' to XLA_FLAGS. That cures the reproducer, but",
				"from 300 instructions to 4, in 70 replays", "none of your data"}},
		{reduce.Report{Outcome: reduce.Reduced, Symptom: reduce.NaN, Cure: &reduce.Cure{Flags: "--fast", TakeOut: true, CuresModule: true}, OwnData: []string{"x"}},
			[]string{"Your XLA flags bring it on", "take out --fast Reduced", "It holds your data, in x."}},
		{reduce.Report{Outcome: reduce.Reduced, Symptom: reduce.CompileError, Module: "jit_f", Error: "no \x1b[2Jkernel"},
			[]string{"Inside XLA: jit_f fails to compile", `no \x1b[2Jkernel`, "none is known", "xladump bisect -- python out/repro.py"}},
		{reduce.Report{Outcome: reduce.NotReproduced, Calls: 40, CallsReplayed: 12, Modules: 3, ModulesReplayed: 2},
			[]string{"12 of the 40 calls, in 2 of the 3 modules"}},
	} {
		shown := drawn(100, func(w *view.Writer) { w.Reduction(&experiment.Reduction{Report: &c.report, Folder: "out"}) })
		for _, want := range c.want {
			if !strings.Contains(strings.Join(strings.Fields(shown), " "), want) {
				t.Errorf("%q is not in\n%s", want, shown)
			}
		}
	}
}
