package passlog

import (
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	const glog = "I1225 04:20:23.500000    4479 hlo_pass_pipeline.cc:1] "
	at := time.Date(2000, 12, 25, 4, 20, 23, 5e8, time.UTC)
	for line, want := range map[string]Event{
		glog + "Running HLO pass pipeline on module f: a b":                                                       {Kind: PipelineBegins, Time: at, Thread: "4479", Module: "f", Name: "a b"},
		"[rank 0] " + glog + "  HLO pass dce\r":                                                                   {Kind: PassBegins, Time: at, Thread: "4479", Name: "dce"},
		glog + "HLO pass: dce time: 2.06 min (123836306 us) (cumulative: 3 min)":                                  {Kind: PassEnds, Time: at, Thread: "4479", Name: "dce", Duration: 123836306 * time.Microsecond},
		" 4%|#   | 3/70 [00:01, 1.0it/s]" + glog + "  HLO pass cse":                                               {Kind: PassBegins, Time: at, Thread: "4479", Name: "cse"},
		"4/70 [00:01]2000-12-25 04:20:23.500000: I hlo_pass_pipeline.cc:1]   HLO pass cse":                        {Kind: PassBegins, Time: at, Name: "cse"},
		"2000-12-25 04:20:23.500000: I    9749 external/xla/hlo_pass_pipeline.cc:1]   HLO pass cse":               {Kind: PassBegins, Time: at, Thread: "9749", Name: "cse"},
		glog + "  Number of instructions: 33":                                                                     {Kind: Instructions, Time: at, Thread: "4479", Count: 33},
		"2000-12-25 04:20:23.500000: I external/xla/hlo_pass_fix.h:96] a b iteration 0 changed_this_iteration: 1": {Kind: Iterated, Time: at, Name: "a b"},
		"I0000 00:00:977718023.500000 7 hlo_pass_pipeline.cc:1]   Pass caused changes cse":                        {Kind: PassChanged, Time: at, Thread: "7", Name: "cse"},
	} {
		events, err := Parse(strings.NewReader("other output\n" + line + "\n"))
		if err != nil || len(events) != 1 || !events[0].Time.Equal(want.Time) {
			t.Fatalf("%s: got %+v, %v", line, events, err)
		}
		events[0].Time, want.Line = want.Time, 2
		if events[0] != want {
			t.Errorf("%s:\n got %+v\nwant %+v", line, events[0], want)
		}
	}
}
