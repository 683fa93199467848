package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func readPage(path string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r", "")
}

// anchors returns the names by which GitHub links to a page's headings.
func anchors(path string) []string {
	var names []string
	prose := fencedBlock.ReplaceAllString(readPage(path), "")
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose, -1) {
		plain := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}

// brokenLink says what is wrong with a link from a file, or returns "".
func brokenLink(from, link string) string {
	path, anchor, _ := strings.Cut(link, "#")
	target := from
	if path != "" {
		target = filepath.Join(filepath.Dir(from), path)
	}
	if _, err := os.Stat(target); err != nil {
		return "there is no " + target
	}
	if anchor != "" && !slices.Contains(anchors(target), anchor) {
		return target + " has no such heading"
	}
	return ""
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	t.Chdir("../..")
	for _, page := range append(manualPages(), "CHANGELOG.md", "testdata/dumps/README.md") {
		prose := fencedBlock.ReplaceAllString(readPage(page), "")
		for _, link := range regexp.MustCompile(`\]\(([^):\s]+)\)`).FindAllStringSubmatch(prose, -1) {
			if problem := brokenLink(page, link[1]); problem != "" {
				t.Errorf("%s links to %s, but %s", page, link[1], problem)
			}
		}
	}
}

func TestDocsThatTheCodeNamesExist(t *testing.T) {
	t.Chdir("../..")
	mention := regexp.MustCompile(`\bdocs/[\w-]+\.md(?:#[\w-]+)?`)
	for _, root := range []string{".ci", ".golangci.yml", "browsertest", "cmd", "internal", "scripts"} {
		must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(path, "node_modules") {
				return err
			}
			for _, page := range mention.FindAllString(readPage(path), -1) {
				if problem := brokenLink("README.md", page); problem != "" {
					t.Errorf("%s names %s, but %s", path, page, problem)
				}
			}
			return nil
		}))
	}
}

func TestDocsAreAllInTheReadme(t *testing.T) {
	t.Chdir("../..")
	readme := readPage("README.md")
	for _, page := range must(filepath.Glob("docs/*.md")) {
		if !strings.Contains(readme, "("+filepath.ToSlash(page)+")") {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

// TestDocsUseOnlyRealFlags checks the commands that the pages tell a user to type.
func TestDocsUseOnlyRealFlags(t *testing.T) {
	known := map[string]bool{}
	for _, entry := range commandFlags() {
		words := strings.Fields(entry)
		known[words[0]] = true
		for _, flag := range append(words[1:], "--help") {
			known[words[0]+" "+flag] = true
		}
	}
	t.Chdir("../..")
	for _, page := range manualPages() {
		for _, typed := range regexp.MustCompile("xladump ([a-z]+) ([^`|#\n]*)").FindAllStringSubmatch(readPage(page), -1) {
			own, _, _ := strings.Cut(" "+typed[2], " -- ")
			for _, flag := range regexp.MustCompile(` (--?[a-z][\w-]*)`).FindAllStringSubmatch(own, -1) {
				if known[typed[1]] && !known[typed[1]+" "+flag[1]] {
					t.Errorf("%s: %s has no flag %s", page, typed[1], flag[1])
				}
			}
		}
	}
}

// TestDocsQuoteTheExampleRightly holds the README's sentence about its example to the program and the dumps.
func TestDocsQuoteTheExampleRightly(t *testing.T) {
	t.Chdir("../..")
	readme := strings.Join(strings.Fields(readPage("README.md")), " ")
	said := regexp.MustCompile("Line (\\d+) is `(.*?)`.*? from (\\d+ ms) to (\\d+ ms)").FindStringSubmatch(readme)
	if said == nil {
		t.Fatal("the README no longer explains its example")
	}
	summary, _, _ := run(nil, "testdata/dumps/h100-train")
	fixed, _, _ := run(nil, "testdata/dumps/h100-train-fixed")
	program := strings.Split(readPage("testdata/programs/train.py"), "\n")
	if !regexp.MustCompile(`1\. f32-matmul .* train.py:`+said[1]+"\n").MatchString(summary) ||
		!strings.Contains(program[must(strconv.Atoi(said[1]))-1], said[2]) ||
		!strings.Contains(summary, "estimate  "+said[3]) || !strings.Contains(fixed, "estimate  "+said[4]) {
		t.Errorf("the README says %q, but the summaries are\n%s\n%s", said[0], summary, fixed)
	}
}
