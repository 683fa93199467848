package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
		os.Exit(cli.Run(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}, "test"))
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
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": jsonIs, "copydump": copyDump, "each": eachFile},
	})
}

// exits CODE ARGS... runs xladump and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("xladump", args[1:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH WANT checks a value in stdout. In a path such as modules.0.name, a list has a length, and * is each of its items.
func jsonIs(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	if got := lookUp(value, strings.Split(args[0], ".")); got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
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
func copyDump(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(ts.Getenv("D"), args[0]))))
}

// each GLOB ACTION... changes files: remove, truncate BYTES, rename OLD NEW, replace OLD NEW, or date SECONDS apart.
func eachFile(ts *testscript.TestScript, _ bool, args []string) {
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
