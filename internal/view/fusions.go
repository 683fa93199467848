package view

import (
	"cmp"
	"fmt"
	"strings"

	"xladump/internal/analysis/fusion"
	"xladump/internal/hlo"
	"xladump/internal/support/phrase"
)

// Fusions shows what was fused, what was not, and what is computed twice.
func (w *Writer) Fusions(r *fusion.Report) {
	w.title(moduleTitle(r.Identity), plain(": %s with %s at: %s", phrase.Plural(r.Counts.Fusions, "fusion"), phrase.Plural(r.Fused, "instruction"), r.At))
	if w.Page {
		w.fusionsAtAGlance(r)
	}
	if len(r.Fusions) > 0 {
		w.fused(r)
	}
	if len(r.Unfused) > 0 {
		w.unfused(r)
	}
	if len(r.Apart) > 0 {
		w.apart(r)
	}
	if len(r.Duplicated) > 0 {
		w.duplicates(r)
	} else if len(r.Fusions) > 0 {
		w.Gap()
		w.line(words("No fusion repeats another's work, constants and broadcasts aside."))
	}
	w.Notes(r.Notes)
}

func (w *Writer) fused(r *fusion.Report) {
	type row = fusion.Fusion
	w.heading("Fusions, by the bytes that they read and write in one run of the program")
	w.table(tabulate(r.Fusions,
		right("moved", func(f row) Text {
			if f.Nested {
				return dim("nested")
			}
			return figure(f.Moved, volume)
		}),
		shares(func(f row) float64 { return f.Moved }, r.Bytes),
		amounts("runs", func(f row) float64 { return f.Executions }, quantity),
		left("name", func(f row) Text { return instruction(f.Name) }),
		left("kind", func(f row) Text { return words(f.Kind) }).when(w.Page),
		amounts("instructions", func(f row) int { return f.Instructions }, number).when(w.Page),
		left("main operations", func(f row) Text { return words(mainOperations(f)) }),
		left("source", func(f row) Text { return code(firstOf(f.Sources)) }),
	))
	w.omitted("  ", r.Counts.Fusions-len(r.Fusions), "fusions")
}

func (w *Writer) unfused(r *fusion.Report) {
	type row = fusion.Operation
	moved := func(o row) float64 { return o.Moved }
	w.heading("Not fused")
	w.table(tabulate(r.Unfused,
		amounts("moved", moved, volume),
		shares(moved, r.Bytes),
		amounts("runs", func(o row) float64 { return o.Executions }, quantity),
		left("name", func(o row) Text { return instruction(o.Name) }),
		left("operation", func(o row) Text { return words(cmp.Or(o.Target, o.Opcode)) }),
		left("shape", func(o row) Text { return code(briefShape(o.Shape)) }),
		left("source", func(o row) Text { return code(o.Source) }),
	))
	w.omitted("  ", r.Counts.Unfused-len(r.Unfused), "operations")
}

func (w *Writer) apart(r *fusion.Report) {
	type row = fusion.Apart
	w.heading("Not fused into their users, and XLA's reason")
	w.table(tabulate(r.Apart,
		amounts("written", func(a row) float64 { return a.Written }, volume),
		left("name", func(a row) Text { return instruction(a.Name) }),
		left("source", func(a row) Text { return code(a.Source) }),
		left("reason", func(a row) Text {
			if a.FusedSeconds == nil {
				return words(a.Reason)
			}
			return plain("%s: %s against %s", a.Reason, elapsed(*a.FusedSeconds), elapsed(*a.UnfusedSeconds))
		}),
	))
	w.omitted("  ", r.Counts.Apart-len(r.Apart), "kernels")
}

func mainOperations(f fusion.Fusion) string {
	var operations []string
	for _, o := range f.Operations[:min(len(f.Operations), 3)] {
		operations = append(operations, strings.TrimSuffix(fmt.Sprintf("%s×%d", o.Opcode, o.Count), "×1"))
	}
	return all(operations)
}

// firstOf returns "a.py:1 +2" for three lines.
func firstOf(lines []string) string {
	if len(lines) < 2 {
		return all(lines)
	}
	return fmt.Sprintf("%s +%d", lines[0], len(lines)-1)
}

// briefShape counts the arrays of a tuple after its first, as there can be hundreds.
func briefShape(shape string) string {
	arrays := hlo.Shape(shape).Arrays()
	if len(arrays) < 2 {
		return shape
	}
	return fmt.Sprintf("(%s, +%d)", arrays[0], len(arrays)-1)
}

func (w *Writer) duplicates(r *fusion.Report) {
	w.heading("Computed in more than one fusion: %s, in %s", phrase.Plural(r.Counts.Duplicated, "value"), phrase.Plural(r.Copies, "extra instruction"))
	type row = fusion.DuplicatedLine
	w.table(tabulate(r.DuplicatedLines,
		amounts("again", func(l row) float64 { return l.Bytes }, volume),
		amounts("values", func(l row) int { return l.Values }, number),
		amounts("copies", func(l row) int { return l.MostCopies }, number),
		left("source", func(l row) Text { return code(cmp.Or(l.Source, "-")) }),
		left("operations", func(l row) Text { return yellow("%s", some(l.Opcodes, 3)) }),
		left("such as", func(l row) Text { return instruction(l.Example).in(Dim) }),
	))
	w.omitted("  ", r.Counts.DuplicatedLines-len(r.DuplicatedLines), "lines")
}
