package source

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"xladump/internal/hlo"
)

// Index is what all snapshots of a compilation share: the names of its files, its
// frames, and its input. It is not safe for concurrent use, and nor are its maps.
type Index struct {
	input      *Map        // nil if the input is not at hand
	operations *operations // the heavy ones of the input
	byOpcode   map[hlo.Op]*operations
	files      map[string]bool
	endings    map[string]int // how many files have each ending of a path
	frames     map[call]*Frame
	joined     map[[2]*Frame]*Frame
	callGraph  func() *callGraph

	latest *readings
}

// readings is what is known of metadata. The same text means the same in snapshots with the same frame tables.
type readings struct {
	tables  string
	records map[string]*record // by the metadata's text, which many instructions share
	stacks  map[int]*Frame     // by the id of the innermost frame
}

type call struct {
	caller *Frame
	at     hlo.Location
}

// NewIndex returns the index of a compilation. Its input may be nil.
func NewIndex(input *hlo.Module) *Index {
	if input == nil {
		return &Index{}
	}
	x := indexFiles(input)
	x.input = newMap(x, input)
	x.operations = x.input.listOperations(x.input.heavyWork())
	x.byOpcode = map[hlo.Op]*operations{}
	return x
}

// Map returns the places of a snapshot's instructions.
func (x *Index) Map(m *hlo.Module) *Map {
	switch {
	case x.input == nil:
		return newMap(indexFiles(m), m)
	case x.input.m == m:
		return x.input
	}
	return newMap(x, m)
}

// Alone returns the places of a module that has no input to go by.
func Alone(m *hlo.Module) *Map { return NewIndex(nil).Map(m) }

// Lines returns a function that names the line of an instruction in any snapshot, for a caller
// that looks at one or two at a time. It asks for the index only once a line is wanted.
func Lines(index func() *Index) func(hlo.Instr) string {
	var recent []*Map
	return func(in hlo.Instr) string {
		at := slices.IndexFunc(recent, func(x *Map) bool { return x.m == in.Module() })
		if at < 0 {
			recent = append([]*Map{index().Map(in.Module())}, recent[:min(len(recent), 1)]...)
			at = 0
		}
		return recent[at].Line(in).String()
	}
}

func (x *Index) readingsFor(m *hlo.Module) *readings {
	if x.latest == nil || x.latest.tables != m.FrameTables() {
		x.latest = &readings{strings.Clone(m.FrameTables()), map[string]*record{}, map[int]*Frame{}}
	}
	return x.latest
}

// indexFiles returns an index that knows the files in a module's metadata.
func indexFiles(m *hlo.Module) *Index {
	x := &Index{files: map[string]bool{}, endings: map[string]int{}, frames: map[call]*Frame{}, joined: map[[2]*Frame]*Frame{}}
	x.callGraph = sync.OnceValue(func() *callGraph { return readCallGraph(m) })
	for file := range m.Files() {
		if x.files[file] || (hlo.Location{File: file}).Owner() == hlo.Framework {
			continue
		}
		x.files[file] = true
		for ending := range endingsOf(file) {
			x.endings[ending]++
		}
	}
	return x
}

// endingsOf yields c.py, b/c.py and a/b/c.py for the last of these.
func endingsOf(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(path); end >= 0; {
			end = strings.LastIndexAny(path[:end], `/\`)
			if !yield(path[end+1:]) {
				return
			}
		}
	}
}

// Name returns FILE:LINE, with the shortest end of the file's path that no other file of the module shares.
func (x *Index) Name(at hlo.Location) string {
	itself := 0
	if x.files[at.File] {
		itself = 1
	}
	file := at.File
	for ending := range endingsOf(at.File) {
		if x.endings[ending] == itself {
			file = ending
			break
		}
	}
	return file + ":" + strconv.Itoa(at.Line)
}

// push returns the frame for a line that is called from a frame, or from nowhere.
func (x *Index) push(caller *Frame, at hlo.Location) *Frame {
	if f := x.frames[call{caller, at}]; f != nil {
		return f
	}
	if earlier := beforeRepeat(caller, at); earlier != nil {
		x.frames[call{caller, at}] = earlier
		return earlier
	}
	// The clones keep a frame from holding the text of its snapshot in memory.
	at.File = strings.Clone(at.File)
	at.Function = strings.Clone(at.Function)
	f := &Frame{Location: at, Name: x.Name(at), caller: caller, isUsers: at.Owner() == hlo.User}
	f.outermost = f
	f.shown = f
	if caller == nil {
		f.lacksCallers = at.Function != "" && at.Function != topLevel && x.callGraph().reachesStart
	} else {
		f.outermost = caller.outermost
		if caller.isUsers && !f.isUsers {
			f.shown = caller.shown
			f.isUsers = true
		}
	}
	x.frames[call{caller, at}] = f
	return f
}

// beforeRepeat returns the end of a run of frames that a new one would complete a second time, as in
// f > g > f > g, or nil. Each inlining puts the call's stack before the callee's, which has much of it already.
func beforeRepeat(caller *Frame, at hlo.Location) *Frame {
	for end := caller; end != nil; end = end.caller {
		if end.Location != at {
			continue
		}
		first := end.caller
		second := caller
		for second != end && first != nil && first.Location == second.Location {
			first = first.caller
			second = second.caller
		}
		if second == end {
			return end
		}
	}
	return nil
}

// join completes a stack with that of the call or loop around it. JAX traces a jitted
// function or a loop's body by itself, so the stacks inside may begin at that function.
func (x *Index) join(outer, inner *Frame) *Frame {
	// A frame with no function is from a version that prints one frame alone, which is no stack.
	if outer == nil || inner == nil || inner.Function == "" || outer.outermost == inner.outermost {
		return inner
	}
	key := [2]*Frame{outer, inner}
	if whole := x.joined[key]; whole != nil {
		return whole
	}
	whole := outer
	for f := outer; f != nil; f = f.caller {
		if f.Location == inner.outermost.Location {
			whole = f // the two overlap from here on
		}
	}
	for _, f := range inner.chain() {
		whole = x.push(whole, f.Location)
	}
	x.joined[key] = whole
	return whole
}
