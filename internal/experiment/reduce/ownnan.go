package reduce

import (
	"fmt"
	"math/cmplx"
	"slices"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/format/xlaflags"
	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
	"xladump/internal/support/null"
)

// ownNaN is a call that returns NaN on the reference too.
type ownNaN struct {
	bench     *bench
	reference xlaflags.CommandLine
	call      hook.Call
	knifeEdge *trial // takes the call's place, if the reference has the NaN only on that
}

// explain names the instruction that makes the NaN, and fills in the report. It returns false if none does.
func (n ownNaN) explain() bool {
	b := n.bench
	b.reference = n.reference
	b.hurry()
	t, isKept := b.trialOf(n.call)
	if !isKept {
		return false
	}
	if n.knifeEdge != nil {
		t = *n.knifeEdge
	}
	b.tell(t.Len(), "%s returns NaN on the reference too; tracing it", b.kept.Name)
	o := b.trace(t.on(t.Inline(t.Calls()), nil), nil)
	switch {
	case b.err != nil:
		return false
	case o.isLost:
		b.warn(NotReplayed, "returns NaN on the reference too, but that could not be traced: a replay of a part of it failed")
		return false
	case o.in == nil:
		return false
	case o.in.Op == hlo.Parameter:
		b.note(HandedNaN, "returns NaN in call %d only as its argument %s holds NaN already", n.call.Number, argumentName(o.in))
		return false
	}
	maker, _ := o.in.Maker()
	inputs := o.inputs(o.in)
	smallest := o.trial.on(o.trial.Returning(o.in).Pin(slices.DeleteFunc(slices.Clone(inputs), (*edit.Instr).IsGiven)), o.values.of(o.trial, inputs...))
	r := b.conclude(OwnNaN, NaN, n.call, smallest)
	r.OnAKnifeEdge = n.knifeEdge != nil
	r.Culprit = b.culprit(maker, o.turns)
	if r.Culprit != nil {
		o.describeInputs(r.Culprit)
	}
	if maker.LeavesShardMap() {
		b.note(InShardMap, "makes the NaN inside a shard_map, where each device has values of its own, so it is traced no further")
	}
	r.Repro.Checks = []replay.Check{{}}
	r.Repro.Report = bugReport(r, b.kept.Installation)
	return true
}

func argumentName(parameter *edit.Instr) string {
	if name := parameter.Origin.OpName(); name != "" {
		return name
	}
	return "%" + parameter.Name
}

// tracer follows a NaN back through one trial, on the reference.
type tracer struct {
	bench   *bench
	trial   trial
	turns   []int
	values  *values
	isArray map[*edit.Instr]bool
	isLost  bool // the reference failed to give a value
}

// origin is where a NaN enters a trial: an array that the trial computes, or a parameter. With none, it is a constant.
type origin struct {
	*tracer
	in *edit.Instr
}

// trace returns the origin of a NaN in a trial's results. It prefers an instruction that makes one to a parameter.
func (b *bench) trace(t trial, turns []int) origin {
	tr := &tracer{bench: b, trial: t, turns: turns, values: &values{bench: b}, isArray: map[*edit.Instr]bool{}}
	for _, in := range t.Arrays() {
		tr.isArray[in] = true
	}
	found := origin{tracer: tr}
	suspects := tr.suspects()
	for _, suspect := range suspects {
		if len(suspects) > 1 && !tr.reachesAResult(suspect, suspects) {
			continue
		}
		o := tr.follow(suspect)
		if o.in != nil && o.in.Op != hlo.Parameter {
			return o
		}
		if found.in == nil {
			found = o
		}
	}
	if found.in == nil && len(suspects) > 0 && !found.isLost { // it takes several of them together
		return tr.follow(suspects[0])
	}
	return found
}

// value returns an array's value, which is empty if the reference fails.
func (tr *tracer) value(in *edit.Instr) tensor.Array {
	if in.Op == hlo.Parameter || tr.isLost {
		return tr.trial.arguments[in.Name]
	}
	known := tr.values.of(tr.trial, in)
	tr.isLost = known == nil
	return known[in.Name]
}

