// Package tensor holds the arrays that a program takes and returns, and compares and changes their values.
package tensor

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"xladump/internal/hlo"
)

// Array is an array's values in row-major order, little-endian. They never change.
type Array struct {
	element element
	dims    []int64
	data    []byte
}

// New returns the array of a shape whose elements a function gives. A float is rounded towards 0.
func New(shape hlo.Shape, value func(k int) float64) (Array, error) {
	e, known := elementOf(shape.Type())
	if !known {
		return Array{}, fmt.Errorf("xladump does not know the element type %s", shape.Type())
	}
	a := Array{e, shape.Dims(), make([]byte, shape.Elements()*int64(e.bytes()))}
	for k := range a.Len() {
		a.setBits(k*e.parts, e.encode(value(k)))
	}
	return a, nil
}

// Shape returns the shape as HLO writes it.
func (a Array) Shape() hlo.Shape { return hlo.Shape(a.element.xla + "[]").WithDims(a.dims) }

// NumPyType returns NumPy's name for the element type.
func (a Array) NumPyType() string { return a.element.numPy }

// IsFloat reports whether the elements are floating-point or complex numbers.
func (a Array) IsFloat() bool { return a.element.isFloat() }

// Bytes returns the values as they are stored. The caller must not change them.
func (a Array) Bytes() []byte { return a.data }

// Len returns the number of elements.
func (a Array) Len() int { return len(a.data) / max(a.element.bytes(), 1) }

func (a Array) bits(part int) uint64 {
	size := a.element.partBytes()
	var bits uint64
	for k, b := range a.data[part*size : (part+1)*size] {
		bits |= uint64(b) << (8 * k)
	}
	return bits
}

func (a Array) setBits(part int, bits uint64) {
	size := a.element.partBytes()
	for k := range size {
		a.data[part*size+k] = byte(bits >> (8 * k))
	}
}

// At returns an element, of whatever type, as a complex number.
func (a Array) At(k int) complex128 {
	if a.element.parts == 2 {
		return complex(a.element.decode(a.bits(2*k)), a.element.decode(a.bits(2*k+1)))
	}
	return complex(a.element.decode(a.bits(k)), 0)
}

// Text returns an element with as many digits as its type has.
func (a Array) Text(k int) string {
	switch e := a.element; {
	case e.xla == "pred":
		return strconv.FormatBool(a.bits(k) != 0)
	case e.kind == unsigned:
		return strconv.FormatUint(a.bits(k), 10)
	case e.kind == signed:
		return strconv.FormatInt(int64(a.bits(k))<<(64-e.bits)>>(64-e.bits), 10)
	case e.parts == 2:
		return strconv.FormatComplex(a.At(k), 'g', -1, 2*e.bits)
	default:
		return strconv.FormatFloat(real(a.At(k)), 'g', -1, max(e.bits, 32))
	}
}

// Index returns the coordinates of an element.
func (a Array) Index(k int) []int64 {
	index := make([]int64, len(a.dims))
	rest := int64(k)
	for dim, size := range slices.Backward(a.dims) {
		index[dim] = rest % size
		rest /= size
	}
	return index
}

// IsNaN reports whether an element, or a part of it, is NaN.
func (a Array) IsNaN(k int) bool {
	x := a.At(k)
	return math.IsNaN(real(x)) || math.IsNaN(imag(x))
}

// IsFinite reports whether an element is neither infinite nor NaN.
func (a Array) IsFinite(k int) bool { return isFinite(real(a.At(k))) && isFinite(imag(a.At(k))) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Find returns the first element that fits, or -1.
func (a Array) Find(fits func(k int) bool) int {
	for k := range a.Len() {
		if fits(k) {
			return k
		}
	}
	return -1
}

// HasNaN reports whether any element is NaN.
func (a Array) HasNaN() bool { return a.IsFloat() && a.Find(a.IsNaN) >= 0 }

// Extremes returns the elements with the least and the greatest real part, NaN aside. They are -1 if there are none.
func (a Array) Extremes() (least, greatest int) {
	least = a.Find(func(k int) bool { return !a.IsNaN(k) })
	greatest = least
	for k := least; 0 <= k && k < a.Len(); k++ {
		if real(a.At(k)) < real(a.At(least)) {
			least = k
		}
		if real(a.At(k)) > real(a.At(greatest)) {
			greatest = k
		}
	}
	return least, greatest
}
