package tensor

import (
	"bytes"
	"math"
	"math/cmplx"
)

// Largest returns the greatest magnitude among the finite elements.
func (a Array) Largest() float64 {
	largest := 0.0
	for k := range a.Len() {
		if size := cmplx.Abs(a.At(k)); isFinite(size) {
			largest = max(largest, size)
		}
	}
	return largest
}

// Gap returns how far an element is from the one expected, in an array of the same shape.
// It is 1 for any unequal integer, and infinite where only one of the two is NaN.
func (a Array) Gap(expected Array, k int) float64 {
	switch {
	case !a.IsFloat() && a.bits(k) != expected.bits(k):
		return 1
	case a.IsNaN(k) != expected.IsNaN(k):
		return math.Inf(1)
	case a.IsNaN(k), a.At(k) == expected.At(k):
		return 0
	}
	return cmplx.Abs(a.At(k) - expected.At(k))
}

// Difference sums up the elements that are further from the expected ones than a tolerance.
type Difference struct {
	Count   int
	NaNs    int
	Worst   int     // the element that is furthest off
	Largest float64 // its gap
}

// Compare compares the array with the one expected.
func (a Array) Compare(expected Array, tolerance float64) Difference {
	var d Difference
	if bytes.Equal(a.data, expected.data) {
		return d
	}
	for k := range a.Len() {
		gap := a.Gap(expected, k)
		if gap <= tolerance {
			continue
		}
		d.Count++
		isNaN := a.IsNaN(k)
		if isNaN {
			d.NaNs++
		}
		if gap > d.Largest || isNaN && d.NaNs == 1 {
			d.Largest = gap
			d.Worst = k
		}
	}
	return d
}
