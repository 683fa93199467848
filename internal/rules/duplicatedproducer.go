package rules

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/analysis/fusion"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/support/null"
)

// DuplicatedProducer is a large floating-point value that several fusions each compute.
const DuplicatedProducer Code = "duplicated-producer"

func duplicatedProducerRule() Rule {
	return Rule{
		Code: DuplicatedProducer, Topic: "work repeated in fusions", Needs: NeedsResult, inModule: duplicatedProducer,
		Looks: "Several fusions each compute the same large floating-point value. It is minor for cheap arithmetic, which XLA repeats on" +
			" purpose to save memory traffic.",
		Why: "The work is done several times, and the copies can round differently.",
		Fix: "Pass the value through `jax.lax.optimization_barrier`, so that it is computed once.",
	}
}

func duplicatedProducer(c *Compilation) []Finding {
	p := c.Result
	// XLA repeats many small values on purpose. One must be large by itself.
	duplicates := slices.DeleteFunc(fusion.Duplicates(p), func(d fusion.Duplicate) bool {
		return !d.Rounds || hlo.Op(d.Opcode) == hlo.Convert || d.Bytes < max(large, share*p.Cost().Total.Bytes)
	})
	if len(duplicates) == 0 {
		return nil
	}
	line := fusion.ByLine(duplicates)[0]
	opcodes, _ := query.Top(line.Opcodes, 2)
	message := fmt.Sprintf("%d fusions each compute the same %s, %s of values again; the copies can round differently",
		line.MostCopies, english.WordSeries(opcodes, "and"), size(line.Bytes))
	evidence := Evidence{Question: Fusions, Instruction: line.Example}
	return []Finding{{Message: message, Source: null.String(line.Source), Stake: c.savedByStoring(duplicates), Evidence: evidence}}
}

// savedByStoring is the arithmetic that is repeated, less what it would cost to write the value and read it back.
func (c *Compilation) savedByStoring(duplicates []fusion.Duplicate) Stake {
	// Rough prices in FLOPs, which hold for CPUs and accelerators within a small factor.
	const (
		transcendental = 20
		storedByte     = 10
	)
	var repeated, stored float64
	for _, d := range duplicates {
		shape := hlo.Shape(d.Shape)
		elements := d.Bytes * float64(shape.Elements()) / float64(shape.Bytes())
		if hlo.Op(d.Opcode).Has(hlo.Transcendental) {
			elements *= transcendental
		}
		repeated += elements
		stored = max(stored, storedByte*d.Bytes)
	}
	if repeated <= stored {
		return Stake{}
	}
	total := c.Totals()
	var stake Stake
	stake.Figures.FLOPs = total.FLOPs * ratio(repeated-stored, total.FLOPs+transcendental*total.Transcendentals)
	if c.Device != nil && c.Device.VectorFLOPs > 0 {
		stake.Seconds = (repeated - stored) / c.Device.VectorFLOPs
	}
	return stake
}
