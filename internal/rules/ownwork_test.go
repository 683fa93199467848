package rules

import (
	"strings"
	"testing"

	"xladump/internal/session/sessiontest"
)

// All modules here are constructed.

func TestOnlyAResultThatWasDueIsACrash(t *testing.T) {
	const (
		input = "module_0000.jit_f.before_optimizations.txt"
		step  = "module_0000.jit_f.0000.opt.after_pipeline-start.before_cse.txt"
		stage = "module_0000.jit_f.before_run_auto_sharding.txt"
		other = "module_0001.jit_g.before_optimizations.txt"
		done  = "module_0001.jit_g.cpu_after_optimizations.txt"
		fatal = "F0101 00:00:01.0 1 hlo_cse.cc:9] Check failed: x\n"
	)
	for name, c := range map[string]struct {
		files []string
		log   string
		want  string
	}{
		"XLA began it":             {[]string{input, step}, "", "crash: The compilation stopped in opt/cse"},
		"others have their result": {[]string{input, other, done}, "", "crash: The compilation stopped somewhere after its input"},
		"a tool ran some passes":   {[]string{stage, step}, "", "minor unfinished: The module's files end with step 0000"},
		"and failed":               {[]string{stage, step}, fatal, "crash: The compilation stopped in opt/cse"},
		"only inputs were kept":    {[]string{input, other}, "", "minor unfinished: The module's files end with its input"},
	} {
		files := sessiontest.Files{}
		for _, file := range c.files {
			files[file] = sessiontest.Chain(1)
		}
		if c.log != "" {
			files["xla.log"] = c.log
		}
		_, o := sessiontest.Outline(t, files)
		found := InModule(&Compilation{Outline: o})
		if len(found) != 1 {
			t.Fatalf("%s: got %+v", name, found)
		}
		got := string(found[0].Code) + ": " + found[0].Message
		if found[0].Minor {
			got = "minor " + got
		}
		doubts := strings.Contains(found[0].Fix, "may also have been killed")
		if !strings.HasPrefix(got, c.want) || doubts != (found[0].Code == Crash && c.log == "") {
			t.Errorf("%s: got %q with the fix %q, want %q", name, got, found[0].Fix, c.want)
		}
	}
}

func TestJAXsOwnBranchesAreNoFinding(t *testing.T) {
	const shape = "f32[8,256,256]"
	text := sessiontest.Module("i = s32[8] parameter(0)\na = "+shape+" parameter(1)\nROOT y = "+shape+" call(i, a), to_apply=outer.7", `closed_call_1.3 {
 which = s32[8] parameter(0)
 x = `+shape+` parameter(1)
 index = s32[8,256,256] broadcast(which), dimensions={0}
 one = s32[] constant(1)
 ones = s32[8,256,256] broadcast(one), dimensions={}
 first = pred[8,256,256] compare(index, ones), direction=LT, metadata={op_name="select_n" source_file="a.py" source_line=3}
 dear = `+shape+` dot(x, x), lhs_batch_dims={0}, rhs_batch_dims={0}, lhs_contracting_dims={2}, rhs_contracting_dims={1}, metadata={source_file="a.py" source_line=3}
 ROOT chosen = `+shape+` select(first, x, dear)
}`, "outer.7 {\n k = s32[8] parameter(0)\n m = "+shape+" parameter(1)\n ROOT r = "+shape+" call(k, m), to_apply=closed_call_1.3\n}")
	tellsApart(t, CondUnderVmap, text, "all 8 items", map[string]twin{"expm": {"outer.7", "expm.7"}, "a second expm": {"outer.7", "expm_0.7"}})
	users := strings.NewReplacer("outer.7", "expm.7", `{source_file="a.py" source_line=3`, `{source_file="a.py" source_line=2`).Replace(text)
	if got := messagesOf(t, CondUnderVmap, users, users); got == "" {
		t.Error("a function of the user's that has the name of JAX's gave no finding")
	}
}

func TestATopKIsAdvisedOnlyWhereItIsNoSort(t *testing.T) {
	for _, c := range []struct{ backend, element, slice, want string }{
		{"cpu", "f32", "0:4", "Use lax.top_k(x, k)"},
		{"cpu", "bf16", "0:4", "Convert x to float32 first"},
		{"cpu", "s32", "0:4", ""},
		{"cpu", "f64", "0:4", ""},
		{"cpu", "f32", "1:5", "lax.optimization_barrier"},
		{"sm_9.0_gpu", "bf16", "1:5", "Use lax.top_k(x, k)"},
		{"sm_9.0_gpu", "f16", "0:4", "Convert x to float32 first"},
		{"sm_9.0_gpu", "s32", "0:4", ""},
	} {
		text := strings.NewReplacer("f32", c.element, "RANGE", c.slice).Replace(sessiontest.Module(`x = f32[2000000] parameter(0)
sorted = f32[2000000] sort(x), dimensions={0}, to_apply=less
ROOT best = f32[4] slice(sorted), slice={[RANGE]}`, less))
		s, o := sessiontest.Outline(t, sessiontest.Files{
			"module_0000.jit_f.before_optimizations.txt": text, "module_0000.jit_f." + c.backend + "_after_optimizations.txt": text,
		})
		input, err := s.Program(t.Context(), o, "input")
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, f := range InModule(&Compilation{Outline: o, Input: input}) {
			got += f.Fix
		}
		if c.want == "" && got != "" || !strings.Contains(got, c.want) || strings.HasPrefix(c.want, "Use") && got != fullSortRule().Fix {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
