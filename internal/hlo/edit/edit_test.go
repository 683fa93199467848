package edit_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
)

// The modules here are constructed.
const (
	chain = `HloModule m, input_output_alias={ {0}: (0, {}, may-alias) }
square {
  a = f32[4,8] parameter(0)
  ROOT product = f32[4,8] multiply(a, a)
}
ENTRY e {
  x = f32[4,8]{0,1} parameter(0), metadata={op_name="x"}
  w = f32[8,2] parameter(1)
  unused = f32[] parameter(2)
  squared = f32[4,8] call(x), to_apply=square
  grown = f32[4,8] exponential(squared)
  y = f32[4,2] dot(grown, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT both = (f32[4,8], f32[4,2]) tuple(grown, y)
}`
	loop = `HloModule m
more {
  s = (s32[], f32[4], f32[4]) parameter(0)
  seen = s32[] get-tuple-element(s), index=0
  ten = s32[] constant(10)
  ROOT below = pred[] compare(seen, ten), direction=LT
}
turn {
  t = (s32[], f32[4], f32[4]) parameter(0)
  i = s32[] get-tuple-element(t), index=0
  idle = f32[4] get-tuple-element(t), index=1
  v = f32[4] get-tuple-element(t), index=2
  one = s32[] constant(1)
  next = s32[] add(i, one)
  waved = f32[4] sine(idle)
  rooted = f32[4] sqrt(v)
  ROOT after = (s32[], f32[4], f32[4]) tuple(next, waved, rooted)
}
ENTRY e {
  x = f32[4] parameter(0)
  zero = s32[] constant(0)
  start = (s32[], f32[4], f32[4]) tuple(zero, x, x)
  loop = (s32[], f32[4], f32[4]) while(start), condition=more, body=turn
  ROOT end = f32[4] get-tuple-element(loop), index=2
}`
	branches = `HloModule m
yes {
  a = f32[] parameter(0)
  ROOT up = f32[] ceil(a)
}
no {
  b = f32[] parameter(0)
  ROOT down = f32[] floor(b)
}
ENTRY e {
  p = pred[] parameter(0)
  x = f32[] parameter(1)
  ROOT choice = f32[] conditional(p, x, x), true_computation=yes, false_computation=no
}`
	sharded = `HloModule m, num_partitions=2
ENTRY e {
  x = f32[4] parameter(0), sharding={devices=[2]<=[2]}
  placed = f32[4] custom-call(x), custom_call_target="Sharding", sharding={replicated}
  ROOT y = f32[4] negate(placed)
}`
)

func parse(t *testing.T, text string) *hlo.Module {
	t.Helper()
	parsed, err := hlo.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return parsed
}

