package reduce

import (
	"math/rand/v2"
	"slices"

	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
)

// isNearTie reports whether the wrong values come from a choice that rounding can tip, as when argmax meets two
// almost equal scores. Among many elements that happens too rarely for a few nudges of the arguments to show it.
// So this shakes what each choice is made from, and sees whether every wrong element moves.
func (s *shrinker) isNearTie() bool {
	const (
		shakes = 24
		units  = 8 // in the last place of an array's largest value
	)
	rounded := roundedChoices(s.best.Module)
	values := s.values.of(s.best, rounded...)
	if s.fault.symptom != WrongValue || len(rounded) == 0 || values == nil {
		return false
	}
	pinned := s.best.Pin(rounded)
	epsilon := slices.Max(coarsestEpsilons(s.best.Module))
	random := rand.New(rand.NewPCG(0, 0))
	type element struct{ result, k int }
	unexplained := map[element]bool{}
	for _, result := range s.proof.wrong {
		for k := range s.proof.got[result].Len() {
			if s.proof.got[result].Gap(s.proof.expected[result], k) > s.proof.tolerances[result] {
				unexplained[element{result, k}] = true
			}
		}
	}
	for shake := 0; shake < shakes && len(unexplained) > 0; shake++ {
		shaken := map[string]tensor.Array{}
		for _, in := range rounded {
			shaken[in.Name] = values[in.Name].Shaken(random, units*epsilon*values[in.Name].Largest())
		}
		results := s.expected(s.best.on(pinned, shaken))
		for e := range unexplained {
			if results != nil && results[e.result].Gap(s.proof.expected[e.result], e.k) > s.proof.tolerances[e.result] {
				delete(unexplained, e)
			}
		}
	}
	return len(unexplained) == 0
}

// roundedChoices lists the floats that were rounded on their way, and from which a choice is then made.
func roundedChoices(m *edit.Module) []*edit.Instr {
	isRounded := map[*edit.Instr]bool{}
	isChosenFrom := map[*edit.Instr]bool{}
	for _, in := range m.Entry() {
		isRounded[in] = in.Origin.Valid() && in.Origin.Rounds() || in.Op.Has(hlo.Runs)
		for _, operand := range in.Operands {
			isRounded[in] = isRounded[in] || isRounded[operand]
			isChosenFrom[operand] = isChosenFrom[operand] || chooses(in)
		}
	}
	return slices.DeleteFunc(m.Arrays(), func(in *edit.Instr) bool { return !in.Shape.IsFloat() || !isRounded[in] || !isChosenFrom[in] })
}

// chooses reports whether an instruction's result can jump when a float operand moves ever so little.
func chooses(in *edit.Instr) bool {
	switch in.Op {
	case "floor", "ceil", "round-nearest-afz", "round-nearest-even", "sign", "remainder", "atan2", hlo.SelectAndScatter, hlo.Sort:
		return true
	case hlo.Tuple, hlo.GetTupleElement, hlo.OptBarrier, hlo.While, hlo.Conditional, hlo.Call:
		return false
	default: // a comparison, a conversion to integers, an argmax or a top-k
		return slices.ContainsFunc(in.Shape.Arrays(), func(array hlo.Shape) bool { return !array.IsFloat() })
	}
}
