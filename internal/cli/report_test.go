package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// unpacked returns the two parts of a page that are JSON: all but its tables, and their strings.
func unpacked(page string) [][]byte {
	var packed struct{ Rest, Strings []byte }
	must(0, json.Unmarshal([]byte(regexp.MustCompile(`id="data">(.*)</script>`).FindStringSubmatch(page)[1]), &packed))
	inflated := func(part []byte) []byte { return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(part))))) }
	return [][]byte{inflated(packed.Rest), inflated(packed.Strings)}
}

// unpack FILE prints the text that a page holds.
func unpack(ts *testscript.TestScript, _ bool, args []string) {
	must(ts.Stdout().Write(bytes.Join(unpacked(ts.ReadFile(args[0])), []byte("\n"))))
}

// The browser tests run the commands that a small page shows. These include the ones for what a large page leaves out.
func TestEachCommandOfThePageRuns(t *testing.T) {
	dump := must(filepath.Abs(dumps + "/cpu-sharded"))
	t.Chdir(t.TempDir())
	stdout, stderr, code := run(nil, "report", dump, "--baseline", dump, "-o", "-")
	if code != 0 {
		t.Fatal(stderr)
	}
	var page struct{ Commands map[string][]string }
	must(0, json.Unmarshal(unpacked(stdout)[0], &page))
	shows := map[string]string{
		"blame": "spmd-partitioning", "collectives": "all-gather", "compare": "the same program", "ls": "jit_train_step", "show": "ENTRY", "cost": "FLOPs",
		"diff": "0032 fusion", "summary": "jit_train_step", "fusions": "at: 0032 fusion", "graph": `0032 fusion"`, "memory": "Largest buffers",
		"memory-by-line": "by line", "recompiles": "compil", "sharing": "offset", "snapshot": "HloModule", "report": "Wrote module.html",
	}
	if len(page.Commands) != len(shows) {
		t.Errorf("the commands are %q", page.Commands)
	}
	for kind, words := range page.Commands {
		name := "all-gather"
		if kind == "show" {
			name = "main.0_spmd"
		}
		blanks := strings.NewReplacer("{dump}", dump, "{module}", "0.jit_train_step", "{step}", "0032", "{name}", name)
		for k := range words {
			words[k] = blanks.Replace(words[k])
		}
		if stdout, stderr, code := run(nil, words[1:]...); words[0] != "xladump" || code != 0 || !strings.Contains(stdout, shows[kind]) {
			t.Errorf("%q exits %d without %q:\n%s%s", words, code, shows[kind], stdout, stderr)
		}
	}
}
