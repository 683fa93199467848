package rules

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/facts/costmodel"
	"xladump/internal/history"
	"xladump/internal/hlo"
)

// F32Matmul is a matmul in 32 bits, in a program whose others are in 16.
const F32Matmul Code = "f32-matmul"

func f32MatmulRule() Rule {
	return Rule{
		Code: F32Matmul, Topic: "matmul precision", Needs: NeedsInput, inModule: f32Matmul,
		Looks: "Some matmuls run in f32, although most others run in 16 bits, or although their own operands came from 16 bits.",
		Why:   "One f32 operand promotes the other. The matmul then reads twice the bytes, and a GPU runs it at half the rate or less.",
		Fix:   "Cast both operands with `.astype(jnp.bfloat16)`, and ask for an f32 sum with `preferred_element_type`.",
	}
}

// f32Matmul looks at the input, since a CPU widens every matmul.
func f32Matmul(c *Compilation) []Finding {
	p := c.Input
	var (
		wide                   worst
		narrow                 int
		wideFLOPs, narrowFLOPs float64
		promotedFLOPs          float64
		spared                 float64 // the bytes that would not be read
	)
	for in := range p.All() {
		if !in.Has(hlo.Matmul) || in.NumOperands() < 2 {
			continue
		}
		flops := p.Cost().Counted(in).MatmulFLOPs
		switch types := []string{in.Operand(0).Shape().Type(), in.Operand(1).Shape().Type()}; {
		case slices.Contains(types, "f32"):
			read, _ := p.Cost().Traffic(in)
			wide.add(in, flops)
			wideFLOPs += flops
			spared += read * p.Cost().Executions(in) / 2
			if isNarrow(in.Operand(0)) || isNarrow(in.Operand(1)) {
				promotedFLOPs += flops
			}
		case slices.Contains(types, "bf16"), slices.Contains(types, "f16"):
			narrow++
			narrowFLOPs += flops
		}
	}
	mostlyNarrow := narrow > wide.others || narrowFLOPs >= wideFLOPs || 2*promotedFLOPs > wideFLOPs
	if !mostlyNarrow || spared < large/4 || wideFLOPs < share*(wideFLOPs+narrowFLOPs) {
		return nil
	}
	// The input's figures may be those of all devices together.
	scale := ratio(c.Totals().MatmulFLOPs, wideFLOPs+narrowFLOPs)
	// A wide FLOP takes at least as long as two narrow ones, of which the fix saves one.
	saved := c.Totals().MatmulFLOPs * ratio(wideFLOPs, 2*wideFLOPs+narrowFLOPs)
	message := fmt.Sprintf("%s of %d in f32, with %.0f%% of the matmul FLOPs; in 16 bits, %s less would be read",
		english.Plural(wide.others+1, "matmul", ""), wide.others+1+narrow, 100*wideFLOPs/(wideFLOPs+narrowFLOPs), size(scale*spared))
	return []Finding{{
		Message: message, Source: lineOf(p, wide.Instr), Stake: Stake{Figures: costmodel.Figures{FLOPs: saved, MatmulFLOPs: saved, Bytes: scale * spared}},
		Evidence: Evidence{Question: Blame, Instruction: wide.Name(), InInput: p.Point == history.Input},
	}}
}

// isNarrow reports whether a value is in 16 bits, or was just converted from them.
func isNarrow(in hlo.Instr) bool {
	if in.Op() == hlo.Convert && in.NumOperands() == 1 {
		in = in.Operand(0)
	}
	return in.Shape().Type() == "bf16" || in.Shape().Type() == "f16"
}
