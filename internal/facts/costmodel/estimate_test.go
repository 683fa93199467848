package costmodel

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xladump/internal/facts/source"
	"xladump/internal/hlo"
	"xladump/internal/query"
)

const (
	array  = "f32[4,4]"
	state  = "(s32[],f32[4,4])"
	square = "dot(p0, p0), lhs_contracting_dims={1}, rhs_contracting_dims={0}" // 128 FLOPs
)

// loopOver defines a function that applies another n times. An n below 0 makes the bound depend on the data.
func loopOver(name, inner string, n int) string {
	bound := fmt.Sprintf("n = s32[] constant(%d)", n)
	if n < 0 {
		bound = "n = s32[] replica-id()"
	}
	const counter = "i = s32[] get-tuple-element(p0), index=0; "
	return computationOf(name+"_test", state, counter+bound+"; ROOT go = pred[] compare(i, n), direction=LT") +
		computationOf(name+"_body", state, counter+"one = s32[] constant(1); next = s32[] add(i, one); x = f32[4,4] get-tuple-element(p0), index=1; "+
			"y = f32[4,4] call(x), to_apply="+inner+"; ROOT r = "+state+" tuple(next, y)") +
		computationOf(name, array, "zero = s32[] constant(0); start = "+state+" tuple(zero, p0); "+
			name+"_loop = "+state+" while(start), condition="+name+"_test, body="+name+"_body; ROOT r = f32[4,4] get-tuple-element("+name+"_loop), index=1")
}

// unrolled is loopOver with no loop. It does the counter's work all the same.
func unrolled(name, inner string, n int) string {
	lines := "i = s32[] constant(0); n = s32[] constant(1); go = pred[] compare(i, n), direction=LT"
	for k := range n {
		lines += fmt.Sprintf("; next%[1]d = s32[] add(i, n); go%[1]d = pred[] compare(i, n), direction=LT; y%[1]d = f32[4,4] call(p0), to_apply=%s", k, inner)
	}
	return computationOf(name, array, lines)
}

func entryCalling(name string) string {
	return computationOf("ENTRY e", array, "ROOT r = f32[4,4] call(p0), to_apply="+name)
}

// drawProgram returns nested loops and calls, and the same with each loop unrolled.
func drawProgram(t *rapid.T) (rolled, flat string) {
	work := rapid.SampledFrom([]string{
		square, "tanh(p0)", "copy(p0)", "fusion(p0), kind=kLoop, calls=fused", "all-reduce(p0), replica_groups={{0,1,2,3}}, to_apply=plus",
	})
	rolled = computationOf("fused", array, "d = f32[4,4] "+square+"; ROOT r = f32[4,4] exponential(d)") + computationOf("f0", array, "ROOT r = f32[4,4] "+work.Draw(t, "work"))
	flat = rolled
	depth := rapid.IntRange(1, 4).Draw(t, "depth")
	for level := 1; level <= depth; level++ {
		loop, n := fmt.Sprint("l", level), rapid.IntRange(0, 5).Draw(t, "trips")
		metadata := func() string {
			return fmt.Sprintf(`, metadata={op_name="%s" source_file="a.py" source_line=%d}`,
				rapid.SampledFrom([]string{"jit(f)/a/x", "b/x", "transpose(jvp(c))/x", "x"}).Draw(t, "name"), rapid.IntRange(1, 3).Draw(t, "line"))
		}
		around := computationOf(fmt.Sprint("f", level), array, fmt.Sprintf("a = f32[4,4] call(p0), to_apply=%s%s; b = f32[4,4] call(a), to_apply=f%d%s; ROOT r = f32[4,4] %s%s",
			loop, metadata(), rapid.IntRange(0, level-1).Draw(t, "callee"), metadata(), work.Draw(t, "work"), metadata()))
		rolled += loopOver(loop, fmt.Sprint("f", level-1), n) + around
		flat += unrolled(loop, fmt.Sprint("f", level-1), n) + around
	}
	entry := entryCalling(fmt.Sprint("f", depth))
	return rolled + entry, flat + entry
}

func TestALoopCostsWhatItsUnrolledTwinDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rolled, flat := drawProgram(r)
		a, b := Of(parse(t, rolled)), Of(parse(t, flat))
		if a.Total != b.Total || !a.Exact || a.Low != a.Total || a.High != a.Total {
			r.Fatalf("the loop costs %v (from %v to %v), and its twin %v; %v", a.Total, a.Low, a.High, b.Total, a.Diagnostics(noLines))
		}
	})
}

func sumOfCharges(e *Estimate) (sum Figures) {
	for c := range e.Charges(source.Alone(e.m)) {
		sum = sum.Plus(c.Figures)
	}
	return sum
}

