package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// layered is a constructed dump: a matmul, and then a loop in whose every layer one hides a part of a gather.
func layered(t *testing.T, layers int, count string) string {
	const state = "(bf16[4096,4096], s8[100000000])"
	const matmul = " = bf16[4096,4096] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n"
	var b strings.Builder
	b.WriteString("HloModule m, is_scheduled=true, num_partitions=8\n\nbody {\n  s = " + state + " parameter(0)\n")
	b.WriteString("  x = bf16[4096,4096] get-tuple-element(s), index=0\n  w = s8[100000000] get-tuple-element(s), index=1\n")
	for k := range layers {
		fmt.Fprintf(&b, "  gather.%d = (s8[100000000], s8[800000000]) all-gather-start(w), dimensions={0}, channel_id=1, use_global_device_ids=true, replica_groups=[1,8]<=[8]\n", k)
		fmt.Fprintf(&b, "  dot.%[1]d%[2]s  done.%[1]d = s8[800000000] all-gather-done(gather.%[1]d)\n", k, matmul)
	}
	b.WriteString("  ROOT next = " + state + " tuple(x, w)\n}\n\ncondition {\n  c = " + state + " parameter(0)\n  ROOT more = pred[] constant(true)\n}\n\n")
	b.WriteString("ENTRY e {\n  x = bf16[4096,4096] parameter(0)\n  v = s8[100000000] parameter(1)\n  first" + matmul + "  t = " + state + " tuple(first, v)\n")
	b.WriteString("  ROOT loop = " + state + " while(t), condition=condition, body=body")
	if count != "" {
		b.WriteString(`, backend_config={"known_trip_count":{"n":"` + count + `"}}`)
	}
	return constructed(t, map[string]string{"module_0000.m.sm_9.0_gpu_after_optimizations.txt": b.String() + "\n}\n"})
}

func pieces(kind string) string {
	return `"[" + $$("#schedule .` + kind + ` .piece").map((piece) => piece.dataset.instruction) + "]"`
}

func TestTheTimeline(t *testing.T) {
	dir := layered(t, 1, "3")
	var cost struct {
		Modules []struct {
			Seconds float64 `json:"estimated_seconds"`
			Exposed float64 `json:"exposed_seconds"`
		}
	}
	answer(t, &cost, "cost", dir, "--device", "h100")
	want := cost.Modules[0]
	whole := fmt.Sprintf("%.3g ms on screen; the device waits for %.0f%% of it", want.Seconds*1e3, 100*want.Exposed/want.Seconds)
	p := open(t, dir, "--device", "h100")
	p.click("#tab-collectives")
	p.shows(".reading", whole)
	p.waitFor(pieces("work"), "[first,dot.0,dot.0,dot.0]")
	p.waitFor(pieces("wait"), "[gather.0,gather.0,gather.0]")
	p.holds(`$(".work .piece").getBBox().y < $(".wait .piece").getBBox().y && $(".wait .piece").getBBox().y < $(".transfer .piece").getBBox().y`)

	p.click(".loop .piece")
	p.waitFor(pieces("work"), "[dot.0]")
	p.click(".wait .piece")
	p.shows("#inspector h1", "%gather.0")
	p.shows(".told", "keeps the device waiting for")
	p.shows(".told", "3 times in a run")

	// The period is part of the view.
	p.click("#tab-cost")
	p.back()
	p.waitFor(pieces("work"), "[dot.0]")
	p.clickText(".zooms button", "Whole run")
	p.shows(".reading", whole)

	var x, y float64
	if _, err := fmt.Sscan(p.eval(`(({right, top}) => (right - 3) + " " + (top + 5))($(".work .piece").getBoundingClientRect())`), &x, &y); err != nil {
		t.Fatal(err)
	}
	left := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ClickCount(1)}
	p.do(chromedp.MouseEvent("mousePressed", x, y, left...), chromedp.MouseEvent("mouseReleased", x-15, y, left...))
	p.waitFor(pieces("work"), "[first]")
}

func TestTheTimelineByKeyboard(t *testing.T) {
	p := open(t, layered(t, 2, "3"), "--device", "h100")
	p.load("#tab=collectives")
	p.eval(`$("#schedule").focus()`)
	for _, step := range []struct{ key, reads string }{
		{kb.ArrowRight, "%first takes"}, {kb.ArrowRight, "%dot.0 takes"}, {kb.ArrowRight, "%dot.1 takes"}, {kb.ArrowRight, "%dot.0 takes"}, {kb.ArrowLeft, "%dot.1 takes"},
		{kb.ArrowUp, "%loop takes"}, {kb.ArrowDown, "%dot."}, {kb.ArrowDown, "keeps the device waiting"}, {kb.ArrowDown, "is exposed"},
	} {
		p.press(step.key)
		p.shows(".told", step.reads)
	}
	name, _, _ := strings.Cut(p.eval(`$(".told").innerText`), " ")
	p.press("+")
	p.waitFor("location.hash", "zoom=")
	p.press(kb.Enter)
	p.shows("#inspector h1", name)
	p.press(kb.Escape)
	p.waitFor("document.activeElement.id", "schedule")
}

func TestALongScheduleIsDrawnByItsPixels(t *testing.T) {
	p := open(t, layered(t, 10_000, "1000000"), "--device", "h100")
	p.load("#tab=collectives")
	p.waitFor(`$(".loop .name")?.textContent`, "1,000,000 × %loop")
	p.holds(`$$("#schedule *").length < 100 && $(".wait .busy").getBBox().height > 15`)
	p.clickText(".zooms button", "Costliest wait")
	p.shows(".told", "keeps the device waiting")
	p.holds(`$$(".wait .piece").length > 2`)

	p.url = report(t, layered(t, 1, ""), "--device", "h100")
	p.load("#tab=collectives")
	p.waitFor(`$(".loop .name")?.textContent`, "? × %loop")
	p.click(".loop .piece")
	p.shows(".told", "turns an unknown number of times")
}
