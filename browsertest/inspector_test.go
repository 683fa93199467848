package browsertest

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestANodeOfTheGraphKeepsTheStep(t *testing.T) {
	p := open(t, dumps+"cpu-attend")
	p.load("#tab=passes&step=5&i=multiply.0&at=18")
	p.shows("#history", "fusion: cloned, fused")
	p.press(kb.ArrowRight)
	p.shows("#step h1", "0005")
	p.click(`.graph a[aria-label^="subtract"]`)
	p.shows("#inspector h1", "%subtract.0")
	p.shows("#step h1", "0005")
	p.load(p.eval("location.hash"))
	p.shows("#inspector h1", "%subtract.0")
	p.press(kb.Escape)
	p.holds(`$("#inspector").hidden`)
	p.load("#m=99&tab=nothing&step=-1&i=nothing&zoom=7.x")
	p.shows("#inspector", "There is no such instruction at result")
}

func TestACopyIsExplainedAsBlameDoes(t *testing.T) {
	var blame struct {
		Instructions []struct {
			Name string
			Copy struct{ Why, Writer string }
		}
	}
	answer(t, &blame, "blame", "--name", "copy.5", dumps+"cpu-findings", "-m", "0")
	want := blame.Instructions[0]
	printed := string(xladump(t, "blame", "--name", want.Name, dumps+"cpu-findings", "-m", "0"))
	cost := regexp.MustCompile(`\S.* read and written`).FindString(printed)
	if cost == "" || want.Copy.Writer == "" {
		t.Fatalf("blame prints %s", printed)
	}
	p := open(t, dumps+"cpu-findings")
	p.load("#m=0&tab=program&step=1&i=" + want.Name)
	p.shows("#copy", cost)
	p.shows("#copy", want.Copy.Why)
	p.clickText("#copy a", want.Copy.Writer)
	p.inSight(marked, "%"+want.Copy.Writer+" = ")
	p.holds(`!$("#copy")`)

	// At an earlier step too, and with no reason made up.
	p.url = report(t, longDump(t))
	p.load("#i=v.450&at=0")
	p.shows("#copy", "32 B × 1 execution: 64 B read and written Why this snapshot does not show")
}

func TestAValueIsFollowedIntoACallAndBack(t *testing.T) {
	const module = `HloModule m

fused {
  second = f32[8] parameter(1)
  first = f32[8] parameter(0)
  ROOT less = f32[8] subtract(first, second)
}

yes {
  taken = f32[8] parameter(0)
  ROOT up = f32[8] sine(taken)
}

no {
  other = f32[8] parameter(0)
  ROOT down = f32[8] cosine(other)
}

sum {
  left = f32[] parameter(0)
  right = f32[] parameter(1)
  ROOT both = f32[] add(left, right)
}

ENTRY e {
  x = f32[8] parameter(0)
  y = f32[8] parameter(1)
  which = pred[] parameter(2)
  zero = f32[] constant(0)
  kernel = f32[8] fusion(x, y), kind=kLoop, calls=fused
  chosen = f32[8] conditional(which, x, kernel), true_computation=yes, false_computation=no
  ROOT total = f32[] reduce(chosen, zero), dimensions={0}, to_apply=sum
}
`
	p := open(t, constructed(t, map[string]string{"module_0000.m.cpu_after_optimizations.txt": module}))
	p.load("#tab=program&i=y")
	for _, c := range []struct{ link, arrives string }{
		{"#passed-on a", "%second = "}, {"#users a", "%less = "}, {"#returned-to a", "%kernel = "}, {"#passed-on a", "%other = "},
		{"#passed-in a", "%kernel = "}, {"#parameters a", "%second = "}, {"#passed-in a", "%y = "}, {"#users a", "%kernel = "}, {"#roots a", "%less = "},
	} {
		p.click(c.link)
		p.inSight(marked, c.arrives)
	}
	// A reducer's parameters are elements, and no operands.
	p.load("#tab=program&i=chosen")
	p.holds(`$("#users") && !$("#passed-on")`)
}

func TestTheSourceIsBlames(t *testing.T) {
	const (
		head = "HloModule m\n\nENTRY e {\n  p = f32[] parameter(0)\n  ROOT t = f32[] negate(p)"
		tail = "\n}\n"
	)
	dir := constructed(t, map[string]string{
		"module_0000.m.before_optimizations.txt":    head + `, metadata={source_file="f.py" source_line=7}` + tail,
		"module_0000.m.cpu_after_optimizations.txt": head + tail,
	})
	var blame struct{ Instructions []struct{ Source string } }
	answer(t, &blame, "blame", "t", dir)
	if blame.Instructions[0].Source != "f.py:7" {
		t.Fatalf("blame gives %+v", blame)
	}
	p := open(t, dir)
	p.load("#i=t")
	p.shows("#source", "Source f.py:7")
}

func TestTheGraphCommandDrawsThatGraph(t *testing.T) {
	p := open(t, dumps+"cpu-findings")
	p.load("#m=5&tab=program&step=0&i=dot_general.7&at=0")
	command := p.eval(`$$("#inspector .command code").at(-1).textContent`)
	out, err := exec.Command("sh", "-c", command).Output()
	for _, want := range []string{`label="jit_layers, %main`, `, input"`, `[label="dot_general.7\ndot`, "penwidth=3"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v; want %s in\n%s", command, err, want, out)
		}
	}
}
