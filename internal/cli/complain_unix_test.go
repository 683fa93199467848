//go:build unix

package cli_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"xladump/internal/cli"
)

// stderrOnTerminal runs xladump with a terminal of 50 columns as its stderr, and returns what that shows.
func stderrOnTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skipf("there is no terminal: %v", err)
	}
	defer screen.Close()
	must(0, pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: 50}))
	shown := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(screen) // Linux ends a closed terminal with an error.
		shown <- all
	}()
	cli.Run(t.Context(), args, cli.Streams{Out: io.Discard, Err: terminal, Getenv: func(string) string { return "" }}, "test")
	terminal.Close()
	return strings.ReplaceAll(string(<-shown), "\r", "")
}

func TestAWarningWrapsOnlyOnATerminal(t *testing.T) {
	source := must(filepath.Abs(filepath.Join(dumps, "cpu-two-loops")))
	t.Chdir(t.TempDir())
	const folder = "runs/experiments from September/rehearsal with sixteen hosts"
	must(0, os.CopyFS(folder, os.DirFS(source)))
	must(0, os.MkdirAll(folder+strings.Repeat("/d", 20), 0o700)) // The warning about so deep a folder names its path.
	args := []string{"ls", "runs"}
	_, piped, _ := run(nil, args...)
	shown := stderrOnTerminal(t, args...)
	if strings.Count(piped, "\n") != 1 || strings.Count(shown, "\n") < 2 || !strings.Contains(shown, strings.TrimPrefix(folder, "runs/")) {
		t.Errorf("in a pipe:\n%s\non a terminal:\n%s", piped, shown)
	}
}
