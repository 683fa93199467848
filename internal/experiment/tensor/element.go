package tensor

import (
	"math"
	"slices"
	"strconv"
)

// kind says how the bits of an element are read.
type kind uint8

const (
	unsigned    kind = iota
	signed           // in two's complement
	ieee             // the highest exponent means infinity or NaN
	finite           // no infinity, and all ones is NaN
	noMinusZero      // no infinity, and the sign alone is NaN
	onlyNumbers      // no infinity and no NaN
)

// element is a type of number, as NumPy stores it: one of fewer than 8 bits takes a whole byte.
type element struct {
	xla, numPy string
	kind       kind
	bits       int // of one part
	parts      int // 2 for a complex number
	fraction   int // the bits of a float that follow its exponent
	bias       int
}

func elements() []element {
	all := []element{
		{"f32", "float32", ieee, 32, 1, 23, 127},
		{"f64", "float64", ieee, 64, 1, 52, 1023},
		{"f16", "float16", ieee, 16, 1, 10, 15},
		{"bf16", "bfloat16", ieee, 16, 1, 7, 127},
		{"c64", "complex64", ieee, 32, 2, 23, 127},
		{"c128", "complex128", ieee, 64, 2, 52, 1023},
		{"f8e5m2", "float8_e5m2", ieee, 8, 1, 2, 15},
		{"f8e4m3", "float8_e4m3", ieee, 8, 1, 3, 7},
		{"f8e3m4", "float8_e3m4", ieee, 8, 1, 4, 3},
		{"f8e4m3fn", "float8_e4m3fn", finite, 8, 1, 3, 7},
		{"f8e4m3fnuz", "float8_e4m3fnuz", noMinusZero, 8, 1, 3, 8},
		{"f8e4m3b11fnuz", "float8_e4m3b11fnuz", noMinusZero, 8, 1, 3, 11},
		{"f8e5m2fnuz", "float8_e5m2fnuz", noMinusZero, 8, 1, 2, 16},
		{"f4e2m1fn", "float4_e2m1fn", onlyNumbers, 4, 1, 1, 1},
		{"f8e8m0fnu", "float8_e8m0fnu", unsigned, 8, 1, 0, 0}, // only an exponent, so it is compared exactly
		{"pred", "bool", unsigned, 1, 1, 0, 0},
	}
	for _, bits := range []int{2, 4, 8, 16, 32, 64} {
		size := strconv.Itoa(bits)
		all = append(all, element{"s" + size, "int" + size, signed, bits, 1, 0, 0}, element{"u" + size, "uint" + size, unsigned, bits, 1, 0, 0})
	}
	return all
}

func findElement(fits func(element) bool) (element, bool) {
	all := elements()
	k := slices.IndexFunc(all, fits)
	if k < 0 {
		return element{}, false
	}
	return all[k], true
}

func elementOf(xla string) (element, bool) {
	return findElement(func(e element) bool { return e.xla == xla })
}

func (e element) isFloat() bool { return e.kind >= ieee }

func (e element) partBytes() int { return (e.bits + 7) / 8 }

func (e element) bytes() int { return e.parts * e.partBytes() }

func (e element) sign() uint64 { return 1 << (e.bits - 1) }

// decode returns the number that one part's bits stand for.
func (e element) decode(bits uint64) float64 {
	switch {
	case e.kind == unsigned:
		return float64(bits)
	case e.kind == signed:
		return float64(int64(bits) << (64 - e.bits) >> (64 - e.bits))
	case e.bits == 32:
		return float64(math.Float32frombits(uint32(bits)))
	case e.bits == 64:
		return math.Float64frombits(bits)
	}
	magnitude := bits & (e.sign() - 1)
	fraction := magnitude & (1<<e.fraction - 1)
	exponent := int(magnitude >> e.fraction)
	isHighest := exponent == int((e.sign()-1)>>e.fraction)
	var size float64
	switch {
	case e.kind == ieee && isHighest && fraction == 0:
		size = math.Inf(1)
	case e.kind == ieee && isHighest, e.kind == finite && magnitude == e.sign()-1, e.kind == noMinusZero && bits == e.sign():
		return math.NaN()
	case exponent == 0:
		size = math.Ldexp(float64(fraction), 1-e.bias-e.fraction)
	default:
		size = math.Ldexp(float64(fraction|1<<e.fraction), exponent-e.bias-e.fraction)
	}
	if bits&e.sign() != 0 {
		return -size
	}
	return size
}

// encode returns the bits of the finite number that is nearest to x on the side of 0.
func (e element) encode(x float64) uint64 {
	if !e.isFloat() {
		return uint64(int64(x)) & (e.sign()<<1 - 1)
	}
	// The bits of positive floats are in the order of their values, and infinity and NaN come last.
	var magnitude uint64
	for bit := e.sign() >> 1; bit > 0; bit >>= 1 {
		if e.decode(magnitude|bit) <= min(math.Abs(x), math.MaxFloat64) {
			magnitude |= bit
		}
	}
	if x < 0 && magnitude > 0 {
		return magnitude | e.sign()
	}
	return magnitude
}

// Epsilon returns the gap between 1 and the next number of an element type, or 0 if it is no float.
func Epsilon(elementType string) float64 {
	e, known := elementOf(elementType)
	if !known || !e.isFloat() {
		return 0
	}
	return math.Ldexp(1, -e.fraction)
}
