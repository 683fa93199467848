package view

import (
	"fmt"
	"path/filepath"
	"strings"

	"xladump/internal/experiment"
	"xladump/internal/experiment/reduce"
	"xladump/internal/experiment/replay"
	"xladump/internal/support/escape"
	"xladump/internal/support/phrase"
)

// ReduceStep says, as progress, what the latest replays achieved.
func (w *Writer) ReduceStep(p reduce.Progress) {
	left := ""
	if p.Instructions > 0 {
		left = phrase.Plural(p.Instructions, "instruction")
	}
	w.line(dim("replay %-4d %18s  ", p.Runs, left), words(p.Step))
}

// Reduction says whose fault it is, where it lies, and what the reproducer holds.
func (w *Writer) Reduction(r *experiment.Reduction) {
	w.Gap()
	switch r.Outcome {
	case reduce.NotReproduced:
		w.notReproduced(r)
	case reduce.OwnNaN:
		w.ownNaN(r)
	case reduce.Reduced:
		w.compilerFault(r)
	}
	w.Notes(r.Notes)
}

func (w *Writer) notReproduced(r *experiment.Reduction) {
	w.line(red("Not reproduced"))
	w.paragraph("", plain("No replay showed a fault of XLA's, or a NaN that the program makes. They covered %s of the %s, in %s of the %s.",
		number(r.CallsReplayed), phrase.Plural(r.Calls, "call"), number(r.ModulesReplayed), phrase.Plural(r.Modules, "module")))
	if r.Exit.Failed() {
		w.paragraph("", plain("The command %s. If XLA may still be the cause, this reruns the whole command without each pass:", r.Exit))
		w.line(cyan("  xladump bisect -- COMMAND"))
	}
}

func (w *Writer) compilerFault(r *experiment.Reduction) {
	what := map[reduce.Symptom]string{
		reduce.WrongValue:   "gives wrong values",
		reduce.NaN:          "gives NaN where the reference has numbers",
		reduce.Crash:        "crashes while it runs",
		reduce.CompileError: "fails to compile",
	}[r.Symptom]
	whose := "XLA's fault"
	switch {
	case r.Cure == nil:
		whose = "Inside XLA" // it may be refusing what it was never meant to do
	case r.Cure.TakeOut:
		whose = "Your XLA flags bring it on"
	}
	w.line(red("%s: ", whose), bold("%s %s%s", r.Module, what, inCall(r.Report)))
	w.Gap()
	w.faultyInstruction(r.Culprit)
	if m := r.Mismatch; m != nil {
		w.fact("Values", plain("%s of %s are wrong in the reproducer:%s it expects %s and gets %s", number(m.Wrong), number(m.Elements), atIndex(m.Index), m.Expected, m.Got))
	}
	if r.Error != "" {
		w.fact("Error", words(r.Error))
	}
	w.fact("Cure", cureOf(r.Cure))
	w.Gap()
	w.line(bold("Reduced from %s instructions to %s", count(r.InstructionsBefore), count(r.InstructionsAfter)), plain(", in %s", phrase.Plural(r.Runs, "replay")))
	script := w.reproducer(r)
	w.line(cyan("  %s", filepath.Join(string(r.Folder), replay.ReportFile)), dim("  # the text for a bug report"))
	if r.Cure == nil {
		w.suggestions(suggestion{[]string{"bisect", "--", "python", script}, "which pass to disable"})
	}
	w.ownData(r.OwnData)
}

func cureOf(c *reduce.Cure) Text {
	if c == nil {
		return plain("none is known, as it fails with optimisations off too")
	}
	text := plain("add %s to XLA_FLAGS", escape.Shell(c.Flags))
	if c.TakeOut {
		text = plain("take out %s", escape.Shell(c.Flags))
	}
	if !c.CuresModule {
		text = join(text, plain(". That cures the reproducer, but was not seen to cure the whole module"))
	}
	return text
}

func (w *Writer) ownNaN(r *experiment.Reduction) {
	w.line(red("The program's own NaN: "), bold("%s makes it%s, with optimisations off too", r.Module, inCall(r.Report)))
	if r.OnAKnifeEdge {
		w.paragraph("", plain("It hangs on rounding: with optimisations off, it comes once values move by one unit in the last place."))
	}
	w.Gap()
	w.faultyInstruction(r.Culprit)
	if c := r.Culprit; c != nil {
		if len(c.Index) > 0 {
			w.fact("First NaN", plain("at %v", c.Index))
		}
		for _, input := range c.Inputs {
			w.fact("Input", nanInput(input))
		}
	}
	w.Gap()
	w.line(plain("That instruction and its inputs are in %s", r.Folder))
	w.reproducer(r)
	w.ownData(r.OwnData)
}

func inCall(r *reduce.Report) string {
	if r.Call <= 0 {
		return ""
	}
	return fmt.Sprintf(" in call %d", r.Call)
}

func atIndex(index []int64) string {
	if len(index) == 0 {
		return ""
	}
	return fmt.Sprintf(" at %v", index)
}

func (w *Writer) fact(label string, text Text) { w.hanging(dim("  %-11s", label), text) }

func (w *Writer) faultyInstruction(c *reduce.Culprit) {
	if c == nil {
		return
	}
	w.fact("Culprit", placed(c))
	if len(c.Stack) > 1 {
		w.fact("Stack", words(strings.Join(c.Stack, " > ")))
	}
	if c.Phase == "backward" {
		w.fact("Phase", plain("backward: it is part of that line's gradient"))
	}
	var turns []string
	for _, turn := range c.Turns {
		turns = append(turns, fmt.Sprintf("turn %s", number(turn)))
	}
	if len(turns) > 0 {
		w.fact("In a loop", plain("%s, counted from 1", strings.Join(turns, ", and in that ")))
	}
}

func placed(c *reduce.Culprit) Text {
	text := join(bold("%s", c.Opcode), plain(" (%%%s, %s)", c.Name, c.Shape))
	if c.Source == "" {
		return text
	}
	return join(text, plain(" at "), bold("%s", c.Source))
}

func nanInput(in reduce.Input) Text {
	text := words(in.What)
	if in.Source != "" {
		text = join(text, plain(" at %s", in.Source))
	}
	text = join(text, plain(", %s", in.Shape))
	if in.Value != "" {
		text = join(text, plain(", is "), bold("%s", in.Value))
	}
	switch {
	case in.Least != in.Greatest && in.Value != "":
		text = join(text, plain(" there, and runs from %s to %s", in.Least, in.Greatest))
	case in.Value == "" && in.Least != "":
		text = join(text, plain(", runs from %s to %s", in.Least, in.Greatest))
	}
	if in.Infinity != nil {
		text = join(text, plain(". Its infinity comes from "), placed(in.Infinity))
	}
	return text
}

func (w *Writer) reproducer(r *experiment.Reduction) (script string) {
	script = asArgument(filepath.Join(string(r.Folder), replay.ScriptFile))
	w.line(cyan("  %s", escape.Shell("python", script)), dim("  # fails while the fault is there"))
	return script
}

func (w *Writer) ownData(names []string) {
	if len(names) == 0 {
		w.paragraph("", plain("Its arguments are made up, so it holds none of your data."))
		return
	}
	w.paragraph("", yellow("It holds your data, in %s. Look before you share it.", some(names, 6)))
}
