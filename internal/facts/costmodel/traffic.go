package costmodel

import (
	"xladump/internal/hlo"
)

func bytesOf(in hlo.Instr) float64 { return in.Shape().Size().Bytes }

// traffic counts the bytes that an instruction reads and writes. Inside a fusion there are none.
func (e *Estimate) traffic(in hlo.Instr) span {
	switch {
	case in.IsFused():
		return span{}
	case e.asXLA:
		return exactly(Figures{Bytes: e.xlaBytes(in)})
	}
	read, written := e.readAndWritten(in)
	e.setRead(in, read)
	return exactly(Figures{Bytes: read + written})
}

func (e *Estimate) readAndWritten(in hlo.Instr) (read, written float64) {
	op := in.Op()
	if !in.Phase().Begins() || op == hlo.CustomCall && in.Routine() == hlo.Marker || op == hlo.Transpose && keepsOrder(in) {
		return 0, 0
	}
	if body, ok := in.Callee(hlo.FusionBody); ok {
		return e.fusedTraffic(body).of(in, e.inputs)
	}
	written = resultBytes(in)
	switch op {
	case hlo.Slice, hlo.DynamicSlice, hlo.Gather:
		return written + operandBytes(in, 1), written
	case hlo.DynamicUpdateSlice:
		return operandBytes(in, 1), bytesOf(in.Operand(1))
	case hlo.Scatter:
		arrays := in.NumOperands() / 2
		updates := updateBytes(in)
		return 2*updates + bytesOf(in.Operand(arrays)), updates
	case hlo.Cholesky:
		return written / 2, written / 2
	case hlo.TriangularSolve:
		return bytesOf(in.Operand(0))/2 + bytesOf(in.Operand(1)), written
	case hlo.Send:
		return operandBytes(in, 0), 0
	default:
		return operandBytes(in, 0), written
	}
}

// updateBytes adds up a scatter's updates, which follow its arrays and its indices.
func updateBytes(scatter hlo.Instr) float64 {
	var total float64
	for k := scatter.NumOperands()/2 + 1; k < scatter.NumOperands(); k++ {
		total += bytesOf(scatter.Operand(k))
	}
	return total
}

// operandBytes adds up the operands from one place on. One that is used twice is read once.
func operandBytes(in hlo.Instr, from int) float64 {
	var total float64
	seen := map[int]bool{}
	for k, operand := range in.Operands {
		if k >= from && !seen[operand.Position()] {
			seen[operand.Position()] = true
			total += bytesOf(operand)
		}
	}
	return total
}

// resultBytes leaves out a library's workspace, whose size says nothing of its traffic.
func resultBytes(in hlo.Instr) float64 {
	size := in.ResultShape().Size().Bytes
	if in.HasWorkspace() {
		members := in.Shape().Members()
		size -= members[len(members)-1].Size().Bytes
	}
	return size
}

// keepsOrder reports whether a transpose leaves every element where it is in memory.
func keepsOrder(transpose hlo.Instr) bool {
	dims, err := transpose.Dimensions()
	from := transpose.Operand(0).Shape().Layout()
	to := transpose.Shape().Layout()
	if err != nil || len(from) != len(dims) || len(to) != len(dims) {
		return false
	}
	for k, dim := range to {
		if dim >= int64(len(dims)) || dims[dim] != from[k] {
			return false
		}
	}
	return true
}
