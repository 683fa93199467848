package edit_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
)

// randomEdit makes one of all the edits that there are. It returns nil if that one does not apply.
func randomEdit(m *edit.Module, random *rand.Rand) (string, *edit.Module) {
	some := func(instrs []*edit.Instr) []*edit.Instr {
		share := random.Float64() / 4
		return slices.DeleteFunc(instrs, func(*edit.Instr) bool { return random.Float64() > share })
	}
	withOne := func(instrs []*edit.Instr, fits func(*edit.Instr) bool, apply func(*edit.Instr) *edit.Module) *edit.Module {
		instrs = slices.DeleteFunc(instrs, func(in *edit.Instr) bool { return !fits(in) })
		if len(instrs) == 0 {
			return nil
		}
		return apply(instrs[random.IntN(len(instrs))])
	}
	edits := []struct {
		name  string
		apply func() *edit.Module
	}{
		{"keep", func() *edit.Module { return m.Keeping(m.Results[random.IntN(len(m.Results)):]) }},
		{"inline", func() *edit.Module { return m.Inline(some(m.Calls())) }},
		{"inline-all", func() *edit.Module { return m.Inline(m.Calls()) }},
		{"prefix", func() *edit.Module { return m.Prefix(m.Arrays()[:1+random.IntN(len(m.Arrays()))]) }},
		{"return", func() *edit.Module { return m.Returning(some(m.Arrays())...) }},
		{"pin", func() *edit.Module { return m.Pin(some(m.Arrays())) }},
		{"bypass", func() *edit.Module { return m.Bypass(some(m.Bypassable())) }},
		{"fill", func() *edit.Module { return m.Fill(some(m.Fillable()), "1") }},
		{"jostle", func() *edit.Module {
			return m.Jostle(func(elementType string, _ bool) string { return map[string]string{"f32": "1.5"}[elementType] })
		}},
		{"trim", m.TrimLoops},
		{"undonate", m.Undonated},
		{"unshard", m.Unsharded},
		{"branch", func() *edit.Module {
			isBranch := func(in *edit.Instr) bool { return in.Op == hlo.Conditional }
			return withOne(m.Entry(), isBranch, func(in *edit.Instr) *edit.Module { return m.TakeBranch(in, random.Int64N(3)) })
		}},
		{"turn", func() *edit.Module {
			return withOne(m.Entry(), (*edit.Instr).CanOpen, func(in *edit.Instr) *edit.Module {
				turn, _ := m.Turn(in)
				return turn
			})
		}},
		{"first-turns", func() *edit.Module {
			return withOne(m.Entry(), (*edit.Instr).CanOpen, func(in *edit.Instr) *edit.Module {
				turns, _, _ := m.FirstTurns(in)
				return turns
			})
		}},
		{"resize", func() *edit.Module {
			axes := m.Axes()
			if len(axes) == 0 {
				return nil
			}
			axis := axes[random.IntN(len(axes))]
			return m.Resize(axis, 1+random.Int64N(axis.Size))
		}},
	}
	chosen := edits[random.IntN(len(edits))]
	return chosen.name, chosen.apply()
}

// inputsIn returns the different modules that XLA was given in the dumps under a folder, by their paths.
func inputsIn(t *testing.T, folder string) (paths []string, modules []*edit.Module) {
	t.Helper()
	seen := map[string]bool{}
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if entry != nil && entry.Name() == "big" {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".before_optimizations.txt") {
			return err
		}
		text, err := os.ReadFile(path)
		parsed, unread := hlo.Parse(string(text))
		if unread != nil {
			return err
		}
		if m, refused := edit.From(parsed); refused == nil && len(m.Results) > 0 && !seen[m.Text()] {
			seen[m.Text()] = true
			paths = append(paths, path)
			modules = append(modules, m)
		}
		return err
	})
	if err != nil || len(modules) < 10 {
		t.Fatalf("found %d modules in %s: %v", len(modules), folder, err)
	}
	return paths, modules
}

// verifier has XLA parse each file, and turn it into MLIR, as a replay does. Reading that back verifies the shapes.
// It passes over the edits of a module that it refuses unedited.
const verifier = `
import pathlib, sys
from jax.interpreters import mlir
from jaxlib import xla_client
context = mlir.make_ir_context()
context.allow_unregistered_dialects = True
refused, accepted, failed = set(), 0, 0
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    module, kind = path.name.split("-")[:2]
    try:
        if module not in refused:
            parsed = getattr(xla_client, "hlo", xla_client._xla).hlo_module_from_text(path.read_text())
            computation = xla_client.XlaComputation(parsed.as_serialized_hlo_module_proto())
            mlir.ir.Module.parse(xla_client._xla.mlir.xla_computation_to_mlir_module(computation), context)
            accepted += kind != "0"
    except Exception as error:
        if kind == "0":
            refused.add(module)
        else:
            failed += 1
            print(path.name, str(error)[:400])
print(f"XLA accepted {accepted} edits and refused {failed}; it cannot read {len(refused)} of the modules themselves")
sys.exit(failed > 0 or accepted < 100)
`

// TestRandomEditsGiveValidModules edits the test dumps, or those in $XLADUMP_TEST_CORPUS.
// With $XLADUMP_TEST_PYTHON, XLA's own parser reads the results too.
func TestRandomEditsGiveValidModules(t *testing.T) {
	const series, length = 3, 6
	python := os.Getenv("XLADUMP_TEST_PYTHON")
	folder := t.TempDir()
	save := func(name, text string) {
		if python == "" {
			return
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	paths, modules := inputsIn(t, cmp.Or(os.Getenv("XLADUMP_TEST_CORPUS"), "../../../testdata/dumps"))
	for k, whole := range modules {
		original, _ := os.ReadFile(paths[k])
		save(fmt.Sprintf("%d-0-%s", k, filepath.Base(paths[k])), string(original))
		for seed := range uint64(series) {
			random := rand.New(rand.NewPCG(seed, uint64(whole.Len())))
			m := whole
			steps := fmt.Sprintf("%d-%d", k, seed+1)
			for range length {
				name, edited := randomEdit(m, random)
				if edited == nil || len(edited.Results) == 0 {
					continue
				}
				m = edited
				steps += "-" + name
				if parsed := parse(t, m.Text()); parsed.Len() != m.Len() {
					t.Fatalf("%s, %s: the text has %d instructions, not %d", paths[k], steps, parsed.Len(), m.Len())
				}
				save(steps, m.Text())
			}
		}
	}
	if python == "" {
		return
	}
	output, err := exec.CommandContext(t.Context(), python, "-c", verifier, folder).CombinedOutput()
	t.Logf("%d modules: %s", len(modules), output)
	if err != nil {
		t.Error(err)
	}
}
