package experiment

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"xladump/internal/experiment/hook"
	"xladump/internal/format/passlog"
	"xladump/internal/session"
	"xladump/internal/session/sessiontest"
)

// standIn is a constructed JAX with only what the hook touches. Like XLA, it reads its flags once and numbers modules from 0.
const standIn = `
import itertools, os, re, sys, threading, types
found = re.search("--xla_dump_to=(\\S+)", os.environ["XLA_FLAGS"])
ids = itertools.count()

def get_compile_options():
    debug = types.SimpleNamespace(xla_dump_to=found[1] if found else "")
    return types.SimpleNamespace(executable_build_options=types.SimpleNamespace(debug_options=debug))

def compile(size):
    folder = get_compile_options().executable_build_options.debug_options.xla_dump_to
    prefix = f"I0101 00:00:00.0 {threading.get_native_id()} hlo_pass_pipeline.cc:1] "
    for pipeline in "early", "late":
        sys.stderr.write(f"{prefix}Running HLO pass pipeline on module jit_f: {pipeline}\n{prefix}  HLO pass of{size}\n")
    if folder:
        os.makedirs(folder, exist_ok=True)
        start = f"{folder}/module_{next(ids):04}.jit_f."
        for stage in "before_optimizations", "cpu_after_optimizations":
            with open(start + stage + ".txt", "w") as file:
                file.write("HloModule jit_f\n\nENTRY main {\n  ROOT x = f32[%d] parameter(0)\n}\n" % size)
`

const launcher = `
import os, subprocess, sys, sitecustomize
from jax._src.compiler import compile
assert sitecustomize.is_the_users
def start(size, *options, **variables):
    code = f"import sys; sys.path.append({os.environ['LIBRARY']!r}); from jax._src.compiler import compile; compile({size})"
    subprocess.run([sys.executable, *options, "-c", code], env={**os.environ, **variables}, check=True)
def fork(size):
    if not os.fork():
        compile(size)
        os._exit(0)
    os.wait()
`

func TestEachProcessThatCompilesKeepsItsFiles(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs python3, and fork")
	}
	library := t.TempDir()
	if err := os.MkdirAll(filepath.Join(library, "jax", "_src"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"sitecustomize.py": "is_the_users = True", "jax/__init__.py": "", "jax/_src/compiler.py": standIn} {
		if err := os.WriteFile(filepath.Join(library, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for program, want := range map[string]string{
		"compile(1); compile(2)":             "0.jit_f of1, 1.jit_f of2, ",
		"start(1)":                           "0.jit_f of1, ",
		"start(1); start(2)":                 "process-1/0.jit_f of1, process-2/0.jit_f of2, ",
		"fork(1); fork(2)":                   "process-1/0.jit_f of1, process-2/0.jit_f of2, ",
		"compile(1); fork(2); compile(3)":    "process-1/0.jit_f of1, process-1/1.jit_f of3, process-2/1.jit_f of2, ",
		"start(1); start(2, XLA_FLAGS='')":   "0.jit_f of1, flags-lost",
		"start(1); start(1, '-I')":           "0.jit_f of1, overwritten",
		"start(1); start(2); start(1, '-I')": "process-1/0.jit_f of1, process-2/0.jit_f of2, overwritten",
		"start(1); os.dup2(1, 2); fork(2)":   "process-1/0.jit_f of1, process-2/0.jit_f no log, shared-log",
	} {
		s := session.New(session.Options{})
		t.Cleanup(s.Close)
		job := Job{Args: []string{python, "-c", launcher + program}, Environ: append(os.Environ(), "PYTHONPATH="+library, "LIBRARY="+library), Folder: t.TempDir()}
		recording, err := Capture(t.Context(), s, CaptureOptions{Job: job, Stdout: io.Discard, Stderr: os.Stderr})
		if err != nil || recording.Exit.Failed() {
			t.Fatalf("%s: %+v, %v", program, recording, err)
		}
		got := ""
		for _, c := range s.Dumps()[0].Compilations {
			pass := "no log"
			if log := s.Log(c); log != nil {
				account, _ := log.Of(c)
				pass = account.Passes.Tail().Last
			}
			got += c.Selector() + " " + pass + ", "
		}
		for _, warning := range s.Warnings() {
			if warning.Code != NarrowDump {
				got += string(warning.Code)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", program, got, want)
		}
	}
}

func TestAnErrorGoesOnlyToTheProcessThatHadIt(t *testing.T) {
	const (
		raised = "Traceback (most recent call last):\njax.errors.JaxRuntimeError: INTERNAL: no  room\n"
		killed = "Segmentation fault\n"
		abort  = "2000-01-01 00:00:00.0: F     11 a.cc:1] Check failed: x\n*** Check failure stack trace: ***\n"
	)
	pass := func(thread int) string {
		return fmt.Sprintf("I0101 00:00:00.0 %d hlo_pass_pipeline.cc:1]   HLO pass cse\n", thread)
	}
	for name, c := range map[string]struct {
		together bool
		ended    map[int]string
		log      string
		want     string // the number of failures in each log, and whether one is left over
	}{
		"one after another":       {false, nil, pass(11) + killed + pass(22), "1 0 false"},
		"by its thread":           {true, nil, pass(11) + pass(22) + abort, "1 0 false"},
		"by its words":            {true, map[int]string{1: "INTERNAL: no room", 2: ""}, pass(11) + pass(22) + raised, "1 0 false"},
		"the same in both":        {true, map[int]string{1: "INTERNAL: no room", 2: "INTERNAL: no room"}, pass(11) + pass(22) + raised, "1 1 false"},
		"the one that crashed":    {true, map[int]string{2: ""}, pass(11) + pass(22) + killed, "1 0 false"},
		"either may have crashed": {true, nil, pass(11) + pass(22) + killed, "0 0 true"},
	} {
		log := filepath.Join(sessiontest.Folder(t, sessiontest.Files{"xla.log": c.log}), "xla.log")
		folders := map[int]string{1: t.TempDir(), 2: t.TempDir()}
		left, err := divideLog(log, hook.Processes{Count: 2, Together: c.together, Owners: map[string]int{"11": 1, "22": 2}, Ended: c.ended}, folders)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for number := 1; number <= 2; number++ {
			text, _ := os.ReadFile(filepath.Join(folders[number], "xla.log"))
			failures, _ := passlog.Failures(strings.NewReader(string(text)))
			got += fmt.Sprint(len(failures), " ")
		}
		if got += fmt.Sprint(left.failure != nil); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheFoldersOfProcessesSortByNumber(t *testing.T) {
	folder := sessiontest.Folder(t, sessiontest.Files{"module_0000.jit_f.ir-no-opt.ll": "", "xla.log": "", "notes.txt": ""})
	for _, number := range []int{2, 10} {
		if err := os.Mkdir(filepath.Join(folder, hook.ProcessFolder(number)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	folders, err := arrangeFolders(folder, 10)
	top, _ := fs.Glob(os.DirFS(folder), "*")
	if want := "[notes.txt process-01 process-02 process-10 xla.log]"; err != nil || len(folders) != 3 || fmt.Sprint(top) != want {
		t.Errorf("got %v, %v, want %s", top, err, want)
	}
}
