package browsertest

import (
	"os"
	"testing"
)

// marked is the row that a link has led to.
const marked = `[aria-current="location"]`

// inSight waits for an element that has some text, and that its pane has scrolled to.
func (p *page) inSight(selector, want string) {
	p.Helper()
	p.waitFor(`$$(`+quote(selector)+`).filter((e) => {
		const own = e.getBoundingClientRect(), pane = e.closest("[data-pane]").getBoundingClientRect();
		return own.top >= pane.top - 1 && own.bottom <= pane.bottom + 1;
	}).map((e) => e.innerText.replace(/\s+/g, " "))`, want)
}

// landing is where a kind of finding leads: a tab, and the text of the row that is marked in it.
type landing struct{ tab, row string }

// followFindings clicks each finding of a dump whose code has a landing. Every such code must occur.
func followFindings(t *testing.T, landings map[string]landing, args ...string) {
	t.Helper()
	var summary struct {
		Findings []struct{ Code, Message string }
	}
	answer(t, &summary, append([]string{"summary", "--all"}, args...)...)
	p := open(t, args...)
	for _, f := range summary.Findings {
		want, expected := landings[f.Code]
		p.clickText("#sheet a", f.Message)
		p.inSight(marked, want.row)
		p.holds("$(" + quote(marked) + ")")
		if expected {
			p.shows("#tabs [aria-current]", want.tab)
		}
		delete(landings, f.Code)
		p.back()
	}
	if len(landings) > 0 {
		t.Errorf("the dump has no finding for %v", landings)
	}
}

func TestEachFindingOfRealProgramsLandsOnItsEvidence(t *testing.T) {
	followFindings(t, map[string]landing{
		"crash":               {"Passes", "The compilation stopped somewhere after its input"},
		"unknown-pass":        {"Flags", "fuson: unknown"},
		"fixpoint":            {"Passes", "simplification ×4 limit"},
		"recompiles":          {"Recompiles", "jit_step (cpu) at findings.py:71 ×4"},
		"collective-in-loop":  {"Collectives", "all-reduce"},
		"not-donated":         {"Memory", "8.0 MiB 0 weights f32[2048,1024]"},
		"duplicated-producer": {"Fusions", "findings.py:66 multiply, add"},
		"copy-in-loop":        {"Program", "%copy.5 = "},
		"replicated":          {"Program", "f32[4096,1024]{1,0} parameter(1)"},
		"captured-constant":   {"Program", "f32[2048,1024]{1,0} constant("},
		"f32-matmul":          {"Program", "%dot_general.7 = "},
	}, dumps+"cpu-findings")
}

// withLog returns a copy of a dump, with a constructed log in it.
func withLog(t *testing.T, dump, log string) string {
	dir := constructed(t, map[string]string{"xla.log": log})
	if err := os.CopyFS(dir, os.DirFS(dump)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFindingsFromALogLandOnTheirEvidence(t *testing.T) {
	const metadata = `metadata={op_name="jit(f)/sin" source_file="model.py" source_line=12}`
	module := "HloModule jit_f\n\nENTRY e {\n  x = f32[8] parameter(0)\n  ROOT y = f32[8] sine(x), " + metadata + "\n}\n"
	log := "[spmd] Involuntary full rematerialization. The compiler cannot go from sharding {a} to {b} efficiently for HLO operation %s.9 = f32[512,512] sine(%p), " + metadata +
		"\nConstant folding an instruction is taking > 2s:\n\n  %s.9 = f32[8] sine(%c), " + metadata + "\n"
	dir := constructed(t, map[string]string{"module_0000.jit_f.before_optimizations.txt": module, "module_0000.jit_f.cpu_after_optimizations.txt": module, "xla.log": log})
	followFindings(t, map[string]landing{"full-rematerialization": {"Program", "%y = "}, "slow-constant-folding": {"Program", "%y = "}}, dir)

	followFindings(t, map[string]landing{"over-memory-limit": {"Memory", "f32[64,512]"}}, withLog(t, dumps+"cpu-callers",
		"Can't reduce memory use below 1KiB (1024 bytes) by rematerialization; only reduced to 2KiB (2048 bytes)\n"))
	followFindings(t, map[string]landing{"out-of-memory": {"Memory", "f32[32,512]"}}, withLog(t, dumps+"cpu-callers",
		"jax.errors.JaxRuntimeError: RESOURCE_EXHAUSTED: Out of memory allocating 65536 bytes.\n"))
}

func TestAFindingWithNoInstructionMarksItsTitle(t *testing.T) {
	module := func(lines string) string {
		return "HloModule jit_f\n\nENTRY e {\n  x = f32[262144,262144] parameter(0)\n" + lines + "}\n"
	}
	const product = " = f32[262144,262144] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n"
	once := module("  ROOT p" + product)
	twice := module("  q" + product + "  r" + product + "  ROOT p = f32[262144,262144] add(q, r)\n")
	dir := constructed(t, map[string]string{
		"module_0000.jit_f.before_optimizations.txt":                         once,
		"module_0000.jit_f.0000.p.after_pipeline-start.before_pipeliner.txt": once,
		"module_0000.jit_f.0001.p.after_pipeliner.before_pipeline-end.txt":   twice,
		"module_0000.jit_f.cpu_after_optimizations.txt":                      twice,
	})
	followFindings(t, map[string]landing{"added-work": {"Passes", "0001 pipeliner"}, "does-not-fit": {"Memory", "jit_f"}}, dir, "--device", "h100")
}
