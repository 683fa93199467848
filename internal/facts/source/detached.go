package source

import "xladump/internal/hlo"

// Detached is a line as plain data, without its callers. The zero value is no line.
type Detached struct {
	Location hlo.Location
	Name     string
}

// Detach returns the line as it is shown and compared.
func (l Line) Detach() Detached { return Detached{l.Location(), l.String()} }

// Line returns a line with the same name and location, and no callers.
func (d Detached) Line() Line {
	if d.Name == "" {
		return Line{}
	}
	f := &Frame{Location: d.Location, Name: d.Name}
	f.outermost = f
	f.shown = f
	return Line{stack: f}
}

// Input returns the digest of the input that the index goes by, or zero if it has none.
func (x *Index) Input() hlo.Digest {
	if x.input == nil {
		return hlo.Digest{}
	}
	return x.input.m.Digest
}
