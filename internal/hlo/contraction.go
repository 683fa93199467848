package hlo

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// ErrMisfit says that an instruction's attributes, operands and shapes do not go together.
var ErrMisfit = errors.New("its attributes do not fit its operands")

// Contracted returns the sizes of the dimensions that a dot sums over, be it an instruction or a library's.
func (i Instr) Contracted() ([]int64, error) {
	if i.NumOperands() < 2 {
		return nil, ErrMisfit
	}
	sizes := i.Operand(0).Shape().Dims()
	dims, err := i.contractingDims(int64(len(sizes)))
	if err != nil {
		return nil, err
	}
	var contracted []int64
	for k, dim := range slices.Sorted(slices.Values(dims)) {
		if dim < 0 || dim >= int64(len(sizes)) || k >= len(sizes) {
			return nil, ErrMisfit
		}
		contracted = append(contracted, sizes[dim])
	}
	return contracted, nil
}

// Ragged reports which dimension a ragged dot, or a library's grouped matmul, cuts into groups: the one that it sums over, or its rows.
func (i Instr) Ragged() (sum, rows bool) {
	if i.Op() == CustomCall {
		config, _ := i.gemmConfig()
		ragged := config.Ragged.Ragged
		return len(ragged) == 1 && config.Dimensions != nil && slices.Contains(config.Dimensions.Contracting, ragged[0]), len(config.Ragged.Groups) > 0
	}
	ragged, _ := i.listAttr("lhs_ragged_dims")
	contracting, _ := i.listAttr("lhs_contracting_dims")
	groups, _ := i.listAttr("rhs_group_dims")
	return len(ragged) == 1 && slices.Contains(contracting, ragged[0]), len(groups) > 0
}

func (i Instr) contractingDims(rank int64) ([]int64, error) {
	if i.Op() != CustomCall {
		return i.listAttr("lhs_contracting_dims")
	}
	if i.Target() == blockScaledDot || i.Target() == cuDNNScaledDot {
		return []int64{rank - 1}, nil
	}
	config, err := i.gemmConfig()
	switch {
	case err != nil:
		return nil, err
	case i.Target() == oneDNNMatmul && config.OneDNN.TransposeA:
		return []int64{rank - 2}, nil
	case i.Target() == oneDNNMatmul:
		return []int64{rank - 1}, nil
	case config.Dimensions == nil:
		return nil, unreadable("backend_config")
	}
	var dims []int64
	for _, dim := range config.Dimensions.Contracting {
		dims = append(dims, int64(dim))
	}
	return dims, nil
}

// WindowDim is one dimension of the window of a convolution or a reduction.
type WindowDim struct {
	Size, Stride    int64
	PadLow, PadHigh int64
	InputDilation   int64
	WindowDilation  int64
}

// Window reads window={size=3x3 stride=2x2 pad=0_1x0_1}. Its numbers fit 32 bits.
func (i Instr) Window() ([]WindowDim, error) {
	var window []WindowDim
	ok := true
	number := func(text string, least int64) int64 {
		n, err := strconv.ParseInt(text, 10, 32)
		ok = ok && err == nil && n >= least
		return n
	}
	for field := range strings.FieldsSeq(strings.Trim(i.Attr("window"), "{}")) {
		key, list, _ := strings.Cut(field, "=")
		values := strings.Split(list, "x")
		if window == nil {
			window = slices.Repeat([]WindowDim{{Size: 1, Stride: 1, InputDilation: 1, WindowDilation: 1}}, len(values))
		}
		if len(values) != len(window) {
			return nil, unreadable("window")
		}
		for k, value := range values {
			switch d := &window[k]; key {
			case "size":
				d.Size = number(value, 0)
			case "stride":
				d.Stride = number(value, 1)
			case "pad":
				low, high, _ := strings.Cut(value, "_")
				d.PadLow, d.PadHigh = number(low, -1<<31), number(high, -1<<31)
			case "lhs_dilate":
				d.InputDilation = number(value, 1)
			case "rhs_dilate":
				d.WindowDilation = number(value, 1)
			default:
				ok = ok && key == "rhs_reversal"
			}
		}
	}
	if !ok {
		return nil, unreadable("window")
	}
	return window, nil
}

// ConvDims are the sizes of a convolution. For cuDNN's gradients they are those of the forward convolution.
type ConvDims struct {
	Batch, InputFeatures, OutputFeatures int64
	FeatureGroups, BatchGroups           int64
	Spatial                              []SpatialDim
}

// SpatialDim is a dimension that a convolution slides along.
type SpatialDim struct {
	Input, Output int64
	WindowDim
}

// ConvDims reads the sizes of a convolution, be it an instruction or a library's.
func (i Instr) ConvDims() (ConvDims, error) {
	window, windowErr := i.Window()
	featureGroups, featureErr := i.countAttr("feature_group_count")
	batchGroups, batchErr := i.countAttr("batch_group_count")
	if err := cmp.Or(windowErr, featureErr, batchErr); err != nil {
		return ConvDims{}, err
	}
	results := i.Shape().Arrays()
	if i.NumOperands() < 2 || len(results) == 0 {
		return ConvDims{}, ErrMisfit
	}
	input := i.Operand(0).Shape()
	output := results[0]
	switch i.Target() {
	case "__cudnn$convBackwardInput":
		input, output = output, input
	case "__cudnn$convBackwardFilter":
		output = i.Operand(1).Shape()
	}
	inputLabels, rest, _ := strings.Cut(i.Attr("dim_labels"), "_")
	_, outputLabels, _ := strings.Cut(rest, "->")
	fits := true
	size := func(shape Shape, labels string, label byte) int64 {
		dims := shape.Dims()
		at := strings.IndexByte(labels, label)
		if at < 0 || len(dims) != len(labels) {
			fits = false
			return 0
		}
		// cuDNN may split the features into vectors, along a dimension labelled ?.
		if vector := strings.IndexByte(labels, '?'); label == 'f' && vector >= 0 {
			return dims[at] * min(dims[vector], 32)
		}
		return dims[at]
	}
	conv := ConvDims{
		Batch: size(input, inputLabels, 'b'), InputFeatures: size(input, inputLabels, 'f'), OutputFeatures: size(output, outputLabels, 'f'),
		FeatureGroups: featureGroups, BatchGroups: batchGroups,
	}
	for k, dim := range window {
		label := '0' + byte(min(k, 10))
		conv.Spatial = append(conv.Spatial, SpatialDim{size(input, inputLabels, label), size(output, outputLabels, label), dim})
	}
	if !fits || len(window) != len(strings.ReplaceAll(inputLabels, "?", ""))-2 {
		return ConvDims{}, ErrMisfit
	}
	return conv, nil
}

// IsMatmul reports whether the instruction is a dot, a convolution, or a library call that does one.
func (i Instr) IsMatmul() bool {
	if i.NumOperands() < 2 {
		return false
	}
	if i.Op() == CustomCall {
		return i.Routine() == Gemm || i.Routine() == LibraryConvolution
	}
	return i.Has(Matmul)
}
