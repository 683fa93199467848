package page

import (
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
	strings list[byte]
	rows    [tableCount]list[int32]

	// With hashes for keys, the collector has nothing to follow in these two.
	stringIndex map[uint64]int32
	rowIndex    map[uint64]int32
	eventIndex  map[*lineage.Trail]int
	size        int // at least that of the page's JSON so far
	ceiling     int // the size that the part being built must keep to
	rollbacks   int
}

// The tables of rows.
const (
	forms        = iota // [shape, opcode, literal, attributes, is root, callees...]
	origins             // [metadata, op_name, source, source is inferred]
	events              // [the event before or -1, step, what happened, name before, is a guess]
	instructions        // [name, form, origin, latest event or -1, operands' names...]
	computations        // [name, role, runs of instructions...]
	snapshots           // [computations left out, runs of computations...]
	copies              // [computation, name, what it costs, why it is there]
	copyLists           // the [runs of copies...] of a snapshot
	tableCount
)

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

func rowKey[N int | int32](table int, row []N) uint64 {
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
		r := &t.rows[table]
		for _, number := range row {
			r.items = append(r.items, int32(number))
		}
		at = r.close()
		t.rowIndex[key] = at
		t.size += rowLen(row)
	}
	return int(at)
}

func (t *tables) row(table int, index int32) []int32 { return t.rows[table].at(int(index)) }

// isText reports whether an index is that of some text.
func (t *tables) isText(index int32, s string) bool { return string(t.strings.at(int(index))) == s }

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
		t.strings.items = append(t.strings.items, s...)
		at = t.strings.close()
		t.stringIndex[key] = at
		t.size += encodedLen(s)
	}
	return int(at)
}

// attempt keeps what a function adds only if the page is then within its ceiling. Once it is not, the function may stop early.
func (t *tables) attempt(add func()) bool {
	size := t.size
	texts := t.strings.len()
	var lengths [tableCount]int
	for table := range t.rows {
		lengths[table] = t.rows[table].len()
	}
	add()
	if t.room() >= 0 {
		return true
	}
	if t.rows[events].len() > lengths[events] {
		clear(t.eventIndex)
	}
	for s := range t.strings.from(texts) {
		delete(t.stringIndex, xxh3.Hash(s))
	}
	t.strings.truncate(texts)
	for table, length := range lengths {
		for row := range t.rows[table].from(length) {
			delete(t.rowIndex, rowKey(table, row))
		}
		t.rows[table].truncate(length)
	}
	t.size = size
	t.rollbacks++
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