// inputs returns the arrays that an array is computed from.
func (tr *tracer) inputs(in *edit.Instr) []*edit.Instr {
	maker, _ := in.Maker()
	if maker != in && tr.isArray[maker] { // it came through a barrier
		return []*edit.Instr{maker}
	}
	return maker.Inputs(func(operand *edit.Instr) bool { return tr.isArray[operand] })
}

// carriers returns the inputs that hold NaN, other than constants: jnp.where and jnp.var keep one at hand.
func (tr *tracer) carriers(in *edit.Instr) []*edit.Instr {
	return slices.DeleteFunc(tr.inputs(in), func(input *edit.Instr) bool { return isConstant(input) || !tr.value(input).HasNaN() })
}

func isConstant(in *edit.Instr) bool {
	switch in.Op {
	case hlo.Broadcast, hlo.Reshape, hlo.Convert:
		return isConstant(in.Operands[0])
	default:
		return in.Op == hlo.Constant
	}
}

// madeHere returns the test for an element that is NaN where no input brought one.
func (tr *tracer) madeHere(in *edit.Instr) func(k int) bool {
	var brought []tensor.Array
	if !isOpaque(in) {
		for _, carrier := range tr.carriers(in) {
			brought = append(brought, tr.value(carrier))
		}
	}
	value := tr.value(in)
	return func(k int) bool {
		return value.IsNaN(k) && !slices.ContainsFunc(brought, func(input tensor.Array) bool {
			return !in.Op.Has(hlo.Elementwise) || input.Len() != value.Len() || input.IsNaN(k)
		})
	}
}

// isOpaque reports whether a loop or a conditional computes the array, and so must be looked into.
func isOpaque(in *edit.Instr) bool {
	maker, _ := in.Maker()
	return maker.CanOpen() || maker.Op == hlo.Conditional
}

// suspects walks back from the results through all that holds NaN, and lists where one comes in: first what
// computes one, in the program's order, then what chooses a constant NaN, and then the parameters.
func (tr *tracer) suspects() []*edit.Instr {
	isReached := map[*edit.Instr]bool{}
	for _, result := range tr.trial.Roots() {
		isReached[result] = !isConstant(result)
	}
	var computing, choosing, parameters []*edit.Instr
	for _, in := range slices.Backward(tr.trial.Arrays()) {
		if !isReached[in] || !tr.value(in).HasNaN() {
			continue
		}
		if !isOpaque(in) {
			for _, carrier := range tr.carriers(in) {
				isReached[carrier] = true
			}
		}
		switch {
		case tr.value(in).Find(tr.madeHere(in)) < 0:
		case in.Op == hlo.Parameter:
			parameters = append(parameters, in)
		case slices.ContainsFunc(in.Operands, func(operand *edit.Instr) bool { return isConstant(operand) && tr.value(operand).HasNaN() }):
			choosing = append(choosing, in)
		default:
			computing = append(computing, in)
		}
	}
	suspects := slices.Concat(parameters, choosing, computing)
	slices.Reverse(suspects)
	return suspects
}

// reachesAResult mends the NaN of all other suspects, and sees whether a result still has one.
// A NaN that a later select or slice passes over is common, and harmless.
func (tr *tracer) reachesAResult(suspect *edit.Instr, suspects []*edit.Instr) bool {
	others := slices.DeleteFunc(slices.Clone(suspects), func(other *edit.Instr) bool { return other == suspect })
	mended := map[string]tensor.Array{}
	for _, other := range others {
		mended[other.Name] = tr.value(other).WithOnes(tr.madeHere(other))
	}
	return !tr.isLost && slices.ContainsFunc(tr.bench.expected(tr.trial.on(tr.trial.Pin(others), mended)), tensor.Array.HasNaN)
}

