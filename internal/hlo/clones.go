package hlo

import (
	"strings"
	"unicode"
)

// This file reads what XLA leaves behind when it copies or wraps an instruction.

// cutCloneSuffix takes apart a name such as dot.3.clone, dot.3.remat2 or dot.3.clone.1.
// XLA counts the clones of a clone after the suffix, and adds a further number to a name that is taken.
func cutCloneSuffix(name string) (original, suffix string) {
	name = strings.TrimSuffix(strings.TrimRightFunc(name, unicode.IsDigit), ".")
	name = strings.TrimRightFunc(name, unicode.IsDigit)
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return "", ""
	}
	return name[:dot], name[dot+1:]
}

// ClonedFrom returns the name of the instruction that this one's name says it is a copy of, or "".
func (i Instr) ClonedFrom() string {
	switch original, suffix := cutCloneSuffix(i.Name()); suffix {
	case "clone", "remat", "double_buffer_clone", "peeled_double_buffer", "sunk":
		return original
	}
	return ""
}

// RematerializedFrom returns the name of the instruction that XLA's rematerialization made this one from, or "".
// That one is gone if the pass only moved it.
func (i Instr) RematerializedFrom() string {
	var first string
	for original, suffix := cutCloneSuffix(i.Name()); suffix == "remat"; original, suffix = cutCloneSuffix(original) {
		first = original
	}
	return first
}

// Wrapped returns the one instruction of a fusion that holds no other work. It is invalid for anything else.
func (i Instr) Wrapped() Instr {
	body, fused := i.Callee(FusionBody)
	if !fused {
		return Instr{}
	}
	var only Instr
	for in := range i.m.In(body) {
		switch {
		case in.Has(Free):
		case only.Valid():
			return Instr{}
		default:
			only = in
		}
	}
	return only
}

// Kernel returns the outermost fusion around an instruction, or the instruction itself if it is in none.
// A body that several fusions share has no one kernel, so the search ends there, with an instruction that is still fused.
func (i Instr) Kernel() Instr {
	for i.IsFused() {
		calls := i.m.CallsTo(i.Computation())
		if len(calls) != 1 {
			break
		}
		i = calls[0].Caller
	}
	return i
}
