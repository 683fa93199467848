package html

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"xladump/internal/diag"
	"xladump/internal/render/html/page"
	"xladump/internal/rules"
	"xladump/internal/session/sessiontest"
	"xladump/internal/view"
)

func rendered(t *testing.T, name string) string {
	p := &page.Page{Chapters: []*page.Chapter{{}}}
	p.Chapters[0].Name = name
	contents, err := render(p)
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func TestANameStaysText(t *testing.T) {
	got := rendered(t, "</script><b>{{script}}")
	if !strings.Contains(got, "<title>&lt;/script&gt;&lt;b&gt;{{script}} · xladump</title>") {
		t.Error("the title is not the escaped name")
	}
	if n, want := strings.Count(got, "</script>"), strings.Count(rendered(t, "f"), "</script>"); n != want {
		t.Errorf("%d scripts end, want %d", n, want)
	}
}

func TestThePolicyAllowsThePagesScript(t *testing.T) {
	got := rendered(t, "f")
	script := regexp.MustCompile(`(?s)<script type="module">(.*?)</script>`).FindStringSubmatch(got)
	if script == nil || strings.Contains(script[1], "\nimport ") {
		t.Fatal("want one script that imports nothing")
	}
	hash := sha256.Sum256([]byte(script[1]))
	if want := "script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"; !strings.Contains(got, want) {
		t.Errorf("the policy lacks %s", want)
	}
}

func built(t *testing.T, dir string, limit int) *Document {
	t.Helper()
	s, sel := sessiontest.Open(t, dir)
	options := page.Options{
		View: view.Options{Wording: diag.Diagnostic.Error}, Argument: func(path string) string { return path },
		Evidence: func(string, rules.Evidence) []string { return nil },
	}
	document, err := buildWithin(t.Context(), s, sel, options, limit)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

// labelled returns a constructed dump of some instructions, each with a label of its own.
func labelled(t *testing.T, n int, label func(k int) string) string {
	var b strings.Builder
	for k := range n {
		fmt.Fprintf(&b, "v.%d = u32[] replica-id(), metadata={op_name=\"%s\"}\n", k, label(k))
	}
	return sessiontest.Folder(t, sessiontest.Files{"f.hlo": sessiontest.Module(b.String())})
}

func TestAPageHoldsSeveralTimesItsSize(t *testing.T) {
	const limit = 500_000
	dir := labelled(t, 2500, func(k int) string { return fmt.Sprint(strings.Repeat("decoder/layer/", 14), k) })
	if got := built(t, dir, limit); len(got.Contents) > limit || got.LeftOut.Has(page.CutSnapshots) {
		t.Errorf("it takes %d bytes, and says %v", len(got.Contents), got.LeftOut)
	}
}

func TestTextThatDoesNotPackIsCutToFit(t *testing.T) {
	const limit = 500_000
	random := rand.NewChaCha8([32]byte{})
	dir := labelled(t, 500, func(int) string {
		noise := make([]byte, 900)
		_, _ = random.Read(noise)
		return base64.RawURLEncoding.EncodeToString(noise)
	})
	if got := built(t, dir, limit); len(got.Contents) > limit || !got.LeftOut.Has(page.CutSnapshots) {
		t.Errorf("it takes %d bytes, and says %v", len(got.Contents), got.LeftOut)
	}
}

func TestThePageIsTheSameOnAnyNumberOfCores(t *testing.T) {
	const dir = "../../../testdata/dumps/cpu-sharded"
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := built(t, dir, MaxSize).Contents
	runtime.GOMAXPROCS(8)
	if !slices.Equal(one, built(t, dir, MaxSize).Contents) {
		t.Error("the pages differ")
	}
}

func TestPagesAreRecognised(t *testing.T) {
	// This is how the pages of the first release begin, whose data is not packed.
	released := "<!doctype html>\n<html lang=\"en\">\n<head>\n<title>f · xladump</title>\n<style>\n"
	for text, want := range map[string]bool{rendered(t, "f"): true, released: true, "<!doctype html>\n<title>xladump</title>\n<style>": false} {
		if IsReport(strings.NewReader(text)) != want {
			t.Errorf("%.60q is taken for a report: %v", text, !want)
		}
	}
}

// The page's scripts are layered: state, then views, then the start-up.
func TestNoScriptImportsItself(t *testing.T) {
	imports := regexp.MustCompile(`(?m)^import .* from "\./(.*)";`)
	done := map[string]bool{}
	var visit func(chain []string)
	visit = func(chain []string) {
		name := chain[len(chain)-1]
		if slices.Contains(chain[:len(chain)-1], name) {
			t.Fatalf("a circle: %s", strings.Join(chain, " > "))
		}
		if done[name] {
			return
		}
		for _, found := range imports.FindAllStringSubmatch(join("assets/script/"+name), -1) {
			visit(append(chain, found[1]))
		}
		done[name] = true
	}
	visit([]string{"start.js"})
	if all, _ := fs.Glob(assets, "assets/script/*.js"); len(done) != len(all) {
		t.Errorf("the start-up reaches %d of %d scripts", len(done), len(all))
	}
}
