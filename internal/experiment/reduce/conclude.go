package reduce

import (
	"slices"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
	"xladump/internal/support/null"
)

// reduce shrinks a trial that shows a fault, and fills in the report. It returns false if the fault
// turns out to be rounding after all.
func (b *bench) reduce(f fault, t trial, call hook.Call, v verdict) bool {
	if b.err != nil {
		return false
	}
	if f.symptom == NaN {
		v.wrong = v.withNaN()
	}
	first := stage{best: t, proof: v}
	s := &shrinker{bench: b, stage: first, fault: f, values: values{bench: b}, refused: map[uint64]bool{}, opened: map[string]bool{}}
	limit := b.limit
	b.hurry()
	b.tell(t.Len(), "%s shows the symptom: %s", b.kept.Name, f.symptom)
	s.shrink()
	if s.isNearTie() && b.err == nil {
		b.limit = limit
		b.note(OnlyRounding, "differs from the reference where rounding tips a choice between almost equal values%s", atLine(s.findCulprit()))
		return false
	}
	s.makeUpArguments()
	s.confirm()
	cure := s.findCure(first)

	r := b.conclude(Reduced, f.symptom, call, s.best)
	r.Culprit = s.findCulprit()
	r.Cure = cure
	if f.symptom != CompileError {
		r.OwnData = slices.DeleteFunc(r.OwnData, func(name string) bool { return s.madeUp[name] })
	} else { // the module never ran, so its arguments were all made up
		r.OwnData = constantArrays(s.best.Module)
	}
	if f.failure != nil {
		r.Error = null.String(s.proof.failure.String())
	}
	if f.failure != nil && !f.referenceWorks {
		r.Reference = ""
	}
	for _, result := range s.proof.wrong {
		check := replay.Check{Result: result, Expected: &s.proof.expected[result], Tolerance: s.proof.tolerances[result]}
		r.Repro.Checks = append(r.Repro.Checks, check)
		if r.Mismatch == nil {
			r.Mismatch = newMismatch(result, s.proof.got[result], *check.Expected, s.proof.difference(result))
		}
	}
	r.Repro.Report = bugReport(r, b.kept.Installation)
	return true
}

// conclude fills in what both outcomes have.
func (b *bench) conclude(outcome Outcome, symptom Symptom, call hook.Call, smallest trial) *Report {
	r := b.report
	r.Outcome = outcome
	r.Symptom = symptom
	r.Module = null.String(b.kept.Name)
	if call.Number > 0 {
		r.Call = null.Count(call.Number)
	}
	r.Reference = null.String(b.reference.String())
	r.InstructionsBefore = null.Count(b.parsed.Len())
	r.InstructionsAfter = null.Count(smallest.Len())
	for _, parameter := range smallest.Parameters() {
		r.OwnData = append(r.OwnData, parameter.Name)
	}
	r.OwnData = append(r.OwnData, constantArrays(smallest.Module)...)
	r.Repro = &replay.Repro{Platform: b.kept.Platform, Flags: b.flags, HLO: smallest.Text(), Arguments: smallest.ordered()}
	return r
}

// constantArrays names the constants that are more than a number: a function may have captured data.
func constantArrays(m *edit.Module) []string {
	var names []string
	for _, in := range m.All() {
		if in.Op == hlo.Constant && !in.IsGiven() {
			names = append(names, in.Name)
		}
	}
	return names
}

func atLine(c *Culprit) string {
	if c == nil || c.Source == "" {
		return ""
	}
	return ", at " + string(c.Source)
}

// confirm goes back to the latest stage that shows the fault in a new process too, as repro.py will run in one.
// A read out of bounds can depend on what earlier replays left in memory.
func (s *shrinker) confirm() {
	for _, candidate := range slices.Backward(append(s.earlier, s.stage)) {
		if candidate.best.Module == nil || s.err != nil {
			continue
		}
		s.afresh = true
		if v, isShown := s.shows(s.fault, candidate.best); isShown {
			s.stage = candidate
			s.proof = v
			return
		}
	}
	s.warn(Unsteady, "went wrong in earlier replays, but not in a new process")
}

// findCulprit returns the last instruction of the reproducer that does more than pass a value on.
func (s *shrinker) findCulprit() *Culprit {
	if !s.isCut {
		return nil
	}
	result := len(s.best.Results) - 1
	if len(s.proof.wrong) > 0 {
		result = s.proof.wrong[0]
	}
	last, _ := s.best.Results[result].Maker()
	for last.Op == hlo.Reshape || last.Op == hlo.Copy || last.IsAnnotation() {
		before, _ := last.Operands[0].Maker()
		if before.IsGiven() {
			break
		}
		last = before
	}
	return s.culprit(last, s.turns)
}
