package reduce

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo/edit"
)

// The tolerances. Up to these, two values are the same without further ado.
const (
	leastTolerance = 1e-4
	// As a share of a result's largest value, by the narrowest float that it is computed with.
	wideTolerance = 1e-3 // 32 bits or more
	halfTolerance = 5e-2 // 16 bits
	tinyTolerance = 0.3  // 8 bits or fewer
)

// A difference is real only if it is so many times what rounding does to the reference. Narrow floats have few
// bits to spare, and the errors that are added to them are larger than those of rounding.
const (
	wideMargin   = 100
	narrowMargin = 4
	nudges       = 3
)

// verdict is what one trial showed.
type verdict struct {
	failure          *replay.Failure // under the program's flags
	referenceFailure *replay.Failure
	got, expected    []tensor.Array
	hasNaN           bool // under the program's flags
	tolerances       []float64
	// The results that differ from the reference's: by more than rounding explains, and by no more.
	wrong, unsteady []int
	// knifeEdge is the trial on which the reference, moved by rounding, has the same NaN as the program. It may be nil.
	knifeEdge *trial
}

func (v verdict) difference(result int) tensor.Difference {
	return v.got[result].Compare(v.expected[result], v.tolerances[result])
}

// withNaN returns the wrong results that have a NaN where the reference has a number.
func (v verdict) withNaN() []int {
	return slices.DeleteFunc(slices.Clone(v.wrong), func(result int) bool { return v.difference(result).NaNs == 0 })
}

// judge runs a trial under the program's flags and on the reference, and compares.
func (b *bench) judge(t trial) verdict {
	outcome := b.replay(t, nil)
	if outcome.Failure != nil {
		return verdict{failure: outcome.Failure}
	}
	return b.compare(t, outcome.Results)
}

// compare lets XLA avoid an infinity or a NaN that the reference has, in two cases. It may compute narrow floats
// with more bits. And where the program met a NaN or failed, the search is for that, and not for a lucky escape.
func (b *bench) compare(t trial, got []tensor.Array) verdict {
	reference := b.replay(t, b.reference)
	v := verdict{got: slices.Clone(got), expected: reference.Results, referenceFailure: reference.Failure}
	v.hasNaN = slices.ContainsFunc(got, tensor.Array.HasNaN)
	if v.referenceFailure != nil {
		return v
	}
	epsilons := coarsestEpsilons(t.Module)
	for result, expected := range v.expected {
		v.tolerances = append(v.tolerances, tolerance(expected, epsilons[result]))
		if b.sawTrouble || epsilons[result] > tensor.Epsilon("f32") {
			v.got[result] = got[result].WithOverflowsOf(expected)
		}
		if v.difference(result).Count > 0 {
			v.wrong = append(v.wrong, result)
		}
	}
	for moved := range t.movedByRounding {
		if len(v.wrong) == 0 {
			break
		}
		v.excuse(moved, b.expected(moved), epsilons)
	}
	return v
}

// movedByRounding yields trials that differ from this one only as rounding might make them.
func (t trial) movedByRounding(yield func(trial) bool) {
	for k := range nudges {
		random := rand.New(rand.NewPCG(uint64(k), 0))
		if !yield(t.changed(func(_ *edit.Instr, a tensor.Array) tensor.Array { return a.Nudged(random) })) {
			return
		}
	}
	// A program that starts from a random key, or from constants, has no argument to nudge.
	if jostled := t.Jostle(besideOne); jostled != nil {
		yield(t.on(jostled, nil))
	}
}

func besideOne(elementType string, isAbove bool) string {
	epsilon := tensor.Epsilon(elementType)
	if epsilon == 0 || epsilon > tensor.Epsilon("bf16") {
		return ""
	}
	if !isAbove {
		epsilon = -epsilon
	}
	return strconv.FormatFloat(1+epsilon, 'g', -1, 64)
}

// excuse takes the results off the wrong ones that move about as far in the reference itself.
func (v *verdict) excuse(moved trial, results []tensor.Array, epsilons []float64) {
	if results == nil {
		return
	}
	v.wrong = slices.DeleteFunc(v.wrong, func(result int) bool {
		got := v.got[result]
		d := v.difference(result)
		drift := results[result].WithOverflowsOf(v.expected[result]).Compare(v.expected[result], 0)
		margin := float64(wideMargin)
		if epsilons[result] > tensor.Epsilon("f32") {
			margin = narrowMargin
		}
		var isExcused bool
		switch {
		case d.NaNs > 0:
			isExcused = got.Find(func(k int) bool { return got.IsNaN(k) && results[result].IsNaN(k) && v.expected[result].IsFinite(k) }) >= 0
			if isExcused {
				v.knifeEdge = &moved
			}
		case got.IsFloat():
			isExcused = d.Largest <= margin*drift.Largest || !v.expected[result].IsFinite(d.Worst) && results[result].IsFinite(d.Worst)
		default:
			isExcused = d.Count <= narrowMargin*drift.Count
		}
		if isExcused {
			v.unsteady = append(v.unsteady, result)
		}
		return isExcused
	})
}

func tolerance(expected tensor.Array, epsilon float64) float64 {
	share := wideTolerance
	switch {
	case !expected.IsFloat():
		return 0
	case epsilon > tensor.Epsilon("bf16"):
		share = tinyTolerance
	case epsilon > tensor.Epsilon("f32"):
		share = halfTolerance
	}
	return max(share*expected.Largest(), leastTolerance)
}

// coarsestEpsilons returns, for each result, the epsilon of the narrowest float on the way to it.
// XLA may keep more bits of those than the program asks for.
func coarsestEpsilons(m *edit.Module) []float64 {
	coarsest := map[*edit.Instr]float64{}
	byType := map[string]float64{}
	for _, in := range m.All() {
		for _, array := range in.Shape.Arrays() {
			if _, known := byType[array.Type()]; !known {
				byType[array.Type()] = tensor.Epsilon(array.Type())
			}
			coarsest[in] = max(coarsest[in], byType[array.Type()])
		}
		for _, from := range slices.Concat(in.Operands, in.CalledRoots()) {
			coarsest[in] = max(coarsest[in], coarsest[from])
		}
	}
	epsilons := make([]float64, len(m.Results))
	for k, result := range m.Results {
		epsilons[k] = coarsest[result.Instr]
	}
	return epsilons
}

// fault is a way of going wrong, which every smaller module must keep.
type fault struct {
	symptom Symptom
	failure *replay.Failure // for a crash or a compile error
	// referenceWorks is set if the reference does not fail so. It must then work on each smaller module too.
	referenceWorks bool
}

// shows reports whether a trial goes wrong in that way. In the verdict, only the results that show it are wrong.
func (b *bench) shows(f fault, t trial) (verdict, bool) {
	if f.symptom == CompileError {
		t.arguments = nil
	}
	outcome := b.replay(t, nil)
	if f.failure != nil {
		isSame := f.failure.IsLike(outcome.Failure) && (!f.referenceWorks || b.replay(t, b.reference).Failure == nil)
		return verdict{failure: outcome.Failure}, isSame && b.err == nil
	}
	if outcome.Failure != nil || f.symptom == NaN && !slices.ContainsFunc(outcome.Results, tensor.Array.HasNaN) {
		return verdict{}, false
	}
	v := b.compare(t, outcome.Results)
	if f.symptom == NaN {
		v.wrong = v.withNaN()
	}
	return v, len(v.wrong) > 0 && b.err == nil
}
