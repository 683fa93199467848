package browsertest

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestNarrowWindows(t *testing.T) {
	p := open(t, dumps+"cpu-sharded", "--baseline", dumps+"cpu-sharded")
	for _, width := range []int64{1024, 1280} {
		p.resize(width, 720)
		for _, tab := range []string{"compare", "passes", "program"} {
			p.load("#step=33&i=all-gather&at=33&tab=" + tab)
			p.holds(`$(".sheet").offsetWidth >= 640 && $(".sheet").offsetHeight >= 300 && $(".tree").offsetWidth >= 300 && $("#inspector").offsetWidth >= 640`)
			p.holds(`document.documentElement.scrollWidth <= innerWidth && $("header").offsetHeight < 90`)
		}
	}
	number := func(expression string) float64 {
		n, _ := strconv.ParseFloat(p.eval(expression), 64)
		return n
	}
	bar, height := number(`$("#resize-side").getBoundingClientRect().left + 2`), number(`$("#inspector").offsetHeight`)
	p.do(chromedp.DragAndDropXY(bar, 200, bar+150, 200))
	wider := fmt.Sprintf(`Math.abs($(".beside").offsetWidth - %v) < 5`, bar+148)
	p.holds(wider)
	p.eval(`$("#resize-inspector").focus()`)
	p.press(kb.ArrowUp)
	p.holds(fmt.Sprintf(`$("#inspector").offsetHeight === %v`, height+32))
	p.load("#tab=passes")
	p.holds(wider)
}

func TestTheThemeIsRemembered(t *testing.T) {
	p := open(t, dumps+"cpu-two-loops")
	light := p.eval("getComputedStyle(document.body).backgroundColor")
	p.click("#theme")
	p.load("")
	p.holds("getComputedStyle(document.body).backgroundColor !== " + quote(light))
	p.shows("#theme", "Light")
}
