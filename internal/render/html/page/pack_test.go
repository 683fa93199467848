package page

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"pgregory.net/rapid"
)

// unpacked is a page with its tables as the script has them.
type unpacked struct {
	*Page                                                                            `json:",embed"`
	Strings                                                                          []string
	Forms, Origins, Events, Instructions, Computations, Snapshots, Copies, CopyLists [][]int
}

type fataler interface{ Fatal(...any) }

func unpack(t fataler, p *Page) *unpacked {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	packed, err := p.Pack()
	must(err)
	inflated := func(part []byte) []byte {
		r, err := gzip.NewReader(bytes.NewReader(part))
		must(err)
		all, err := io.ReadAll(r)
		must(err)
		return all
	}
	table := func(name string) [][]int { return readRows(inflated(packed.Tables[name])) }
	u := &unpacked{
		Page: p, Forms: table("forms"), Origins: table("origins"), Events: table("events"), Instructions: table("instructions"),
		Computations: table("computations"), Snapshots: table("snapshots"), Copies: table("copies"), CopyLists: table("copy_lists"),
	}
	must(json.Unmarshal(inflated(packed.Strings), &u.Strings))
	return u
}

func readRows(data []byte) (all [][]int) {
	next := func() int {
		n, size := binary.Varint(data)
		data = data[size:]
		return int(n)
	}
	var last [columns]int
	for len(data) > 0 {
		row := make([]int, next())
		for k := range row {
			column := min(k, columns-2+k%2)
			last[column] += next()
			row[k] = last[column]
		}
		all = append(all, row)
	}
	return all
}

func TestPackingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := &Page{tables: newTables()}
		rows := rapid.SliceOf(rapid.SliceOf(rapid.IntRange(-1, 1<<28))).Draw(t, "rows")
		texts := rapid.SliceOf(rapid.String()).Draw(t, "texts")
		var rowAt, textAt []int
		for _, row := range rows {
			rowAt = append(rowAt, p.add(instructions, row...))
		}
		for _, text := range texts {
			textAt = append(textAt, p.text(text))
		}
		u := unpack(t, p)
		for k, row := range rows {
			if got := u.Instructions[rowAt[k]]; fmt.Sprint(got) != fmt.Sprint(row) {
				t.Fatalf("got %v, want %v", got, row)
			}
		}
		for k, text := range texts {
			if got := u.Strings[textAt[k]]; got != clip(text, maxText) {
				t.Fatalf("got %q, want %q", got, text)
			}
		}
	})
}

func TestBytesThatAreNoTextArePackedAsTheReplacementCharacter(t *testing.T) {
	p := &Page{tables: newTables()}
	p.text("a\xffb")
	if got := unpack(t, p).Strings[0]; got != "a\ufffdb" {
		t.Errorf("got %q", got)
	}
}
