package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// These tests run the very text of docs/recipes.md. They need $XLADUMP_TEST_PYTHON: a Python with jax 0.10.2,
// pytest, pandas, nbclient, ipykernel and ruff. The last needs $XLADUMP_TEST_CUDA_PYTHON, one with the CUDA build of jaxlib.

// recipe is one section of the page.
type recipe struct {
	script string   // its sh blocks
	cells  []string // its python blocks that do not begin with a file's name
}

// prepareRecipe moves to a new folder that has train.py and the section's files, with a Python first on the PATH.
func prepareRecipe(t *testing.T, title, pythonVariable string) recipe {
	t.Helper()
	python := os.Getenv(pythonVariable)
	if python == "" {
		t.Skipf("$%s is not set", pythonVariable)
	}
	_, section, found := strings.Cut(readPage("../../docs/recipes.md"), "\n## "+title+"\n")
	if !found {
		t.Fatalf("there is no recipe %q", title)
	}
	section, _, _ = strings.Cut(section, "\n## ")
	program := readPage("../../testdata/programs/train.py")
	t.Chdir(t.TempDir())
	t.Setenv("PATH", filepath.Dir(python)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("XLA_FLAGS", "")
	t.Setenv("XLADUMP_CACHE", "off")
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	writeFile("train.py", program)

	var r recipe
	for _, block := range fencedBlock.FindAllStringSubmatch(section, -1) {
		switch name := regexp.MustCompile(`^# (\w+\.py)\n`).FindStringSubmatch(block[2]); {
		case block[1] == "sh":
			r.script += block[2]
		case name != nil:
			writeFile(name[1], block[2])
		default:
			r.cells = append(r.cells, strings.TrimSpace(block[2]))
		}
	}
	return r
}

func writeFile(name, text string) { must(0, os.WriteFile(name, []byte(text), 0o600)) }

// shell runs a script, and fails the test unless it exits with the code and prints all that is wanted.
func shell(t *testing.T, script string, code int, wanted ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		t.Fatalf("%s\nwant exit code %d, got %v:\n%s", script, code, err, output)
	}
	for _, want := range wanted {
		if !strings.Contains(string(output), want) {
			t.Errorf("%s\ndoes not print %q:\n%s", script, want, output)
		}
	}
}

func lintRecipe(t *testing.T) {
	t.Helper()
	ruff := filepath.Join(filepath.Dir(os.Getenv("XLADUMP_TEST_PYTHON")), "ruff")
	t.Setenv("RUFF", ruff)
	shell(t, `"$RUFF" check --no-cache --isolated --line-length 120 --select B,C4,E,F,I,RUF,SIM,UP,W .
		"$RUFF" format --no-cache --isolated --line-length 120 --diff .`, 0)
}

// dropCheckpoint makes the change for the worse that a budget has to catch.
func dropCheckpoint() {
	writeFile("train.py", strings.Replace(readPage("train.py"), "jax.checkpoint(block)", "block", 1))
}

func TestRecipeForPytest(t *testing.T) {
	r := prepareRecipe(t, "A budget in pytest", "XLADUMP_TEST_PYTHON")
	lintRecipe(t)
	shell(t, r.script, 0, "1 passed")
	dropCheckpoint()
	shell(t, r.script, 1, "FAIL  budget memory", "train.py:")
}

func TestRecipeForACIJob(t *testing.T) {
	r := prepareRecipe(t, "A budget in a CI job", "XLADUMP_TEST_PYTHON")
	lintRecipe(t)
	shell(t, `git init --quiet
		git add .
		git -c user.name=test -c user.email=test@example.invalid commit --quiet --message start
		git update-ref refs/remotes/origin/main HEAD`, 0)
	shell(t, r.script, 0, "check passed")
	dropCheckpoint()
	shell(t, r.script, 1, "FAIL  budget memory")
}

func TestRecipeForANotebook(t *testing.T) {
	r := prepareRecipe(t, "A notebook", "XLADUMP_TEST_PYTHON")
	type object = map[string]any
	var cells []object
	for _, source := range r.cells {
		cells = append(cells, object{"cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil})
	}
	notebook := object{"cells": cells, "metadata": object{}, "nbformat": 4, "nbformat_minor": 4}
	writeFile("recipe.ipynb", string(must(json.Marshal(notebook))))
	lintRecipe(t)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("JAX_PLATFORMS", "cpu")
	shell(t, "jupyter execute --inplace recipe.ipynb && cat recipe.ipynb && test -s report.html", 0, "one-hot-matmul", "matmul_flops", "<iframe")
}

func TestRecipeForACluster(t *testing.T) {
	chip := readPage(dumps + "/h100-train/module_0001.jit_train_step.gpu_target_config.pbtxt")
	r := prepareRecipe(t, "Compile for a cluster that you do not have", "XLADUMP_TEST_CUDA_PYTHON")
	lintRecipe(t)
	writeFile("h100.pbtxt", chip)
	shell(t, r.script, 0, "for one run on NVIDIA H100", "f32-matmul", "check passed")
}
