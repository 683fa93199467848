package page

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"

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
	compress := func(into *[]byte, write func(io.Writer) error) {
		group.Go(func() (err error) {
			*into, err = compressed(write)
			return err
		})
	}
	t := cmp.Or(p.tables, newTables())
	rest := *p
	rest.tables = nil
	packed := &Packed{Tables: map[string][]byte{}}
	compress(&packed.Strings, func(w io.Writer) error { return writeJSON(w, t.Strings) })
	compress(&packed.Rest, func(w io.Writer) error { return writeJSON(w, rest) })
	var parts [tableCount][]byte
	for table, r := range t.all() {
		compress(&parts[table], func(w io.Writer) error { return writeRows(w, *r) })
	}
	err := group.Wait()
	for table, name := range [tableCount]string{"forms", "origins", "events", "instructions", "computations", "snapshots", "copies", "copy_lists"} {
		packed.Tables[name] = parts[table]
	}
	return packed, err
}

func compressed(write func(io.Writer) error) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	err := cmp.Or(write(w), w.Close())
	return out.Bytes(), err
}

func writeJSON(w io.Writer, value any) error {
	encoded, err := Encode(value)
	if err != nil {
		return err
	}
	_, err = w.Write(encoded)
	return err
}

// columns is how many columns of a table are told apart. The last two take turns, as long rows end in pairs.
const columns = 8

// writeRows writes each row as signed varints: its length, and each number less the last one in its column.
// Indices mostly count up, so the layers of a model then have the same bytes, which halves what gzip leaves.
func writeRows(w io.Writer, r rows) error {
	var last [columns]int
	var out []byte
	for _, row := range r {
		out = binary.AppendVarint(out, int64(len(row)))
		for k, number := range row {
			column := min(k, columns-2+k%2)
			out = binary.AppendVarint(out, int64(number-last[column]))
			last[column] = number
		}
	}
	_, err := w.Write(out)
	return err
}
