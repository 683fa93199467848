package page

import (
	"fmt"
	"strings"

	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/support/null"
	"xladump/internal/support/phrase"
)

// Frame is one snapshot.
type Frame struct {
	Number       string          `json:"number"`
	Title        string          `json:"title"`
	Absent       bool            `json:"absent,omitzero"` // there is no such file, and none is expected
	Where        string          `json:"where,omitempty"`
	Explanation  string          `json:"explanation,omitempty"`
	Verdict      hlodiff.Verdict `json:"verdict,omitempty"`
	Kinds        []hlodiff.Kind  `json:"kinds,omitempty"`
	Instructions null.Count      `json:"instructions"`
	Repeats      bool            `json:"repeats,omitzero"`
	Base         int             `json:"base"`           // or -1
	Snapshot     int             `json:"snapshot"`       // in the tables, or -1
	Copies       int             `json:"copies"`         // in the tables' copy lists, or -1
	Cost         []float64       `json:"cost,omitempty"` // FLOPs, bytes and bytes sent
	Inexact      bool            `json:"inexact,omitzero"`
	Diff         *Diff           `json:"diff,omitempty"`
}

func newFrame(v *history.Verdicts, p history.Point) Frame {
	const longest = 400
	name := v.Describe(p)
	read := v.Snapshot(p)
	f := Frame{Number: name, Title: name, Instructions: read.Instructions, Base: -1, Snapshot: -1, Copies: -1}
	if p == v.End() {
		f.Title = v.NameOfEnd()
	}
	f.Absent = v.File(p) == nil && (!v.HasHistory() || v.Stopped != nil && p == v.End())
	if p == history.Input || !v.HasHistory() || f.Absent {
		if !read.Readable() {
			f.Explanation = clip(sentence(read.Err.Error()), longest)
		}
		return f
	}
	j := v.At(p)
	f.Verdict = j.Verdict
	f.Kinds = j.Kinds
	f.Base = frameOf(v.Base(p))
	if p < v.End() {
		f.Number = v.Number(p)
		f.Repeats = v.Steps[p].Repeats
		f.Where = strings.Join(v.Steps[p].Path(), " / ")
		f.Title = strings.TrimPrefix(name, f.Number+" ")
	}
	switch {
	case j.Verdict == hlodiff.Unknown:
		f.Explanation = clip(fmt.Sprintf("This dump cannot tell what changed here: %s.", j.Reason), longest)
	case j.Verdict == hlodiff.Identical:
		f.Explanation = fmt.Sprintf("The same bytes as %s.", v.Describe(v.Base(p)))
	case j.Between != nil:
		f.Explanation = fmt.Sprintf("No dumped pass did this: it happened %s.", j.Between)
	case f.Repeats:
		f.Explanation = "This is the whole effect of the pipeline, whose own steps come before it."
	}
	return f
}

func (f *Frame) explainReprint(r *hlodiff.ReprintDifference) {
	text := fmt.Sprintf("The program is the same; only %s changed, on %s.", strings.Join(r.What, " and "), phrase.Plural(r.Lines, "line"))
	f.Explanation = strings.TrimSpace(text + " " + f.Explanation)
}
