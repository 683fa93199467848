package hook_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"xladump/internal/experiment/hook"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func callsOf(m *hook.Module) string {
	var calls []string
	for _, call := range m.Calls {
		calls = append(calls, fmt.Sprint(call.Number, ":", call.Fate))
	}
	return strings.ReplaceAll(strings.Join(calls, " "), ":returned", "")
}

func TestKeptReadsWhatAKilledProcessLeft(t *testing.T) {
	constructed := fstest.MapFS{}
	for name, text := range map[string]string{
		"7-0/module.json":  `{"name": "jit_late", "began": 2}`,
		"7-0/compiled":     "1.5",
		"7-0/ran":          "0.5",
		"7-0/too-large":    "4096 12",
		"7-0/2-5.nan":      `[{"type": "uint8", "dims": [2]}]` + "\nab",
		"7-0/10-6.running": `[{"type": "uint8", "dims": [2]}]` + "\na",
		"7-0/11-7.writing": "[",
		"7-0/dump/module_0003.jit_late.before_optimizations.txt": "",
		"7-0/dump/module_0004.inner.before_optimizations.txt":    "",
		"7-1/module.json":   `{"name": "cut sho`,
		"8-0/module.json":   `{"name": "jit_early", "began": 1}`,
		"8-0/compile-error": "no kernel",
	} {
		constructed[name] = &fstest.MapFile{Data: []byte(text)}
	}
	folder := t.TempDir()
	must(0, os.CopyFS(folder, constructed))
	modules := must(hook.Kept(folder))
	if len(modules) != 2 || modules[0].Compiled || modules[0].CompileError != "no kernel" {
		t.Fatalf("got %+v", modules)
	}
	late := modules[1]
	if callsOf(late) != "2:nan 10:running" || late.CallsMade != 12 || late.TooLarge != 4096 || late.Took != 2*time.Second || !strings.Contains(late.HLO, "jit_late") {
		t.Errorf("got %+v", late)
	}
	if arrays := must(late.Calls[0].Arguments()); string(arrays[0].Bytes()) != "ab" {
		t.Errorf("got %v", arrays)
	}
	if _, err := late.Calls[1].Arguments(); err == nil || !strings.Contains(err.Error(), "only 1 of its 2 bytes") {
		t.Errorf("got %v", err)
	}
}

// countdown makes a NaN in its 21st call of 40, and one that it masks in each call of another function.
const countdown = `
import jax, jax.numpy as jnp, numpy as np
step = jax.jit(lambda x: jnp.sqrt(x - 1) ** 2, donate_argnums=0)
def risky(x): return jnp.log(-x)
def masked(x): return jnp.nan_to_num(x)
x = jnp.asarray(np.full(256, 20.5, np.float32))
jax.jit(masked)(jax.jit(risky)(x))
for _ in range(40):
    x = step(x)
`

func TestKeepingOnRealJAX(t *testing.T) {
	python := os.Getenv("XLADUMP_TEST_PYTHON")
	if python == "" {
		t.Skip("$XLADUMP_TEST_PYTHON names no Python with JAX")
	}
	keep := func(bytes int64) map[string]*hook.Module {
		folder := t.TempDir()
		h := must(hook.Install(hook.Keeping(folder, bytes)))
		t.Cleanup(func() { _ = h.Remove() })
		program := exec.CommandContext(t.Context(), python, "-c", countdown)
		for name, value := range h.Variables("") {
			program.Env = append(program.Environ(), name+"="+value)
		}
		if output, err := program.CombinedOutput(); err != nil || must(h.Journal()).Failure != "" {
			t.Fatalf("%v, %+v: %s", err, must(h.Journal()), output)
		}
		byName := map[string]*hook.Module{}
		for _, m := range must(hook.Kept(folder)) {
			byName[strings.Trim(m.Name, "_")] = m
		}
		return byName
	}
	roomy := keep(1 << 20)
	if step := roomy["jit__lambda"]; callsOf(step) != "1 2 3 4 5 6 7 8 16 21:nan 32 40" || must(step.Calls[0].Arguments())[0].Text(0) != "20.5" {
		t.Errorf("kept the calls %s", callsOf(step))
	}
	if calls := callsOf(roomy["jit_risky"]); calls != "1" {
		t.Errorf("a masked NaN counts: %s", calls)
	}
	if step := keep(6000)["jit__lambda"]; !step.Thinned || len(step.Calls) > 5 || !strings.Contains(callsOf(step), "21:nan") {
		t.Errorf("with little room, kept the calls %s", callsOf(step))
	}
	if step := keep(100)["jit__lambda"]; step.TooLarge < 1024 || len(step.Calls) > 0 || step.CallsMade != 40 {
		t.Errorf("with no room, got %+v", step)
	}
}
