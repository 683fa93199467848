package rules

import (
	"fmt"
	"strings"
	"testing"

	"xladump/internal/facts/device"
	"xladump/internal/filename"
	"xladump/internal/session/sessiontest"
)

// constructedLoop turns a body 100 times. The body has the state as a and b, and defines the next as nextA and nextB.
func constructedLoop(t *testing.T, body, opName string) *Compilation {
	t.Helper()
	// A loop that was rebuilt has a name only in its condition.
	inCondition := ""
	if strings.HasSuffix(opName, "/cond/lt") {
		inCondition = opName
		opName = ""
	}
	expand := strings.NewReplacer("STATE", "(f32[1048576], f32[1048576])", "ARRAY", "f32[1048576]", "GROUPS", "replica_groups={{0,1,2,3}}", ";", "\n").Replace
	text := sessiontest.Module(
		expand("x = ARRAY iota(), iota_dimension=0;t = STATE tuple(x, x);ROOT loop = STATE while(t), condition=cond, body=body, ")+
			fmt.Sprintf(`metadata={op_name=%q}, backend_config={"known_trip_count":{"n":"100"}}`, opName),
		expand("sum {;l = f32[] parameter(0);r = f32[] parameter(1);ROOT both = f32[] add(l, r);}"),
		expand("body {;s = STATE parameter(0);a = ARRAY get-tuple-element(s), index=0;b = ARRAY get-tuple-element(s), index=1;"+body+";ROOT next = STATE tuple(nextA, nextB);}"),
		expand("cond {;c = STATE parameter(0);ROOT go = pred[] constant(true), ")+fmt.Sprintf("metadata={op_name=%q}\n}", inCondition))
	s, o := sessiontest.Outline(t, sessiontest.Compilation(0, "jit_f", strings.Replace(text, "jit_f", "jit_f, num_partitions=4", 1)))
	result, err := s.Program(t.Context(), o, "")
	if err != nil {
		t.Fatal(err)
	}
	return &Compilation{Outline: o, Result: result}
}

func codesOf(c *Compilation) string {
	var codes []string
	for _, f := range InModule(c) {
		if !f.Minor {
			codes = append(codes, string(f.Code))
		}
	}
	return strings.Join(codes, " ")
}

const reduceA = "r2 = ARRAY all-reduce(a), GROUPS, to_apply=sum;"

func TestLoopsAndTheirHealthyLookAlikes(t *testing.T) {
	const (
		copied = "nextA = ARRAY copy(b);nextB = ARRAY copy(a)"
		users  = "jit(f)/while"
	)
	for name, c := range map[string]struct{ body, opName, want string }{
		"the same operand":          {reduceA + "nextA = ARRAY bitcast(a);nextB = ARRAY multiply(b, r2)", users, "collective-in-loop"},
		"an operand that moves":     {reduceA + "nextA = ARRAY negate(a);nextB = ARRAY multiply(b, r2)", users, ""},
		"only summed":               {reduceA + "nextA = ARRAY negate(a);nextB = ARRAY add(b, r2)", users, "collective-in-loop"},
		"a sum that is read":        {reduceA + "nextA = ARRAY negate(b);nextB = ARRAY add(b, r2)", users, ""},
		"a copy":                    {copied, users, "copy-in-loop"},
		"in a jit of the user's":    {copied, "jit(f)/jit(_step)/while", "copy-in-loop"},
		"in JAX's loop":             {copied, "jit(f)/while/body/jit(searchsorted)/while", ""},
		"in a helper of JAX's loop": {copied, "jit(f)/jit(searchsorted)/vmap(jit(_scan_impl))/while", ""},
		"in JAX's, rebuilt":         {copied, "jit(f)/jit(searchsorted)/while/cond/lt", ""},
		"in the user's, rebuilt":    {copied, "jit(f)/while/cond/lt", "copy-in-loop"},
		"in XLA's loop":             {copied, "jit(f)/scatter-add", ""},
	} {
		if got := codesOf(constructedLoop(t, c.body, c.opName)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWaitingIsAFindingUnlessItsCauseIsOne(t *testing.T) {
	h100, err := device.Open("h100")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		nextA   string
		backend filename.Backend
		want    string
	}{
		{"negate", filename.GPU, "waits-for-collectives"},
		{"negate", filename.CPU, ""},
		{"bitcast", filename.GPU, "collective-in-loop"},
	} {
		compilation := constructedLoop(t, reduceA+"nextA = ARRAY "+c.nextA+"(a);nextB = ARRAY multiply(b, r2)", "jit(f)/while")
		compilation.Device = h100
		compilation.Backend = c.backend
		if got := codesOf(compilation); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAStakeIsCappedAndASmallOneIsMinor(t *testing.T) {
	c := constructedLoop(t, "nextA = ARRAY negate(a);nextB = ARRAY negate(b)", "")
	total := c.Totals().Bytes
	for part, minor := range map[float64]bool{0.1: true, 0.3: false, 5: false} {
		var f Finding
		f.Stake.Figures.Bytes = part * total
		c.weigh(&f)
		if f.Minor != minor || *f.Bytes != int64(min(part, 1)*total) {
			t.Errorf("%v of %v bytes: %d at stake, minor %t", part, total, *f.Bytes, f.Minor)
		}
	}
}
