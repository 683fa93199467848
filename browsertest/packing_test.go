package browsertest

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// edited opens a copy of the page in which some text is replaced.
func (p *page) edited(old, replacement string) {
	p.Helper()
	text, err := os.ReadFile(strings.TrimPrefix(p.url, "file://"))
	if err != nil || !strings.Contains(string(text), old) {
		p.Fatalf("the page lacks %q: %v", old, err)
	}
	dir := constructed(p.T, map[string]string{"edited.html": strings.Replace(string(text), old, replacement, 1)})
	p.do(chromedp.Navigate("file://" + dir + "/edited.html"))
}

func TestAPageThatCannotOpenSaysWhy(t *testing.T) {
	p := open(t, dumps+"cpu-sharded")
	// In place of the policy, which would forbid it, a script takes away what an old browser lacks.
	p.edited(`<meta http-equiv="Content-Security-Policy"`, `<script>delete window.DecompressionStream</script><meta name="policy"`)
	p.shows("[role=alert]", "This browser cannot unpack the report")
	p.edited(`"strings":"H4sI`, `"strings":"AAAA`)
	p.shows("[role=alert]", "The report's data cannot be unpacked")
	p.edited(`<script type="module">`, `<script type="text/plain">`)
	p.shows("#view", "the file was cut short")
}
