package browsertest

import (
	"fmt"
	"strings"
	"testing"
)

func TestManyModules(t *testing.T) {
	files := map[string]string{}
	for k := range 430 {
		prefix := fmt.Sprintf("module_%04d.jit_f%d.", k, k/2)
		files[prefix+"before_optimizations.txt"] = chain(1+k%7, 0, 8+k%2)
		files[prefix+"cpu_after_optimizations.txt"] = chain(1+k%7+40*min(k%300, 1), 0, 8+k%2)
	}
	p := open(t, constructed(t, files))
	p.click("#tab-modules")
	p.shows("[role=status]", "430 of 430")
	p.clickText("th button", "id")
	p.clickText("th button", "id")
	p.shows("tbody tr", "429 jit_f214")
	p.click("#find")
	p.press("f15")
	p.shows("[role=status]", "22 of 430")
	p.eval(`$$("th button").find((b) => b.textContent === "out").click()`)
	p.eval(`$$("th button").find((b) => b.textContent === "out").click()`)
	p.shows("tbody tr", "300 jit_f150")
	p.click("tbody a")
	p.waitFor("document.title", "Passes · jit_f150")
	p.back()
	p.shows("tbody tr", "300 jit_f150")

	p.click("#tab-recompiles")
	p.holds(`$("#sheet").scrollHeight < 1000`)
	p.click("#find")
	p.press("f207")
	p.click("#functions a")
	p.shows("#sheet", "jit_f207 (cpu) ×2")
	p.shows("#sheet tbody", "415 shape")
}

func TestAPageOfOneModuleHasItsFunctionsRecompilations(t *testing.T) {
	p := open(t, dumps+"cpu-findings", "-m", "18")
	p.click("#tab-passes")
	p.shows("#recompiled", "Compiled 4 times")
	p.click("#recompiled")
	p.shows("#sheet", "jit_step (cpu) at findings.py:71 ×4")
	p.inSight(marked, "18 shape")
	p.shows("#sheet", "-m 14.jit_step")
	p.click(marked + " a")
	p.waitFor("document.title", "Passes · jit_step")
}

func TestCompareStaysAndSaysWhyAModuleHasNoPartner(t *testing.T) {
	dump := func(modules ...string) string {
		files := map[string]string{}
		for k, module := range modules {
			name, width, _ := strings.Cut(module, ":")
			for _, end := range []string{"before_optimizations", "cpu_after_optimizations"} {
				files[fmt.Sprintf("module_%04d.%s.%s.txt", k, name, end)] = chain(2, 0, len(width))
			}
		}
		return constructed(t, files)
	}
	p := open(t, dump("same:x", "same:x", "wider:xx", "new:x"), "--baseline", dump("same:x", "wider:x"))
	for m, want := range []string{
		1: "The baseline has only 1 compilation of same, and this is one more", 2: "The baseline compiled wider too, but with arguments or results of other shapes",
		3: "The baseline has no compilation of new", 4: "It is compared with 0.same",
	}[1:] {
		p.eval(fmt.Sprintf(`($("#module").value = %d, $("#module").dispatchEvent(new Event("change")))`, m+1))
		p.shows("#tabs [aria-current]", "Compare")
		p.shows("#sheet", want)
	}
	p.click("#sheet a")
	p.holds(`$("#tree-a") && $("#module").value === "0"`)
}

func TestBaselineOpensAtTheDivergence(t *testing.T) {
	p := open(t, dumps+"cpu-attend-all-no-fusion", "--baseline", dumps+"cpu-attend-all")
	p.shows("#step", "They part for good at HLO_passes_after_layout_assignment/fusion")
	p.shows("#tree-a [aria-current]", "fusion")
	p.holds(`$("#tree-b [aria-current]")`)
	p.click("#step .diff td:first-child a.instruction")
	p.shows("#inspector", "in the baseline")
	p.shows("#history", "fusion")
}
