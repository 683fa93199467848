package measured

import (
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"xladump/internal/diag"
	"xladump/internal/format/xplane"
	"xladump/internal/hlo"
)

// Time is what a module took over a whole profile, on an average device of those that ran it.
type Time struct {
	Seconds float64 // of its instructions
	// Unmatched is the rest of those devices' time, but for that of other programs:
	// events that name no instruction of the module, and kernels that name no program.
	Unmatched   float64
	Runs        int // how often the module ran, or 0 if the events do not tell
	Devices     int
	Diagnostics []diag.Diagnostic

	seconds    []float64         // by instruction ID
	activities map[int]Activity  // by instruction ID
	within     map[int]hlo.Instr // by computation
}

// Of returns an instruction's share of the time. That of a loop or a call leaves out
// what ran inside it, and a fusion has the time of all that it holds.
func (t *Time) Of(in hlo.Instr) float64 { return t.seconds[in.ID()] }

// tally gathers a module's events.
type tally struct {
	Time
	module    *hlo.Module
	unmatched map[string]float64 // its own events that name none of its instructions
	ranOn     []*device
	anonymous *anonymous // on those devices
	runs      []int      // on each device that tells
	own       total      // all its events, matched or not
	numbered  bool       // its events say which run they are of
	lacksEnds bool
	cutOff    int
	otherID   bool
}

// Time measures a compilation's result. ids are the compilation's, if known, which
// tell it from another compilation of the same program. If the module did not run,
// the error wraps [ErrOtherProgram].
func (p *Profile) Time(m *hlo.Module, ids ...int) (*Time, error) {
	t := tally{module: m, unmatched: map[string]float64{}}
	t.seconds = make([]float64, m.Len())
	t.activities = map[int]Activity{}
	isEmbedded := false
	for _, h := range p.hosts {
		twins, err := p.twins(h, m, ids)
		if err != nil {
			return nil, err
		}
		isEmbedded = isEmbedded || len(twins) > 0
		t.otherID = t.otherID || len(twins) > 1
		for k := range h.devices {
			t.addDevice(h.ops, &h.devices[k], twins)
		}
	}
	if t.Devices == 0 {
		return nil, p.notRun(m, isEmbedded)
	}
	t.anonymous = p.anonymousOn(t.ranOn)
	t.average()
	t.findWithin()
	t.Diagnostics = slices.Concat(p.diagnostics, p.remarks, t.caveats(p))
	return &t.Time, nil
}

func (t *tally) addDevice(ops []xplane.Op, d *device, twins []twin) {
	if !slices.ContainsFunc(twins, func(one twin) bool { return len(d.ops[one.ID]) > 0 }) {
		return
	}
	t.Devices++
	t.ranOn = append(t.ranOn, d)
	runs := 0
	for _, twin := range twins {
		byInstruction := map[int][]*usage{}
		for _, index := range d.ops[twin.ID] {
			u := d.usages[index]
			t.own.picoseconds += u.picoseconds
			t.own.events += u.events
			id, matched := twin.ids[ops[index].Name]
			if !matched {
				t.unmatched[nameOf(ops[index])] += u.seconds()
				t.Unmatched += u.seconds()
				continue
			}
			byInstruction[id] = append(byInstruction[id], u)
			t.seconds[id] += u.seconds()
			t.lacksEnds = t.lacksEnds || u.unmarked > 0
			t.cutOff += u.cutOff
		}
		t.numbered = t.numbered || d.runs[twin.ID] > 0
		runs += t.addActivities(byInstruction, d.backend, d.runs[twin.ID])
	}
	if runs > 0 {
		t.runs = append(t.runs, runs)
	}
}

func (t *tally) average() {
	devices := float64(t.Devices)
	for id := range t.seconds {
		t.seconds[id] /= devices
		t.Seconds += t.seconds[id]
	}
	t.Unmatched = (t.Unmatched + t.anonymous.seconds) / devices
	t.Runs = commonest(t.runs)
	// Older versions do not say on which CPU device an op ran, so each run is there once for each of them.
	if sharing := int(max(t.module.Partitions(), 1) * max(t.module.Replicas(), 1)); t.lacksEnds && !t.numbered && t.Devices == 1 && sharing > 1 {
		t.Runs /= sharing
		t.Devices = sharing
	}
	for id, a := range t.activities {
		a.Executions /= float64(t.Devices)
		a.Seconds /= devices
		t.activities[id] = a
	}
}

func (t *tally) caveats(p *Profile) []diag.Diagnostic {
	var caveats []diag.Diagnostic
	if t.Unmatched > 0 {
		caveats = append(caveats, t.unmatchedTime())
	}
	if t.lacksEnds {
		caveats = append(caveats, diag.Warnf(CodeHandOffsOnly,
			"this profile does not record when work on the CPU's thread pool ends, so a large dot or fusion can show a small part of its time").
			WithHint("jaxlib 0.10.2 records it"))
	}
	// A recording that a timer stops always cuts a run, which matters only if there are few.
	const runsForEachCut = 50
	if t.cutOff*runsForEachCut > t.Runs {
		caveats = append(caveats, diag.Warnf(CodeCutOff, "the profile stopped before %s ended, so some time is missing", english.Plural(t.cutOff, "operation", "")).
			WithHint("Wait with block_until_ready inside jax.profiler.trace, or record more steps"))
	}
	if t.otherID {
		caveats = append(caveats, diag.Notef(CodeOtherID, "the profile holds several compilations of this same program, and their times are added up"))
	}
	if p.totals[t.module.Name].ambiguous > 0 {
		caveats = append(caveats, diag.Warnf(CodeAmbiguous, "%s, so it is left out", p.ambiguity(t.module.Name)).WithHint(withoutCache))
	}
	if others := p.whatRan(t.module.Name, t.own); others != "" {
		caveats = append(caveats, diag.Notef(CodeOtherRuns, "other programs also ran during the profile: %s", others))
	}
	return caveats
}

func duration(seconds float64) string { return humanize.SIWithDigits(seconds, 1, "s") }
