package rules

import (
	"fmt"
	"strings"
	"testing"

	"xladump/internal/session/sessiontest"
)

// All modules here are constructed.

const (
	sum       = "sum {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b)\n}"
	less      = "less {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = pred[] compare(a, b), direction=LT\n}"
	contracts = ", lhs_contracting_dims={1}, rhs_contracting_dims={0}"
)

// twin is a change to a module with a mistake, as pairs of old and new text, after which it has none.
type twin []string

// tellsApart checks that a rule finds its mistake in a module, and that each twin is healthy.
func tellsApart(t *testing.T, code Code, text, want string, twins map[string]twin) {
	t.Helper()
	if got := messagesOf(t, code, text, text); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, change := range twins {
		healthy := strings.NewReplacer(change...).Replace(text)
		if got := messagesOf(t, code, healthy, healthy); got != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// messagesOf returns a rule's findings that are not minor.
func messagesOf(t *testing.T, code Code, input, result string) (messages string) {
	t.Helper()
	s, o := sessiontest.Outline(t, sessiontest.Compilation(0, "jit_f", input, sessiontest.Pass{Name: "fusion", After: result}))
	before, err := s.Program(t.Context(), o, "input")
	if err != nil {
		t.Fatal(err)
	}
	after, err := s.Program(t.Context(), o, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range InModule(&Compilation{Outline: o, Input: before, Result: after}) {
		if f.Code != code || f.Minor {
			continue
		}
		messages += f.Message
		seenIn := after
		if f.Evidence.InInput {
			seenIn = before
		}
		if _, ok := seenIn.Find(f.Evidence.Instruction); !ok {
			t.Errorf("%s: its evidence %+v is not in the program", code, f.Evidence)
		}
	}
	return messages
}

// loopOf returns a while over a state, and the condition that it needs.
func loopOf(name, state, start string, trips int) (loop, condition string) {
	loop = fmt.Sprintf(`%s = %s while(%s), condition=%[1]s_cond, body=%[1]s_body, backend_config={"known_trip_count":{"n":"%[4]d"}}`, name, state, start, trips)
	condition = fmt.Sprintf("%s_cond {\n c = %s parameter(0)\n ROOT go = pred[] custom-call(c), custom_call_target=\"more\"\n}", name, state)
	return loop, condition
}

func TestOneHotMatmul(t *testing.T) {
	text := sessiontest.Module(`i = s32[1024] parameter(0)
table = f32[8192,64] parameter(1)
hot = f32[1024,8192] fusion(i), kind=kLoop, calls=one_hot
ROOT rows = f32[1024,64] dot(hot, table)`+contracts, `one_hot {
 p = s32[1024] parameter(0)
 spread = s32[1024,8192] broadcast(p), dimensions={0}
 classes = s32[1024,8192] iota(), iota_dimension=1
 same = pred[1024,8192] compare(spread, classes), direction=EQ
 ROOT wide = f32[1024,8192] convert(same)
}`)
	tellsApart(t, OneHotMatmul, text, "one-hot of 8,192 classes", map[string]twin{
		"a few experts": {"8192", "16"},
		"a mask":        {"=EQ", "=LT"},
		"an identity":   {"broadcast(p), dimensions={0}", "iota(), iota_dimension=0"},
	})
}

func TestCondUnderVmap(t *testing.T) {
	text := sessiontest.Module(`which = s32[8] parameter(0)
x = f32[8,256,256] parameter(1)
index = s32[8,256,256] broadcast(which), dimensions={0}
one = s32[] constant(1)
ones = s32[8,256,256] broadcast(one), dimensions={}
first = pred[8,256,256] compare(index, ones), direction=LT, metadata={op_name="jit(f)/select_n"}
dear = f32[8,256,256] dot(x, x), lhs_batch_dims={0}, rhs_batch_dims={0}, lhs_contracting_dims={2}, rhs_contracting_dims={1}
unread = f32[8,256,256] negate(dear)
chosen = f32[8,256,256] select(first, x, dear)
ROOT out = f32[8,256,256] add(chosen, x)`)
	tellsApart(t, CondUnderVmap, text, "all 8 items run every branch: up to 268.4 MFLOP", map[string]twin{
		"jnp.where":           {"select_n", "lt"},
		"work that is wanted": {"add(chosen, x)", "add(chosen, dear)"},
	})
}

func TestExplicitInverse(t *testing.T) {
	text := sessiontest.Module(`a = f32[512,512] parameter(0)
b = f32[512,2] parameter(1)
inverse = f32[512,512] call(a), to_apply=inv.3
ROOT x = f32[512,2] dot(inverse, b)`+contracts, `inv.3 {
 m = f32[512,512] parameter(0)
 ROOT solved = f32[512,512] triangular-solve(m, m), left_side=true, lower=true, transpose_a=NO_TRANSPOSE
}`)
	tellsApart(t, ExplicitInverse, text, "f32[512,512] is inverted only to be multiplied once", map[string]twin{
		"many columns":     {"512,2]", "512,512]"},
		"returned as well": {"ROOT x", "x", contracts, contracts + "\nROOT both = (f32[512,2], f32[512,512]) tuple(x, inverse)"},
	})
}

func TestFullSort(t *testing.T) {
	input := sessiontest.Module(`x = f32[2000000] parameter(0)
sorted = f32[2000000] sort(x), dimensions={0}, to_apply=less
ROOT best = f32[4] slice(sorted), slice={[1999996:2000000]}`, less)
	tellsApart(t, FullSort, input, "only 4 of each 2,000,000", map[string]twin{
		"a median": {"1999996:2000000", "999998:1000002"},
		"half":     {"f32[4]", "f32[1000000]", "1999996:", "1000000:"},
	})
	cured := sessiontest.Module("x = f32[2000000] parameter(0)\nROOT best = f32[4] custom-call(x), custom_call_target=\"TopK\"")
	if got := messagesOf(t, FullSort, input, cured); got != "" {
		t.Errorf("after the backend made it a top-k: got %q", got)
	}
}

func TestHugeIntermediate(t *testing.T) {
	text := sessiontest.Module(`q = f32[8192,64] parameter(0)
k = f32[64,16384] parameter(1)
scores = f32[8192,16384] dot(q, k)`+contracts+`
weights = f32[8192,16384] exponential(scores)
zero = f32[] constant(0)
ROOT total = f32[8192] reduce(weights, zero), dimensions={1}, to_apply=sum`, sum)
	tellsApart(t, HugeIntermediate, text, "f32[8192,16384] (512 MiB) has 85 times", map[string]twin{
		"needed whole":         {"exponential(scores)", `custom-call(scores), custom_call_target="lapack_spotrf_ffi"`},
		"a feed-forward layer": {"64", "4096"},
		"a first layer":        {"8192", "1048576", "16384", "256", "64", "2"},
		"returned":             {"ROOT total", "total", "weights =", "ROOT weights ="},
	})
}

func TestScanWithoutRemat(t *testing.T) {
	const state = "(f32[65536], f32[32,524288])"
	forward, forwardCondition := loopOf("forward", state, "start", 32)
	backward, backwardCondition := loopOf("backward", state, "turn", 32)
	text := sessiontest.Module(`x = f32[65536] parameter(0)
zero = f32[] constant(0)
empty = f32[32,524288] broadcast(zero), dimensions={}
start = `+state+` tuple(x, empty)
`+forward+`
kept = f32[32,524288] get-tuple-element(forward), index=1
turn = `+state+` tuple(x, kept)
ROOT `+backward, forwardCondition, backwardCondition, `forward_body {
 s = `+state+` parameter(0)
 h = f32[65536] get-tuple-element(s), index=0
 stack = f32[32,524288] get-tuple-element(s), index=1
 next = f32[65536] tanh(h)
 row = f32[1,524288] iota(), iota_dimension=1
 i = s32[] constant(0)
 more = f32[32,524288] dynamic-update-slice(stack, row, i, i)
 ROOT t = `+state+` tuple(next, more)
}`, `backward_body {
 s = `+state+` parameter(0)
 g = f32[65536] get-tuple-element(s), index=0
 stack = f32[32,524288] get-tuple-element(s), index=1
 next = f32[65536] multiply(g, g), metadata={op_name="jit(f)/transpose(jvp(while))/body/mul"}
 ROOT t = `+state+` tuple(next, stack)
}`)
	tellsApart(t, ScanWithoutRemat, text, "32 turns keeps 64 MiB for the backward pass, though its carry has 256 KiB", map[string]twin{
		"only the carry":   {"524288", "65536"},
		"a policy":         {"body/mul", "body/checkpoint/rematted_computation/mul"},
		"no backward pass": {"transpose(jvp(while))", "while"},
	})
}

func TestCallbackInLoop(t *testing.T) {
	loop, condition := loopOf("loop", "f32[8]", "x", 5000)
	text := sessiontest.Module("x = f32[8] parameter(0)\nROOT "+loop, condition, `say {
 v = f32[8] parameter(0)
 ROOT said = f32[8] custom-call(v), custom_call_target="xla_python_gpu_callback"
}`, "quiet {\n ROOT v = f32[8] parameter(0)\n}", `loop_body {
 b = f32[8] parameter(0)
 now = pred[] custom-call(b), custom_call_target="due"
 ROOT after = f32[8] call(b), to_apply=say
}`)
	tellsApart(t, CallbackInLoop, text, "called back 5,000 times in a loop", map[string]twin{
		"a few turns":  {"5000", "20"},
		"heavy turns":  {"f32[8]", "f32[100000000]", "call(b), to_apply=say", "call(n), to_apply=say", " now =", " n = f32[100000000] negate(b)\n now ="},
		"under a cond": {"call(b), to_apply=say", "conditional(now, b, b), true_computation=say, false_computation=quiet"},
	})
}

func TestSerialMap(t *testing.T) {
	const state = "(s32[], f32[50000])"
	loop, condition := loopOf("loop", state, "x", 50000)
	text := sessiontest.Module("x = "+state+" parameter(0)\nROOT "+loop, condition, `loop_body {
 s = `+state+` parameter(0)
 i = s32[] get-tuple-element(s), index=0
 out = f32[50000] get-tuple-element(s), index=1
 item = f32[1] convert(i)
 more = f32[50000] dynamic-update-slice(out, item, i)
 one = s32[] constant(1)
 next = s32[] add(i, one)
 ROOT t = `+state+` tuple(next, more)
}`)
	tellsApart(t, SerialMap, text, "50,000 small items", map[string]twin{
		"a recurrence": {"convert(i)", "dynamic-slice(out, i), dynamic_slice_sizes={1}"},
		"a few items":  {"50000", "100"},
	})
}

func TestPromotedToF64(t *testing.T) {
	text := sessiontest.Module(`x = f32[1000000] parameter(0)
ramp = f64[1000000] iota(), iota_dimension=0
wide = f64[1000000] convert(x), metadata={source_file="a.py" source_line=3}
ROOT y = f64[1000000] multiply(wide, ramp), metadata={op_name="mul" source_file="a.py" source_line=3}`)
	fused := sessiontest.Module("x = f32[1000000] parameter(0)\nROOT y = f32[1000000] fusion(x), kind=kLoop, calls=body",
		"body {\n p = f32[1000000] parameter(0)\n wide = f64[1000000] convert(p)\n ROOT narrow = f32[1000000] convert(wide)\n}")
	if got := messagesOf(t, PromotedToF64, text, fused); !strings.Contains(got, "in 1 kernel") {
		t.Errorf("inside a fusion: got %q", got)
	}
	tellsApart(t, PromotedToF64, text, "type promotion makes f64[1000000]", map[string]twin{
		"asked for":       {`{source_file="a.py" source_line=3`, `{source_file="a.py" source_line=2`},
		"with a number":   {"ramp = f64[1000000] iota(), iota_dimension=0", "half = f64[] constant(0.5)\nramp = f64[1000000] broadcast(half), dimensions={}"},
		"an f64 argument": {"iota(), iota_dimension=0", "parameter(1)"},
	})
}

func TestUnrolledLoop(t *testing.T) {
	program := func(turns int, read string) string {
		lines := []string{"h0 = f32[8] parameter(0)"}
		for k := range turns {
			lines = append(lines,
				fmt.Sprintf(`g%d = f32[8] tanh(h%s), metadata={op_name="tanh"}`, k, strings.ReplaceAll(read, "k", fmt.Sprint(k))),
				fmt.Sprintf(`h%d = f32[8] add(g%d, h%[2]d), metadata={op_name="add"}`, k+1, k))
		}
		return sessiontest.Module(strings.Join(lines, "\n"))
	}
	tellsApart(t, UnrolledLoop, program(600, "k"), "traced 600 times", map[string]twin{"one primitive's expansion": {`"tanh"`, `"add"`}})
	for name, healthy := range map[string]string{"six layers": program(6, "k"), "a sum over many arrays": program(600, "0")} {
		if got := messagesOf(t, UnrolledLoop, healthy, healthy); got != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestFusionGrowth(t *testing.T) {
	// Fusion k computes the first k steps of one chain or, with an operand of its own, of another.
	program := func(operand func(k int) string) string {
		entry := "f0 = f32[8] parameter(0)"
		var bodies []string
		for k := 1; k <= 110; k++ {
			body := fmt.Sprintf("body%d {\n v0 = f32[8] parameter(0)\n", k)
			for step := range k {
				body += fmt.Sprintf(" v%d = f32[8] sine(v%d)\n", step+1, step)
			}
			bodies = append(bodies, body+"}")
			entry += fmt.Sprintf("\nf%d = f32[8] fusion(%s), kind=kLoop, calls=body%[1]d", k, operand(k))
		}
		return sessiontest.Module(entry, bodies...)
	}
	input := sessiontest.Module("x = f32[8] parameter(0)\nROOT y = f32[8] sine(x)")
	if got := messagesOf(t, FusionGrowth, input, program(func(int) string { return "f0" })); !strings.Contains(got, "5,995 are copies") {
		t.Errorf("got %q", got)
	}
	if got := messagesOf(t, FusionGrowth, input, program(func(k int) string { return fmt.Sprint("f", k-1) })); got != "" {
		t.Errorf("growth with no copies: got %q", got)
	}
}

func TestAWarningInAnInlinedFunctionHasTheLineOfItsCall(t *testing.T) {
	files := sessiontest.Compilation(0, "jit_f", sessiontest.Module(`x = f32[8] parameter(0)
ROOT y = f32[8] call(x), to_apply=inner, metadata={op_name="jit(f)/jit(inner)" source_file="model.py" source_line=5}`,
		"inner {\n p = f32[8] parameter(0)\n ROOT s = f32[8] sine(p), metadata={op_name=\"sin\"}\n}"))
	files["xla.log"] = "Constant folding an instruction is taking > 1s:\n\n  %s.1 = f32[8] sine(%c), metadata={op_name=\"jit(f)/jit(inner)/sin\"}"
	s, sel := sessiontest.Open(t, sessiontest.Folder(t, files))
	if found := InDump(t.Context(), s, sel); len(found) != 1 || found[0].Source != "model.py:5" {
		t.Errorf("got %+v", found)
	}
}

func TestLoggedWarningsHaveTheirLines(t *testing.T) {
	const (
		metadata = `metadata={op_name="jit(f)/sin" source_file="/app/model.py" source_line=12}`
		reshard  = "[spmd] Involuntary full rematerialization. The compiler cannot go from sharding {a} to {b} efficiently for HLO operation %s.9 = SHAPE sine(%p), " + metadata + "\n"
	)
	for log, want := range map[string]string{
		strings.Repeat(strings.Replace(reshard, "SHAPE", "f32[512,512]", 1), 3):                                   "full-rematerialization model.py:12 y;",
		strings.Replace(reshard, "SHAPE", "f32[4]", 1):                                                            "",
		"Constant folding an instruction is taking > 2s:\n\n  %s.9 = f32[8] sine(%c), " + metadata:                "slow-constant-folding model.py:12 y;",
		"Can't reduce memory use below 1KiB (1024 bytes) by rematerialization; only reduced to 2KiB (2048 bytes)": "over-memory-limit  ;",
		"step 1: loss 0.3": "",
	} {
		files := sessiontest.Compilation(0, "jit_f", sessiontest.Module("x = f32[8] parameter(0)\nROOT y = f32[8] sine(x), "+metadata))
		files["xla.log"] = log
		s, sel := sessiontest.Open(t, sessiontest.Folder(t, files))
		got := ""
		for _, f := range InDump(t.Context(), s, sel) {
			if !f.Minor {
				got += fmt.Sprintf("%s %s %s;", f.Code, f.Source, f.Evidence.Instruction)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", log, got, want)
		}
	}
}