// follow looks into the loop or the conditional that a suspect comes out of.
func (tr *tracer) follow(suspect *edit.Instr) origin {
	maker, leaf := suspect.Maker()
	switch {
	case maker.CanOpen():
		return tr.throughLoop(maker, leaf)
	case maker.Op == hlo.Conditional:
		selector := tr.value(maker.Operands[0])
		if tr.isLost {
			return origin{tracer: tr}
		}
		return tr.bench.trace(tr.trial.on(tr.trial.Returning(suspect).TakeBranch(maker, int64(real(selector.At(0)))), nil), tr.turns)
	}
	return origin{tr, suspect}
}

// throughLoop traces one array of a loop's state to the turn that first put NaN in it. If that turn was handed
// the NaN in another array, it goes on with that one.
func (tr *tracer) throughLoop(in *edit.Instr, leaf int) origin {
	loop := tr.bench.open(tr.trial, in)
	tr.isLost = loop == nil
	if tr.isLost {
		return origin{tracer: tr}
	}
	for most := loop.turns; !loop.start[leaf].HasNaN(); {
		number := firstTurn(most, func(turns int) bool {
			state := loop.after(turns)
			return state != nil && state[leaf].HasNaN()
		})
		turn, isThere := loop.turn(max(number, 1))
		tr.isLost = number == 0 || !isThere
		if tr.isLost {
			return origin{tracer: tr}
		}
		o := tr.bench.trace(turn.on(turn.Keeping(turn.Results[leaf:leaf+1]), nil), append(slices.Clip(tr.turns), number))
		if o.in == nil || o.in.Op != hlo.Parameter {
			return o
		}
		leaf = slices.IndexFunc(loop.bodyState, func(parameter *edit.Instr) bool { return parameter.Name == o.in.Name })
		most = number - 1
	}
	start := tr.trial.Returning(in.Operands[0])
	return tr.bench.trace(tr.trial.on(start.Keeping(start.Results[leaf:leaf+1]), nil), tr.turns)
}

// describeInputs adds the place of the first NaN, and the values that it was made from.
func (o origin) describeInputs(c *Culprit) {
	made := o.value(o.in)
	k := made.Find(o.madeHere(o.in))
	if k < 0 {
		return
	}
	c.Index = made.Index(k)
	for _, in := range o.inputs(o.in) {
		value := o.value(in)
		input := Input{Shape: in.Shape.Plain(), Infinity: o.firstInfinity(in)}
		input.What, input.Source = o.bench.identify(in)
		if o.in.Op.Has(hlo.Elementwise) && value.Len() == made.Len() {
			input.Value = null.String(value.Text(k))
		}
		if least, greatest := value.Extremes(); least >= 0 {
			input.Least = null.String(value.Text(least))
			input.Greatest = null.String(value.Text(greatest))
		}
		c.Inputs = append(c.Inputs, input)
	}
}

// identify says in a few words what an array is, and where it is computed.
func (b *bench) identify(in *edit.Instr) (what string, line null.String) {
	maker, _ := in.Maker()
	switch named := b.culprit(maker, nil); {
	case named == nil && maker.Op == hlo.Parameter:
		return "the loop's state", ""
	case named == nil, isConstant(maker):
		return "a constant", ""
	case maker.Op == hlo.Parameter:
		return "the argument " + argumentName(maker), ""
	default:
		return fmt.Sprintf("%s (%%%s)", named.Opcode, named.Name), named.Source
	}
}

// firstInfinity walks back through infinite values, since most NaN is inf - inf or 0 * inf. It returns nil if the array has none.
func (o origin) firstInfinity(in *edit.Instr) *Culprit {
	hasInfinity := func(in *edit.Instr) bool {
		value := o.value(in)
		return !isConstant(in) && value.Find(func(k int) bool { return cmplx.IsInf(value.At(k)) }) >= 0
	}
	if !hasInfinity(in) {
		return nil
	}
	for {
		inputs := o.inputs(in)
		k := slices.IndexFunc(inputs, hasInfinity)
		if k < 0 || isOpaque(in) {
			maker, _ := in.Maker()
			return o.bench.culprit(maker, o.turns)
		}
		in = inputs[k]
	}
}
