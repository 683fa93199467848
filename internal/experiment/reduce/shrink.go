package reduce

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
)

// stage is a trial that shows the fault.
type stage struct {
	best   trial
	proof  verdict
	turns  []int           // of the loops that were opened on the way
	madeUp map[string]bool // the parameters that hold none of the program's values
	isCut  bool            // it ends at the culprit
}

// shrinker makes a trial smaller, one edit at a time, and keeps each edit after which the fault still shows.
type shrinker struct {
	*bench
	stage
	fault   fault
	values  values
	earlier []stage
	refused map[uint64]bool
	opened  map[string]bool
}

// shrink takes all steps over and over, as each can make way for another.
func (s *shrinker) shrink() {
	for {
		before := len(s.earlier)
		s.dropResults()
		s.inlineCalls()
		s.cutToCulprit()
		s.dropResults()
		s.pinValues()
		if s.takeBranch() || s.openLoop() {
			continue
		}
		s.try("dropped the donation", s.best.Undonated())
		s.try("took it to one device", s.best.Unsharded())
		s.shrinkAxes()
		s.simplify()
		if len(s.earlier) == before {
			return
		}
	}
}

// try keeps an edit that needs no new arguments, if the fault still shows. It takes nil for an edit that does not apply.
func (s *shrinker) try(step string, m *edit.Module) bool {
	return m != nil && s.tryTrial(step, s.best.on(m, nil))
}

func (s *shrinker) tryTrial(step string, t trial) bool {
	key := t.hash()
	if len(t.Results) == 0 || s.refused[key] || s.err != nil {
		return false
	}
	v, isShown := s.shows(s.fault, t)
	if !isShown {
		s.refused[key] = true
		return false
	}
	s.earlier = append(s.earlier, s.stage)
	s.best = t
	s.proof = v
	s.forgetOldStages()
	s.tell(t.Len(), "%s", step)
	return true
}

// forgetOldStages keeps the first stage and the latest few, as each may hold large arrays.
func (s *shrinker) forgetOldStages() {
	const recent = 4
	if k := len(s.earlier) - recent - 1; k > 0 {
		s.earlier[k] = stage{}
	}
}

func (t trial) hash() uint64 {
	key := xxh3.HashString(t.Text())
	for _, argument := range t.ordered() {
		key = hlo.Mix(key, xxh3.Hash(argument.Bytes()))
	}
	return key
}

// inChunks applies an edit to ever smaller runs of the instructions that a function lists, from the last run back.
func inChunks(list func() []*edit.Instr, apply func([]*edit.Instr)) {
	for size := len(list()); size > 0; size /= 2 {
		tried := map[string]bool{}
		for {
			rest := slices.DeleteFunc(list(), func(in *edit.Instr) bool { return tried[in.Name] })
			if len(rest) == 0 {
				break
			}
			chunk := rest[max(len(rest)-size, 0):]
			for _, in := range chunk {
				tried[in.Name] = true
			}
			apply(chunk)
		}
	}
}

func (s *shrinker) dropResults() {
	if len(s.best.Results) > 1 && len(s.proof.wrong) > 0 {
		s.try("kept only a wrong result", s.best.Keeping(s.best.Results[s.proof.wrong[0]:][:1]))
	}
	inChunks(func() []*edit.Instr { return s.best.Roots() }, func(chunk []*edit.Instr) {
		others := slices.DeleteFunc(slices.Clone(s.best.Results), func(r edit.Result) bool { return slices.Contains(chunk, r.Instr) })
		s.try("dropped results", s.best.Keeping(others))
	})
}

func (s *shrinker) inlineCalls() {
	inChunks(func() []*edit.Instr { return s.best.Calls() }, func(chunk []*edit.Instr) {
		s.try("inlined calls", s.best.Inline(chunk))
	})
}

func computed(m *edit.Module) []*edit.Instr {
	return slices.DeleteFunc(m.Arrays(), (*edit.Instr).IsGiven)
}

// cutToCulprit bisects for the shortest beginning of the program that shows the fault.
func (s *shrinker) cutToCulprit() {
	whole := s.best
	arrays := computed(whole.Module)
	sort.Search(len(arrays)-1, func(k int) bool {
		return s.tryTrial("cut off what follows the fault", whole.on(whole.Prefix(arrays[:k+1]), nil))
	})
	s.isCut = s.err == nil
}

// pinValues turns instructions into parameters that hold their right values.
func (s *shrinker) pinValues() {
	pinnable := func() []*edit.Instr {
		return slices.DeleteFunc(computed(s.best.Module), func(in *edit.Instr) bool { return slices.Contains(s.best.Roots(), in) })
	}
	inChunks(pinnable, func(chunk []*edit.Instr) {
		pinned := s.best.Pin(chunk)
		isNeeded := map[string]bool{}
		for _, parameter := range pinned.Parameters() {
			isNeeded[parameter.Name] = true
		}
		needed := slices.DeleteFunc(slices.Clone(chunk), func(in *edit.Instr) bool { return !isNeeded[in.Name] })
		s.tryTrial("replaced instructions with their values", s.best.on(pinned, s.valuesOf(needed)))
	})
}

// valuesOf makes values up where none are needed, and where the reference cannot give them.
func (s *shrinker) valuesOf(arrays []*edit.Instr) map[string]tensor.Array {
	if s.fault.symptom != CompileError && (s.fault.failure == nil || s.fault.referenceWorks) {
		if known := s.values.of(s.best, arrays...); known != nil {
			return known
		}
	}
	return s.standIns(arrays)
}

