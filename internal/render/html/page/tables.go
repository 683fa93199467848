package page

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"xladump/internal/facts/lineage"
	"xladump/internal/hlo"
	"xladump/internal/render/json"
)

// tables hold each distinct piece of the snapshots once, since most of one snapshot is in the
// next too. A row refers to others by index. They also keep count of the whole page's size.
type tables struct {
	Strings []string `json:"strings"`
	// Forms are [shape, opcode, literal, attributes, is root, callees...].
	Forms rows `json:"forms"`
	// Origins are [metadata, op_name, source, source is inferred].
	Origins rows `json:"origins"`
	// Events are [the event before or -1, step, what happened, name before, is a guess].
	Events rows `json:"events"`
	// Instructions are [name, form, origin, latest event or -1, operands' names...].
	Instructions rows `json:"instructions"`
	// Computations are [name, role, runs of instructions...].
	Computations rows `json:"computations"`
	// Snapshots are [computations left out, runs of computations...].
	Snapshots rows `json:"snapshots"`
	// Copies are [computation, name, what it costs, why it is there].
	Copies rows `json:"copies"`
	// CopyLists are the [runs of copies...] of a snapshot.
	CopyLists rows `json:"copy_lists"`

	// There are millions of strings and rows. With hashes for keys, and contents cut from
	// large blocks, they take half the memory and the collector has little to follow.
	stringIndex map[uint64]int32
	rowIndex    map[uint64]int32
	letters     strings.Builder
	numbers     []int

	eventIndex map[*lineage.Trail]int
	size       int // at least that of the page's JSON so far
	ceiling    int // the size that the part being built must keep to
	rollbacks  int
}

// rows is a table of integer rows without duplicates.
type rows [][]int

// The tables of rows, in the order of tables.all.
const (
	forms = iota
	origins
	events
	instructions
	computations
	snapshots
	copies
	copyLists
	tableCount
)

func (t *tables) all() [tableCount]*rows {
	return [...]*rows{&t.Forms, &t.Origins, &t.Events, &t.Instructions, &t.Computations, &t.Snapshots, &t.Copies, &t.CopyLists}
}

func newTables() *tables {
	return &tables{stringIndex: map[uint64]int32{}, rowIndex: map[uint64]int32{}, eventIndex: map[*lineage.Trail]int{}}
}

// allow sets how much more may be added.
func (t *tables) allow(bytes int) { t.ceiling = t.size + bytes }

func (t *tables) room() int { return t.ceiling - t.size }

// charge counts a value that is outside the tables.
func (t *tables) charge(value any) { t.size += encodedSize(value) }

// Encode returns a value as JSON that is safe inside a script element.
func Encode(value any) ([]byte, error) {
	return json.Marshal(value, nil, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
}

func encodedSize(value any) int {
	encoded, _ := Encode(value) // an error shows when the whole page is encoded
	return len(encoded) + 1
}

// encodedLen is quicker than encodedSize, and never less.
func encodedLen(s string) int {
	n := len(s) + len(`"",`)
	for _, c := range s {
		if c == '"' || c == '\\' {
			n++
		} else if c == '<' || c == '>' || c == '&' || c == utf8.RuneError || !unicode.IsPrint(c) {
			n += len(`\u0000`) - 1
		}
	}
	return n
}

func rowKey(table int, row []int) uint64 {
	key := uint64(table)
	for _, n := range row {
		key = hlo.Mix(key, uint64(n))
	}
	return key
}

func rowLen(row []int) int {
	n := len("[]")
	for _, number := range row {
		n += len("0,") + flag(number < 0)
		for ; number > 9; number /= 10 {
			n++
		}
	}
	return n
}

// add returns the index of a row, which it copies if it is new.
func (t *tables) add(table int, row ...int) int {
	key := rowKey(table, row)
	at, known := t.rowIndex[key]
	if !known {
		r := t.all()[table]
		at = int32(len(*r))
		*r = append(*r, t.keepRow(row))
		t.rowIndex[key] = at
		t.size += rowLen(row)
	}
	return int(at)
}

// blockLen is how many numbers or letters are allocated at a time.
const blockLen = 1 << 14

func (t *tables) keepRow(row []int) []int {
	if cap(t.numbers)-len(t.numbers) < len(row) {
		t.numbers = make([]int, 0, max(blockLen, len(row)))
	}
	t.numbers = append(t.numbers, row...)
	return slices.Clip(t.numbers[len(t.numbers)-len(row):])
}

// keepText copies a string, which may be part of a snapshot that is soon let go.
func (t *tables) keepText(s string) string {
	if t.letters.Cap()-t.letters.Len() < len(s) {
		t.letters.Reset()
		t.letters.Grow(blockLen)
	}
	t.letters.WriteString(s)
	return t.letters.String()[t.letters.Len()-len(s):]
}

// maxText cuts text that nobody would read in a page, such as a serialised kernel.
const maxText = 2000

func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	for most > 0 && !utf8.RuneStart(s[most]) {
		most--
	}
	return s[:most] + "… (cut)"
}

func (t *tables) text(s string) int {
	s = clip(s, maxText)
	key := xxh3.HashString(s)
	at, known := t.stringIndex[key]
	if !known {
		at = int32(len(t.Strings))
		t.Strings = append(t.Strings, t.keepText(s))
		t.stringIndex[key] = at
		t.size += encodedLen(s)
	}
	return int(at)
}

// attempt keeps what a function adds only if the page is then within its ceiling. Once it is not, the function may stop early.
func (t *tables) attempt(add func()) bool {
	size := t.size
	texts := len(t.Strings)
	var lengths [tableCount]int
	for table, r := range t.all() {
		lengths[table] = len(*r)
	}
	add()
	if t.room() >= 0 {
		return true
	}
	eventsAdded := len(t.Events)
	for _, s := range t.Strings[texts:] {
		delete(t.stringIndex, xxh3.HashString(s))
	}
	for table, r := range t.all() {
		for _, row := range (*r)[lengths[table]:] {
			delete(t.rowIndex, rowKey(table, row))
		}
		*r = (*r)[:lengths[table]]
	}
	t.size = size
	t.Strings = t.Strings[:texts]
	t.rollbacks++
	if len(t.Events) < eventsAdded {
		clear(t.eventIndex)
	}
	return false
}

// appendRun adds an index to a row that, after its head, holds pairs of a first index and a length.
func appendRun(row []int, head, index int) []int {
	if n := len(row); n > head && row[n-2]+row[n-1] == index {
		row[n-1]++
		return row
	}
	return append(row, index, 1)
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
