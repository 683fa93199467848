package rules

import (
	"slices"

	"xladump/internal/dump"
	"xladump/internal/filename"
)

// The findings on a compilation that has no executable.
const (
	// Crash is one that XLA could not finish.
	Crash Code = "crash"
	// Unfinished is one whose files end early, with nothing that shows a failure.
	Unfinished Code = "unfinished"
)

func crashRule() Rule {
	return Rule{
		Code: Crash, Topic: "crashes", urgency: crashed, inModule: crash,
		Looks: "A compilation that the log shows to have failed, or that XLA began and that has no result. Without XLA's error, it may also have been killed, or still be running.",
		Why:   "The program never ran.",
		Fix:   "`xladump bisect` finds a pass to disable as a way around it. For a JAX program, `xladump reduce` finds the line and writes a small reproducer.",
	}
}

func unfinishedRule() Rule {
	return Rule{
		Code: Unfinished, Topic: "dumps that end early", inModule: unfinished,
		Looks: "A module with no result, where nothing shows that one was due: a tool ran some of XLA's passes by itself, or the folder has only the inputs of several modules. It is always minor.",
		Why:   "What is said of the module is not about the program that runs.",
		Fix:   "Keep all of the dump's files. If the run did fail, keep its stderr too, as xla.log in the dump.",
	}
}

func crash(c *Compilation) []Finding {
	if c.Stopped == nil || !c.resultWasDue() {
		return nil
	}
	f := Finding{Message: capitalised(c.Stopped.String()), Evidence: Evidence{Question: Tree}}
	if c.Stopped.Error == "" {
		f.Fix = "No error of XLA's is at hand, so it may also have been killed, or still be running. If it failed, `xladump bisect` and `xladump reduce` look for the cause."
	}
	return []Finding{f}
}

func unfinished(c *Compilation) []Finding {
	if c.Stopped == nil || c.resultWasDue() {
		return nil
	}
	end := "its input"
	if len(c.Steps) > 0 {
		end = "step " + c.Describe(c.End()-1)
	}
	return []Finding{{Message: "The module's files end with " + end + ", and nothing shows a failure", Evidence: Evidence{Question: Tree}}}
}

// resultWasDue reports whether a missing result means that the compilation did not end well.
func (c *Compilation) resultWasDue() bool {
	files := c.Files
	if c.Stopped.Narrowed || files.FlagsFile() != nil {
		return true
	}
	// XLA writes before_optimizations as it sets out to make an executable. A tool that only borrows its passes does not.
	if files.Input == nil || files.Input.Kind != filename.Input {
		return false
	}
	// A program that went on to compile more had got past this one, and someone kept only the inputs.
	batch := files.Batch.Compilations
	return len(batch) == 1 || slices.ContainsFunc(batch, func(other *dump.Compilation) bool { return other.Finished() || len(other.Steps) > 0 })
}
