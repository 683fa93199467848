package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestScrubbing(t *testing.T) {
	p := open(t, dumps+"cpu-attend")
	p.click("#tab-passes")
	p.shows("#step h1", "0004 algsimp")
	p.shows(".tree", "×3 converged")
	p.shows(".diff thead", "Before: 0003 start of simplification After: 0004 algsimp")
	p.press(kb.ArrowRight)
	p.shows("#step h1", "0005 tree_reduction_rewriter")
	p.waitFor("document.title", "0005 tree_reduction_rewriter · Passes · jit_attend")
	p.press(kb.ArrowDown)
	p.shows(".tree [aria-current]", "0007")
	p.press(kb.ArrowRight, chromedp.ModifierShift)
	p.shows(".tree [aria-current]", "0008")
	p.clickText("#largest a", "+12")
	p.shows("#step h1", "0017 fusion")
	p.click(".chart .dot")
	p.shows("#step h1", "0004 algsimp")
	p.click("#tab-memory")
	p.waitFor("document.title", "Memory · jit_attend")
}

// Chromium ignores a page's changes to its history past 200 in 10 seconds.
func TestAHeldKeyKeepsUp(t *testing.T) {
	p := open(t, dumps+"cpu-attend-all")
	p.load("#tab=passes&step=0")
	p.eval(`new Promise(async () => {
		const began = performance.now(), write = history.replaceState.bind(history);
		let writes = 0;
		history.replaceState = (...args) => (writes++, write(...args));
		for (const key of [...Array(130).fill("ArrowRight"), ...Array(120).fill("ArrowLeft")]) {
			document.body.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey: true, bubbles: true }));
			await new Promise(requestAnimationFrame);
		}
		window.writesPerSecond = writes / ((performance.now() - began) / 1000);
	})`)
	p.holds("window.writesPerSecond !== undefined")
	// On a slow machine the key repeats too slowly to meet the limit, so the writes are counted as well.
	if p.eval("writesPerSecond > 6") == "true" {
		t.Errorf("the address is written %s times a second", p.eval("writesPerSecond"))
	}
	p.shows("#step h1", "0009")
	p.click("#tab-memory")
	if got := p.eval("location.hash"); !strings.Contains(got, "tab=memory&step=10&") && !strings.HasSuffix(got, "tab=memory&step=10") {
		t.Errorf("the address is %s", got)
	}
	p.back()
	p.shows("#step h1", "0009")
}

func TestBackFromArrowKeysReturnsToTheStepClicked(t *testing.T) {
	p := open(t, dumps+"cpu-attend")
	for _, tab := range []string{"passes", "program"} {
		p.load("#tab=" + tab + "&step=0")
		p.click(".chart .dot")
		p.waitFor("document.title", "0004 algsimp")
		p.press(kb.ArrowRight)
		p.waitFor("document.title", "0005")
		p.press(kb.ArrowRight)
		p.waitFor("document.title", "0007")
		p.back()
		p.waitFor("document.title", "0004 algsimp")
		p.eval("history.forward()")
		p.waitFor("document.title", "0007")
		p.press(kb.ArrowLeft)
		p.waitFor("document.title", "0005")
		p.back()
		p.waitFor("document.title", "0007")
	}
}
