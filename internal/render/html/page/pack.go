package page

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// Packed is a page as its file holds it: in parts, each a gzip stream of its own, so that they are made
// side by side and are still the same bytes on any number of cores. assets/script/unpack.js reads it.
type Packed struct {
	Rest    []byte            `json:"rest"`    // JSON: all but the tables
	Strings []byte            `json:"strings"` // JSON
	Tables  map[string][]byte `json:"tables"`  // as writeRows writes them
}

// Size returns what the page counts against [Options.Bytes].
func (p *Page) Size() int { return p.size }

// Pack compresses the page.
func (p *Page) Pack() (*Packed, error) {
	var group errgroup.Group
	compress := func(into *[]byte, write func(*bufio.Writer) error) {
		group.Go(func() (err error) {
			*into, err = compressed(write)
			return err
		})
	}
	t := cmp.Or(p.tables, newTables())
	packed := &Packed{Tables: map[string][]byte{}}
	compress(&packed.Strings, func(w *bufio.Writer) error { return writeStrings(w, &t.strings) })
	compress(&packed.Rest, func(w *bufio.Writer) error { return writeJSON(w, p) })
	var parts [tableCount][]byte
	for table := range parts {
		compress(&parts[table], func(w *bufio.Writer) error { return writeRows(w, &t.rows[table]) })
	}
	err := group.Wait()
	for table, name := range [tableCount]string{"forms", "origins", "events", "instructions", "computations", "snapshots", "copies", "copy_lists"} {
		packed.Tables[name] = parts[table]
	}
	return packed, err
}

func compressed(write func(*bufio.Writer) error) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := bufio.NewWriter(zipped)
	err := cmp.Or(write(w), w.Flush(), zipped.Close())
	return out.Bytes(), err
}

func writeJSON(w *bufio.Writer, value any) error {
	encoded, err := Encode(value)
	if err != nil {
		return err
	}
	_, err = w.Write(encoded)
	return err
}

func writeStrings(w *bufio.Writer, texts *list[byte]) error {
	out := []byte("[")
	for k := range texts.len() {
		if k > 0 {
			out = append(out, ',')
		}
		out, _ = jsontext.AppendQuote(out, texts.at(k)) // it only fails on what is no UTF-8, which it replaces
		if _, err := w.Write(out); err != nil {
			return err
		}
		out = out[:0]
	}
	_, err := w.Write(append(out, ']'))
	return err
}

// columns is how many columns of a table are told apart. The last two take turns, as long rows end in pairs.
const columns = 8

// writeRows writes each row as signed varints: its length, and each number less the last one in its column.
// Indices mostly count up, so the layers of a model then have the same bytes, which halves what gzip leaves.
func writeRows(w *bufio.Writer, rows *list[int32]) error {
	var last [columns]int32
	for row := range rows.from(0) {
		out := binary.AppendVarint(w.AvailableBuffer(), int64(len(row)))
		for k, number := range row {
			column := min(k, columns-2+k%2)
			out = binary.AppendVarint(out, int64(number-last[column]))
			last[column] = number
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
	}
	return nil
}
