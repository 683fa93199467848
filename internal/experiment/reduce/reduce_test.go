package reduce_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/process"
	"xladump/internal/experiment/reduce"
	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo"
)

// The programs here are constructed. Each takes one f32[4].
const (
	straight = `HloModule jit_f
helper {
  a = f32[4] parameter(0)
  squared = f32[4] multiply(a, a)
  ROOT squashed = f32[4] tanh(squared), metadata={op_name="jit(f)/tanh" source_file="/home/model.py" source_line=7}
}
ENTRY e {
  x = f32[4] parameter(0)
  waved = f32[4] sine(x)
  helped = f32[4] call(waved), to_apply=helper
  sum = f32[4] add(helped, x)
  grown = f32[4] exponential(sum)
  ROOT both = (f32[4], f32[4]) tuple(waved, grown)
}`
	// looping takes forty turns of a body that makes next from v.
	looping = `HloModule jit_f
more {
  s = (s32[], f32[4]) parameter(0)
  seen = s32[] get-tuple-element(s), index=0
  most = s32[] constant(40)
  ROOT below = pred[] compare(seen, most), direction=LT
}
turn {
  t = (s32[], f32[4]) parameter(0)
  i = s32[] get-tuple-element(t), index=0
  v = f32[4] get-tuple-element(t), index=1
  step = s32[] constant(1)
  j = s32[] add(i, step)
  unit = f32[] constant(1)
  one = f32[4] broadcast(unit), dimensions={}
  %s
  ROOT after = (s32[], f32[4]) tuple(j, next)
}
ENTRY e {
  x = f32[4] parameter(0)
  zero = s32[] constant(0)
  start = (s32[], f32[4]) tuple(zero, x)
  loop = (s32[], f32[4]) while(start), condition=more, body=turn
  ROOT end = f32[4] get-tuple-element(loop), index=1
}`
	// logistic is chaotic: v becomes 4v(1-v).
	logistic = `rest = f32[4] subtract(one, v)
  product = f32[4] multiply(v, rest)
  twice = f32[4] add(product, product)
  next = f32[4] add(twice, twice)`
)

func entry(body string) string {
	return "HloModule jit_f\nENTRY e {\nx = f32[4] parameter(0)\n" + body + "\n}"
}

// kept returns a module as the hook would keep it, after one call with a fate.
func kept(t *testing.T, text string, fate hook.Fate, x ...float64) *hook.Module {
	t.Helper()
	argument := array("f32[4]", x...)
	folder := t.TempDir()
	call := hook.Call{Number: 3, Began: 1, Fate: fate, Path: filepath.Join(folder, "call")}
	m := &hook.Module{Name: "jit_f", HLO: filepath.Join(folder, "hlo"), Compiled: true, CallsMade: 3, Calls: []hook.Call{call}}
	m.Platform = "cpu"
	file := slices.Concat(must(json.Marshal([]tensor.Header{argument.Header()})), []byte("\n"), argument.Bytes())
	must(0, errors.Join(os.WriteFile(call.Path, file, 0o600), os.WriteFile(m.HLO, []byte(text), 0o600)))
	return m
}

