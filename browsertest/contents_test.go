package browsertest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestThePageShowsWhatTheCommandsCompute(t *testing.T) {
	var diff struct{ Diffs []struct{ Added, Moved int } }
	answer(t, &diff, "diff", "fusion", dumps+"cpu-sharded")
	p := open(t, dumps+"cpu-sharded")
	p.load("#tab=passes&step=33&i=all-gather&at=33")
	p.shows("#counts", fmt.Sprintf("%d added", diff.Diffs[0].Added))
	p.shows("#counts", fmt.Sprintf("%d moved", diff.Diffs[0].Moved))
	p.shows("#history", "introduced by spmd-partitioning")
	p.click("#tab-collectives")
	p.shows("#sheet tbody", "10 KiB 87% data 2 2 1.5 KiB 13% model 4 1")
	p.click("#tab-memory")
	p.shows("#sheet", "16 KiB 67% 7 programs.py:51 f32[32,32] %dot.4 8.0 KiB 33%")
	p.clickText("#sheet tbody a", "%dot.4")
	p.shows("#inspector", " dot(")

	p.load("#tab=passes&step=44")
	p.click("#plot-sent")
	p.shows(".reading", "result: 12 KiB")
	p.click(`.tree [data-step="0"]`)
	p.shows(".reading", "input: 0 B")
}

func TestTheFlameGraph(t *testing.T) {
	line := func(name, shape, operation, scope string, number int) string {
		return fmt.Sprintf("  %s = f32[%s] %s, metadata={op_name=\"jit(f)/%s/x\" source_file=\"f.py\" source_line=%d}\n", name, shape, operation, scope, number)
	}
	const contracting = ", lhs_contracting_dims={1}, rhs_contracting_dims={0}"
	module := "HloModule m\n\nENTRY e {\n  p = f32[10,10] parameter(0)\n" + line("a", "10,10", "dot(p, p)"+contracting, "block/attention", 1) +
		line("b", "10,10", "dot(a, p)"+contracting, "block/mlp", 2) + line("c", "10,10", "dot(b, p)"+contracting, "block/mlp", 2) +
		line("d", "10,10", "dot(c, p)"+contracting, "head", 3) + line("e", "10,10,28", "broadcast(d), dimensions={0,1}", "spread", 4) + "}\n"
	p := open(t, constructed(t, map[string]string{"module_0000.m.cpu_after_optimizations.txt": module}))
	p.click("#tab-cost")
	share := func(name string) string {
		return fmt.Sprintf(`"is " + Math.round(100 * ($$(".bar").find((b) => b.textContent.startsWith(%s))?.offsetWidth ?? 0) / $(".flame").offsetWidth) + "%%"`, quote(name))
	}
	p.shows(".flame", "the whole program 8,000, 100% block 6,000, 75% mlp 4,000, 50% f.py:2 4,000, 50% attention 2,000")
	p.waitFor(share("mlp"), "is 50%")
	p.waitFor(share("spread"), "is 0%")
	p.clickText(".bar", "block")
	p.waitFor(share("mlp"), "is 67%")
	p.waitFor(share("head"), "is 0%")
	p.clickText(".bar", "the whole program")
	p.click("#metric-bytes")
	p.waitFor(share("spread"), "is 73%")
	p.clickText(".bar", "f.py:4")
	p.click("#flame .instruction")
	p.shows("#inspector h1", "%e")
	p.holds(`!$("#metric-time") && !$("#metric-sent")`)

	p.url = report(t, dumps+"cpu-sharded")
	p.load("#tab=cost")
	p.click("#metric-sent")
	p.shows(".bar", "12 KiB, 100%")
}

func TestMeasuredTime(t *testing.T) {
	const profile = "../testdata/protos/turns.xplane.pb"
	var cost struct {
		Modules []struct {
			Selector string
			Seconds  float64
			Rows     []struct{ Key string }
		}
	}
	answer(t, &cost, "cost", profile)
	want := cost.Modules[0]
	p := open(t, profile, "--profile", profile, "-m", want.Selector)
	p.click("#tab-cost")
	p.shows("[aria-pressed=true]", "Measured time")
	p.shows(".bar", "s, 100%")
	p.shows("#sheet tbody tr", want.Rows[0].Key)
	p.shows(".bar", fmt.Sprintf("%.3g µs", want.Seconds*1e6))
	p.click("#metric-bytes")
	p.shows(".bar", "B, 100%")

	p.url = report(t, dumps+"cpu-two-loops", "--profile", profile)
	p.load("")
	p.shows("#notes", "None of the page's modules ran in the profile")
}

// visitEverything clicks through the tabs and some steps of each, inspects an instruction in each, and returns the commands on offer.
const visitEverything = `(() => {
	const commands = new Set();
	const gather = () => {
		$("#view a.instruction")?.click();
		$$(".command code").forEach((code) => commands.add(code.textContent));
	};
	for (const id of $$("#tabs a").map((tab) => tab.id)) {
		document.getElementById(id).click();
		gather();
		const rows = $$(".tree a");
		for (const row of [...rows.slice(0, 2), ...rows.slice(2).slice(-1)]) {
			row.click();
			gather();
		}
	}
	return [...commands].join("\n");
})()`

func TestEveryViewDrawsAndEveryCommandRuns(t *testing.T) {
	awkward := filepath.Join(t.TempDir(), "a user's $dump")
	if err := os.CopyFS(awkward, os.DirFS(dumps+"cpu-sharded")); err != nil {
		t.Fatal(err)
	}
	lone, _ := filepath.Glob(dumps + "cpu-two-loops/*before_optimizations.txt")
	p := open(t, awkward)
	for want, args := range map[string][]string{
		"spmd-partitioning": {awkward}, "priority-fusion": {dumps + "gpu-attend"}, "×25 cycle": {dumps + "tpu-constructed"},
		"No result": {dumps + "cpu-recompile"}, "A narrow regex": {dumps + "cpu-one-pass"}, "one snapshot alone": lone,
		"copy-insertion": {dumps + "cpu-attend-new-no-fusion", "--baseline", dumps + "cpu-attend-new"},
	} {
		p.url = report(t, args...)
		p.load("#tab=passes&all=1")
		p.shows("body", want)
		commands := strings.Split(p.eval(visitEverything), "\n")
		if len(commands) < 5 {
			t.Errorf("%s offers only %q", args, commands)
		}
		for _, command := range commands {
			if out, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", command, err, out)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const markup = `</script><!--<img src=x onerror=alert(1)>`
	module := "HloModule m\nENTRY e {\n  p = f32[] parameter(0)\n  ROOT c = f32[] negate(p), metadata={op_name=\"" + markup + "/x\" source_file=\"<img src=x>\" source_line=1}\n}\n"
	p := open(t, constructed(t, map[string]string{"module_0000.<b>m.after_optimizations.txt": module}))
	p.load("#tab=passes&i=c&meta=1")
	p.shows("#inspector", markup)
	p.shows(".head strong", "<b>m")
	p.click("#tab-cost")
	p.shows(".flame", "<img src=x>:1")
	p.holds("document.images.length === 0")
}
