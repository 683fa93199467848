package browsertest

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheWholeProgram(t *testing.T) {
	p := open(t, dumps+"cpu-two-loops")
	p.click("#tab-program")
	p.shows("#listing caption", "ENTRY %main.7")
	p.clickText("#listing a.computation", "%region_2.5")
	p.shows("#listing caption", "%region_2.5.clone.clone.clone loop body")
	p.shows("#callers", "%while.3")
	p.clickText("#listing a.computation", "computation")
	p.shows("#listing caption", "fusion body")
	p.click("#callers a")
	p.shows("#listing caption", "loop body")
	operand := p.eval(`$("[data-line][aria-current] td > a.instruction").textContent`)
	p.click("[data-line][aria-current] td > a.instruction")
	p.shows("[data-line][aria-current]", operand+" = ")
	p.shows("#inspector h1", operand)
	p.click("#find")
	p.press("condition")
	p.holds(`$$("#computations a").length === 2`)
	p.click("#computations a")
	p.shows("#listing", "compare")
}

// manyFusions is a constructed module whose entry calls n fusions.
func manyFusions(n int) string {
	var bodies, entry strings.Builder
	for k := 1; k <= n; k++ {
		fmt.Fprintf(&bodies, "body.%d {\n  p.%[1]d = f32[8] parameter(0)\n  ROOT s.%[1]d = f32[8] sine(p.%[1]d)\n}\n\n", k)
		fmt.Fprintf(&entry, "  f.%d = f32[8] fusion(f.%d), kind=kLoop, calls=body.%[1]d\n", k, k-1)
	}
	return "HloModule m\n\n" + bodies.String() + "ENTRY e {\n  f.0 = f32[8] parameter(0)\n" + entry.String() + "}\n"
}

func TestTheIndexFollowsTheListing(t *testing.T) {
	p := open(t, constructed(t, map[string]string{"module_0000.m.cpu_after_optimizations.txt": manyFusions(400)}))
	p.load("#tab=program&i=s.200")
	p.shows("#listing caption", "%body.200")
	p.inSight("#computations [aria-current]", "body.200")
	p.click("#close")
	p.holds(`$("#inspector").hidden`)
	p.shows("#listing caption", "%body.200")

	p.load("#tab=program&c=gone")
	p.shows("#listing", "There is no %gone at this step")
	p.click("#computation-e")
	p.holds(`!$("#listing").innerText.includes("%gone")`)

	p.load("#tab=program&find=body.17")
	p.clickText("#listing a.computation", "body.171")
	p.inSight("#computations [aria-current]", "body.171")
	p.holds(`$$("#computations a").length === 11 && location.hash.includes("find=")`)
}
