package cli_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"xladump/internal/cli"
	"xladump/internal/session/sessiontest"
)

type environment map[string]string

// withIndex returns an environment with an index that takes a dump of any size.
func withIndex(folder string) environment {
	return environment{"XLADUMP_CACHE": folder, "XLADUMP_CACHE_MIN": "0"}
}

// output returns all that a command line gives: its exit code, stdout and stderr.
func (e environment) output(line string, paths ...string) string {
	var out, errs strings.Builder
	streams := cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errs, Getenv: func(name string) string { return e[name] }}
	code := cli.Run(context.Background(), append(strings.Fields(line), paths...), streams, "test")
	return fmt.Sprintf("exit %d\n%s\nstderr:\n%s", code, &out, &errs)
}

// filesUnder lists the files at any depth of a folder, which need not exist.
func filesUnder(folder string) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	_ = filepath.WalkDir(folder, func(path string, item fs.DirEntry, err error) error {
		if err == nil && !item.IsDir() {
			found[path] = must(item.Info())
		}
		return nil
	})
	return found
}

// hits runs a function, and reports whether it used some of the index's entries and had to write none.
// Using an entry sets its time, and writing one makes a new file.
func hits(folder string, run func()) bool {
	longAgo := time.Unix(1e9, 0)
	before := filesUnder(folder)
	for path := range before {
		must(0, os.Chtimes(path, longAgo, longAgo))
	}
	run()
	used := false
	for path, info := range filesUnder(folder) {
		if before[path] == nil || !os.SameFile(before[path], info) {
			return false
		}
		used = used || info.ModTime().After(longAgo)
	}
	return used
}

// sameThreeWays holds a command to the same bytes with the index off, cold and warm, and returns them.
func sameThreeWays(t *testing.T, line string, paths ...string) string {
	t.Helper()
	folder := t.TempDir()
	want := withIndex("off").output(line, paths...)
	cold := withIndex(folder).output(line, paths...)
	var warm string
	if !hits(folder, func() { warm = withIndex(folder).output(line, paths...) }) {
		t.Errorf("%s: the second run was no hit:\n%.500s", line, want)
	}
	if cold != want || warm != want {
		t.Errorf("%s: off:\n%.3000s\ncold:\n%.3000s\nwarm:\n%.3000s", line, want, cold, warm)
	}
	return want
}

func TestTheIndexChangesNoAnswer(t *testing.T) {
	sessiontest.Settle(t, dumps)
	common := []string{"summary", "passes", "tree", "memory", "cost --by pass", "blame --op dot --limit 0", "blame --op add --step input --removed"}
	for name, lines := range map[string][]string{
		"cpu-attend-all":  append([]string{"blame --op fusion", "blame --op multiply --limit 1", "compare " + dumps + "/cpu-attend-all-no-fusion"}, common...),
		"cpu-attend-new":  {"compare " + dumps + "/../dumps/cpu-attend-new", "blame --op dot --step fusion"},
		"cpu-sharded":     {"collectives", "passes -m all", "blame --op all-reduce"},
		"cpu-recompile":   {"summary", "passes -m all"},
		"gpu-attend":      {"summary", "memory", "cost --by pass", "blame --op fusion"},
		"tpu-constructed": {"summary", "tree", "cost --by pass"},
		"../protos/both":  {"passes", "cost --by pass"},
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(dumps, name)
			shared := withIndex(t.TempDir())
			for _, line := range lines {
				for _, form := range []string{line, line + " --json"} {
					want := sameThreeWays(t, form, path)
					if shared.output(form, path) != want {
						t.Errorf("%s: another answer after other commands", form)
					}
				}
			}
			sameThreeWays(t, "report -o -", path)
		})
	}
}

func TestTheIndexChangesNoTime(t *testing.T) {
	all := readDump("cpu-attend-all")
	path := all.write(t)
	for k, name := range slices.Sorted(maps.Keys(all)) {
		written := time.Unix(1e9+int64(k)+1, 0)
		if strings.Contains(name, "before_optimizations") {
			written = time.Unix(1e9, 0)
		}
		must(0, os.Chtimes(filepath.Join(path, name), written, written))
	}
	sessiontest.Settle(t, path)
	sameThreeWays(t, "time", path)
	sameThreeWays(t, "time --json", path)
}

func TestTheIndexRepeatsTheWarningsOfReading(t *testing.T) {
	protos := readDump("../protos/both")
	maps.DeleteFunc(protos, func(name string, _ []byte) bool { return !strings.HasSuffix(name, ".hlo.pb") })
	// A constructed field, which no version of XLA has, goes into the module of every other proto.
	field := protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1)
	for k, name := range slices.Sorted(maps.Keys(protos)) {
		if k%2 == 1 {
			proto := protos[name]
			module, size := protowire.ConsumeBytes(proto[1:]) // it comes first, after a tag of one byte
			protos[name] = slices.Concat(proto[:1], protowire.AppendBytes(nil, slices.Concat(module, field)), proto[1+size:])
		}
	}
	path := protos.write(t)
	sessiontest.Settle(t, path)
	for _, line := range []string{"passes --json", "blame --op parameter --json"} {
		if got := sameThreeWays(t, line, path); !strings.Contains(got, "unknown-proto-field") {
			t.Errorf("%s gives no warning:\n%.500s", line, got)
		}
	}
}

