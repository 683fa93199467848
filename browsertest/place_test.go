package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func longDump(t *testing.T) string {
	return constructed(t, map[string]string{
		"module_0000.long.before_optimizations.txt": chain(900, 0, 8), "module_0000.long.cpu_after_optimizations.txt": chain(900, 450, 8),
		"module_0001.short.before_optimizations.txt": chain(2, 0, 8), "module_0001.short.cpu_after_optimizations.txt": chain(2, 0, 8),
	})
}

const topLine = `$$("[data-line]").find((row) => row.getBoundingClientRect().top >= $("#listing").getBoundingClientRect().top).dataset.line`

// scrollTo puts an element at the top of its pane.
func (p *page) scrollTo(selector string) {
	p.Helper()
	p.holds("$(" + quote(selector) + ")")
	p.eval("$(" + quote(selector) + ").scrollIntoView()")
}

// reload waits until the history has the place in a pane, and loads the page again.
func (p *page) reload(pane string) {
	p.Helper()
	p.holds(fmt.Sprintf("history.state?.place.%s.top === $('#%[1]s').scrollTop", pane))
	p.do(chromedp.Reload())
}

func (p *page) isAtLine(name string) {
	p.Helper()
	p.waitFor(`$("[data-line]") && "[" + `+topLine+` + "]"`, "["+name+"]")
}

func TestBackReturnsToEachViewAtItsPlace(t *testing.T) {
	p := open(t, longDump(t))
	p.click("#tab-program")
	p.click("#listing .gap button")
	p.eval(`$('[data-line="v.300"]').scrollIntoView()`)
	line := p.eval(topLine)
	p.click("#tab-fusions")
	p.eval(`($("#module").value = 1, $("#module").dispatchEvent(new Event("change")))`)
	p.waitFor("document.title", "Fusions · short")
	p.click("#tab-passes")
	for _, title := range []string{"Fusions · short", "Fusions · long", "Program · long"} {
		p.back()
		p.waitFor("document.title", title)
	}
	p.holds(topLine + " === " + quote(line))
	p.do(chromedp.Reload())
	p.holds(`$("[data-line]") && ` + topLine + " === " + quote(line))
	p.back()
	p.shows("#view h1", "compilation")
	p.eval("history.forward()")
	p.holds(`$("[data-line]") && ` + topLine + " === " + quote(line))

	p.holds(`!$("#listing").innerText.includes("metadata=")`)
	p.press("m")
	p.shows("#listing", "metadata={op_name=")
	p.holds(topLine + " === " + quote(line))
	p.holds(`$("#toggle-meta").checked`)
}

func TestAListingKeepsItsPlaceWhateverIsInspected(t *testing.T) {
	p := open(t, longDump(t))
	for _, c := range []struct{ address, top, clicked string }{
		{"", "v.150", "v.155"},
		{"&i=v.700&at=1", "v.620", "v.625"}, // drawn around a line, and scrolled away from it
	} {
		p.load("#tab=program&step=1" + c.address)
		p.scrollTo(`[data-line="` + c.top + `"]`)
		p.click(`[data-line="` + c.clicked + `"] b a`)
		p.shows("#inspector h1", c.clicked)
		line := p.eval(topLine)
		p.click("#tab-fusions")
		p.back()
		p.isAtLine(line)
		p.reload("listing")
		p.isAtLine(line)
		p.shows(marked, "%"+c.clicked+" = ")
	}
}

func TestATabIsAsItWasLeft(t *testing.T) {
	p := open(t, longDump(t))
	p.click("#tab-program")
	p.click("#listing .gap button")
	p.scrollTo(`[data-line="v.300"]`)
	line := p.eval(topLine)
	p.click("#tab-fusions")
	p.click("#sheet .more")
	p.click("#sheet .more")
	p.eval(`$("#sheet").scrollTop = 3000`)
	p.click("#tab-program")
	p.isAtLine(line)
	p.press(kb.ArrowLeft)
	p.waitFor("document.title", "input")
	p.isAtLine(line)
	p.click("#tab-fusions")
	p.holds(`$("#sheet").scrollTop === 3000`)
}

func TestUnfoldingTheTreeLeavesTheStepAsItWas(t *testing.T) {
	p := open(t, dumps+"cpu-sharded")
	p.load("#tab=passes&step=33")
	p.eval(`$("#step").scrollTop = 400`)
	p.click("#toggle-all")
	p.holds(`$("#toggle-all").checked && $("#step").scrollTop === 400`)
}
