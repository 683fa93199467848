package rules

import (
	"fmt"
	"slices"

	"xladump/internal/hlo"
	"xladump/internal/support/phrase"
)

// PromotedToF64 is work in 64 bits that type promotion brought into a program of 32.
const PromotedToF64 Code = "promoted-to-f64"

func promotedToF64Rule() Rule {
	return Rule{
		Code: PromotedToF64, Topic: "promotion to f64", Needs: NeedsInput, inModule: promotedToF64,
		Looks: "A constant f64 array turns your arithmetic into f64, although no array argument is f64. It is not reported for an " +
			"`astype` that stands in an expression of its own, or beside a number or other data.",
		Why: "With jax_enable_x64, one NumPy array of the default type makes all that follows f64. That doubles the bytes, and most accelerators are far slower at it.",
		Fix: "Give the other operand a dtype, as in jnp.asarray(a, x.dtype). jax.numpy_dtype_promotion(\"strict\") makes each such place an error.",
	}
}

func promotedToF64(c *Compilation) []Finding {
	p := c.Input
	for _, argument := range p.Parameters(p.Entry) {
		if slices.ContainsFunc(argument.Shape().Arrays(), isWideArray) {
			return nil
		}
	}
	var first hlo.Instr
	for in := range p.All() {
		if !in.Is(hlo.Convert) && !in.IsMatmul() && !in.Has(hlo.Elementwise) || !isWideArray(in.Shape()) {
			continue
		}
		if promotes(in) {
			first = in
			break
		}
		// An f64 array that the user made from a narrower one shows that the precision is wanted.
		if in.NumOperands() == 2 && widened(in.Operand(0)).Valid() && widened(in.Operand(1)).Valid() {
			return nil
		}
	}
	if !first.Valid() || c.Result == nil {
		return nil
	}
	stake := Stake{Part: 0.5}
	for in := range c.Result.All() {
		isKernel := !in.IsFused() && (in.Op() == hlo.Fusion || !in.Has(hlo.Free|hlo.Runs))
		if isKernel && holds(in, func(inner hlo.Instr) bool { return slices.ContainsFunc(inner.Shape().Arrays(), isWideArray) }) {
			stake.Work = append(stake.Work, in)
		}
	}
	if len(stake.Work) == 0 {
		return nil
	}
	message := fmt.Sprintf("No array argument is f64, but type promotion makes %s here, and f64 is then in %s", first.Shape().Plain(), phrase.Plural(len(stake.Work), "kernel"))
	return []Finding{{Message: message, Source: lineOf(p, first), Stake: stake, Evidence: blameOf(p, first)}}
}

func isWideArray(s hlo.Shape) bool { return !s.IsTuple() && s.Type() == "f64" && s.Elements() > 1 }

// widened returns the conversion from a narrower float that an operand is, if it is one.
func widened(operand hlo.Instr) hlo.Instr {
	in := origin(operand, func(op hlo.Op) bool { return op == hlo.Broadcast || op == hlo.Reshape })
	if in.Is(hlo.Convert) && hasOperand(in, 0) && in.Operand(0).Shape().IsFloat() && in.Operand(0).Shape().Type() != "f64" {
		return in
	}
	return hlo.Instr{}
}

// promotes reports whether an operation widens one operand to meet a constant f64 array, such as one from NumPy.
// An astype in the same expression has the same place in the source, so with a number or with data nothing is certain.
func promotes(in hlo.Instr) bool {
	if in.NumOperands() != 2 || in.Innermost().Line == 0 {
		return false
	}
	for k := range 2 {
		conversion := widened(in.Operand(k))
		if !conversion.Valid() || conversion.Innermost() != in.Innermost() || conversion.FrameID() != in.FrameID() {
			continue
		}
		other := origin(in.Operand(1-k), func(op hlo.Op) bool { return op == hlo.Broadcast || op == hlo.Reshape || op == hlo.Transpose })
		if (other.Is(hlo.Constant) || other.Is(hlo.Iota)) && isWideArray(other.Shape()) {
			return true
		}
	}
	return false
}
