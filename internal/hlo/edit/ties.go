package edit

import (
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// ties is a union-find of the dimensions that must have one size.
type ties struct{ parent map[place]place }

// fixedPlace is tied to every dimension whose size cannot change.
func fixedPlace() place { return place{} }

func (t ties) find(p place) place {
	for {
		parent, has := t.parent[p]
		if !has {
			return p
		}
		if grandparent, has := t.parent[parent]; has {
			t.parent[p] = grandparent
		}
		p = parent
	}
}

func (t ties) tie(a, b place) {
	a = t.find(a)
	b = t.find(b)
	if a != b {
		t.parent[a] = b
	}
}

// dimsOf lists the dimensions of each array of the instructions.
func dimsOf(instrs ...*Instr) [][]place {
	var arrays [][]place
	for _, in := range instrs {
		for leaf, array := range in.Shape.Arrays() {
			dims := []place{}
			for dim := range array.Dims() {
				dims = append(dims, place{in.Name, leaf, dim})
			}
			arrays = append(arrays, dims)
		}
	}
	return arrays
}

// alike ties two lists of dimensions, one by one. A scalar's empty list ties nothing.
func (t ties) alike(a, b []place) {
	for k := range min(len(a), len(b)) {
		t.tie(a[k], b[k])
	}
}

func (t ties) allAlike(a, b [][]place) { t.alike(slices.Concat(a...), slices.Concat(b...)) }

func (t ties) fix(dims ...place) {
	for _, p := range dims {
		t.tie(p, fixedPlace())
	}
}

// tieOrFix ties the same dimension of several arrays if an operation leaves it alone, and otherwise fixes it.
func (t ties) tieOrFix(arrays [][]place, isLeftAlone func(dim int) bool) {
	for _, dims := range arrays {
		for dim, p := range dims {
			if isLeftAlone(dim) {
				t.tie(p, arrays[0][dim])
			} else {
				t.fix(p)
			}
		}
	}
}

// add records what one instruction asks of its dimensions and its operands'. One that it does not know fixes all.
func (t ties) add(in *Instr) {
	results := dimsOf(in)
	operands := dimsOf(in.Operands...)
	both := slices.Concat(results, operands)
	switch op := in.Op; {
	case !holdsOnlyArrays(in.Shape):
		t.fixAll(in)
	case op == hlo.Parameter, op == hlo.Iota:
	case op == "bitcast-convert" && len(results[0]) != len(operands[0]):
		t.fixAll(in)
	case op.Has(hlo.Elementwise), op == hlo.Copy, op == hlo.Sort, op == "reverse", in.IsAnnotation() && in.Attr("operand_layout_constraints") == "":
		t.tieOrFix(both, func(int) bool { return true })
	case op == hlo.Tuple, op == hlo.OptBarrier:
		t.allAlike(results, operands)
	case op == hlo.GetTupleElement:
		before := 0
		for _, member := range in.Operands[0].Shape.Members()[:in.tupleIndex()] {
			before += len(member.Arrays())
		}
		t.allAlike(results, operands[before:])
	case op == hlo.While, op == hlo.Call, op == hlo.Conditional:
		t.addCalls(in)
	case op == hlo.Broadcast:
		t.alike(operands[0], picked(results[0], in.Attr("dimensions")))
	case op == hlo.Transpose:
		t.alike(results[0], picked(operands[0], in.Attr("dimensions")))
	case op == hlo.Reduce:
		for k, result := range results {
			t.alike(operands[k], operands[0])
			t.alike(result, others(operands[0], in.Attr("dimensions")))
		}
	case op == hlo.Dot && len(operands) == 2:
		t.addDot(in, results[0], operands[0], operands[1])
	case op == hlo.Reshape:
		t.addReshape(in, results[0], operands[0])
	case op == hlo.Slice, op == hlo.DynamicSlice:
		t.tieOrFix(both, func(dim int) bool { return in.Shape.Dims()[dim] == in.Operands[0].Shape.Dims()[dim] })
	case op == hlo.DynamicUpdateSlice:
		t.tieOrFix(both, func(dim int) bool { return in.Shape.Dims()[dim] == in.Operands[1].Shape.Dims()[dim] })
	case op == hlo.Concatenate:
		t.tieOrFix(both, func(dim int) bool { return dim != numbers(in.Attr("dimensions"))[0] })
	case op == hlo.Pad:
		t.tieOrFix(both, func(dim int) bool { return strings.Trim(strings.Split(in.Attr("padding"), "x")[dim], "0_") == "" })
	case op == hlo.ReduceWindow:
		t.addWindow(in, both)
	case op == hlo.Convolution:
		t.addConvolution(in, results[0], operands[0], operands[1])
	default:
		t.fixAll(in)
	}
}

func (t ties) fixAll(in *Instr) {
	t.fix(slices.Concat(dimsOf(in)...)...)
	t.fix(slices.Concat(dimsOf(in.Operands...)...)...)
	for _, c := range in.computations() {
		t.fix(slices.Concat(dimsOf(c.Root)...)...)
		t.fix(slices.Concat(dimsOf(c.Parameters...)...)...)
	}
}

func (t ties) addCalls(in *Instr) {
	branch := 0
	for _, key := range []string{"condition", "body", "to_apply", "true_computation", "false_computation", "branch_computations"} {
		for _, c := range in.called(key) {
			operands := in.Operands
			if in.Op == hlo.Conditional {
				branch++
				operands = operands[branch : branch+1]
			}
			t.allAlike(dimsOf(operands...), dimsOf(c.Parameters...))
			if key != "condition" {
				t.allAlike(dimsOf(in), dimsOf(c.Root))
			}
		}
	}
	if in.Op == hlo.While {
		t.allAlike(dimsOf(in), dimsOf(in.Operands...))
	}
}

func (t ties) addDot(in *Instr, result, left, right []place) {
	leftBatch := in.Attr("lhs_batch_dims")
	leftSum := in.Attr("lhs_contracting_dims")
	rightBatch := in.Attr("rhs_batch_dims")
	rightSum := in.Attr("rhs_contracting_dims")
	t.alike(picked(left, leftBatch), picked(right, rightBatch))
	t.alike(picked(left, leftSum), picked(right, rightSum))
	t.alike(result, slices.Concat(picked(left, leftBatch), others(left, leftBatch, leftSum), others(right, rightBatch, rightSum)))
}

// addReshape ties the dimensions that pass through whole: they have one size, and as many elements lie before them.
func (t ties) addReshape(in *Instr, result, operand []place) {
	type span struct{ before, size int64 }
	spans := func(shape hlo.Shape) []span {
		var all []span
		before := int64(1)
		for _, size := range shape.Dims() {
			all = append(all, span{before, size})
			before *= size
		}
		return all
	}
	from := spans(in.Operands[0].Shape)
	to := spans(in.Shape)
	for dim, s := range from {
		if match := slices.Index(to, s); match >= 0 && in.Shape.Elements() > 0 {
			t.tie(operand[dim], result[match])
		} else {
			t.fix(operand[dim])
		}
	}
	for dim, s := range to {
		if !slices.Contains(from, s) || in.Shape.Elements() == 0 {
			t.fix(result[dim])
		}
	}
}

func (t ties) addWindow(in *Instr, arrays [][]place) {
	window, err := in.Origin.Window()
	t.tieOrFix(arrays, func(dim int) bool {
		return err == nil && dim < len(window) && window[dim] == hlo.WindowDim{Size: 1, Stride: 1, InputDilation: 1, WindowDilation: 1}
	})
}

// addConvolution ties the batch and the features of a convolution that has no groups.
func (t ties) addConvolution(in *Instr, result, input, kernel []place) {
	labels := strings.FieldsFunc(in.Attr("dim_labels"), func(c rune) bool { return strings.ContainsRune("_->", c) })
	if len(labels) != 3 || in.Attr("feature_group_count") != "" || in.Attr("batch_group_count") != "" {
		t.fixAll(in)
		return
	}
	arrays := [][]place{input, kernel, result}
	labelled := func(array int, label string) place { return arrays[array][strings.Index(labels[array], label)] }
	t.tie(labelled(0, "b"), labelled(2, "b"))
	t.tie(labelled(0, "f"), labelled(1, "i"))
	t.tie(labelled(1, "o"), labelled(2, "f"))
	for array, text := range labels {
		for dim, label := range text {
			if label <= '9' {
				t.fix(arrays[array][dim])
			}
		}
	}
}

// picked returns the dimensions that a list such as {0,2} names.
func picked(dims []place, list string) []place {
	var chosen []place
	for _, dim := range numbers(list) {
		chosen = append(chosen, dims[dim])
	}
	return chosen
}

// others returns the dimensions that no list names.
func others(dims []place, lists ...string) []place {
	return slices.DeleteFunc(slices.Clone(dims), func(p place) bool {
		return slices.ContainsFunc(lists, func(list string) bool { return slices.Contains(numbers(list), p.dim) })
	})
}
