package hook

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Journal is what the hook says of a job, over all its processes.
type Journal struct {
	Loaded   bool   // some Python ran the hook
	JAX      string // the version that it attached to, or ""
	Began    int    // sessions of the profiler
	Stopped  int
	Failure  string // the first
	FullAt   string // the size at which recording ended for good, or ""
	CutWork  bool   // a session ended with work under way that it had waited for
	Profiles []Profile
	IsOwn    bool // the profiles are those that the program itself recorded
}

// Profile is one process's recording. Whatever the file has beyond Size was cut short.
type Profile struct {
	Path string
	Size int64
}

// Journal reads what the job left. Its profiles come largest first.
func (h *Hook) Journal() (Journal, error) {
	text, err := h.readJournal()
	if err != nil {
		return Journal{}, err
	}
	var j Journal
	sizes := map[string]map[string]int64{"recorded": {}, "own": {}}
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch kind {
		case "loaded":
			j.Loaded = true
		case "attached":
			j.JAX = rest
		case "began":
			j.Began++
		case "stopped":
			j.Stopped++
		case "failed":
			j.Failure = cmp.Or(j.Failure, rest)
		case "cut":
			j.CutWork = true
		case "full":
			j.FullAt = rest
		case "recorded", "own":
			name, number, _ := strings.Cut(rest, " ")
			size, err := strconv.ParseInt(number, 10, 64)
			if err == nil && strings.HasSuffix(line, "\n") {
				sizes[kind][filepath.Base(name)] = size
			}
		}
	}
	taken := sizes["recorded"]
	if len(sizes["own"]) > 0 {
		taken = sizes["own"]
		j.IsOwn = true
	}
	for _, name := range slices.Sorted(maps.Keys(taken)) {
		j.Profiles = append(j.Profiles, Profile{filepath.Join(h.folder, name), taken[name]})
	}
	slices.SortStableFunc(j.Profiles, func(a, b Profile) int { return cmp.Compare(b.Size, a.Size) })
	return j, nil
}

// readJournal returns "" if no Python ran the hook.
func (h *Hook) readJournal() (string, error) {
	text, err := os.ReadFile(filepath.Join(h.folder, "journal"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}
