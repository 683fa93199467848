package replay_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/format/xlaflags"
)

// With $FAKE_WORKER, the test binary stands for worker.py. The text of a module says what it is to do.
func init() {
	if os.Getenv("FAKE_WORKER") == "" {
		return
	}
	if flags := os.Getenv("XLA_FLAGS"); strings.Contains(flags, "typo") {
		fmt.Fprintln(os.Stderr, "Unknown flag in XLA_FLAGS:", flags)
		os.Exit(1)
	}
	fmt.Println("a start-up script prints\n{}")
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		var request struct{ HLO string }
		must(0, json.Unmarshal(requests.Bytes(), &request))
		switch request.HLO {
		case "refuse":
			fmt.Println(`{"error": "INTERNAL: no kernel\nand more"}`)
		case "abort":
			fmt.Fprintln(os.Stderr, "F0101 00:00:00.000000 7 shape.cc:12] Check failed: size >= 0")
			os.Exit(3)
		case "hang":
			fmt.Println("{}")
			time.Sleep(time.Hour)
		case "cut":
			fmt.Print("{}\n" + `{"arrays": [{"type": "uint8", "dims": [99]}]}` + "\nshort")
			os.Exit(4)
		default: // its result tells it from any other worker
			fmt.Printf("{}\n"+`{"arrays": [{"type": "uint8", "dims": [10]}]}`+"\n%10d", os.Getpid())
		}
	}
	os.Exit(0)
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func newPool(t *testing.T) *replay.Pool {
	pool := must(replay.NewPool(filepath.Join(t.TempDir(), "python"), append(os.Environ(), "XLA_FLAGS=--typo")))
	t.Cleanup(pool.Close)
	return pool
}

func fake(hlo string, flags ...string) replay.Request {
	on := hook.Installation{Python: must(os.Executable()), Environment: map[string]string{"FAKE_WORKER": "1"}}
	return replay.Request{On: on, HLO: hlo, Flags: flags, Limit: time.Minute}
}

func TestAFailureCostsOneReplay(t *testing.T) {
	pool := newPool(t)
	for hlo, want := range map[string]string{
		"refuse": "XLA failed while compiling: INTERNAL: no kernel",
		"abort":  "the process exited with 3 while compiling: Check failed: size >= 0",
		"cut":    "the process exited with 4 while running",
		"hang":   "XLA did not finish ",
	} {
		request := fake(hlo)
		if hlo == "hang" {
			request.Limit = 100 * time.Millisecond
		}
		if failure := must(pool.Run(t.Context(), request)).Failure; failure == nil || !strings.HasPrefix(failure.String(), want) {
			t.Errorf("%s: got %v", hlo, failure)
		}
		if next := must(pool.Run(t.Context(), fake("run"))); len(next.Results) != 1 {
			t.Errorf("after %s: got %+v", hlo, next)
		}
	}
}

func TestEachSetOfFlagsKeepsItsWorker(t *testing.T) {
	pool := newPool(t)
	worker := func(request replay.Request) string {
		return string(must(pool.Run(t.Context(), request)).Results[0].Bytes())
	}
	afresh := fake("run")
	afresh.Afresh = true
	first, flagged, again, fresh := worker(fake("run")), worker(fake("run", "--xla_a")), worker(fake("run")), worker(afresh)
	if first == flagged || first != again || first == fresh {
		t.Errorf("the workers are %s %s %s %s", first, flagged, again, fresh)
	}
}

func TestAWorkerThatCannotStartIsAnError(t *testing.T) {
	_, err := newPool(t).Run(t.Context(), fake("run", "--xla_typo"))
	if _, is := errors.AsType[*replay.StartError](err); !is || !strings.HasSuffix(err.Error(), "cannot start JAX for a replay: Unknown flag in XLA_FLAGS: --xla_typo") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptionIsNoHang(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := newPool(t).Run(ctx, fake("hang")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestFailuresAreAlikeWhateverTheirShapes(t *testing.T) {
	first := &replay.Failure{Message: "RET_CHECK failure (pad.cc:10) bad size f32[3,4] in %pad.1 = pad(%x)"}
	for message, want := range map[string]bool{
		"RET_CHECK failure (pad.cc:10) bad size f32[1] in %other = slice(%y)": true,
		"RET_CHECK failure (pad.cc:99) bad size f32[3,4] in %pad.1 = pad(%x)": false,
		"RET_CHECK failure (pad.cc:10) bad rank f32[3,4] in %pad.1 = pad(%x)": false,
	} {
		if first.IsLike(&replay.Failure{Message: message}) != want {
			t.Errorf("%s: want %v", message, want)
		}
	}
}

func TestFlagsStayTextInTheScript(t *testing.T) {
	folder := t.TempDir()
	repro := replay.Repro{Platform: "cpu", Flags: xlaflags.CommandLine{"--a=\"\nimport-os$1"}, Checks: []replay.Check{{Result: 2}}}
	must(0, repro.Write(folder))
	script := string(must(os.ReadFile(filepath.Join(folder, replay.ScriptFile))))
	if strings.Contains(script, "\nimport-os") || !strings.Contains(script, `\nimport-os$1`) || !strings.Contains(script, " = {2: None}\n") {
		t.Errorf("got\n%s", script)
	}
}

// TestOnRealJAX replays a module, and then runs its reproducer with the right values and with wrong ones.
func TestOnRealJAX(t *testing.T) {
	python := os.Getenv("XLADUMP_TEST_PYTHON")
	if python == "" {
		t.Skip("$XLADUMP_TEST_PYTHON names no Python with JAX")
	}
	const doubling = "HloModule m\nENTRY e {\n  x = bf16[2,2] parameter(0)\n  ROOT y = bf16[2,2] add(x, x)\n}"
	x := must(tensor.New("bf16[2,2]", func(k int) float64 { return float64(k) }))
	request := replay.Request{On: hook.Installation{Python: python, Platform: "cpu"}, HLO: doubling, Arguments: []tensor.Array{x}, Limit: time.Minute}
	outcome := must(newPool(t).Run(t.Context(), request))
	if outcome.Failure != nil || outcome.Results[0].Text(3) != "6" {
		t.Fatalf("got %+v", outcome)
	}
	for want, expected := range map[string]tensor.Array{"the fault is not there": outcome.Results[0], "3 of 4 values are wrong": x} {
		folder := t.TempDir()
		repro := replay.Repro{Platform: "cpu", HLO: doubling, Arguments: request.Arguments, Checks: []replay.Check{{Expected: &expected, Tolerance: 0.5}}}
		must(0, repro.Write(folder))
		script := exec.CommandContext(t.Context(), python, filepath.Join(folder, replay.ScriptFile))
		script.Stderr = io.Discard
		output, err := script.Output()
		if !strings.Contains(string(output), want) || (err != nil) != strings.Contains(want, "wrong") {
			t.Errorf("got %v: %s", err, output)
		}
	}
}