func read(t *testing.T, text string) *edit.Module {
	t.Helper()
	m, err := edit.From(parse(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func named(m *edit.Module, names ...string) []*edit.Instr {
	return slices.DeleteFunc(m.All(), func(in *edit.Instr) bool { return !slices.Contains(names, in.Name) })
}

func names(instrs []*edit.Instr) string {
	var all []string
	for _, in := range instrs {
		all = append(all, in.Name)
	}
	return strings.Join(all, " ")
}

// opcodes lists those in the module's text, apart from what only passes values on.
func opcodes(m *edit.Module) string {
	var all []string
	for _, match := range regexp.MustCompile(`(?m)^.* = .*?[\])] ([\w-]+)\(`).FindAllStringSubmatch(m.Text(), -1) {
		if !strings.Contains(match[1], "tuple") && match[1] != "parameter" {
			all = append(all, match[1])
		}
	}
	return strings.Join(all, " ")
}

func TestTextHoldsOnlyWhatTheResultsNeed(t *testing.T) {
	const want = `HloModule m, input_output_alias={{0}: (0, {}, may-alias)}

%square {
  %a = f32[4,8] parameter(0)
  ROOT %product = f32[4,8] multiply(%a, %a)
}

ENTRY %main.1 {
  %x = f32[4,8] parameter(0)
  %w = f32[8,2] parameter(1)
  %squared = f32[4,8] call(%x), to_apply=%square
  %grown = f32[4,8] exponential(%squared)
  %y = f32[4,2] dot(%grown, %w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT %results.2 = (f32[4,8], f32[4,2]) tuple(%grown, %y)
}
`
	if got := read(t, chain).Text(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestEdits(t *testing.T) {
	for name, c := range map[string]struct {
		text       string
		edit       func(m *edit.Module) *edit.Module
		want       string
		parameters int
	}{
		"keeping": {chain, func(m *edit.Module) *edit.Module { return m.Keeping(m.Results[:1]) }, "multiply call exponential", 1},
		"inline":  {chain, func(m *edit.Module) *edit.Module { return m.Inline(m.Calls()) }, "multiply exponential dot", 2},
		"prefix":  {chain, func(m *edit.Module) *edit.Module { return m.Prefix(m.Arrays()[:2]) }, "multiply call", 1},
		"pin":     {chain, func(m *edit.Module) *edit.Module { return m.Pin(named(m, "squared")) }, "exponential dot", 2},
		"bypass":  {chain, func(m *edit.Module) *edit.Module { return m.Bypass(named(m, "grown")) }, "multiply call dot", 2},
		"bypass two reshapes": {strings.Replace(chain, "grown = f32[4,8] exponential(squared)", "flat = f32[32] reshape(squared)\ngrown = f32[4,8] reshape(flat)", 1),
			func(m *edit.Module) *edit.Module { return m.Bypass(named(m, "grown")) }, "multiply call dot", 2},
		"fill":         {chain, func(m *edit.Module) *edit.Module { return m.Fill(named(m, "squared"), "1") }, "constant broadcast exponential dot", 1},
		"true branch":  {branches, func(m *edit.Module) *edit.Module { return m.TakeBranch(m.Results[0].Instr, 1) }, "ceil", 1},
		"false branch": {branches, func(m *edit.Module) *edit.Module { return m.TakeBranch(m.Results[0].Instr, 0) }, "floor", 1},
		"trim":         {loop, (*edit.Module).TrimLoops, "constant compare constant add sqrt constant while", 1},
		"unsharded":    {sharded, (*edit.Module).Unsharded, "negate", 1},
		"turn": {loop, func(m *edit.Module) *edit.Module {
			turn, _ := m.Turn(named(m, "loop")[0])
			return turn
		}, "constant add sine sqrt", 3},
		"jostle": {strings.ReplaceAll(branches, "ceil", "log"), func(m *edit.Module) *edit.Module {
			return m.Jostle(func(string, bool) string { return "1.5" })
		}, "log constant multiply floor conditional", 2},
	} {
		m := read(t, c.text)
		before := m.Text()
		edited := c.edit(m)
		if got := opcodes(edited); got != c.want || len(edited.Parameters()) != c.parameters {
			t.Errorf("%s: got %s in\n%s", name, got, edited.Text())
		}
		if m.Text() != before {
			t.Errorf("%s changed the module that it was given", name)
		}
	}
}

func TestAnEditThatDoesNotApplyGivesNil(t *testing.T) {
	m := read(t, branches)
	if m.TrimLoops() != nil || m.Unsharded() != nil || m.Undonated() != nil {
		t.Error("got a module")
	}
	if text := read(t, chain).Undonated().Text(); strings.Contains(text, "alias") {
		t.Errorf("the donation stays in\n%s", text)
	}
}

func TestNoEditMakesALoopEndless(t *testing.T) {
	m := read(t, loop)
	if got := names(m.Bypassable()); got != "waved rooted" {
		t.Errorf("can bypass %s", got)
	}
	if got := names(m.Fillable()); got != "idle waved v rooted" {
		t.Errorf("can fill %s", got)
	}
}

func TestAnInlinedInstructionKnowsWhereItStood(t *testing.T) {
	m := read(t, chain)
	product := named(m.Inline(m.Calls()), "grown")[0].Operands[0]
	if product.Origin.Name() != "product" || len(product.Callers) != 1 || product.Callers[0].Name() != "squared" {
		t.Errorf("got %+v", product)
	}
}

func TestAxes(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"a matmul has three": {`a = f32[8,6] parameter(0)
			b = f32[6,4] parameter(1)
			ROOT c = f32[8,4] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}`, "f32[2,2] f32[2,2] f32[2,2]"},
		"a reshape fixes what it merges": {`a = f32[8,6,4] parameter(0)
			ROOT b = f32[8,24] reshape(a)`, "f32[2,6,4] f32[2,24]"},
		"a slice fixes what it cuts": {`a = f32[8,6] parameter(0)
			ROOT b = f32[8,3] slice(a), slice={[0:8], [1:4]}`, "f32[2,6] f32[2,3] [0:2] [1:4]"},
		"a transpose swaps": {`a = f32[8,6] parameter(0)
			b = f32[6,8] transpose(a), dimensions={1,0}
			ROOT c = f32[6,16] concatenate(b, b), dimensions={1}`, "f32[8,2] f32[2,8] f32[2,16]"},
		"an unknown call fixes all": {`a = f32[8] parameter(0)
			ROOT b = f32[8] custom-call(a), custom_call_target="mine"`, "f32[8] f32[8]"},
	} {
		m := read(t, "HloModule m\nENTRY e {\n"+c.body+"\n}")
		for _, axis := range m.Axes() {
			m = m.Resize(axis, 2)
		}
		if got := strings.Join(regexp.MustCompile(`\w*\[[\d,:]+\]`).FindAllString(m.Text(), -1), " "); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFromRefusesWhatCannotBePassed(t *testing.T) {
	for body, want := range map[string]string{
		"ROOT a = token[] parameter(0)": "it takes a token or a tuple",
		"ROOT a = token[] after-all()":  "it returns a token",
	} {
		if _, err := edit.From(parse(t, "HloModule m\nENTRY e {\n"+body+"\n}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
