package memory

import (
	"cmp"
	"context"
	"slices"

	"xladump/internal/facts/buffers"
	"xladump/internal/facts/source"
	"xladump/internal/format/bufferassign"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/session"
)

// Row is the bytes that one line, stack or scope holds at the peak.
type Row struct {
	Key     string `json:"key"`
	Bytes   int64  `json:"bytes"`
	Buffers int    `json:"buffers"`
	Largest string `json:"largest"` // the name of its largest buffer
	Shape   string `json:"shape"`   // of that buffer
	// Line is where all its buffers come from. It is "" unless the row is one line's.
	Line string `json:"-"`

	path []string // in a tree of stacks
}

func largerFirst(a, b Row) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Key, b.Key))
}

// ByLine divides the bytes of some of a result's values, which have their largest first.
func ByLine(ctx context.Context, s *session.Session, o *history.Outline, holders []buffers.Holder) ([]Row, error) {
	result, err := s.ProgramAt(ctx, o, o.End())
	if err != nil {
		return nil, err
	}
	return newProgram(result).divide(holders, query.ByLine), nil
}

func (p program) divide(live []buffers.Holder, by query.By) []Row {
	holding := slices.DeleteFunc(slices.Clone(live), func(h buffers.Holder) bool { return h.Own == 0 })
	rows, _ := query.Query[buffers.Holder, string, Row]{
		Key: func(h buffers.Holder) string { return cmp.Or(p.groupOf(h), p.placeOf(h).Key(by)) },
		New: func(key string, h buffers.Holder) Row {
			row := Row{Key: key, Largest: h.Name(), Shape: string(hlo.Shape(h.Shape).Plain()), path: []string{key}}
			if p.groupOf(h) == "" {
				place := p.placeOf(h)
				row.path = place.Path()
				if by == query.ByLine {
					row.Line = place.Line.String()
				}
			}
			return row
		},
		Add: func(row *Row, h buffers.Holder) {
			row.Bytes += h.Own
			row.Buffers++
		},
		Order: largerFirst,
	}.Run(slices.Values(holding))
	return rows
}

// setRows divides the peak. live has its largest value first.
func (r *Report) setRows(p program, live []buffers.Holder, options Options) {
	rows := p.divide(live, options.By)
	r.By = options.By
	r.Rows, r.OmittedRows = query.Top(rows, options.Limit)
	if r.By == query.ByStack {
		r.Tree = treeOf(rows, r.Rows)
		r.Notes.Add(p.Stackless()...)
	}
}

// groupOf returns the key of a value that is no line's work, or "".
func (p program) groupOf(h buffers.Holder) string {
	in := p.producer(h.Value)
	isWork := in.Valid() && (in.Computation() != p.Entry || p.Places().Recorded(namer(in)).Known())
	switch {
	case in.Valid() && in.IsArgument():
		return "(arguments)"
	case isWork:
		return ""
	case in.Valid() && in.Op() == hlo.Copy && in.NumOperands() == 1 && in.Operand(0).IsArgument():
		return "(copies of arguments)"
	case h.Allocation.Kind == bufferassign.Constant:
		return "(constants)"
	}
	return ""
}

func (p program) placeOf(h buffers.Holder) source.Place {
	in := p.producer(h.Value)
	if !in.Valid() {
		return source.Place{}
	}
	place := p.Places().Place(namer(in))
	place.Line = p.Line(in)
	return place
}

// treeOf nests all rows by stack, and keeps the branches that lead to those shown.
func treeOf(all, shown []Row) *query.Node[Row] {
	path := func(row Row) []string { return row.path }
	tree := query.Nest(all, path, func(subtotal *Row, row Row) {
		subtotal.Bytes += row.Bytes
		subtotal.Buffers += row.Buffers
		if subtotal.Largest == "" { // the largest row comes first
			subtotal.Largest = row.Largest
			subtotal.Shape = row.Shape
		}
	})
	tree.Keep(shown, path)
	tree.Sort(largerFirst)
	return tree
}