func TestChargesAddUp(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rolled, _ := drawProgram(r)
		m := parse(t, rolled)
		for _, e := range []*Estimate{Of(m), AsXLA(m)} {
			if sum := sumOfCharges(e); sum != e.Total {
				r.Fatalf("the charges add up to %v, not %v", sum, e.Total)
			}
		}
	})
}

func TestASeriesEqualsSingleEstimates(t *testing.T) {
	var (
		series Series
		parser hlo.Parser
	)
	rapid.Check(t, func(r *rapid.T) {
		rolled, _ := drawProgram(r)
		m, err := parser.Read(strings.NewReader("HloModule constructed\n\n" + strings.ReplaceAll(plus+rolled, "\n}\n", "\n}\n\n")))
		if err != nil {
			r.Fatal(err)
		}
		for range 2 {
			if e := series.Of(m); e.Total != Of(m).Total || !e.Exact {
				r.Fatalf("got %v, want %v", e.Total, Of(m).Total)
			}
		}
	})
}

func TestASeriesDoesNotForgetADoubt(t *testing.T) {
	m := parse(t, computationOf("f", array, "ROOT r = f32[4,4] frobnicate(p0)"), computationOf("ENTRY e", array, "ROOT r = f32[4,4] fusion(p0), kind=kLoop, calls=f"))
	var series Series
	for turn := range 2 {
		if series.Of(m).Exact {
			t.Errorf("exact on turn %d", turn)
		}
	}
}

func TestAnUnknownLoopCountsOnce(t *testing.T) {
	e := Of(parse(t, computationOf("f", array, "ROOT r = f32[4,4] "+square), loopOver("open", "f", -1), loopOver("six", "open", 6), loopOver("dead", "f", -1), entryCalling("six")))
	if e.Exact || e.Total.MatmulFLOPs != 6*128 || e.Low.MatmulFLOPs != 0 || !math.IsInf(e.High.MatmulFLOPs, 1) || e.High.SentBytes != 0 {
		t.Errorf("exact %v, total %v, from %v to %v", e.Exact, e.Total, e.Low, e.High)
	}
	if len(e.Loops) != 2 || e.Loops[0].Trips != nil || *e.Loops[1].Trips != 6 {
		t.Errorf("loops: %+v", e.Loops)
	}
	bytes, sent := e.Doubts(func(f Figures) float64 { return f.Bytes }, noLines), e.Doubts(func(f Figures) float64 { return f.SentBytes }, noLines)
	if len(bytes) != 1 || bytes[0].Code != CodeTripCount || !strings.HasSuffix(bytes[0].Message, "counts once: open_loop.") || sent != nil {
		t.Errorf("doubts of bytes: %v; of bytes sent: %v", bytes, sent)
	}
}

func TestXLACountsALoopOnce(t *testing.T) {
	e := AsXLA(parse(t, computationOf("f", array, "ROOT r = f32[4,4] "+square), loopOver("six", "f", 6), entryCalling("six")))
	if e.Total.FLOPs != 128+2 || e.Exact || !e.Diagnostics(noLines).Has(CodeXLALoops) {
		t.Errorf("total %v, exact %v, %v", e.Total, e.Exact, e.Diagnostics(noLines))
	}
}

func TestBranches(t *testing.T) {
	branches := computationOf("works", array, "ROOT r = f32[4,4] "+square) +
		computationOf("talks", array, "ROOT r = f32[4,4] collective-permute(p0), source_target_pairs={{0,1}}")
	works, talks := Figures{128, 128, 0, 128, 0}, Figures{0, 0, 0, 128, 64}
	either := Figures{128, 128, 0, 128, 64}
	for _, c := range []struct {
		selector, callees string
		low, total        Figures
	}{
		{"s32[] replica-id()", "branch_computations={talks, works}", Figures{Bytes: 128}, either},
		{"s32[] replica-id()", "branch_computations={works, works}", works, works},
		{"s32[] constant(0)", "branch_computations={talks, works}", talks, talks},
		{"s32[] constant(-5)", "branch_computations={talks, works}", works, works},
		{"pred[] constant(true)", "true_computation=talks, false_computation=works", talks, talks},
		{"pred[] constant(true)", "false_computation=works, true_computation=talks", talks, talks},
	} {
		e := Of(parse(t, branches, computationOf("ENTRY e", array, "which = "+c.selector+"; ROOT r = f32[4,4] conditional(which, p0, p0), "+c.callees)))
		if known := c.low == c.total; e.Total != c.total || e.Low != c.low || e.High != c.total || e.Exact != known || e.Diagnostics(noLines).Has(CodeBranch) == known {
			t.Errorf("%s with %s: total %v, from %v to %v, %v", c.callees, c.selector, e.Total, e.Low, e.High, e.Diagnostics(noLines))
		}
	}
}

