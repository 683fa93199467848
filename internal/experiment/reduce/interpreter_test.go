package reduce_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo"
)

// interpreter stands for XLA. It runs a few opcodes on scalars and vectors, and has whatever bug a test gives it.
type interpreter struct {
	// isBuggy says under which flags the bug is there. With nil, it is there unless algsimp is disabled.
	isBuggy func(flags string) bool
	// miscompute changes the result of an instruction, and fail ends a replay that reaches one.
	miscompute func(in hlo.Instr, x float64) float64
	fail       func(in hlo.Instr) *replay.Failure
	// onReplay, if set, is called first.
	onReplay func()
}

// value is an array's elements, or a tuple's members.
type value struct {
	elements []float64
	members  []value
}

func (i interpreter) Run(ctx context.Context, request replay.Request) (replay.Outcome, error) {
	if i.onReplay != nil {
		i.onReplay()
	}
	m, err := hlo.Parse(request.HLO)
	if err != nil || ctx.Err() != nil {
		return replay.Outcome{}, cmp.Or(err, ctx.Err())
	}
	flags := request.Flags.String()
	if i.isBuggy != nil && !i.isBuggy(flags) || i.isBuggy == nil && strings.Contains(flags, "algsimp") {
		i = interpreter{}
	}
	for in := range m.All() {
		if i.fail == nil {
			break
		}
		if failure := i.fail(in); failure != nil && (failure.Stage == replay.Compiling || !request.OnlyCompile) {
			return replay.Outcome{Failure: failure}, nil
		}
	}
	if request.OnlyCompile {
		return replay.Outcome{}, nil
	}
	var arguments []value
	for _, argument := range request.Arguments {
		arguments = append(arguments, value{elements: elementsOf(argument)})
	}
	result := i.call(m, m.Entry, arguments...)
	if result.members == nil {
		result.members = []value{result}
	}
	var outcome replay.Outcome
	for k, shape := range m.Root(m.Entry).Shape().Arrays() {
		outcome.Results = append(outcome.Results, array(shape, result.members[k].elements...))
	}
	return outcome, nil
}

func elementsOf(a tensor.Array) []float64 {
	elements := make([]float64, a.Len())
	for k := range elements {
		elements[k] = real(a.At(k))
	}
	return elements
}

func array(shape hlo.Shape, elements ...float64) tensor.Array {
	a := must(tensor.New(shape, func(k int) float64 { return elements[k] }))
	if shape.Type() != "f32" {
		return a
	}
	var data []byte // New gives only finite numbers
	for _, x := range elements {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
	}
	return must(tensor.Read(bytes.NewReader(data), []tensor.Header{a.Header()}))[0]
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (i interpreter) call(m *hlo.Module, computation int, arguments ...value) value {
	values := map[int]value{}
	for in := range m.Sorted(computation) {
		var operands []value
		for _, operand := range in.Operands {
			operands = append(operands, values[operand.Position()])
		}
		if in.Is(hlo.Parameter) {
			values[in.Position()] = arguments[in.ParameterNumber()]
		} else {
			values[in.Position()] = i.evaluate(in, operands)
		}
	}
	return values[m.Computations[computation].Root]
}

func (i interpreter) evaluate(in hlo.Instr, operands []value) value {
	m, callees := in.Module(), in.Callees()
	switch in.Opcode() {
	case "tuple":
		return value{members: operands}
	case "get-tuple-element":
		return operands[0].members[must(strconv.Atoi(in.Attr("index")))]
	case "call":
		return i.call(m, int(callees[0]), operands...)
	case "conditional":
		branch := 1 - int(operands[0].elements[0])
		return i.call(m, int(callees[branch]), operands[1+branch])
	case "while":
		state := operands[0]
		for i.call(m, int(callees[0]), state).elements[0] != 0 {
			state = i.call(m, int(callees[1]), state)
		}
		return state
	}
	result := make([]float64, in.Shape().Elements())
	for k := range result {
		var x []float64
		for _, operand := range operands {
			x = append(x, operand.elements[k%len(operand.elements)])
		}
		result[k] = float64(float32(elementwise(in, x)))
		if i.miscompute != nil {
			result[k] = float64(float32(i.miscompute(in, result[k])))
		}
	}
	return value{elements: result}
}

func elementwise(in hlo.Instr, x []float64) float64 {
	if f := map[string]func(float64) float64{
		"sine": math.Sin, "tanh": math.Tanh, "exponential": math.Exp, "log": math.Log, "sqrt": math.Sqrt, "floor": math.Floor,
	}[in.Opcode()]; f != nil {
		return f(x[0])
	}
	truth := map[bool]float64{true: 1}
	switch in.Opcode() {
	case "constant":
		return must(strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(in.Literal()), 64))
	case "broadcast":
		return x[0]
	case "add":
		return x[0] + x[1]
	case "subtract":
		return x[0] - x[1]
	case "multiply", "and":
		return x[0] * x[1]
	case "compare": // always LT
		return truth[x[0] < x[1]]
	case "select":
		return x[2-int(x[0])]
	}
	panic("the interpreter lacks " + in.Opcode())
}
