// Package hook attaches Python to an unedited JAX program, to keep its processes apart, to record a profile
// or to keep arguments. It puts a sitecustomize.py on PYTHONPATH, in a folder of its own, where each
// process then leaves lines in a journal.
package hook

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed python/*.py
var sources embed.FS

// Hook is the installed Python.
type Hook struct {
	folder string
	parts  []Part
}

// Part is one of the Python files, whose attach function is called once the program has imported JAX.
type Part struct {
	module    string
	variables map[string]string // its settings
}

// Profiling is the part that records a profile, for so long after each compilation.
func Profiling(window time.Duration) Part {
	seconds := strconv.FormatFloat(window.Seconds(), 'f', -1, 64)
	return Part{"recorder", map[string]string{"XLADUMP_PROFILE_SECONDS": seconds}}
}

// Install writes the Python to a temporary folder.
func Install(parts ...Part) (*Hook, error) {
	temporary, err := filepath.Abs(os.TempDir()) // the command may change its working directory
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(temporary, "xladump-hook-")
	if err != nil {
		return nil, err
	}
	h := &Hook{folder, parts}
	python, err := fs.Sub(sources, "python")
	if err == nil {
		err = os.CopyFS(folder, python)
	}
	if err != nil {
		return nil, errors.Join(err, h.Remove())
	}
	return h, nil
}

// With returns the same installation with one more part.
func (h *Hook) With(part Part) *Hook { return &Hook{h.folder, append(slices.Clip(h.parts), part)} }

// Variables returns the environment variables that make Python load the hook, given the user's own PYTHONPATH.
func (h *Hook) Variables(pythonPath string) map[string]string {
	path := h.folder
	if pythonPath != "" { // an empty entry would put the working directory on the path
		path += string(filepath.ListSeparator) + pythonPath
	}
	variables := map[string]string{"PYTHONPATH": path}
	var modules []string
	for _, part := range h.parts {
		modules = append(modules, part.module)
		maps.Copy(variables, part.variables)
	}
	variables["XLADUMP_HOOK_PARTS"] = strings.Join(modules, " ")
	return variables
}

// Remove deletes the folder, with the profiles in it.
func (h *Hook) Remove() error { return os.RemoveAll(h.folder) }
