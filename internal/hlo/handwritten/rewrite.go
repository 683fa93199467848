// Package handwritten turns HLO as people write and paste it into the text that
// XLA would print for it, which is the only kind that package hlo parses.
//
// XLA's grammar ignores line ends, lets operands and computations be written in
// place, infers shapes, and has defaults for the entry, layouts and many
// attributes. [Rewrite] reads that grammar, spells
// out or drops each default as XLA's printer does, and prints an instruction to
// a line. It is no verifier: it takes any opcode and any attribute.
//
// Instructions that stand in no computation become a scheduled module, with a parameter for each
// operand that has a shape and no definition. One with no name is named after its opcode. With no
// ROOT, the last instruction is the root. A shape that XLA would not infer is an error.
//
// Spacing inside values, literals, device lists and the short form of
// asynchronous operations are left alone, since dumps vary in those too.
package handwritten

import (
	"strconv"
	"strings"
)

// Text is a module in two spellings.
type Text struct {
	Written string // without the fence, prefixes or quotes that it was pasted with
	Printed string // in XLA's form
}

// Rewrite brings a module to XLA's form. With whole, it must have the header
// and the ENTRY that XLA always prints, as otherwise a part of it is lost.
func Rewrite(text string, whole bool) (Text, *Error) {
	written, after := unpaste(text)
	if Buried(after) != "" {
		return Text{}, &Error{Cause: severalModules}
	}
	r := reader{cursor: cursor{text: written}, byName: map[string]*computation{}, shardings: map[string]string{}, suffix: ".anon"}
	r.budget = maxGrowth * max(len(written), 1<<16)
	if hole := strings.IndexByte(strings.TrimRight(written, "\x00"), 0); hole >= 0 && begins(written) {
		r.failAt(hole, "a zero byte stands in the text, so a part of the file is damaged")
	}
	for strings.Contains(written, r.suffix) {
		r.suffix += r.suffix
	}
	printed := r.module(whole)
	if r.err != nil {
		return Text{}, r.err
	}
	return Text{written, printed}, nil
}

// maxGrowth is how many times longer than a text the shapes inferred for it may be.
const maxGrowth = 100

const severalModules = "a second module begins; a file must hold one module"

// reader reads one module.
type reader struct {
	cursor
	finished  []*computation
	byName    map[string]*computation
	suffix    string // occurs nowhere in the text, so it makes new names
	unnamed   int
	shardings map[string]string // from their written to their printed form
	budget    int               // how many more bytes of shapes may be printed
}

func (r *reader) newName(stem string) string {
	r.unnamed++
	return stem + r.suffix + "." + strconv.Itoa(r.unnamed)
}

func (r *reader) module(whole bool) string {
	var h header
	r.peek()
	switch {
	case r.done():
		r.failWhole("the file is empty")
		return ""
	case r.keyword("HloModule"):
		h = r.header()
	case whole || !r.atComputationHead() && !r.atInstruction() && !r.atUnnamedInstruction():
		r.failWhole(notHLO(r.text))
		return ""
	}
	var entry *computation
	if h.name == "" && (r.atInstruction() || r.atUnnamedInstruction()) {
		entry = r.looseInstructions()
		h = header{name: entry.name, attrs: attributes{{"is_scheduled", "true"}}}
	} else {
		// Only XLA prints stack-frame tables, so a text that has them and no ENTRY was cut.
		entry = r.computations(whole || h.tables != "", h.signature())
	}
	if r.err != nil {
		return ""
	}
	if h.name == "" {
		h.name = "module_" + entry.name
	}
	h.complete(entry)
	var b strings.Builder
	h.print(&b)
	for _, c := range r.finished {
		c.print(&b)
	}
	return b.String()
}

func (r *reader) failWhole(cause string) {
	if r.err == nil {
		r.err = &Error{Cause: cause}
	}
}

func notHLO(text string) string {
	if where := Buried(text); where != "" {
		return "not HLO text alone: " + where
	}
	return "not HLO text: it does not begin with HloModule, a computation or an instruction"
}

// computations reads the rest of the module and returns its entry, which is the
// last computation if none is marked and that one fits the header.
func (r *reader) computations(needsMark bool, declared *shape) *computation {
	var entry, last *computation
	for r.peek(); !r.done(); r.peek() {
		start := r.pos
		if r.keyword("HloModule") {
			r.failAt(start, severalModules)
		}
		last = r.computation()
		if last.isEntry && entry != nil {
			r.failAt(start, "a second computation is marked ENTRY; a file must hold one module")
		}
		if last.isEntry {
			entry = last
		}
	}
	if entry != nil || r.err != nil {
		return entry
	}
	if last == nil || needsMark || declared != nil && !declared.sameSizes(last.signature()) {
		r.err = &Error{Cause: "the text ends before the ENTRY computation", Truncated: true}
		return nil
	}
	last.isEntry = true
	return last
}
