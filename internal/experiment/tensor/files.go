package tensor

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Header is how the embedded Python describes an array whose bytes follow.
type Header struct {
	Type string  `json:"type"` // NumPy's name
	Dims []int64 `json:"dims"`
}

// Header describes the array.
func (a Array) Header() Header { return Header{a.element.numPy, a.dims} }

// Read reads the bytes of the arrays that the headers describe.
func Read(r io.Reader, headers []Header) ([]Array, error) {
	arrays := make([]Array, len(headers))
	for k, header := range headers {
		e, known := findElement(func(e element) bool { return e.numPy == header.Type })
		if !known {
			return nil, fmt.Errorf("xladump does not know the element type %s", header.Type)
		}
		a := Array{element: e, dims: header.Dims}
		if slices.ContainsFunc(a.dims, func(size int64) bool { return size < 0 }) {
			return nil, fmt.Errorf("an array has the dimensions %v", a.dims)
		}
		// Memory is taken as bytes arrive, so a damaged header cannot ask for all of it.
		size := a.Shape().Elements() * int64(e.bytes())
		data, err := io.ReadAll(io.LimitReader(r, size))
		if err != nil {
			return nil, err
		}
		if int64(len(data)) < size {
			return nil, fmt.Errorf("an array of %s has only %d of its %d bytes: %w", a.Shape(), len(data), size, io.ErrUnexpectedEOF)
		}
		a.data = data
		arrays[k] = a
	}
	return arrays, nil
}

// WriteNPY writes the array as a .npy file. A type that NumPy itself lacks is written as unsigned integers.
func (a Array) WriteNPY(w io.Writer) error {
	letter := "u"
	switch e := a.element; {
	case e.xla == "pred":
		letter = "b"
	case e.parts == 2:
		letter = "c"
	case e.kind == signed && e.bits >= 8:
		letter = "i"
	case e.numPy == fmt.Sprint("float", e.bits):
		letter = "f"
	}
	var shape strings.Builder
	for _, size := range a.dims {
		fmt.Fprintf(&shape, "%d,", size)
	}
	const magic = "\x93NUMPY\x01\x00"
	header := fmt.Sprintf("{'descr': '<%s%d', 'fortran_order': False, 'shape': (%s)}", letter, a.element.bytes(), shape.String())
	header += strings.Repeat(" ", 63-(len(magic)+2+len(header))%64) + "\n" // the values start at a multiple of 64
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header))), header...))
	if err != nil {
		return err
	}
	_, err = w.Write(a.data)
	return err
}