func TestTheIndexOfAnArchive(t *testing.T) {
	clean := readDump("cpu-attend-new")
	edited := clean.each("", "", func(text []byte) []byte { return []byte(strings.ReplaceAll(string(text), " dot(", " add(")) })
	for name, pack := range map[string]func(files) []byte{"tar": files.tar, "zip": files.zip, "tar.gz": func(f files) []byte { return gzipped(f.tar()) }} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(files{name: pack(clean)}.write(t), name)
			sessiontest.Settle(t, path)
			sameThreeWays(t, "passes", path)
			before := sameThreeWays(t, "cost --by pass", path)

			index := withIndex(t.TempDir())
			index.output("cost --by pass", path)
			written := must(os.Stat(path)).ModTime()
			must(0, os.WriteFile(path, pack(edited), 0o600))
			must(0, os.Chtimes(path, written, written))
			sessiontest.Settle(t, path)
			if got := index.output("cost --by pass", path); got == before || got != withIndex("off").output("cost --by pass", path) {
				t.Errorf("after the archive changed:\n%s", got)
			}
		})
	}
}

func TestTheIndexHoldsNoPathAndNothingOfTheLog(t *testing.T) {
	stopped := readDump("cpu-attend-new")
	maps.DeleteFunc(stopped, func(name string, _ []byte) bool { return strings.Contains(name, "after_optimizations") })
	root := stopped.each("before/", "", same).write(t)
	sessiontest.Settle(t, root)
	folder := t.TempDir()
	withIndex(folder).output("summary", filepath.Join(root, "before"))

	moved := filepath.Join(root, "after")
	must(0, os.Rename(filepath.Join(root, "before"), moved))
	log := filepath.Join(root, "stderr")
	must(0, os.WriteFile(log, []byte("F0101 00:00:00.000000 1 hlo.cc:1] Check failed: constructed\n"), 0o600))
	for _, line := range []string{"summary --json", "passes --json --log " + log} {
		var got string
		isHit := hits(folder, func() { got = withIndex(folder).output(line, moved) })
		if want := withIndex("off").output(line, moved); got != want || !isHit {
			t.Errorf("%s: hit %v, got\n%.2000s\nwant\n%.2000s", line, isHit, got, want)
		}
	}
}

func TestCommandsAtOnceAndDamagedEntries(t *testing.T) {
	path := filepath.Join(dumps, "cpu-attend-new")
	sessiontest.Settle(t, path)
	folder := t.TempDir()
	runAll := func() {
		var all sync.WaitGroup
		for _, line := range slices.Repeat([]string{"passes", "cost --by pass"}, 2) {
			all.Go(func() {
				if got := withIndex(folder).output(line, path); got != withIndex("off").output(line, path) {
					t.Errorf("%s gives\n%s", line, got)
				}
			})
		}
		all.Wait()
	}
	runAll()
	entries := filesUnder(folder)
	for entry, info := range entries {
		must(0, os.Truncate(entry, info.Size()-1))
	}
	runAll()
	if !hits(folder, runAll) || len(filesUnder(folder)) != len(entries) {
		t.Errorf("%d entries were not just replaced: %v", len(entries), filesUnder(folder))
	}
}

func TestWhereTheIndexLies(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the default folder is another")
	}
	path := must(filepath.Abs(filepath.Join(dumps, "cpu-attend-new")))
	sessiontest.Settle(t, path)
	want := environment{}.output("passes", path)
	for _, c := range []struct{ variables, folder string }{
		{"HOME=ROOT", ".cache/xladump/xladump-index"},
		{"HOME=ROOT XDG_CACHE_HOME=ROOT/xdg", "xdg/xladump/xladump-index"},
		{"HOME=ROOT XDG_CACHE_HOME=relative", ".cache/xladump/xladump-index"},
		{"HOME=ROOT XLADUMP_CACHE=ROOT/mine", "mine/xladump-index"},
		{"HOME=ROOT XLADUMP_CACHE=off", ""},
		{"HOME=ROOT XLADUMP_CACHE_MIN=", ""}, // this dump is small
		{"HOME=", ""},
		{"HOME=" + os.DevNull, ""}, // nothing can be written there
	} {
		root := t.TempDir()
		t.Chdir(root)
		e := environment{"XLADUMP_CACHE_MIN": "1kB"}
		for variable := range strings.FieldsSeq(c.variables) {
			name, value, _ := strings.Cut(variable, "=")
			e[name] = strings.Replace(value, "ROOT", root, 1)
		}
		if got := e.output("passes", path); got != want {
			t.Errorf("%s: got\n%s", c.variables, got)
		}
		folder := ""
		for entry := range filesUnder(root) {
			folder = must(filepath.Rel(root, filepath.Dir(entry)))
		}
		if folder != c.folder {
			t.Errorf("%s: the index is in %q, want %q", c.variables, folder, c.folder)
		}
	}
	got := environment{"XLADUMP_CACHE": t.TempDir(), "XLADUMP_CACHE_MIN": "big"}.output("passes", path)
	if !strings.HasPrefix(got, "exit 2") || !strings.Contains(got, `$XLADUMP_CACHE_MIN is "big"; give a size`) {
		t.Errorf("got %s", got)
	}
}

func TestCheckNeitherReadsNorWritesTheIndex(t *testing.T) {
	path := filepath.Join(dumps, "cpu-attend-new")
	sessiontest.Settle(t, path)
	folder := t.TempDir()
	check := func() {
		if got := withIndex(folder).output("check --max all-gather=0", path); !strings.HasPrefix(got, "exit 0") {
			t.Error(got)
		}
	}
	check()
	if len(filesUnder(folder)) > 0 {
		t.Error("it wrote an entry")
	}
	withIndex(folder).output("passes", path)
	if len(filesUnder(folder)) == 0 || hits(folder, check) {
		t.Error("it read an entry, or there was none to read")
	}
}
