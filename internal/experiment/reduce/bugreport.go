package reduce

import (
	"fmt"
	"strings"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
)

// bugReport returns Markdown to paste into an issue. It names no file or line of the program.
func bugReport(r *Report, on hook.Installation) string {
	const mostInline = 80 // instructions
	var b strings.Builder
	item := func(label, format string, args ...any) {
		text := strings.NewReplacer("`", "'", "\n", " ").Replace(fmt.Sprintf(format, args...))
		fmt.Fprintf(&b, "- %s: `%s`\n", label, text)
	}
	fmt.Fprintf(&b, "# %s\n\n", title(r, on))
	item("Versions", "jax %s, jaxlib %s", on.JAX, on.Jaxlib)
	item("Device", "%s", on.Device)
	if len(r.Repro.Flags) > 0 {
		item("XLA_FLAGS", "%s", r.Repro.Flags)
	}
	if r.Error != "" {
		item("Error", "%s", r.Error)
	}
	if m := r.Mismatch; m != nil {
		item("Wrong values", "%d of %d in result %d", m.Wrong, m.Elements, m.Result)
		item(fmt.Sprintf("Expected at %v", m.Index), "%s", m.Expected)
		item("Got", "%s", m.Got)
		item("The expected values come from", "%s", r.Reference)
	}
	if r.Cure != nil {
		item(map[bool]string{false: "Cured by", true: "Cured by taking out"}[r.Cure.TakeOut], "%s", r.Cure.Flags)
	}
	fmt.Fprintf(&b, "\nTo see it, put %s and %s beside %s, and run `python %[3]s`.\n", replay.ModuleFile, replay.ValuesFile, replay.ScriptFile)
	if r.InstructionsAfter <= mostInline {
		fmt.Fprintf(&b, "\n    %s\n", strings.ReplaceAll(strings.TrimSpace(r.Repro.HLO), "\n", "\n    "))
	}
	return b.String()
}

func title(r *Report, on hook.Installation) string {
	what := map[Symptom]string{WrongValue: "Wrong result", NaN: "NaN", Crash: "Crash", CompileError: "Compilation fails"}[r.Symptom]
	if r.Culprit != nil {
		what += " at " + r.Culprit.Opcode
	}
	if r.Outcome == OwnNaN {
		return what + ", with or without optimisations, so no fault of XLA's"
	}
	return what + " on " + strings.ToUpper(on.Platform)
}