func nestedLoops(depth, trips int) string {
	var b strings.Builder
	b.WriteString(computationOf("l0", array, "ROOT r = f32[4,4] "+square))
	for k := range depth {
		b.WriteString(loopOver(fmt.Sprint("l", k+1), fmt.Sprint("l", k), trips))
	}
	return b.String() + entryCalling(fmt.Sprint("l", depth))
}

func TestExecutionsNeverWrap(t *testing.T) {
	e := Of(parse(t, nestedLoops(60, 2_000_000_000)))
	if e.Total.MatmulFLOPs != 128*hlo.MaxSize || e.Exact || !e.Diagnostics(noLines).Has(CodeOverflow) || e.Low.FLOPs > e.Total.FLOPs {
		t.Errorf("total %v, at least %v, %v", e.Total, e.Low, e.Diagnostics(noLines))
	}
}

func TestAFunctionIsChargedToEachCaller(t *testing.T) {
	at := func(name string, line int) string {
		return fmt.Sprintf(`, metadata={op_name="%s" source_file="a.py" source_line=%d}`, name, line)
	}
	m := parse(t, computationOf("fused", array, "ROOT r = f32[4,4] tanh(p0)"+at("k/tanh", 7)),
		computationOf("g", array, "d = f32[4,4] "+square+at("inner/dot_general", 1)+"; c = f32[4,4] copy(d); ROOT f = f32[4,4] fusion(c), kind=kLoop, calls=fused"),
		computationOf("ENTRY e", array, "a = f32[4,4] call(p0), to_apply=g"+at("jit(f)/jvp(x)/jit(g)", 2)+"; ROOT b = f32[4,4] call(a), to_apply=g"+at("jit(f)/transpose(jvp(y))/closed_call", 3)))
	var got []string
	for c := range Of(m).Charges(source.Alone(m)) {
		got = append(got, strings.Join([]string{c.Instr.Name(), c.Kernel.Name(), c.Key(query.ByLine), c.Key(query.ByScope), c.Key(query.ByPhase)}, " "))
	}
	want := []string{
		"d d a.py:1 x/inner forward", "c c a.py:1 x forward", "f f a.py:7 x/k forward",
		"d d a.py:1 y/inner backward", "c c a.py:1 y backward", "f f a.py:7 y/k backward",
		"r f a.py:7 x/k forward", "r f a.py:7 y/k backward",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestCallsThatDoubleAtEachLevelAreBounded(t *testing.T) {
	const depth = 40
	text := computationOf("f0", array, "ROOT r = f32[4,4] "+square)
	for k := range depth {
		call := `f32[4,4] call(p0), to_apply=f%d, metadata={op_name="jit(g%d)/%s/call"}`
		text += computationOf(fmt.Sprint("f", k+1), array, "a = "+fmt.Sprintf(call, k, k, "a")+"; ROOT b = "+fmt.Sprintf(call, k, k, "b"))
	}
	flops := sumOfCharges(Of(parse(t, text, entryCalling(fmt.Sprint("f", depth))))).FLOPs
	if flops != 128<<depth {
		t.Errorf("got %v FLOPs", flops)
	}
}

func FuzzEstimate(f *testing.F) {
	for _, r := range slices.Concat(sharedRules(), ownRules(), slices.Collect(maps.Values(doubtfulRules()))) {
		f.Add(computationOf("ENTRY e", r.parameters, "ROOT r = "+r.instruction))
		f.Add(computationOf("f", r.parameters, "ROOT r = "+r.instruction) + computationOf("ENTRY e", array, "ROOT r = f32[] fusion(p0), calls=f"))
	}
	f.Add(nestedLoops(2, 3))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := hlo.Parse("HloModule constructed\n" + plus + text)
		if err != nil {
			return
		}
		checkSanity(t, m)
	})
}

// checkSanity fails on a figure that is negative or no finite number.
func checkSanity(t interface{ Errorf(string, ...any) }, m *hlo.Module) {
	for _, e := range []*Estimate{Of(m), AsXLA(m)} {
		figures := []Figures{e.Total, e.Low}
		for c := range e.Charges(source.Alone(e.m)) {
			figures = append(figures, c.Figures)
		}
		for _, f := range figures {
			if printed := fmt.Sprint(f); strings.ContainsAny(printed, "NI") || f != f.pairwise(Figures{}, math.Max) {
				t.Errorf("some part costs %s", printed)
			}
		}
	}
}

