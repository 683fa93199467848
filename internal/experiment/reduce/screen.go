package reduce

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/support/phrase"
)

// screen looks at the module that failed first, then at those that gave a NaN, and then at the rest. A NaN is put
// down to the program only once all are cleared, as a wrong value in one module can become a NaN in the next.
func (l *lab) screen(benches []*bench) {
	slices.SortStableFunc(benches, func(a, b *bench) int { return cmp.Compare(urgency(a.kept), urgency(b.kept)) })
	var ownNaNs []ownNaN
	for k, b := range benches {
		l.tell(0, "replaying %s, module %d of %d", b.kept.Name, k+1, len(benches))
		if hasFailed(b.kept) && b.reproduceFailure() {
			return
		}
		found, isReduced := b.screenCalls()
		if isReduced {
			return
		}
		ownNaNs = append(ownNaNs, found...)
	}
	slices.SortStableFunc(ownNaNs, func(a, b ownNaN) int { return cmp.Compare(a.call.Began, b.call.Began) })
	for _, nan := range ownNaNs {
		if nan.explain() {
			return
		}
	}
}

func endedBadly(call hook.Call) bool { return call.Fate == hook.Running || call.Fate == hook.Raised }

func hasFailed(m *hook.Module) bool { return !m.Compiled || slices.ContainsFunc(m.Calls, endedBadly) }

const noUrgency = math.MaxInt64

func urgency(m *hook.Module) int64 {
	if hasFailed(m) {
		return -m.Began // the program may have caught an earlier error, and gone on
	}
	for _, call := range m.Calls {
		if call.Fate == hook.GaveNaN {
			return call.Began
		}
	}
	return noUrgency
}

// trialOf returns the whole module with a call's arguments. If they do not fit, it warns.
func (b *bench) trialOf(call hook.Call) (trial, bool) {
	arrays, err := call.Arguments()
	parameters := b.parsed.Parameters(b.parsed.Entry)
	if err == nil && len(arrays) != len(parameters) {
		err = fmt.Errorf("there are %d for %s", len(arrays), phrase.Plural(len(parameters), "parameter"))
	}
	arguments := map[string]tensor.Array{}
	for _, parameter := range b.whole.Parameters() {
		if err != nil {
			break
		}
		arguments[parameter.Name] = arrays[parameter.Origin.ParameterNumber()]
		if given := arguments[parameter.Name].Shape(); given != parameter.Shape {
			err = fmt.Errorf("%%%s takes %s, and was given %s", parameter.Name, parameter.Shape, given)
		}
	}
	if err != nil {
		b.warn(NotReplayed, "was not replayed, as its kept arguments cannot be used: %v", err)
	}
	return trial{b.whole, arguments}, err == nil
}

// reproduceFailure replays the compilation or the call in which the program failed, and reduces it if it fails again.
func (b *bench) reproduceFailure() bool {
	t := trial{Module: b.whole}
	f := fault{symptom: CompileError}
	raised := b.kept.CompileError
	var call hook.Call
	if b.kept.Compiled {
		var isKept bool
		call = b.kept.Calls[slices.IndexFunc(b.kept.Calls, endedBadly)]
		t, isKept = b.trialOf(call)
		if !isKept {
			return false
		}
		f.symptom = Crash
		raised = b.kept.RunError
	}
	f.failure = b.replay(t, nil).Failure
	switch {
	case f.failure == nil && raised == "":
		b.warn(NotReplayed, "was under way when the command ended, but its replay ends well")
		return false
	case f.failure == nil:
		b.warn(NotReplayed, "failed in the program, but not in a replay")
		return false
	case !isXLAs(f.failure) || (raised != "") != (f.failure.Manner == replay.Raised) || b.kept.Compiled != (f.failure.Stage == replay.Running):
		b.warnOfFailure(f.failure, "was not reduced")
		return false
	}
	for _, b.reference = range b.references() {
		f.referenceWorks = b.replay(t, b.reference).Failure == nil
		if f.referenceWorks {
			break
		}
	}
	b.report.ModulesReplayed++
	if !b.kept.Compiled {
		t = t.on(t.Module, b.standIns(t.Parameters()))
	}
	return b.reduce(f, t, call, verdict{failure: f.failure})
}

// isXLAs is false for a failure that says nothing of the compiler: the machine's memory ran out, the program
// registers a custom call of its own, or the text could not be read back.
func isXLAs(f *replay.Failure) bool {
	others := regexp.MustCompile(`RESOURCE_EXHAUSTED|(?i:out of memory|No (registered implementation|FFI handler)|Custom call target .* is not implemented|Syntax error)`)
	return f.Exit.Signal != "SIGKILL" && !others.MatchString(f.Message)
}

