package cli_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func init() {
	flag.Bool("update", false, "rewrite the output shown in docs, and add new fields to the list of released ones")
}

func updating() bool { return flag.Lookup("update").Value.String() == "true" }

// manualPages returns the paths of the README and the docs, from the root of the repository.
func manualPages() []string { return append(must(filepath.Glob("docs/*.md")), "README.md") }

// TestOutputInDocsIsReal runs each ```console block, whose first line is "$ xladump ARGS", perhaps with "| head -N".
func TestOutputInDocsIsReal(t *testing.T) {
	t.Chdir("../..")
	block := regexp.MustCompile("(?s)```console\n\\$ (?:xladump|go run ./cmd/xladump) ([^|\n]*?)(?: \\| head -(\\d+))?\n(.*?)```")
	blocks := 0
	for _, page := range manualPages() {
		text := strings.ReplaceAll(string(must(os.ReadFile(page))), "\r", "")
		fresh := block.ReplaceAllStringFunc(text, func(shown string) string {
			blocks++
			parts := block.FindStringSubmatch(shown)
			stdout, stderr, _ := run(nil, strings.Fields(parts[1])...)
			lines := slices.Collect(strings.Lines(stderr + stdout))
			if n, err := strconv.Atoi(parts[2]); err == nil {
				lines = lines[:min(n, len(lines))]
			}
			return strings.TrimSuffix(shown, parts[3]+"```") + strings.Join(lines, "") + "```"
		})
		if fresh != text && updating() {
			must(0, os.WriteFile(page, []byte(fresh), 0o600))
		} else if fresh != text {
			t.Errorf("%s shows stale output; run go test ./internal/cli -run Docs -update", page)
		}
	}
	if blocks < 10 {
		t.Errorf("found only %d blocks", blocks)
	}
}

// commandFlags returns "command --flag" for every flag in the help.
func commandFlags() []string {
	help, _, _ := run(nil, "--help")
	_, listed, _ := strings.Cut(help, "Examples:")
	listed, _, _ = strings.Cut(listed, "Additional Commands:")
	var all []string
	for _, command := range regexp.MustCompile(`(?m)^  (\w+)  +[A-Z]`).FindAllStringSubmatch(listed, -1) {
		help, _, _ := run(nil, command[1], "--help")
		_, flags, _ := strings.Cut(help, "\nFlags:")
		for _, flag := range regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`).FindAllStringSubmatch(flags, -1) {
			all = append(all, strings.TrimSpace(command[1]+" "+flag[2]+" "+flag[1]))
		}
	}
	return all
}

// TestDocsNameEveryFlag looks for each flag on its command's own page, or among the shared ones.
func TestDocsNameEveryFlag(t *testing.T) {
	overview := string(must(os.ReadFile("../../docs/commands.md")))
	for _, entry := range commandFlags() {
		words := strings.Fields(entry)
		link := regexp.MustCompile("\\[`" + words[0] + "`\\]\\(([^#)]+)").FindStringSubmatch(overview)
		if link == nil {
			t.Fatalf("docs/commands.md does not link to a page for %s", words[0])
		}
		page := string(must(os.ReadFile("../../docs/" + link[1])))
		if !regexp.MustCompile(words[1] + `[^\w-]`).MatchString(overview + page) {
			t.Errorf("docs/%s lacks %s", link[1], entry)
		}
	}
}

func fieldPaths(prefix string, value any, into map[string]bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			fieldPaths(prefix+"[]", item, into)
		}
	case map[string]any:
		for name, field := range value {
			path := strings.ReplaceAll(prefix+"."+name, ".children[].children", ".children")
			into[path] = true
			fieldPaths(path, field, into)
		}
	}
}

// TestDocsPromiseOfCompatibility holds the commands to every flag and JSON field that was ever released.
func TestDocsPromiseOfCompatibility(t *testing.T) {
	const list = "testdata/released.list"
	have := map[string]bool{}
	for _, entry := range commandFlags() {
		have[entry] = true
	}
	for _, command := range []string{
		"ls @tpu-constructed", "passes @cpu-attend", "tree @tpu-constructed", "diff algsimp @cpu-attend", "diff rename-instructions @gpu-attend --text",
		"show 4 @cpu-attend", "vocab cpu", "vocab cpu-vs-tpu", "where dce", "compare @cpu-attend-new @cpu-attend-new-no-fusion",
		"check @cpu-sharded --disabled dce --max copy=0", "blame @cpu-attend --op multiply", "blame @tpu-constructed --op copy",
		"blame @cpu-attend --op transpose --removed", "blame @cpu-attend --op reshape --counts", "memory @cpu-two-loops --sharing", "memory @cpu-attend",
		"fusions @cpu-attend", "recompiles @cpu-recompile", "time @cpu-attend --log @cpu-attend.log", "graph @cpu-attend --diff cse",
	} {
		args := strings.Fields(strings.ReplaceAll(command, "@", dumps+"/") + " --json")
		stdout, stderr, _ := run(nil, args...)
		var value any
		if err := json.Unmarshal([]byte(stdout), &value); err != nil {
			t.Fatalf("%s: %v: %s", command, err, stderr)
		}
		fieldPaths(args[0]+" ", value, have)
	}
	for line := range strings.Lines(string(must(os.ReadFile(list)))) {
		line = strings.TrimSpace(line)
		if !have[line] {
			t.Errorf("%q was released, and is gone", line)
		}
	}
	if updating() && !t.Failed() {
		must(0, os.WriteFile(list, []byte(strings.Join(slices.Sorted(maps.Keys(have)), "\n")+"\n"), 0o600))
	}
}