// standIns returns values for arrays whose own are not known: small positive floats, and integers that are 0.
func (b *bench) standIns(arrays []*edit.Instr) map[string]tensor.Array {
	made := map[string]tensor.Array{}
	for _, in := range arrays {
		value, err := tensor.New(in.Shape, func(k int) float64 { return float64(k%7+1) / 8 })
		if err != nil && b.err == nil {
			b.err = err
		}
		made[in.Name] = value
	}
	return made
}

// takeBranch replaces a conditional with the branch that it takes.
func (s *shrinker) takeBranch() bool {
	for _, in := range slices.Backward(s.best.Entry()) {
		if in.Op != hlo.Conditional {
			continue
		}
		selector := s.valuesOf(in.Operands[:1])[in.Operands[0].Name]
		for _, branch := range []int64{int64(real(selector.At(0))), 0, 1} {
			if s.try("took the branch", s.best.TakeBranch(in, branch)) {
				s.values.forget()
				return true
			}
		}
	}
	return false
}

// openLoop replaces the whole trial with the first turn of a loop that goes wrong by itself.
func (s *shrinker) openLoop() bool {
	for _, in := range slices.Backward(s.best.Entry()) {
		if !in.CanOpen() || s.opened[in.Name] {
			continue
		}
		s.opened[in.Name] = true
		turn, number := s.badTurn(in)
		if turn.Module != nil && s.tryTrial("took one turn out of its loop", turn) {
			s.values.forget()
			if number > 0 {
				s.turns = append(slices.Clip(s.turns), number)
			}
			s.isCut = false
			return true
		}
	}
	return false
}

// badTurn returns a loop's first turn that may show the fault, with its number. That is 0 where its values are made up.
func (s *shrinker) badTurn(in *edit.Instr) (trial, int) {
	if s.fault.symptom == CompileError || s.fault.failure != nil && !s.fault.referenceWorks {
		body, state := s.best.Turn(in)
		return trial{}.on(body, s.standIns(state)), 0
	}
	loop := s.open(s.best, in)
	if loop == nil {
		return trial{}, 0
	}
	number := firstTurn(loop.turns, func(turns int) bool {
		_, isShown := s.shows(s.fault, loop.upTo(turns))
		return isShown
	})
	// The counter may hide the fault, and the first turn may still show it.
	turn, _ := loop.turn(max(number, 1))
	return turn, max(number, 1)
}

// simplify makes the edits that change what the program computes.
func (s *shrinker) simplify() {
	trimmed := func(m *edit.Module) *edit.Module {
		if less := m.TrimLoops(); less != nil {
			return less
		}
		return m
	}
	change := func(step string, m *edit.Module) {
		if m.Len() < s.best.Len() && s.try(step, m) {
			s.values.forget()
		}
	}
	change("dropped what a loop carries for nothing", trimmed(s.best.Module))
	inChunks(func() []*edit.Instr { return s.best.Fillable() }, func(chunk []*edit.Instr) {
		change("replaced instructions with ones", trimmed(s.best.Fill(chunk, "1")))
	})
	inChunks(func() []*edit.Instr { return s.best.Bypassable() }, func(chunk []*edit.Instr) {
		change("skipped instructions", trimmed(s.best.Bypass(chunk)))
	})
}

// shrinkAxes makes each axis as short as the fault allows. It tries both halves, as the fault may need one row's values.
func (s *shrinker) shrinkAxes() {
	for tried := 0; tried < len(s.best.Axes()); {
		axis := s.best.Axes()[tried]
		half := (axis.Size + 1) / 2
		if !s.crop(axis, 0, 1) && !s.crop(axis, 0, min(half, 4)) && !s.crop(axis, 0, half) && !s.crop(axis, axis.Size-half, half) {
			tried++
		}
	}
}

func (s *shrinker) crop(axis edit.Axis, start, size int64) bool {
	cropped := s.best.changed(func(parameter *edit.Instr, value tensor.Array) tensor.Array {
		for _, dim := range axis.Dims(parameter) {
			value = value.Cropped(dim, start, size)
		}
		return value
	})
	cropped.Module = s.best.Resize(axis, size)
	isKept := s.tryTrial("made an axis shorter", cropped)
	if isKept {
		s.values.forget()
	}
	return isKept
}

// makeUpArguments replaces the program's values with random ones, wherever those show the fault too.
func (s *shrinker) makeUpArguments() {
	const attempts = 3
	for seed := range uint64(attempts) {
		random := rand.New(rand.NewPCG(seed, 0))
		genuine := func() []*edit.Instr {
			return slices.DeleteFunc(s.best.Parameters(), func(parameter *edit.Instr) bool { return s.madeUp[parameter.Name] })
		}
		inChunks(genuine, func(chunk []*edit.Instr) {
			madeUp := map[string]bool{}
			t := s.best.changed(func(parameter *edit.Instr, value tensor.Array) tensor.Array {
				madeUp[parameter.Name] = s.madeUp[parameter.Name] || slices.Contains(chunk, parameter)
				if slices.Contains(chunk, parameter) {
					return value.MadeUp(random)
				}
				return value
			})
			if s.tryTrial("made up arguments", t) {
				s.madeUp = madeUp
			}
		})
	}
}
