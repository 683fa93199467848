package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/support/escape"
)

// This file makes the commands in messages work as printed. A message names one
// in backquotes, with DIR for the dump, since only here is the user's own path known.

// wrongArgument means that an argument is of another kind than the command takes, such as a path for a pass.
const wrongArgument diag.Code = "wrong-argument"

// asArgument keeps a path from being read as a flag.
func asArgument(path string) string {
	if path != "-" && strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// completed puts the dump's path, and the user's -m, in place of DIR in each command of a message.
func (c *call) completed(message string) string {
	dumps := c.session.Dumps()
	if len(dumps) == 0 || !strings.Contains(message, "`xladump ") {
		return message
	}
	return regexp.MustCompile("`xladump [^`]*`").ReplaceAllStringFunc(message, func(quoted string) string {
		words := strings.Fields(strings.Trim(quoted, "`"))
		if len(words) == 2 && words[1] != "DIR" && !strings.HasPrefix(words[1], "-") {
			words = append(words, "DIR")
		}
		at := slices.Index(words, "DIR")
		if at < 0 {
			return quoted
		}
		words[at] = escape.Shell(asArgument(dumps[0].Path))
		if _, err := dumps[0].Select(c.module); err == nil && c.module != "" && c.module != dump.All && words[1] != "ls" && !slices.Contains(words, "-m") {
			words = append(words, "-m", escape.Shell(c.module))
		}
		return "`" + strings.Join(words, " ") + "`"
	})
}

// explained returns an error with its advice, ending in a command to run next. That goes by its code and the hints
// for it, and never by its message, which has the user's own paths and names in it.
func (c *call) explained(err error) error {
	if err == nil || errors.Is(err, errDifference) || errors.Is(err, syscall.EPIPE) {
		return err
	}
	d := c.advice.On(diag.FromError("", err))
	own, _ := errors.AsType[diag.Diagnostic](err)
	switch {
	case d.Code == dump.NoDump, errors.Is(err, dump.ErrOtherForm):
		d = d.WithHint("`xladump capture --help` shows how to get a dump with no flags")
	case strings.Contains(own.Hint+c.advice[d.Code], "xladump "):
	case len(c.session.Dumps()) > 0:
		d = d.WithHint("`xladump ls DIR` shows what the dump has")
	default:
		d = d.WithHint("See `" + c.command.CommandPath() + " --help`")
	}
	return errors.New(c.completed(d.Error()))
}
