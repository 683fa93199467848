// Package source says where in the user's program each instruction belongs: its line,
// its call stack, its named scopes and its phase.
//
// A line depends on the snapshot and on the compilation's input, and on nothing else. So
// it needs no per-pass files, and every command arrives at the same one. Most instructions
// have theirs in their metadata. For those that a pass left with none, or with another's,
// infer.go works it out from their neighbours and from what the input has in that place.
package source

import (
	"cmp"
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// Frame is a line of Python, reached by one chain of calls. An [Index] has each such frame once.
type Frame struct {
	hlo.Location
	Name string // as it is shown: layers.py:4, or encoder/layers.py:4

	caller       *Frame
	outermost    *Frame
	shown        *Frame // the innermost frame of the user's from here outwards, or else this one
	isUsers      bool   // whether shown is the user's
	lacksCallers bool   // it is outermost, though other stacks reach back to the program's start
	key          string // of the whole chain, once it was needed
}

// Basis says what a line rests on.
type Basis uint8

// The bases. All but the first are inferred.
const (
	Recorded    Basis = iota // the metadata of the instruction, of what it fuses, or of the call that runs it
	FromInput                // the operation that the input has in its place
	FromOperand              // what it reads
	FromUser                 // what reads it
	FromParent               // the fusion, loop or branch around it
)

// Line is the line that an instruction is put down to, with its callers. The zero value is no line.
type Line struct {
	stack *Frame // the innermost frame that is not the framework's
	Basis Basis
}

// Known reports whether there is a line.
func (l Line) Known() bool { return l.stack != nil }

// Inferred reports whether the line is a conclusion of xladump's, and no record of the compiler's.
func (l Line) Inferred() bool { return l.Basis != Recorded }

// String returns FILE:LINE, or "".
func (l Line) String() string {
	if l.stack == nil {
		return ""
	}
	return l.stack.shown.Name
}

// Location returns the line with its file's whole path.
func (l Line) Location() hlo.Location {
	if l.stack == nil {
		return hlo.Location{}
	}
	return l.stack.shown.Location
}

// Frames returns the frames that are not the framework's own, outermost first.
func (l Line) Frames() []*Frame { return l.stack.chain() }

func (f *Frame) chain() []*Frame {
	var frames []*Frame
	for ; f != nil; f = f.caller {
		frames = append(frames, f)
	}
	slices.Reverse(frames)
	return frames
}

// wholeName returns the names of the chain, with > between them.
func (f *Frame) wholeName() string {
	if f.key == "" {
		var names []string
		for _, frame := range f.chain() {
			names = append(names, frame.Name)
		}
		f.key = strings.Join(names, " > ")
	}
	return f.key
}

// Compare orders lines by file, and then by number.
func Compare(a, b Line) int {
	x := a.Location()
	y := b.Location()
	return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line)
}

// Names returns the known lines as text, in order and each once.
func Names(lines []Line) []string {
	var names []string
	for _, line := range slices.SortedFunc(slices.Values(lines), Compare) {
		if line.Known() {
			names = append(names, line.String())
		}
	}
	return slices.Compact(names)
}

// Inference is the part of a JSON object that says how sure its source is.
type Inference struct {
	SourceInferred  bool `json:"source_inferred,omitzero"`
	SourceOfOperand bool `json:"source_of_operand,omitzero"` // as for a copy
}

// Inference returns how sure the line is.
func (l Line) Inference() Inference { return Inference{l.Inferred(), l.Basis == FromOperand} }
