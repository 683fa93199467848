package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"xladump/internal/hlo"
)

// place is one dimension of one array of an instruction.
type place struct {
	instr     string
	leaf, dim int
}

// Axis is a set of dimensions that must have one size, such as all that stand for the batch.
type Axis struct {
	Size   int64
	places map[place]bool
}

// Dims returns the dimensions of an array that lie along the axis.
func (a Axis) Dims(array *Instr) []int {
	var dims []int
	for dim := range array.Shape.Dims() {
		if a.places[place{array.Name, 0, dim}] {
			dims = append(dims, dim)
		}
	}
	return dims
}

// Axes lists the axes that can be given a smaller size, the longest first.
func (m *Module) Axes() []Axis {
	all := m.All()
	t := ties{parent: map[place]place{}}
	for _, in := range all {
		t.add(in)
	}
	var axes []Axis
	byRoot := map[place]int{}
	for _, in := range all {
		for leaf, array := range in.Shape.Arrays() {
			for dim, size := range array.Dims() {
				at := place{in.Name, leaf, dim}
				root := t.find(at)
				if size <= 1 || root == t.find(fixedPlace()) {
					continue
				}
				if _, known := byRoot[root]; !known {
					byRoot[root] = len(axes)
					axes = append(axes, Axis{size, map[place]bool{}})
				}
				axes[byRoot[root]].places[at] = true
			}
		}
	}
	slices.SortStableFunc(axes, func(a, b Axis) int { return cmp.Compare(b.Size, a.Size) })
	return axes
}

// Resize gives an axis another size.
func (m *Module) Resize(axis Axis, size int64) *Module {
	return m.rewrite(func(_ *Module, in *Instr) *Instr {
		leaf := -1
		in.Shape = resized(in.Shape, func(array hlo.Shape) hlo.Shape {
			leaf++
			dims := array.Dims()
			for dim := range dims {
				if axis.places[place{in.Name, leaf, dim}] {
					dims[dim] = size
				}
			}
			return array.WithDims(dims)
		})
		// A slice lies along an axis only where it takes all of it.
		switch in.Op {
		case hlo.Slice:
			return in.withItems("slice", axis.Dims(in), fmt.Sprintf("[0:%d]", size))
		case hlo.DynamicSlice:
			return in.withItems("dynamic_slice_sizes", axis.Dims(in), strconv.FormatInt(size, 10))
		default:
			return in
		}
	})
}

func resized(shape hlo.Shape, resize func(hlo.Shape) hlo.Shape) hlo.Shape {
	if !shape.IsTuple() {
		return resize(shape)
	}
	return hlo.Shape("(" + join(shape.Members(), func(member hlo.Shape) string { return string(resized(member, resize)) }) + ")")
}

func (in *Instr) withItems(key string, places []int, item string) *Instr {
	list := items(in.Attr(key))
	for _, k := range places {
		list[k] = item
	}
	return in.with(key, "{"+join(list, func(item string) string { return item })+"}")
}
