// Package locate reads the words by which a user names a place in a compilation, and says why one is not there.
package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/history"
	"xladump/internal/pipeline"
	"xladump/internal/snapshot"
	"xladump/internal/support/nearest"
)

// Point finds a snapshot: "input", "result", a step's number, or ID:STEP. It
// returns false for any other kind of word, and an error for a step that is not there.
func Point(o *history.Outline, word string) (p history.Point, ok bool, err error) {
	switch word {
	case "input":
		return history.Input, true, nil
	case "result":
		return o.End(), true, nil
	}
	idText, stepText, hasID := strings.Cut(word, ":")
	if !hasID {
		idText = "0"
		stepText = word
	}
	id, idErr := strconv.ParseUint(idText, 10, 63)
	step, stepErr := strconv.ParseUint(stepText, 10, 63)
	if idErr != nil || stepErr != nil {
		return 0, false, nil
	}
	for i, s := range slices.Backward(o.Steps) {
		if s.File.Step == int(step) && (!hasID || s.File.ID == int(id)) {
			return history.Point(i), true, nil
		}
	}
	if len(o.Steps) == 0 {
		return 0, true, noSteps(o)
	}
	return 0, true, diag.Warnf(NoSuchStep, "module %s has no step %s; its steps are %s to %s", o.Selector, word, o.Number(0), o.Number(o.End()-1)).
		WithHint("`xladump passes DIR` lists them")
}

func noSteps(o *history.Outline) error {
	switch {
	case !o.HasHistory():
		missing := history.Input
		if o.Files.Result == nil {
			missing = o.End()
		}
		return diag.Warnf(history.NoPassFiles, "module %s has no per-pass files: %v", o.Selector, o.Explain(missing, snapshot.ErrMissing)).
			WithHint("`xladump show " + o.Describe(o.Latest()) + " DIR` prints what there is")
	case o.StoppedEarly():
		return diag.Warnf(history.NoPassFiles, "module %s has no per-pass files, only its input. %s", o.Selector, dump.CaptureAdvice).
			WithHint("`xladump show input DIR` prints that")
	}
	return diag.Warnf(history.NoPassFiles, "module %s has no per-pass files, only its input and its result. %s", o.Selector, dump.CaptureAdvice).
		WithHint("`xladump diff input..result DIR` compares the two")
}

// QuietError is the answer for a pass that ran and has no file, as it reported no change.
type QuietError struct {
	Pass string
	Hint string // passes of a like name
}

func (e *QuietError) Error() string {
	return e.Pass + " ran and reported no change, so this dump has no snapshot after it; --xla_dump_hlo_pass_re=.+ dumps every pass" + e.Hint
}

// The diagnostics for a word that names no run.
const (
	// NoSuchPass means that no pass or pipeline of this name ran in the module.
	NoSuchPass diag.Code = "no-such-pass"
	// NoSuchStep means that the module has no such step, or that the range of steps is empty.
	NoSuchStep diag.Code = "no-such-step"
	// NoSuchRun means that the pass did not run that many times.
	NoSuchRun diag.Code = "no-such-run"
	// PassUnfinished means that the compilation stopped in this pass, so there is no snapshot after it.
	PassUnfinished diag.Code = "pass-unfinished"
)

// splitWord reads PIPELINE/PASS.
func splitWord(o *history.Outline, word string) (parent, name string) {
	slash := strings.LastIndexByte(word, '/')
	if slash < 0 || slices.Contains(o.Names(), filename.Spell(word)) {
		return "", word
	}
	return word[strings.LastIndexByte(word[:slash], '/')+1 : slash], word[slash+1:]
}

// Runs returns the runs that a user's word names: a pass, a pipeline,
// pipeline/pass, a step, or a range FIRST..LAST of steps. Unless nth is 0, it
// returns only that run, counting from 1.
func Runs(o *history.Outline, word string, nth int) ([]history.Run, error) {
	runs, err := all(o, word)
	switch {
	case err != nil || nth == 0:
		return runs, err
	case nth < 0 || nth > len(runs):
		return nil, diag.Warnf(NoSuchRun, "there is no run %d: this dump has runs 1 to %d of %s", nth, len(runs), word).
			WithHint("`xladump passes DIR` lists them")
	}
	return runs[nth-1 : nth], nil
}

func all(o *history.Outline, word string) ([]history.Run, error) {
	switch p, ok, err := Point(o, word); {
	case err != nil:
		return nil, err
	case ok && p == history.Input:
		return nil, diag.Warnf(NoSuchStep, "nothing comes before the input").
			WithHint("Give a step or a range, as in `xladump diff input..result DIR`")
	case ok:
		return []history.Run{o.RunAt(p)}, nil
	}
	if run, ok, err := findRange(o, word); ok {
		return []history.Run{run}, err
	}
	parent, name := splitWord(o, word)
	if runs := o.Runs(parent, name); len(runs) > 0 {
		return runs, nil
	}
	return nil, explainAbsence(o, word, parent, name)
}