func (b *bench) warnOfFailure(f *replay.Failure, what string) {
	if f.Manner == replay.Hung {
		b.warn(SlowReplay, "%s: %s within %s", what, f, phrase.Seconds(b.limit.Seconds()))
	} else {
		b.warn(NotReplayed, "%s: in a replay, %s", what, f)
	}
}

// screenCalls judges each call that returned against each reference, and reduces the first that is wrong.
// Otherwise it returns those whose NaN is the program's own.
func (b *bench) screenCalls() (ownNaNs []ownNaN, isReduced bool) {
	calls := slices.Concat(b.callsThat(hook.GaveNaN), b.callsThat(hook.Returned))
	if len(b.whole.Results) == 0 {
		return nil, false
	}
	judged := map[int]bool{}
	var failure *replay.Failure
	for _, b.reference = range b.references() {
		for _, call := range calls {
			t, isKept := b.trialOf(call)
			if !isKept {
				return ownNaNs, false
			}
			v := b.judge(t)
			if v.failure != nil {
				b.warnOfFailure(v.failure, "was not judged")
				return ownNaNs, false
			}
			if v.referenceFailure != nil {
				failure = cmp.Or(failure, v.referenceFailure)
				break
			}
			if !judged[call.Number] {
				b.countCall(len(judged) == 0)
				judged[call.Number] = true
				ownNaNs = append(ownNaNs, b.ownNaNsIn(call, v)...)
			}
			if b.reduceIfWrong(t, call, v) {
				return nil, true
			}
		}
	}
	if len(judged) < len(calls) && failure != nil {
		b.warnOfFailure(failure, "was not judged, as the reference fails")
	}
	return ownNaNs, false
}

func (b *bench) callsThat(fate hook.Fate) []hook.Call {
	return slices.DeleteFunc(slices.Clone(b.kept.Calls), func(call hook.Call) bool { return call.Fate != fate })
}

func (b *bench) countCall(isFirst bool) {
	b.report.CallsReplayed++
	if isFirst {
		b.report.ModulesReplayed++
	}
}

func (b *bench) ownNaNsIn(call hook.Call, v verdict) []ownNaN {
	switch {
	case call.Fate != hook.GaveNaN:
		return nil
	case !v.hasNaN:
		b.warn(NotReplayed, "returned NaN in call %d of the program, but not in its replay", call.Number)
		return nil
	case slices.ContainsFunc(v.expected, tensor.Array.HasNaN):
		return []ownNaN{{b, b.reference, call, nil}}
	}
	return []ownNaN{{b, b.reference, call, v.knifeEdge}}
}

// reduceIfWrong reduces a call whose results are wrong. Where rounding alone moves them too far to tell,
// it judges the parts that rounding has not yet grown in.
func (b *bench) reduceIfWrong(t trial, call hook.Call, v verdict) bool {
	if len(v.wrong) > 0 {
		return b.reduce(faultIn(v), t, call, v)
	}
	if len(v.unsteady) == 0 || v.knifeEdge != nil || b.isChaotic {
		return false
	}
	b.isChaotic = true
	for part := range b.steadyParts(t) {
		if v := b.judge(part); len(v.wrong) > 0 && b.reduce(faultIn(v), part, call, v) {
			return true
		}
	}
	b.note(OnlyRounding, "differs from the reference, but only about as far as other rounding moves the reference itself")
	return false
}

func faultIn(v verdict) fault {
	if len(v.withNaN()) > 0 {
		return fault{symptom: NaN}
	}
	return fault{symptom: WrongValue}
}

// steadyParts yields ever longer beginnings of a module, and for each loop its start, its first turn and its counters.
func (b *bench) steadyParts(t trial) func(func(trial) bool) {
	return func(yield func(trial) bool) {
		t = t.on(t.Inline(t.Calls()), nil)
		arrays := computed(t.Module)
		for length := 4; length < len(arrays); length *= 2 {
			if !yield(t.on(t.Prefix(arrays[:length]), nil)) {
				return
			}
		}
		for _, in := range t.Entry() {
			if !in.CanOpen() {
				continue
			}
			if !yield(t.on(t.Returning(in.Operands[0]), nil)) || !yield(t.on(t.Returning(in), nil)) {
				return
			}
			if loop := b.open(t, in); loop != nil && loop.turns > 0 {
				if first, _ := loop.turn(1); !yield(first) {
					return
				}
			}
		}
	}
}
