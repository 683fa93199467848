package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"xladump/internal/cli"
)

// withRealJAX moves to a scratch folder with the test programs, where python is the one with JAX. It returns the repository's root.
func withRealJAX(t *testing.T) string {
	python := os.Getenv("XLADUMP_TEST_PYTHON")
	if python == "" {
		t.Skip("$XLADUMP_TEST_PYTHON names no Python with JAX")
	}
	root := must(filepath.Abs("../.."))
	t.Chdir(t.TempDir())
	t.Setenv("PATH", filepath.Dir(python)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	must(0, os.CopyFS("testdata/programs", os.DirFS(filepath.Join(root, "testdata/programs"))))
	return root
}

func TestReduceInDocsIsReal(t *testing.T) {
	root := withRealJAX(t)
	// The search takes other turns on another processor.
	counts := regexp.MustCompile(`\d+ replays|\d+ of \d+ are wrong.*`)
	for _, page := range []string{"README.md", "docs/reduce.md"} {
		text := string(must(os.ReadFile(filepath.Join(root, page))))
		shown := regexp.MustCompile("(?s)```text\n\\$ xladump (reduce .*?)\n(.*?)```").FindStringSubmatch(text)
		must(0, os.RemoveAll("xla-reduce"))
		got, _, _ := run(nil, strings.Fields(shown[1])...)
		if counts.ReplaceAllString(strings.TrimSpace(got), "") != counts.ReplaceAllString(strings.TrimSpace(shown[2]), "") {
			t.Errorf("%s shows stale output of reduce, which now prints:\n%s", page, got)
		}
	}
}

func TestReduceOnRealJAX(t *testing.T) {
	withRealJAX(t)
	for _, c := range []struct {
		flags string
		code  int
		want  string
	}{
		{"", 0, "at regress.py:9"},
		{"--keep 10B", 1, "of arguments found no room. --keep allows more room"},
		{"--against=--xla_typo=1", 2, "in XLA_FLAGS: --xla_typo=1"},
		{"-m absent", 2, "jit_step"},
	} {
		must(0, os.RemoveAll("xla-reduce"))
		stdout, stderr, code := run(nil, strings.Fields("reduce "+c.flags+" -- python testdata/programs/regress.py")...)
		if said := strings.Join(strings.Fields(stdout+stderr), " "); code != c.code || !strings.Contains(said, c.want) {
			t.Errorf("%s: exit %d: %s", c.flags, code, said)
		}
		if files, _ := os.ReadDir("xla-reduce"); len(files) != map[bool]int{true: 4}[code == 0] {
			t.Errorf("%s leaves %v", c.flags, files)
		}
	}
}

func TestAnInterruptedReduceOnRealJAX(t *testing.T) {
	withRealJAX(t)
	const program = "testdata/programs/sharpen.py"
	if exec.CommandContext(t.Context(), "python", program).Run() == nil {
		t.Skip("this processor or this JAX does not have the fault")
	}
	ctx, cancel := context.WithCancel(t.Context())
	stderr := &interrupter{word: "shows the symptom", cancel: cancel}
	code := cli.Run(ctx, []string{"reduce", "--", "python", program}, cli.Streams{Out: &bytes.Buffer{}, Err: stderr, Getenv: os.Getenv}, "test")
	if code != 130 || !strings.Contains(stderr.String(), "the smallest reproducer so far") {
		t.Fatalf("exit %d: %s", code, stderr)
	}
	if output, err := exec.CommandContext(t.Context(), "python", "xla-reduce/repro.py").CombinedOutput(); err == nil || !bytes.Contains(output, []byte("values are wrong")) {
		t.Errorf("repro.py gives %v: %s", err, output)
	}
}
