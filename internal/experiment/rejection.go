package experiment

import (
	"regexp"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/format/xlaflags"
)

// RejectedFlag means that XLA does not know a flag, a value or a pass that was to be tried, or the flag only controls the dump.
const RejectedFlag diag.Code = "rejected-flag"

// canTry refuses flags that would never reach a timed run, or with which XLA aborts.
func (r *runner) canTry(flags xlaflags.CommandLine) error {
	for _, word := range flags {
		if xlaflags.SteersDump(strings.TrimLeft(word, "-")) {
			return diag.Warnf(RejectedFlag, "%s steers the dump, and timed runs dump nothing", word).WithHint("Take it out")
		}
	}
	all := r.flags.Followed(flags).Flags()
	if len(all[xlaflags.Disable]) > 0 && len(all[xlaflags.EnableOnly]) > 0 {
		return diag.Errorf(ConflictingFlag, "XLA aborts if it is given both --%s and --%s", xlaflags.Disable, xlaflags.EnableOnly)
	}
	return nil
}

// refusals are the words in which XLA refuses a flag or its value, the most telling first.
func refusals() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(Unknown flags? in XLA_FLAGS: .*)`),
		regexp.MustCompile(`(Couldn't interpret value .* for flag \w+)`),
		regexp.MustCompile(`(Illegal value for --\w+.*)`),
		regexp.MustCompile(`(Flag parsing failed.*)`),
	}
}

func refused(words string) diag.Diagnostic {
	return diag.Warnf(RejectedFlag, "XLA refuses the flags: %s", shorten(words)).WithHint("Check the spelling, and that this version of XLA has it")
}

// rejection returns an error if a run's output has XLA's refusal of a flag or of its value.
func rejection(e *Execution) error {
	for _, refusal := range refusals() {
		seen, err := readOutput(e.Output, refusal)
		if err != nil {
			return err
		}
		if seen.matches > 0 {
			return refused(seen.lastMatch[1]).WithHint("The run's output is in " + e.Output)
		}
	}
	return nil
}
