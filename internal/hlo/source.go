package hlo

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// Location is a line of Python. The zero value is no location.
type Location struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"` // known only from stack-frame tables
}

func (l Location) sameLine(other Location) bool { return l.Line == other.Line && l.File == other.File }

// Owner says whose code a file holds.
type Owner uint8

// The owners.
const (
	Framework Owner = iota // JAX, TensorFlow, PyTorch or Python itself; also no file at all
	Library                // any other installed package, such as Flax or a model
	User
)

// Owner tells from the file's path whose line this is.
func (l Location) Owner() Owner {
	if l.File == "" || l.File == "-" || strings.HasPrefix(l.File, "<frozen ") {
		return Framework
	}
	owner := User
	parent := ""
	for rest := l.File; ; {
		end := strings.IndexAny(rest, `/\`)
		if end < 0 {
			if parent == "bin" && !strings.Contains(rest, ".") {
				return Framework // a launcher, as pip writes for pytest
			}
			return owner
		}
		folder := rest[:end]
		switch {
		case isFramework(parent, folder):
			return Framework
		case holdsPackages(folder):
			owner = Library
		case (parent == "lib" || parent == "lib64") && strings.HasPrefix(folder, "python3"):
			owner = Framework // the standard library, unless site-packages follows
		}
		parent = folder
		rest = rest[end+1:]
	}
}

func holdsPackages(folder string) bool {
	return folder == "site-packages" || folder == "dist-packages" || strings.HasSuffix(folder, ".egg")
}

// isFramework reports whether a folder is a framework's, installed or run from its source tree.
func isFramework(parent, folder string) bool {
	switch folder {
	case "jax", "jaxlib", "tensorflow", "torch", "torch_xla":
		return holdsPackages(parent)
	case "_src":
		return parent == "jax"
	case "python":
		return parent == "tensorflow"
	}
	return false
}

// OpName returns the scope that the framework recorded, such as jit(f)/layer_0/dot_general.
func (i Instr) OpName() string { return unquote(i.metadata().opName) }

// UserFrame returns the innermost frame of [Instr.Stack] that is the user's, or none. It tells
// whose function a module is. The line to show for an instruction comes from package source.
func (i Instr) UserFrame() Location {
	meta := i.metadata()
	inline := meta.location()
	own := i.m.frame(meta.frameID).own
	if !inline.sameLine(own) && inline.Owner() == User {
		return inline
	}
	return own
}

// Innermost returns the first line of [Instr.Stack], which may be a library's.
func (i Instr) Innermost() Location {
	for location := range i.Stack {
		return location
	}
	return Location{}
}

// Stack yields the line that made the instruction, then those of its callers, libraries' too.
func (i Instr) Stack(yield func(Location) bool) {
	at, id := i.StackTop()
	for {
		if at.File != "" && !yield(at) || id <= 0 {
			return
		}
		at, id = i.m.Frame(id)
	}
}

// StackTop returns the line that an instruction's metadata spells out, unless its frame has that too, and the frame's id or 0.
func (i Instr) StackTop() (at Location, frameID int) {
	meta := i.metadata()
	inline := meta.location()
	if inline.sameLine(i.m.frame(meta.frameID).location) {
		return Location{}, meta.frameID
	}
	return inline, meta.frameID
}

// Frame returns the line of a stack frame, and the id of its caller's, which is lower. An id below 1 is no frame.
func (m *Module) Frame(id int) (at Location, caller int) {
	f := m.frame(id)
	return f.location, f.parent
}

// metadata is the fields of an instruction's metadata that say where it came from, as printed.
type metadata struct {
	opName, file  string
	line, frameID int
}

func (i Instr) metadata() (meta metadata) {
	for key, value := range fields(i.Attr("metadata")).all {
		switch key {
		case "op_name":
			meta.opName = value
		case "source_file":
			meta.file = value
		case "source_line":
			meta.line, _ = strconv.Atoi(value)
		case "stack_frame_id":
			meta.frameID, _ = strconv.Atoi(value)
		}
	}
	return meta
}

// FrameID returns the instruction's stack_frame_id, or 0.
func (i Instr) FrameID() int { return i.metadata().frameID }

func (meta metadata) location() Location { return Location{File: unquote(meta.file), Line: meta.line} }

// frame is a row of the StackFrames table.
type frame struct {
	location Location
	own      Location // the innermost line of the user's, from this frame outwards
	parent   int      // always lower than the frame's own id
}

func (m *Module) frame(id int) frame {
	if id <= 0 {
		return frame{}
	}
	return m.frames()[id]
}

func isTableTitle(line string) bool {
	return line == "FileNames" || line == "FunctionNames" || line == "FileLocations" || line == "StackFrames"
}

func isTableLine(line string) bool {
	id, row, _ := strings.Cut(line, " ")
	_, err := strconv.Atoi(id)
	return isTableTitle(strings.TrimSpace(line)) || err == nil && len(row) > 1 && (row[0] == '"' || row[0] == '{')
}

func (m *Module) parseFrames() map[int]frame { return m.readTables(func(Location, fields) {}) }

// readTables returns the frames, and shows each row of FileLocations to visit.
func (m *Module) readTables(visit func(Location, fields)) map[int]frame {
	files := map[int]string{}
	functions := map[int]string{}
	locations := map[int]Location{}
	frames := map[int]frame{}
	table := ""
	excess := 0
	for line := range strings.Lines(m.preamble) {
		line = strings.TrimSpace(line)
		if isTableTitle(line) {
			table = line
		}
		number, rest, _ := strings.Cut(line, " ")
		id, err := strconv.Atoi(number)
		if err != nil {
			continue
		}
		switch row := fields(rest); table {
		case "FileNames":
			files[id] = unquote(rest)
		case "FunctionNames":
			functions[id] = unquote(rest)
		case "FileLocations":
			locations[id] = Location{files[row.number("file_name_id")], row.number("line"), functions[row.number("function_name_id")]}
			visit(locations[id], row)
		case "StackFrames":
			parent := row.number("parent_frame_id")
			if id == 1 {
				excess = parent // the first frame has no parent; jaxlib 0.10.2 prints each one too high
			}
			f := frame{location: locations[row.number("file_location_id")], parent: min(parent-excess, id-1)}
			f.own = frames[f.parent].own
			if f.location.Owner() == User {
				f.own = f.location
			}
			frames[id] = f
		}
	}
	return frames
}

// fields is a record such as {a="x" b=2}.
type fields string

// all yields each key with its value as printed.
func (record fields) all(yield func(key, value string) bool) {
	for s := (scanner{text: string(record)}); !s.done(); {
		key := s.word()
		if key == "" || s.peek() != '=' {
			s.pos++
			continue
		}
		s.pos++
		start := s.pos
		if s.peek() == '"' {
			s.skipString()
		} else {
			s.word()
		}
		if !yield(key, s.text[start:s.pos]) {
			return
		}
	}
}

// number returns the value of a key, or 0.
func (record fields) number(key string) int {
	for name, value := range record.all {
		if name == key {
			n, _ := strconv.Atoi(value)
			return n
		}
	}
	return 0
}

// Files yields the paths of the source files that the module's metadata names, some of them several times.
func (m *Module) Files() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range m.frames() {
			if !yield(f.location.File) {
				return
			}
		}
		if m.HasCallers() {
			return
		}
		previous := ""
		for in := range m.All() {
			file := in.metadata().file
			if file != previous && file != "" && !yield(unquote(file)) {
				return
			}
			previous = cmp.Or(file, previous)
		}
	}
}

// HasSources reports whether the module's metadata names any source file.
func (m *Module) HasSources() bool {
	for range m.Files() {
		return true
	}
	return false
}

// HasCallers reports whether the module records call stacks. Older versions print one frame for each instruction.
func (m *Module) HasCallers() bool { return len(m.frames()) > 0 }

// FrameTables returns the text of the tables that stack_frame_id refers to.
func (m *Module) FrameTables() string { return m.preamble }