func run(t *testing.T, xla interpreter, modules ...*hook.Module) *reduce.Report {
	t.Helper()
	report, err := reduce.Run(t.Context(), xla, modules, reduce.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// gist puts the main fields of a report on a line.
func gist(r *reduce.Report) string {
	text := fmt.Sprint(r.Outcome, " ", r.Symptom)
	if c := r.Culprit; c != nil {
		text += fmt.Sprintf(" at %s %s, turns %v, %d left", c.Name, c.Source, c.Turns, r.InstructionsAfter)
	}
	for _, note := range r.Notes {
		text += "; " + note.Message
	}
	return strings.Join(strings.Fields(text), " ")
}

func spoiling(opcode string, change func(float64) float64) interpreter {
	return interpreter{miscompute: func(in hlo.Instr, x float64) float64 {
		if in.Opcode() == opcode {
			return change(x)
		}
		return x
	}}
}

func failingAt(opcode string, failure replay.Failure) interpreter {
	return interpreter{fail: func(in hlo.Instr) *replay.Failure {
		if in.Opcode() == opcode {
			return &failure
		}
		return nil
	}}
}

func doubled(x float64) float64 { return 2 * x }

func TestOutcomes(t *testing.T) {
	usual := []float64{0.3, 0.61, 0.72, 0.9}
	segfault := replay.Failure{Stage: replay.Running, Manner: replay.Died, Exit: process.Exit{Signal: "SIGSEGV"}}
	for name, c := range map[string]struct {
		text string
		fate hook.Fate
		x    []float64
		xla  interpreter
		want string
	}{
		"a sound program": {straight, hook.Returned, usual, interpreter{}, "not-reproduced"},
		"a small error":   {straight, hook.Returned, usual, spoiling("tanh", func(x float64) float64 { return x + 1e-5 }), "not-reproduced"},
		"a wrong value in a call": {straight, hook.Returned, usual, spoiling("tanh", doubled),
			"reduced wrong-value at squashed model.py:7, turns [], 2 left"},
		"a NaN of XLA's": {straight, hook.GaveNaN, usual, spoiling("tanh", func(float64) float64 { return math.NaN() }),
			"reduced nan at squashed model.py:7, turns [], 2 left"},
		"a crash": {straight, hook.Running, usual, failingAt("tanh", segfault), "reduced crash at squashed model.py:7, turns [], 2 left"},
		"a late turn": {fmt.Sprintf(looping, "more = f32[4] add(v, one)\nnext = f32[4] floor(more)"), hook.Returned, usual,
			spoiling("floor", func(x float64) float64 { return x + 100*math.Floor(x/17) }), "reduced wrong-value at next , turns [17], 2 left"},
		"chaos alone": {fmt.Sprintf(looping, logistic), hook.Returned, usual, spoiling("multiply", func(x float64) float64 { return x * (1 - 1e-7) }),
			"not-reproduced ; jit_f differs from the reference, but only about as far as other rounding moves the reference itself"},
		"a fault behind chaos": {fmt.Sprintf(looping, logistic), hook.Returned, usual, spoiling("multiply", func(x float64) float64 { return x * 0.98 }),
			"reduced wrong-value at product , turns [], 3 left"},
		"a NaN of its own, past a masked one": {entry(`masked = f32[4] sqrt(x)
			small = pred[4] compare(x, masked), direction=LT
			safe = f32[4] select(small, masked, x)
			ROOT made = f32[4] log(safe)`), hook.GaveNaN, []float64{0.5, -2, 0.25, 3}, interpreter{}, "own-nan nan at made , turns [], 2 left"},
		"a NaN of its own in a loop": {fmt.Sprintf(looping, "less = f32[4] subtract(v, one)\nroot = f32[4] sqrt(less)\nnext = f32[4] multiply(root, root)"),
			hook.GaveNaN, []float64{50, 6.5, 50, 50}, interpreter{}, "own-nan nan at root , turns [7], 2 left"},
		"a NaN that it was handed": {straight, hook.GaveNaN, []float64{1, math.NaN(), 1, 1}, interpreter{},
			"not-reproduced ; jit_f returns NaN in call 3 only as its argument %x holds NaN already"},
		"a NaN that no replay has": {straight, hook.GaveNaN, usual, interpreter{},
			"not-reproduced ; jit_f returned NaN in call 3 of the program, but not in its replay"},
		"a hang": {straight, hook.Returned, usual, failingAt("tanh", replay.Failure{Stage: replay.Running, Manner: replay.Hung}),
			"not-reproduced ; jit_f was not judged: XLA did not finish running within 60.00 s"},
		"no memory": {straight, hook.Raised, usual, failingAt("tanh", replay.Failure{Stage: replay.Running, Message: "RESOURCE_EXHAUSTED"}),
			"not-reproduced ; jit_f was not reduced: in a replay, XLA failed while running: RESOURCE_EXHAUSTED"},
		"a callback": {entry(`ROOT y = f32[4] custom-call(x), custom_call_target="xla_ffi_python_cpu_callback"`), hook.Returned, usual, interpreter{},
			"not-reproduced ; jit_f was not replayed, as it calls back into Python for a value"},
	} {
		if got := gist(run(t, c.xla, kept(t, c.text, c.fate, c.x...))); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheReproducerHoldsNoDataThatItCanDoWithout(t *testing.T) {
	r := run(t, spoiling("tanh", doubled), kept(t, straight, hook.Returned, 0.3, 0.61, 0.72, 0.9))
	if len(r.OwnData) > 0 || r.Repro.Arguments[0].Shape() != "f32[1]" || strings.Contains(r.Repro.HLO+r.Repro.Report, "model.py") {
		t.Errorf("it holds %v in\n%s", r.OwnData, r.Repro.Report)
	}
	if want := (reduce.Cure{Flags: "--xla_disable_hlo_passes=algsimp", CuresModule: true}); *r.Cure != want {
		t.Errorf("the cure is %+v", r.Cure)
	}
	for _, part := range []string{"# Wrong result at tanh on CPU", "- Expected at [0]: `" + r.Mismatch.Expected, "- Cured by: `--xla_disable_hlo_passes=algsimp`"} {
		if !strings.Contains(r.Repro.Report, part) {
			t.Errorf("the report lacks %q:\n%s", part, r.Repro.Report)
		}
	}
}

func TestTheReproducerNamesTheDataThatItNeeds(t *testing.T) {
	rare := spoiling("floor", func(x float64) float64 { return map[bool]float64{true: 0, false: x}[x == 12345] })
	r := run(t, rare, kept(t, entry("ROOT y = f32[4] floor(x)"), hook.Returned, 1.5, 2.5, 12345.5, 4.5))
	if !slices.Equal(r.OwnData, []string{"x"}) || !slices.Equal(elementsOf(r.Repro.Arguments[0]), []float64{12345.5}) {
		t.Errorf("it holds %v: %v", r.OwnData, elementsOf(r.Repro.Arguments[0]))
	}
}

func TestAFlagOfTheProgramsIsTheCure(t *testing.T) {
	xla := spoiling("tanh", doubled)
	xla.isBuggy = func(flags string) bool {
		return strings.Contains(flags, "fast_math") && !strings.Contains(flags, "algsimp")
	}
	m := kept(t, straight, hook.Returned, 0.3, 0.61, 0.72, 0.9)
	m.Flags = "--xla_dump_to=/somewhere --xla_harmless=1 --xla_cpu_enable_fast_math=true"
	r := run(t, xla, m)
	if want := (reduce.Cure{Flags: "--xla_cpu_enable_fast_math=true", TakeOut: true, CuresModule: true}); *r.Cure != want {
		t.Errorf("the cure is %+v", r.Cure)
	}
	if flags := r.Repro.Flags.String(); flags != "--xla_harmless=1 --xla_cpu_enable_fast_math=true" {
		t.Errorf("the reproducer has the flags %s", flags)
	}
}

func TestACompileErrorStaysTheSameError(t *testing.T) {
	xla := interpreter{fail: func(in hlo.Instr) *replay.Failure {
		// A smaller module fails in another way, which must not take the place of the first.
		switch {
		case in.Opcode() == "tanh" && in.Operand(0).Is(hlo.Parameter):
			return &replay.Failure{Stage: replay.Compiling, Message: "another complaint"}
		case in.Opcode() == "tanh":
			return &replay.Failure{Stage: replay.Compiling, Message: "cannot emit %" + in.Name()}
		}
		return nil
	}}
	m := kept(t, straight, hook.Returned, 0, 0, 0, 0)
	m.Compiled, m.Calls, m.CompileError = false, nil, "cannot emit %squashed"
	r := run(t, xla, m)
	if gist(r) != "reduced compile-error at squashed model.py:7, turns [], 3 left" || !strings.Contains(string(r.Error), "cannot emit") {
		t.Errorf("got %s: %s", gist(r), r.Error)
	}
}

func TestANaNIsNotTheProgramsWhileAnotherModuleIsWrong(t *testing.T) {
	withNaN := kept(t, entry("ROOT y = f32[4] log(x)"), hook.GaveNaN, -1, 1, 1, 1)
	r := run(t, spoiling("tanh", doubled), withNaN, kept(t, straight, hook.Returned, 0.3, 0.61, 0.72, 0.9))
	if r.Outcome != reduce.Reduced {
		t.Errorf("got %s", gist(r))
	}
}

func TestAnOwnNaNComesWithItsInputs(t *testing.T) {
	r := run(t, interpreter{}, kept(t, entry("huge = f32[4] exponential(x)\nROOT y = f32[4] subtract(huge, huge)"), hook.GaveNaN, 0, 0, 500, 0))
	input := r.Culprit.Inputs[0]
	if !slices.Equal(r.Culprit.Index, []int64{2}) || input.Value != "+Inf" || input.Least != "1" || input.Infinity.Name != "huge" {
		t.Errorf("got %+v", r.Culprit)
	}
}

func TestAnInterruptionKeepsTheSmallestSoFar(t *testing.T) {
	m := kept(t, straight, hook.Returned, 0.3, 0.61, 0.72, 0.9)
	whole := run(t, spoiling("tanh", doubled), m)
	sizes := map[int]bool{}
	for last := range whole.Runs {
		ctx, cancel := context.WithCancel(t.Context())
		xla := spoiling("tanh", doubled)
		replays := 0
		xla.onReplay = func() {
			if replays++; replays > last {
				cancel()
			}
		}
		r, err := reduce.Run(ctx, xla, []*hook.Module{m}, reduce.Options{})
		cancel()
		if !errors.Is(err, context.Canceled) || len(r.Notes) > 0 {
			t.Fatalf("after %d replays: %v, %s", last, err, gist(r))
		}
		if r.Repro == nil {
			continue
		}
		sizes[int(r.InstructionsAfter)] = true
		got := must(spoiling("tanh", doubled).Run(t.Context(), replay.Request{HLO: r.Repro.HLO, Arguments: r.Repro.Arguments})).Results
		if check := r.Repro.Checks[0]; got[check.Result].Compare(*check.Expected, check.Tolerance).Count == 0 {
			t.Errorf("after %d replays, this does not fail:\n%s", last, r.Repro.HLO)
		}
	}
	if len(sizes) < 3 {
		t.Errorf("the reproducers had only the sizes %v", sizes)
	}
}
