package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestSearch(t *testing.T) {
	files := map[string]string{
		"module_0000.m.before_optimizations.txt":                              chain(150, 1, 8),
		"module_0000.m.0000.p.after_pipeline-start.before_copy-insertion.txt": chain(150, 1, 8),
		"module_0000.m.0001.p.after_copy-insertion.before_pipeline-end.txt":   strings.ReplaceAll(chain(150, 0, 8), "v.0", "copy_me"),
	}
	files["module_0000.m.cpu_after_optimizations.txt"] = files["module_0000.m.0001.p.after_copy-insertion.before_pipeline-end.txt"]
	p := open(t, constructed(t, files))
	p.press("/")
	p.waitFor("document.activeElement.id", "search")
	p.press(kb.Backspace + "copy") // chromedp types a key even if the page took it as a shortcut
	p.shows("#results h2", "Instructions with this opcode 150")
	p.shows("#results", "0001 copy-insertion copy +1")
	p.shows("#results", "%copy_me")
	p.click("#view h1")
	p.holds(`$("#results").hidden`)
	p.click("#search")
	p.click("#all-hits")
	p.holds(`$("#results").hidden`)
	p.click("#hits .more")
	p.holds(`$(".hits").children.length === 150`)
	p.clickText("#hits a", "%v.150")
	p.shows("[data-line][aria-current]", "%v.150 = ")
	p.click("#search")
	p.press(kb.Enter)
	p.shows("#inspector h1", "%v.1")
	p.holds(`$("#results").hidden`)
}

func TestSearchForALineFindsThatLine(t *testing.T) {
	module := "HloModule m\n\nENTRY e {\n  v.0 = f32[8] parameter(0)\n"
	for k, line := range []int{106, 10, 100} {
		module += fmt.Sprintf("  v.%d = f32[8] sine(v.%d), metadata={source_file=\"/src/file.py\" source_line=%d}\n", k+1, k, line)
	}
	module += "  v.4 = f32[8] sine(v.3), metadata={source_file=\"profile.py\" source_line=10}\n}\n"
	p := open(t, constructed(t, map[string]string{"module_0000.m.cpu_after_optimizations.txt": module}))
	for query, want := range map[string]string{"file.py:10": "[%v.2]", "/src/file.py:10": "[%v.2]", "le.py:10": "[%v.2,%v.4]", "file.py:1": "[]"} {
		p.load("#tab=search&q=" + query)
		p.waitFor(`"[" + $$("#hits code").map((name) => name.textContent) + "]"`, want)
	}
	p.load("#tab=program&i=v.2")
	p.click("#source a")
	p.shows("#hits", "Search for file.py:10 in 0.m Instructions, by name, opcode, source line or scope 1 at result %v.2")
}

func TestSearchPutsInstructionsFirstAndSaysWhatItCounts(t *testing.T) {
	// As on a TPU, the copies are asynchronous, so that none has just the opcode.
	const head = "HloModule m\n\nENTRY e {\n  p = f32[8] parameter(0)\n"
	before := head + "  a = f32[8] copy(p)\n  b = f32[8] copy(a)\n}\n"
	after := head + "  start = (f32[8], f32[8], u32[]) copy-start(p)\n  done = f32[8] copy-done(start)\n}\n"
	p := open(t, constructed(t, map[string]string{
		"module_0000.m.before_optimizations.txt":                              before,
		"module_0000.m.0000.p.after_pipeline-start.before_copy-insertion.txt": before,
		"module_0000.m.0001.p.after_copy-insertion.before_pipeline-end.txt":   after,
		"module_0000.m.after_optimizations.txt":                               after,
	}))
	const headings = `"[" + $$("h2").filter((h) => h.closest("%s")).map((h) => h.innerText).join("; ")`
	const atResult = "[Instructions, by name, opcode, source line or scope 2 at result; Instructions that only other steps have 2 names, over all steps; Passes"
	p.click("#search")
	p.press("copy")
	p.waitFor(fmt.Sprintf(headings, "#results"), atResult)
	p.click("#all-hits")
	p.waitFor(fmt.Sprintf(headings, "#hits"), atResult)

	p.load("#tab=program&step=0")
	p.click("#search")
	p.press("copy")
	p.click("#all-hits")
	p.waitFor(fmt.Sprintf(headings, "#hits"), "[Instructions with this opcode 2 at input; ")
}