// findRange reads FIRST..LAST or FIRST-LAST, which covers what those steps and all between them did.
func findRange(o *history.Outline, word string) (run history.Run, ok bool, err error) {
	firstText, lastText, ok := strings.Cut(word, "..")
	if !ok {
		firstText, lastText, _ = strings.Cut(word, "-")
	}
	first, firstOK, firstErr := Point(o, firstText)
	last, lastOK, lastErr := Point(o, lastText)
	if err := cmp.Or(firstErr, lastErr); !firstOK || !lastOK || err != nil {
		return history.Run{}, firstOK && lastOK, err
	}
	if last < first || last == history.Input {
		return history.Run{}, true, diag.Warnf(NoSuchStep, "the range %s is empty; give the earlier step first", word).
			WithHint("`xladump passes DIR` lists the steps")
	}
	run = history.Run{Title: "steps " + word, Number: 1, From: history.Input, To: last, Step: o.RunAt(last).Step}
	if first > history.Input {
		start := o.RunAt(first)
		run.From = start.From
		run.Problem = start.Problem
	}
	if o.Mixed {
		run.Problem = pipeline.MixedRuns
	}
	return run, true, nil
}

// explainAbsence tells apart a pass that changed nothing, one that this dump cannot show, and a wrong name.
func explainAbsence(o *history.Outline, word, parent, name string) error {
	if input, ok := Unfinished(o, word); ok {
		return WarnUnfinished(o, word, input)
	}
	here := o.Names()
	known := len(o.Catalogue.Find(name, o.Backend)) > 0
	announced := len(o.Announced(parent, name)) > 0
	switch {
	case announced && o.OnlyChanges && seemsWhole(o) && !o.IsDisabled(name) && !o.StoppedEarly():
		others := slices.DeleteFunc(here, func(other string) bool {
			return !slices.ContainsFunc(o.Runs("", other), func(r history.Run) bool { return !r.IsPipeline })
		})
		if hint := nearest.Hint(name, others); hint != "" {
			return &QuietError{word, "." + hint}
		}
		return &QuietError{Pass: word}
	case o.IsDisabled(name) && (known || announced):
		return diag.Warnf(NoSuchPass, "%s has no snapshot in module %s: it was disabled with --xla_disable_hlo_passes", word, o.Selector).
			WithHint("`xladump tree DIR` shows what ran")
	case parent != "" && (slices.Contains(here, filename.Spell(name)) && o.Coverage == pipeline.All || !slices.Contains(here, filename.Spell(parent))):
		return diag.Warnf(NoSuchPass, "module %s has no %s in a pipeline %s.%s", o.Selector, name, parent, nearest.Hint(parent, here)).
			WithHint("`xladump passes DIR` shows where each pass ran")
	case len(o.Steps) == 0 && known:
		return fmt.Errorf("this dump cannot show %s: %w", word, noSteps(o))
	case announced || known && o.Coverage != pipeline.All:
		return diag.Warnf(history.NoPassFiles, "this dump cannot show %s: it has no file after it, and its coverage is %q, so the pass %s", word, o.Coverage, whyUnseen(o)).
			WithHint("Dump again with --xla_dump_hlo_pass_re=.+ to see it. `xladump passes DIR` lists what is here")
	case known && o.StoppedEarly():
		return diag.Warnf(NoSuchPass, "%s has not run in module %s: %s", word, o.Selector, o.Stopped.Where).
			WithHint("`xladump tree DIR` shows what ran")
	case known:
		return diag.Warnf(NoSuchPass, "%s is a %s pass, but it did not run in module %s, which has a file for every pass.%s", word, o.Backend, o.Selector, nearest.Hint(name, here)).
			WithHint("`xladump vocab DIR` lists those that ran")
	}
	hint := cmp.Or(nearest.Hint(name, here), nearest.Hint(name, o.Catalogue.Names(o.Backend)))
	if backends := o.Catalogue.Backends(name); len(backends) > 0 {
		hint = " It has been seen only on " + strings.Join(backends, " and ") + "." + hint
	}
	if len(o.Steps) == 0 {
		return fmt.Errorf("no pass or pipeline %q is known.%s Also, %w", word, hint, noSteps(o))
	}
	return diag.Warnf(NoSuchPass, "module %s has no pass or pipeline %q.%s", o.Selector, word, hint).
		WithHint("`xladump vocab DIR` lists the names")
}

func whyUnseen(o *history.Outline) string {
	if o.Coverage == pipeline.Changed {
		return "either reported no change or did not run"
	}
	return "may have run without being dumped"
}

// seemsWhole reports whether the names show one run with no file missing.
func seemsWhole(o *history.Outline) bool {
	return !o.Mixed && o.Tree.ResultProblem == "" && !slices.ContainsFunc(o.Steps, func(s history.Step) bool { return s.Problem != "" })
}
