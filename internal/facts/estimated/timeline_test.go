package estimated

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// told writes a track out, and below it those that it repeats.
func told(line *Timeline, index int) string {
	track := line.Tracks[index]
	var parts []string
	for _, s := range track.Stretches {
		verb := [...]string{"loops", "computes", "waits", "sends", "finishes"}[s.Activity]
		parts = append(parts, fmt.Sprintf("%s %s %.3g-%.3g", s.Instr.Name(), verb, s.Begin, s.End))
	}
	for _, r := range track.Repeats {
		parts = append(parts, fmt.Sprintf("from %.3g %v×(%s)", r.Begin, r.Times, told(line, r.Track)))
	}
	return strings.Join(parts, ", ")
}

func TestTimeline(t *testing.T) {
	hides, hidesLines := loop("l", 3, start("a", inside)+dot("d")+done("a"))
	carries, carriesLines := loop("l", 3, dot("d")+"old = s8[8000] all-gather-done(w)\n"+start("a", across))
	for name, test := range map[string]struct{ callees, entry, want string }{
		"synchronous": {"", dot("d") + gather("g", inside), "d computes 0-2, g sends 2-3, g waits 2-3"},
		"half hidden": {"", start("a", across) + dot("d") + done("a"), "d computes 0-2, a sends 0-10, a waits 2-10"},
		"queued":      {"", start("a", inside) + start("b", inside) + dot("d") + done("a") + done("b"), "d computes 0-2, a sends 0-1, b sends 1-2"},
		"a loop":      {hides, dot("e") + hidesLines, "e computes 0-2, l loops 2-8, from 2 3×(from 0 1×(d computes 0-2, a sends 0-1))"},
		"carried":     {carries, carriesLines, "l loops 0-30, from 0 3×(from 0 1×(d computes 0-2, a sends 2-10, a finishes 0-2, a waits 2-10))"},
	} {
		if got := told(schedule(t, module(test.callees, test.entry)).On(round()).Timeline(), 0); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestALoopWithNoCountIsOneTurn(t *testing.T) {
	callees, lines := loop("l", 3, dot("d"))
	lines, _, _ = strings.Cut(lines, ", backend_config")
	line := schedule(t, module(callees, lines+"\n")).On(round()).Timeline()
	if got := told(line, 0); got != "l loops 0-2, from 0 1×(from 0 1×(d computes 0-2))" || line.Tracks[0].Stretches[0].Turns != 0 {
		t.Errorf("got %s", got)
	}
}

func TestTheTimelineIsTheEstimate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := schedule(t, drawProgram(t).text())
		time := s.On(drawDevice(t))
		line := time.Timeline()
		sums := map[Activity]float64{}
		var visit func(track *Track, runs float64)
		visit = func(track *Track, runs float64) {
			ends := map[string]float64{}
			slack := track.Seconds * 1e-9
			for _, s := range track.Stretches {
				row := fmt.Sprint(s.Activity, s.Link)
				if s.Begin < ends[row]-slack || s.End > track.Seconds+slack || s.Seconds > s.End-s.Begin+slack {
					t.Fatalf("%s is out of place in %s", s.Instr.Name(), told(line, 0))
				}
				ends[row] = s.End
				sums[s.Activity] += runs * s.Seconds
			}
			for _, r := range track.Repeats {
				visit(line.Tracks[r.Track], runs*r.Times)
			}
		}
		visit(line.Tracks[0], 1)
		var sending float64
		for in := range s.m.All() {
			sending += time.Transfer(in).Seconds
		}
		if !near(sums[Computing]+sums[Waiting], time.Seconds) || !near(sums[Waiting], time.Exposed) || !near(sums[Transferring]+sums[Finishing], sending) {
			t.Fatalf("the timeline has %v, and the estimate %+v with %v s of transfers", sums, time.Whole(), sending)
		}
	})
}