func TestInstructionsThatMakeNoSenseAreSafe(t *testing.T) {
	withOperands := slices.DeleteFunc(hlo.KnownOpcodes(), func(opcode string) bool { return opcode == "parameter" || opcode == "constant" })
	opcodes := rapid.OneOf(rapid.SampledFrom(withOperands), rapid.SampledFrom([]string{"fusion", "custom-call", "while", "conditional", "tuple", "get-tuple-element"}))
	shapes := rapid.SampledFrom([]string{"f32[]", "s32[]", "pred[]", "f32[0]", "f32[4,4]", "s8[9]", "f32[2,3,4]{7}", "()", "(f32[4],s8[99])", "f32[?]", "f32[9223372036854775807,3,3]"})
	attributes := []string{"calls=f", "to_apply=f", "condition=f, body=f", "branch_computations={f, plus}", "index=1", "kind=kCustom", "dimensions={0}", "dimensions={5,0}", "window={size=0x9}"}
	for _, r := range slices.Concat(sharedRules(), ownRules()) {
		_, all, _ := strings.Cut(r.instruction, "p0")
		if _, own, ok := strings.Cut(all, "), "); ok {
			attributes = append(attributes, own)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		text := ""
		for level, name := range []string{"f0", "f1", "ENTRY e"} {
			lines := []string{"x0 = " + shapes.Draw(r, "shape") + " copy(p0)"}
			for k := 1; k < 12; k++ {
				var operands []string
				for _, operand := range rapid.SliceOfN(rapid.IntRange(0, k-1), 0, 4).Draw(r, "operands") {
					operands = append(operands, fmt.Sprint("x", operand))
				}
				callee := []string{"plus", "f0", "f1"}[level]
				attribute := strings.NewReplacer("=f,", "="+callee+",", "=f;", "="+callee, "{f,", "{"+callee+",", ";", "").Replace(rapid.SampledFrom(attributes).Draw(r, "attribute") + ";")
				lines = append(lines, fmt.Sprintf("x%d = %s %s(%s), %s", k, shapes.Draw(r, "shape"), opcodes.Draw(r, "opcode"), strings.Join(operands, ", "), attribute))
			}
			text += computationOf(name, shapes.Draw(r, "shape"), strings.Join(lines, "; "))
		}
		checkSanity(r, parse(t, text))
	})
}

// BenchmarkGrowth shows ten times the size on each axis, which should take about ten times as long at most.
func BenchmarkGrowth(b *testing.B) {
	chain := func(n int, instruction string) string {
		var lines []string
		for k := range n {
			lines = append(lines, fmt.Sprintf("x%d = f32[4,4] %s", k, instruction))
		}
		return strings.Join(lines, "; ")
	}
	for _, axis := range []struct {
		name  string
		small int
		text  func(n int) string
	}{
		{"instructions", 2000, func(n int) string { return computationOf("ENTRY e", array, chain(n, square)) }},
		{"depth", 40, func(n int) string { return nestedLoops(n, 1) }},
		{"width", 500, func(n int) string {
			wide := "(" + strings.Repeat("f32[4,4],", n) + "s32[])"
			return computationOf("body", wide, chain(n, "get-tuple-element(p0), index=0")) + computationOf("test", wide, "ROOT go = pred[] constant(true)") +
				computationOf("ENTRY e", wide, "ROOT r = "+wide+" while(p0), condition=test, body=body")
		}},
		{"devices", 1000, func(n int) string {
			return computationOf("ENTRY e", array, chain(500, fmt.Sprintf("all-reduce(p0), replica_groups=[8,%d]<=[%[1]d,8]T(1,0), to_apply=plus", n)))
		}},
	} {
		for _, n := range []int{axis.small, 10 * axis.small} {
			m := parse(b, axis.text(n))
			b.Run(fmt.Sprint(axis.name, "=", n), func(b *testing.B) {
				for b.Loop() {
					sumOfCharges(Of(m))
				}
			})
		}
	}
}

func noLines(hlo.Instr) string { return "" }

func TestAFunctionOfJAXsOwnIsChargedToEachLineThatCallsIt(t *testing.T) {
	m := parse(t, computationOf("g", array, "ROOT d = f32[4,4] "+square), computationOf("ENTRY e", array,
		`a = f32[4,4] call(p0), to_apply=g, metadata={source_file="a.py" source_line=2}; ROOT b = f32[4,4] call(a), to_apply=g, metadata={source_file="a.py" source_line=3}`))
	var got []string
	for c := range Of(m).Charges(source.Alone(m)) {
		got = append(got, c.Key(query.ByLine))
	}
	if fmt.Sprint(got) != "[a.py:2 a.py:3]" {
		t.Errorf("got %v", got)
	}
}
