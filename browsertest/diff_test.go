package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestADiffExpandsItsContext(t *testing.T) {
	p := open(t, longDump(t))
	p.click("#tab-passes")
	p.shows("#step .gap", "450 lines")
	p.click("#step .gap button")
	p.shows("#step tbody", "440 lines %v.440 = f32[8] copy(%v.439)")
	p.click("#step .gap:last-child button")
	p.shows("#step tbody", "%v.460 = f32[8] copy(%v.459) ⋯ 440 lines")
	p.clickText("#step .context a", "%v.455")
	p.click("#in-program")
	p.shows("[data-line][aria-current]", "%v.455 = ")
}

// widened is a constructed dump in which each of n instructions changes its shape.
func widened(t *testing.T, n int) string {
	return constructed(t, map[string]string{
		"module_0000.m.before_optimizations.txt": chain(n, 0, 8), "module_0000.m.cpu_after_optimizations.txt": strings.ReplaceAll(chain(n, 0, 8), "f32[8]", "f32[8]{0:S(1)}"),
	})
}

func TestACutDiffShowsNoChangedLineAsUnchanged(t *testing.T) {
	p := open(t, widened(t, 5200))
	p.click("#tab-passes")
	p.shows("#counts", "5,201 modified")
	p.holds(`($("#step .more").click(), $("#step .more").hidden)`)
	p.eval(`$$("#step .gap button").forEach((gap) => gap.click())`)
	p.holds(`!$("#step .context") && !$("#step .gap")`)
	p.shows("#step .cut", "201 more changes from here on")
	p.click("#step .cut a")
	p.shows("#listing", "a line with no colour may have changed too")

	p.load("#tab=program&i=v.5100")
	p.click("#history li:last-child a")
	p.shows("#unlisted", "%v.5100 is not among the changes below. It may be among those left out")
	p.click("#unlisted a")
	p.inSight(marked, "%v.5100 = ")
}

func TestAFusionsNewParameterIsNotShownAsUnchanged(t *testing.T) {
	p := open(t, dumps+"cpu-attend")
	p.load("#tab=passes&step=18")
	p.shows("#counts", "fusion parameters among the added")
	p.holds(`($("#step .gap button")?.click(), !$("#step .gap"))`)
	const parameters = `$$("#step .context").filter((row) => row.innerText.includes(" parameter(") && row.dataset.mark.startsWith("%param_"))`
	p.holds(parameters + ".length > 0 && " + parameters + `.every((row) => row.querySelector(".added"))`)
}

func TestAHistoryLeadsToItsPlaceInEachDiff(t *testing.T) {
	p := open(t, widened(t, 900))
	p.load("#tab=program&i=v.700")
	p.click("#history li:last-child a")
	p.waitFor("document.title", "result · Passes")
	p.inSight(marked, "%v.700 = f32[8]{0:S(1)}")
	p.click("#history li:first-child a")
	p.waitFor("document.title", "input · Passes")
	p.inSight(marked, "%v.700 = f32[8] copy")
	p.press(kb.ArrowRight)
	p.holds(`document.title.includes("result") && !$(` + quote(marked) + `)`)

	// Every entry of every history, in a real dump.
	p.url = report(t, dumps+"cpu-sharded")
	p.load("#tab=program&step=44")
	unmarked := p.eval(`$$("#computations a").map((row) => row.title).flatMap((c) => {
		document.getElementById("computation-" + c).click();
		const root = $$("[data-line] b a").at(-1);
		root.click();
		const lost = $$("#history a").filter((entry) => {
			$("#view").append(entry); // the inspector is about to be drawn again
			entry.click();
			entry.remove();
			return !$('#step ` + marked + `');
		});
		$("#step a.computation").click();
		$("#program-step").value = 44;
		$("#program-step").dispatchEvent(new Event("change"));
		return lost.map((entry) => root.textContent + " at " + entry.textContent);
	})`)
	if unmarked != "" {
		t.Errorf("nothing is marked for %s", unmarked)
	}
}
