package costmodel

import (
	"math"
	"slices"

	"xladump/internal/hlo"
)

// fusedTraffic is what a fused computation touches in memory.
//
// It is found by going back from the results, and asking what share of each value
// is needed. A slice needs only its own size of its operand, elementwise work and
// changes of shape pass their share on, and all else needs its operands whole. A
// result that updates a parameter is written in place, and needs none of the rest of it.
type fusedTraffic struct {
	shares    []float64 // of each parameter, by number
	constants float64
	written   float64
	pointwise bool // a share of the result needs only that share of the parameters
}

func (t *fusedTraffic) share(parameter int) float64 {
	if parameter >= len(t.shares) {
		return 0
	}
	return t.shares[parameter]
}

// input is an operand of the fusions in one computation. Each is read by many, so its size is worked out once.
type input struct {
	bytes float64 // 0 until it is needed
	taken float64 // the share that the fusion at hand has read so far, as an array can be passed twice
}

// of needs an input for each position in the fusion's computation.
func (t *fusedTraffic) of(fusion hlo.Instr, inputs []input) (read, written float64) {
	read = t.constants
	for k, operand := range fusion.Operands {
		a := &inputs[operand.Position()]
		if a.bytes == 0 {
			a.bytes = bytesOf(operand)
		}
		share := min(t.share(k), 1-a.taken)
		a.taken += share
		read += math.Round(share * a.bytes)
	}
	for _, operand := range fusion.Operands {
		inputs[operand.Position()].taken = 0
	}
	return read, t.written
}

// need is the share of a value that is read: the sum of what its slices take, and the most that another user takes.
type need struct{ sliced, shared float64 }

type needs []need

func (n needs) of(in hlo.Instr) float64 {
	return min(n[in.Position()].sliced+n[in.Position()].shared, 1)
}

func (n needs) share(in hlo.Instr, share float64) {
	n[in.Position()].shared = max(n[in.Position()].shared, share)
}

func (n needs) slice(in hlo.Instr, bytes float64) {
	n[in.Position()].sliced += bytes / max(bytesOf(in), 1)
}

func (e *Estimate) fusedTraffic(body int) *fusedTraffic {
	if known := e.computations[body].traffic; known != nil {
		return known
	}
	t := &fusedTraffic{pointwise: true}
	e.computations[body].traffic = t
	needed := make(needs, e.m.Computations[body].Len())
	root := e.m.Root(body)
	if root.Op() == hlo.Tuple {
		for _, result := range root.Operands {
			t.written += e.store(result, needed)
		}
	} else {
		t.written = e.store(root, needed)
	}
	for _, in := range slices.Backward(slices.AppendSeq(make([]hlo.Instr, 0, len(needed)), e.m.Sorted(body))) {
		share := needed.of(in)
		switch op := in.Op(); {
		case op == hlo.Parameter:
			// A computation has fewer parameters than instructions, so a greater number is no operand's.
			if number := in.ParameterNumber(); 0 <= number && number < len(needed) {
				t.shares = append(t.shares, make([]float64, max(number+1-len(t.shares), 0))...)
				t.shares[number] = share
			}
		case op == hlo.Constant && elements(in) > 1:
			t.constants += math.Round(share * bytesOf(in))
		case share > 0:
			t.pointwise = e.passOn(in, share, needed, t) && t.pointwise
		}
	}
	return t
}

// store returns the bytes that one result of a fusion writes, and marks what that needs.
func (e *Estimate) store(result hlo.Instr, needed needs) float64 {
	var updates []hlo.Instr
	target := result
	for target.NumOperands() >= max(operandsNeeded(target.Op()), 1) && (target.Op() == hlo.Bitcast || isUpdate(target)) {
		if isUpdate(target) {
			updates = append(updates, target)
		}
		target = target.Operand(0)
	}
	if updates == nil || !isArgument(target) {
		needed.share(result, 1)
		body, nested := target.Callee(hlo.FusionBody)
		switch {
		case nested && updates == nil:
			return e.fusedTraffic(body).written
		case isWorkspace(result):
			return 0
		}
		return resultBytes(result)
	}
	var written float64
	for _, update := range updates {
		first := 1
		if update.Op() == hlo.Scatter {
			first = update.NumOperands() / 2
			written += updateBytes(update)
		} else {
			written += bytesOf(update.Operand(1))
		}
		for k, operand := range update.Operands {
			if k >= first {
				needed.share(operand, 1)
			} else if update.Op() == hlo.Scatter {
				needed.slice(operand, updateBytes(update)/float64(first))
			}
		}
	}
	return written
}

func isUpdate(in hlo.Instr) bool { return in.Op() == hlo.DynamicUpdateSlice || in.Op() == hlo.Scatter }

// isArgument reports whether a fused value lies in memory already: it is a parameter, or one under another shape.
func isArgument(in hlo.Instr) bool {
	for in.NumOperands() == 1 && (in.Op() == hlo.Bitcast || in.Op() == hlo.GetTupleElement || onlyBitcasts(in)) {
		in = in.Operand(0)
	}
	return in.Op() == hlo.Parameter
}

// onlyBitcasts reports whether an instruction is a fusion around a bitcast, as a TPU nests them.
func onlyBitcasts(in hlo.Instr) bool {
	body, ok := in.Callee(hlo.FusionBody)
	return ok && in.Module().Computations[body].Len() == 2 && in.Module().Root(body).Op() == hlo.Bitcast
}

func isWorkspace(in hlo.Instr) bool {
	return in.Op() == hlo.GetTupleElement && in.NumOperands() == 1 && in.Operand(0).HasWorkspace() &&
		in.TupleIndex() == len(in.Operand(0).Shape().Members())-1
}

// passOn marks what a share of a fused instruction needs, and reports whether that is in proportion to the share.
func (e *Estimate) passOn(in hlo.Instr, share float64, needed needs, t *fusedTraffic) (pointwise bool) {
	op := in.Op()
	if body, ok := in.Callee(hlo.FusionBody); ok {
		nested := e.fusedTraffic(body)
		if !nested.pointwise {
			share = 1
		}
		t.constants += nested.constants
		for k, operand := range in.Operands {
			if part := share * nested.share(k); part < 1 {
				needed.slice(operand, part*bytesOf(operand))
			} else {
				needed.share(operand, 1)
			}
		}
		return nested.pointwise
	}
	takesPart := op == hlo.Slice || op == hlo.DynamicSlice || op == hlo.Gather || op == hlo.GetTupleElement
	rearranges := op == hlo.Bitcast || op == hlo.Reshape || op == hlo.Transpose || op == hlo.Copy
	elementwise := op.Has(hlo.Elementwise)
	for k, operand := range in.Operands {
		switch {
		case takesPart && k == 0 && (op != hlo.GetTupleElement || operand.Op() == hlo.Parameter):
			needed.slice(operand, share*bytesOf(in))
		case rearranges && share < 1:
			needed.slice(operand, share*bytesOf(operand))
		case elementwise:
			needed.share(operand, share)
		default:
			needed.share(operand, 1)
		}
	}
	return takesPart || rearranges || elementwise || in.NumOperands() == 0
}
