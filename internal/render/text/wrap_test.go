package text

import (
	"strings"
	"testing"
)

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		name, message string
		width         int
		want          string
	}{
		{"no terminal", "one two three four", 0, "one two three four"},
		{"words", "one two three four", 9, "one two\n  three\n  four"},
		{"an exact fit", "één twee", 8, "één twee"},
		{"a long word", "in /a/very/long/path now", 8, "in\n  /a/very/long/path\n  now"},
		{"a path with spaces", "in /my old runs/a.txt: bad", 8, "in\n  /my old runs/a.txt:\n  bad"},
		{"a command", "see `xladump ls dir` now", 8, "see\n  `xladump ls dir`\n  now"},
		{"a quoted value", `set X="--a --b" now`, 8, "set\n  X=\"--a --b\"\n  now"},
		{"apostrophes", "XLA's log isn't here", 10, "XLA's log\n  isn't\n  here"},
		{"variables", "with A=0 B_C=x=3 2>log now", 8, "with\n  A=0 B_C=x=3 2>log\n  now"},
		{"a search", "run git grep -F x -- a b. Or not", 8, "run\n  git grep -F x -- a b.\n  Or not"},
		{"a size", "over 16 GiB", 8, "over\n  16 GiB"},
		{"laid out", "too few\nUsage: xladump show STEP\n\ta b c d e f", 8, "too few\nUsage: xladump show STEP\n\ta b c d e f"},
	} {
		got := Wrap(c.message, c.width, []string{"/my old runs"})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if strings.ReplaceAll(got, "\n  ", " ") != c.message {
			t.Errorf("%s: %q has other words", c.name, got)
		}
	}
}
