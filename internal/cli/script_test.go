package cli_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"xladump/internal/cli"
)

const dumps = "../../testdata/dumps"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"xladump": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}, "test"))
	}})
}

// TestScripts runs the cases in testdata/. $D is the folder of test dumps.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs(dumps)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { env.Setenv("D", root); return nil },
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": jsonIs, "copydump": copyDump, "each": eachFile, "unpack": unpack},
	})
}

// exits CODE ARGS... runs xladump and checks its exit code. A Go panic exits 2 as well, and never passes.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	code, err := 0, ts.Exec("xladump", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if stderr := ts.ReadFile("stderr"); strings.Contains(stderr, "\ngoroutine ") || code == 2 && !strings.Contains(stderr, "xladump: ") {
		ts.Fatalf("it crashed")
	}
	if (strconv.Itoa(code) == args[0]) == negated {
		ts.Fatalf("exit code %d, want %s%s", code, not(negated), args[0])
	}
}

func not(negated bool) string {
	if negated {
		return "not "
	}
	return ""
}

func refuseNegation(ts *testscript.TestScript, negated bool) {
	if negated {
		ts.Fatalf("this command cannot be negated")
	}
}

// TestScriptsCheckEachRefusal holds every case to checking the message of a command that exits 2.
func TestScriptsCheckEachRefusal(t *testing.T) {
	for _, script := range must(filepath.Glob("testdata/*.txtar")) {
		lines := strings.Split(string(must(os.ReadFile(script))), "\n")
		for i, line := range lines {
			if !strings.HasPrefix(line, "exits 2 ") {
				continue
			}
			checks := lines[i+1:]
			if next := slices.IndexFunc(checks, func(l string) bool { return strings.HasPrefix(l, "exits ") }); next >= 0 {
				checks = checks[:next]
			}
			if !slices.ContainsFunc(checks, func(l string) bool { return strings.HasPrefix(l, "stderr ") }) {
				t.Errorf("%s:%d: no stderr line follows %s", script, i+1, line)
			}
		}
	}
}

// json PATH WANT checks a value in stdout. In a path such as modules.0.name, a list has a length, and * is each of its items.
func jsonIs(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	if got := lookUp(value, strings.Split(args[0], ".")); (got == args[1]) == negated {
		ts.Fatalf("%s is %s, want %s%s", args[0], got, not(negated), args[1])
	}
}

func lookUp(value any, path []string) string {
	list, isList := value.([]any)
	switch object, isObject := value.(map[string]any); {
	case len(path) == 0:
		text, _ := json.Marshal(value)
		return strings.ReplaceAll(string(text), `"`, "")
	case isObject:
		if field, ok := object[path[0]]; ok {
			return lookUp(field, path[1:])
		}
	case isList && path[0] == "length":
		return strconv.Itoa(len(list))
	case isList && path[0] == "*":
		var items []string
		for _, item := range list {
			items = append(items, lookUp(item, path[1:]))
		}
		return strings.Join(items, ",")
	case isList:
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(list) {
			return lookUp(list[i], path[1:])
		}
	}
	return "absent"
}

// copydump NAME DIR copies a test dump, so that a case can damage it.
func copyDump(ts *testscript.TestScript, negated bool, args []string) {
	refuseNegation(ts, negated)
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(ts.Getenv("D"), args[0]))))
}

// each GLOB ACTION... changes files: remove, truncate BYTES, rename OLD NEW, replace OLD NEW, or date SECONDS apart.
func eachFile(ts *testscript.TestScript, negated bool, args []string) {
	refuseNegation(ts, negated)
	files, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(files) == 0 {
		ts.Fatalf("nothing fits %s", args[0])
	}
	for i, file := range files {
		n, _ := strconv.Atoi(args[len(args)-1])
		switch args[1] {
		case "remove":
			ts.Check(os.Remove(file))
		case "truncate":
			ts.Check(os.Truncate(file, int64(n)))
		case "rename":
			ts.Check(os.Rename(file, filepath.Join(filepath.Dir(file), strings.Replace(filepath.Base(file), args[2], args[3], 1))))
		case "replace":
			with, err := strconv.Unquote(`"` + strings.ReplaceAll(args[3], `"`, `\"`) + `"`)
			ts.Check(errors.Join(err, os.WriteFile(file, []byte(strings.ReplaceAll(ts.ReadFile(file), args[2], with)), 0o600)))
		case "date":
			at := time.Unix(1e9+int64(i*n), 0)
			ts.Check(os.Chtimes(file, at, at))
		default:
			ts.Check(fmt.Errorf("no action %s", args[1]))
		}
	}
}
