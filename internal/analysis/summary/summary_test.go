package summary

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"xladump/internal/rules"
	"xladump/internal/session/sessiontest"
)

const dumps = "../../../testdata/dumps/"

func summarise(t *testing.T, path string, limit int) *Report {
	t.Helper()
	s, sel := sessiontest.Open(t, path)
	r, err := Analyse(t.Context(), s, sel, Options{Limit: limit, Command: func(module string, e rules.Evidence) []string { return []string{string(e.Question), module} }})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func listed(r *Report) string {
	var lines []string
	for _, f := range r.Findings {
		line := fmt.Sprint(f.Code, " ", f.Command, " ", f.Source)
		if f.Bytes != nil {
			line += " " + humanize.IBytes(uint64(*f.Bytes))
		}
		if f.Alike > 0 {
			line += fmt.Sprint(" +", f.Alike)
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "\n")
}

func TestEachFindingOfRealPrograms(t *testing.T) {
	const want = `crash [tree 26.jit_relay]
unknown-pass [check 22.jit_misspelt]
captured-constant [blame 6.jit_look_up] findings.py:51 8.0 MiB
copy-in-loop [blame 0.jit_decode] findings.py:29 400 MiB
collective-in-loop [collectives 2.jit_accumulate] findings.py:38 23 MiB
replicated [blame 8.jit_project] findings.py:55 12 MiB
not-donated [memory 4.jit_update] findings.py:47 8.0 MiB
f32-matmul [blame 10.jit_layers] findings.py:62 4.0 MiB
fixpoint [tree 24.jit_relay]
recompiles [recompiles 14.jit_step] findings.py:71`
	if got := listed(summarise(t, dumps+"cpu-findings", 0)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if r := summarise(t, dumps+"cpu-findings", 4); len(r.Findings) != 4 || r.Omitted != 6 || r.Minor != 1 {
		t.Errorf("with a limit of 4: %d listed and %d omitted", len(r.Findings), r.Omitted)
	}
}

func TestHealthyDumpsStayQuiet(t *testing.T) {
	for _, name := range []string{"cpu-findings-twins", "cpu-attend", "cpu-attend-all", "cpu-attend-new-no-fusion", "cpu-sharded", "cpu-two-loops", "gpu-attend"} {
		if got := listed(summarise(t, dumps+name, 0)); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestACycleNamesItsPasses(t *testing.T) {
	if r := summarise(t, dumps+"tpu-constructed", 0); len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, "undo each other") {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestMainModule(t *testing.T) {
	main := summarise(t, dumps+"cpu-attend", 0).Main
	got := fmt.Sprintf("%v %.0f %s %d %t", main.Changes, main.Cost.MatmulFLOPs, main.Cost.Lines[0].Key, main.Memory.Bytes, main.Memory.Assigned)
	if want := "[{fusion 0017 12} {algsimp 0007 -4} {algsimp 0004 -2}] 524288 programs.py:20 65568 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyWhatMattersAndCanBeChanged(t *testing.T) {
	scaled := func(id int, name string, n int) sessiontest.Files {
		return sessiontest.Compilation(id, name, sessiontest.Module(fmt.Sprintf(
			"w = f32[%d] parameter(0)\nROOT n = f32[%[1]d] negate(w), metadata={source_file=\"m.py\" source_line=3}", n)))
	}
	const large = 1 << 20
	for want, files := range map[string][]sessiontest.Files{
		"": {scaled(0, "jit_f", large-1), scaled(1, "jit_convert_element_type", large)},
		"not-donated [memory 1.jit_g] m.py:3 8.0 MiB +1": {scaled(0, "jit_f", large), scaled(1, "jit_g", 2*large)},
	} {
		if got := listed(summarise(t, sessiontest.Folder(t, files...), 0)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatTheDumpCannotSupportIsSaid(t *testing.T) {
	r := summarise(t, dumps+"cpu-recompile", 0)
	for _, want := range []string{"Passes are left out", "--xla_dump_hlo_pass_re=.+", "cost is that of the input"} {
		if !strings.Contains(fmt.Sprint(r.Notes), want) {
			t.Errorf("the notes lack %q: %v", want, r.Notes)
		}
	}
}

func TestAHelpersCycleIsNoFinding(t *testing.T) {
	cycle := sessiontest.Steps("P:^>a P:a>b+ P:b>$~ P:^>a P:a>b+ P:b>$~ P:^>a P:a>b+ P:b>$~ .")
	for name, want := range map[string]string{"jit_f": "fixpoint [tree 0.jit_f]", "jit__threefry_split": ""} {
		files := sessiontest.Files{}
		for file, text := range cycle {
			files[strings.Replace(file, "jit_f", name, 1)] = text
		}
		alone := sessiontest.Folder(t, files)
		beside := sessiontest.Folder(t, files, sessiontest.Compilation(1, "jit_g", sessiontest.Chain(9)))
		for _, folder := range []string{alone, beside} {
			if got := listed(summarise(t, folder, 0)); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}
