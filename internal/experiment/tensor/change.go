package tensor

import (
	"math"
	"math/rand/v2"
	"slices"
)

// mapParts returns a copy in which a function has changed the bits of each number.
func (a Array) mapParts(change func(element int, bits uint64) uint64) Array {
	changed := Array{a.element, a.dims, make([]byte, len(a.data))}
	for part := range a.Len() * a.element.parts {
		changed.setBits(part, change(part/a.element.parts, a.bits(part)))
	}
	return changed
}

// Nudged returns a copy with each float moved up or down by one unit in the last place. Zeros stay, and so does
// an array of small whole numbers, such as labels or a mask: those hold no rounding error.
func (a Array) Nudged(random *rand.Rand) Array {
	if !a.IsFloat() || a.isWhole() {
		return a
	}
	return a.mapParts(func(_ int, bits uint64) uint64 {
		moved := bits + 2*random.Uint64N(2) - 1
		x := a.element.decode(bits)
		if x == 0 || !isFinite(x) || !isFinite(a.element.decode(moved)) {
			return bits
		}
		return moved
	})
}

func (a Array) isWhole() bool {
	most := math.Ldexp(1, a.element.fraction-4) // from there on, whole numbers are most of those that the type has
	return a.Find(func(k int) bool {
		x := a.At(k)
		return a.IsFinite(k) && (imag(x) != 0 || real(x) != math.Trunc(real(x)) || math.Abs(real(x)) > most)
	}) < 0
}

// Shaken returns a copy with each finite float moved up or down by at most an amount.
func (a Array) Shaken(random *rand.Rand, amount float64) Array {
	return a.mapParts(func(_ int, bits uint64) uint64 {
		x := a.element.decode(bits)
		if !isFinite(x) {
			return bits
		}
		return a.element.encode(x + amount*(2*random.Float64()-1))
	})
}

// WithOnes returns a copy with 1 in the place of the elements that fit.
func (a Array) WithOnes(fits func(k int) bool) Array {
	one := a.element.encode(1)
	return a.mapParts(func(k int, bits uint64) uint64 {
		if fits(k) {
			return one
		}
		return bits
	})
}

// WithOverflowsOf returns a copy that is infinite or NaN wherever another array of the same shape is.
func (a Array) WithOverflowsOf(other Array) Array {
	if other.Find(func(k int) bool { return !other.IsFinite(k) }) < 0 {
		return a
	}
	changed := Array{a.element, a.dims, slices.Clone(a.data)}
	size := a.element.bytes()
	for k := range a.Len() {
		if !other.IsFinite(k) {
			copy(changed.data[k*size:], other.data[k*size:(k+1)*size])
		}
	}
	return changed
}

// MadeUp returns random values that share only their signs' range and their order of magnitude with the array's.
// Floats have few digits, so that they are easy to read.
func (a Array) MadeUp(random *rand.Rand) Array {
	const steps = 16
	_, exponent := math.Frexp(a.Largest())
	if a.Largest() == 0 {
		exponent = 1
	}
	step := math.Ldexp(1, exponent) / steps
	least, _ := a.Extremes()
	hasNegatives := least >= 0 && real(a.At(least)) < 0
	return a.mapParts(func(int, uint64) uint64 {
		x := step * float64(1+random.IntN(steps-1))
		if hasNegatives && random.IntN(2) == 0 {
			x = -x
		}
		return a.element.encode(x)
	})
}

// Cropped returns the part of the array that lies from start to start+size in one dimension.
func (a Array) Cropped(dim int, start, size int64) Array {
	inner := int64(a.element.bytes())
	for _, length := range a.dims[dim+1:] {
		inner *= length
	}
	cropped := Array{element: a.element, dims: slices.Clone(a.dims)}
	cropped.dims[dim] = size
	for row := range slices.Chunk(a.data, int(max(inner*a.dims[dim], 1))) {
		cropped.data = append(cropped.data, row[start*inner:(start+size)*inner]...)
	}
	return cropped
}
