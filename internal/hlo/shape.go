package hlo

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Shape is a shape as XLA prints it: f32[8,128]{1,0}, or a tuple of shapes.
type Shape string

// IsTuple reports whether the shape is a tuple.
func (s Shape) IsTuple() bool { return strings.HasPrefix(string(s), "(") }

// Members returns the shapes directly inside a tuple.
func (s Shape) Members() []Shape {
	var members []Shape
	sc := scanner{text: string(s)}
	for more := sc.take('(') && !sc.take(')'); more; more = sc.take(',') {
		sc.skipBlank()
		start := sc.pos
		sc.skipValue()
		members = append(members, s[start:sc.pos])
	}
	return members
}

// Arrays returns the arrays in the shape, however deep in tuples.
func (s Shape) Arrays() []Shape { return slices.Collect(s.arrays) }

func (s Shape) arrays(yield func(Shape) bool) {
	if !s.IsTuple() {
		yield(s)
		return
	}
	for sc := (scanner{text: string(s)}); !sc.done(); sc.skipBlank() {
		start := sc.pos
		if sc.word() == "" {
			sc.pos++
			continue
		}
		sc.skipValue()
		if !yield(s[start:sc.pos]) {
			return
		}
	}
}

// Plain returns the shape without layouts and comments.
func (s Shape) Plain() Shape {
	if !s.IsTuple() {
		plain, _, _ := strings.Cut(string(s), "{")
		return Shape(plain)
	}
	var members []string
	for _, member := range s.Members() {
		members = append(members, string(member.Plain()))
	}
	return Shape("(" + strings.Join(members, ", ") + ")")
}

// Type returns an array's element type.
func (s Shape) Type() string {
	name, _, _ := strings.Cut(string(s), "[")
	return strings.TrimPrefix(name, "b(") // a buffer, b(f32[8]), has its array's
}

// Dims returns an array's dimensions. A dynamic one counts as its bound, or 0 with none.
func (s Shape) Dims() []int64 {
	_, rest, _ := strings.Cut(string(s), "[")
	list, _, _ := strings.Cut(rest, "]")
	if list == "" {
		return nil
	}
	var dims []int64
	for dim := range strings.SplitSeq(list, ",") {
		n, _ := strconv.ParseInt(strings.TrimLeft(dim, "<= "), 10, 64)
		dims = append(dims, max(n, 0))
	}
	return dims
}

// WithDims returns an array's shape with other dimensions. Its layout stays if their number does.
func (s Shape) WithDims(dims []int64) Shape {
	if slices.Equal(dims, s.Dims()) {
		return s
	}
	sizes := make([]string, len(dims))
	for k, size := range dims {
		sizes[k] = strconv.FormatInt(size, 10)
	}
	layout := s[len(s.Plain()):]
	if len(dims) != len(s.Dims()) {
		layout = ""
	}
	return Shape(s.Type()+"["+strings.Join(sizes, ",")+"]") + layout
}

// Layout returns an array's dimensions from the fastest varying to the slowest.
func (s Shape) Layout() []int64 {
	if _, layout, ok := strings.Cut(string(s), "{"); ok {
		return (&scanner{text: layout}).numbers()
	}
	order := make([]int64, len(s.Dims()))
	for k := range order {
		order[k] = int64(len(order) - 1 - k)
	}
	return order
}

// IsDynamic reports whether the size of some dimension is known only at run time.
func (s Shape) IsDynamic() bool { return strings.ContainsAny(string(s), "<?") }

// MaxSize is the most elements or bytes that XLA can count.
const MaxSize = float64(1 << 63)

// Size is how much a shape holds, without padding for tiles.
type Size struct {
	Elements, Bytes float64
	// Short is set if the shape holds more: it is past MaxSize, or a dimension has no bound.
	Short bool
}

// Size adds up all arrays in the shape. A dynamic dimension counts as its bound.
func (s Shape) Size() Size {
	var total Size
	for array := range s.arrays {
		_, rest, _ := strings.Cut(string(array), "[")
		list, layout, _ := strings.Cut(rest, "]")
		elements := 1.0
		dim := 0.0
		for k := range len(list) {
			if c := list[k]; '0' <= c && c <= '9' {
				dim = min(10*dim+float64(c-'0'), MaxSize)
			}
			if list[k] == ',' || k == len(list)-1 {
				elements = min(elements*dim, MaxSize)
				dim = 0
			}
		}
		total.Short = total.Short || strings.IndexByte(list, '?') >= 0
		total.Elements += elements
		total.Bytes += math.Ceil(elements * elementBytes(array.Type(), layout))
		total.Short = total.Short || max(total.Elements, total.Bytes) >= MaxSize
	}
	return Size{min(total.Elements, MaxSize), min(total.Bytes, MaxSize), total.Short}
}

// Elements counts the elements of all arrays in the shape. It stops at 2^53, so that sums do not wrap.
func (s Shape) Elements() int64 { return int64(min(s.Size().Elements, 1<<53)) }

// Bytes returns the size of all arrays in the shape. It stops at 2^53, so that sums do not wrap.
func (s Shape) Bytes() int64 { return int64(min(s.Size().Bytes, 1<<53)) }

func elementBytes(elementType, layout string) float64 {
	if _, packed, ok := strings.Cut(layout, "E("); ok {
		return leadingNumber(packed) / 8
	}
	if elementType == "token" || elementType == "opaque" {
		return 0
	}
	return max(typeBits(elementType)/8, 1)
}

// typeBits returns the number in a type's name, and 0 for pred.
func typeBits(elementType string) float64 {
	for k := range min(len(elementType), len("bf16")) {
		if elementType[k] <= '9' {
			return leadingNumber(elementType[k:])
		}
	}
	return 0
}

func leadingNumber(s string) float64 {
	n := 0.0
	for k := 0; k < min(len(s), 4) && '0' <= s[k] && s[k] <= '9'; k++ {
		n = 10*n + float64(s[k]-'0')
	}
	return n
}
