package hlo

import (
	"path"
	"strconv"
	"strings"
)

// Location is a line of the user's program. The zero value is no location.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns file.py:20, without the file's folders, or "".
func (l Location) String() string {
	if l.File == "" {
		return ""
	}
	return path.Base(l.File) + ":" + strconv.Itoa(l.Line)
}

// OpName returns the scope that the framework recorded, such as jit(f)/layer_0/dot_general.
func (i Instr) OpName() string { return unquote(field(i.Attr("metadata"), "op_name")) }

// Source returns the line that the instruction came from, if its metadata has one.
func (i Instr) Source() Location {
	for location := range i.Stack {
		return location
	}
	return Location{}
}

// Stack yields the instruction's source line, then those of its callers.
func (i Instr) Stack(yield func(Location) bool) {
	metadata := i.Attr("metadata")
	inline := Location{unquote(field(metadata, "source_file")), intField(metadata, "source_line")}
	if inline.File != "" && !yield(inline) {
		return
	}
	frames := i.m.frames()
	for id := intField(metadata, "stack_frame_id"); id > 0; id = frames[id].parent {
		if at := frames[id].location; at.File != "" && at != inline && !yield(at) {
			return
		}
	}
}

type frame struct {
	location Location
	parent   int // always lower than the frame's own id
}

func isTableTitle(line string) bool {
	return line == "FileNames" || line == "FunctionNames" || line == "FileLocations" || line == "StackFrames"
}

func isTableLine(line string) bool {
	id, row, _ := strings.Cut(line, " ")
	_, err := strconv.Atoi(id)
	return isTableTitle(strings.TrimSpace(line)) || err == nil && len(row) > 1 && (row[0] == '"' || row[0] == '{')
}

func (m *Module) parseFrames() map[int]frame {
	files, locations, frames := map[int]string{}, map[int]Location{}, map[int]frame{}
	table, excess := "", 0
	for line := range strings.Lines(m.preamble) {
		line = strings.TrimSpace(line)
		if isTableTitle(line) {
			table = line
		}
		number, row, _ := strings.Cut(line, " ")
		id, err := strconv.Atoi(number)
		if err != nil {
			continue
		}
		switch table {
		case "FileNames":
			files[id] = unquote(row)
		case "FileLocations":
			locations[id] = Location{files[intField(row, "file_name_id")], intField(row, "line")}
		case "StackFrames":
			parent := intField(row, "parent_frame_id")
			if id == 1 {
				excess = parent // the first frame has no parent; jaxlib 0.10.2 prints each one too high
			}
			frames[id] = frame{locations[intField(row, "file_location_id")], min(parent-excess, id-1)}
		}
	}
	return frames
}

// field returns the value of key in {a="x" b=2}.
func field(record, key string) string {
	for s := (scanner{text: record}); !s.done(); {
		name := s.word()
		if s.peek() == '=' {
			s.pos++
		}
		start := s.pos
		if s.peek() == '"' {
			s.skipString()
		} else if s.word() == "" && !s.done() {
			s.pos++
		}
		if name == key {
			return record[start:s.pos]
		}
	}
	return ""
}

func intField(record, key string) int {
	value := field(record, key)
	if value == "" {
		return 0
	}
	n, _ := strconv.Atoi(value)
	return n
}
