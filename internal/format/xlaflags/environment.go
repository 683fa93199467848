package xlaflags

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"xladump/internal/diag"
)

// Variable is the environment variable that XLA takes its flags from.
const Variable = "XLA_FLAGS"

// The diagnostics of reading $XLA_FLAGS.
const (
	// UnreadableFile means that `XLA_FLAGS` does not begin with a dash, so XLA takes it for the name of a file, and that file
	// cannot be read.
	UnreadableFile diag.Code = "unreadable-flags-file"
	// IgnoredText means that XLA ignores some of `XLA_FLAGS`: all from the first word with no dash, or a whole file that has a
	// byte-order mark.
	IgnoredText diag.Code = "ignored-flags"
)

// Setting is what XLA makes of $XLA_FLAGS.
type Setting struct {
	Line     CommandLine
	Warnings diag.List // of flags that XLA never gets to

	testOutputs string
}

// FromEnvironment reads $XLA_FLAGS, or the file of flags that it names.
// It fails where XLA would refuse to start for want of that file.
func FromEnvironment(getenv func(string) string) (Setting, error) {
	text := getenv(Variable)
	origin := "$" + Variable
	if text != "" && !strings.HasPrefix(strings.TrimLeft(text, space), "-") {
		contents, err := os.ReadFile(text)
		if err != nil {
			return Setting{}, unreadableFile(text, err)
		}
		text, origin = string(contents), text+", the file in $"+Variable+","
	}
	line, unread := ParseCommandLine(text)
	setting := Setting{Line: line, testOutputs: getenv("TEST_UNDECLARED_OUTPUTS_DIR")}
	if strings.Contains(unread, "-") {
		setting.Warnings.Add(ignoredText(origin, unread))
	}
	return setting, nil
}

func unreadableFile(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	hint := "Correct the path, or unset the variable"
	if strings.Contains(path, "xla_") {
		hint = "Give it either flags alone, each with its two dashes, or the name of a file alone"
	}
	return diag.Warnf(UnreadableFile, "$%s does not begin with a dash, so XLA takes %q for a file of flags, which cannot be read: %v", Variable, path, err).WithHint(hint)
}

func ignoredText(origin, unread string) diag.Diagnostic {
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if strings.HasPrefix(unread, mark) {
			return diag.Warnf(IgnoredText, "XLA ignores all of %s since it begins with a byte-order mark", origin).WithHint("Save it as UTF-8 without one")
		}
	}
	word := unread[:strings.IndexAny(unread+" ", space)]
	return diag.Warnf(IgnoredText, "XLA reads %s only up to %q, the first word with no dash, and ignores the rest", origin, word).
		WithHint("It knows no comments, and a value with spaces needs quotes directly after the =")
}

// DumpFolder returns where XLA dumps to, or "". Two names stand for Bazel's folder of test outputs.
func (s Setting) DumpFolder() string {
	folder := s.Line.Flags().Value(DumpTo)
	isAlias := strings.EqualFold(folder, "sponge") || strings.EqualFold(folder, "test_undeclared_outputs_dir")
	if isAlias && s.testOutputs != "" {
		return s.testOutputs
	}
	return folder
}
