package experiment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xladump/internal/diag"
	"xladump/internal/experiment/hook"
)

// journalOf reads a constructed journal, beside a profile whose last session was cut short.
func journalOf(t *testing.T, text string) hook.Journal {
	t.Helper()
	h, err := hook.Install(hook.Profiling(time.Second))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Remove() })
	for name, contents := range map[string]string{"journal": text, "1.recorded": "wholecut"} {
		if err := os.WriteFile(filepath.Join(h.Variables("")["PYTHONPATH"], name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	journal, err := h.Journal()
	if err != nil {
		t.Fatal(err)
	}
	return journal
}

func TestWhatIsSaidOfAProfile(t *testing.T) {
	const began = "loaded\nattached 0.10.2\nbegan\n"
	const saved = began + "recorded 1.recorded 5\nstopped\n"
	for text, want := range map[string]string{
		"":                                  "no Python loaded",
		"loaded\n":                          "only JAX can be profiled",
		"loaded\nfailed JAX 9 is strange\n": "no profile, as JAX 9 is strange",
		"loaded\nattached 0.10.2\n":         "JAX 0.10.2 reported no finished compilation",
		began:                               "before any was saved",
		began + "stopped\n":                 "no compiled program ran",
		saved + "began\n":                   "lacks its last seconds",
		saved + "full 300 MiB\n":            "ended at 300 MiB",
		saved + "failed the disk is full\n": "ends early, as the disk is full",
		saved + "cut\n":                     "a part of a long step",
		saved + "own 1.own 9\n":             "profiles itself",
	} {
		journal := journalOf(t, text)
		said := profileCaveats(journal)
		if len(journal.Profiles) == 0 {
			said = diag.List{whyNoProfile(journal)}
		}
		if len(said) != 1 || !strings.Contains(said[0].Message, want) {
			t.Errorf("%q: got %v, want %q", text, said, want)
		}
	}
	if said := profileCaveats(journalOf(t, saved)); len(said) > 0 {
		t.Errorf("a whole profile has the caveats %v", said)
	}
}

func TestOnlyWholeSessionsAreKept(t *testing.T) {
	journal := journalOf(t, "recorded 1.recorded 2\nrecorded 1.recorded 5\nrecorded 1.recorded 8")
	path := filepath.Join(t.TempDir(), "profile")
	if err := copyProfile(journal.Profiles[0], path); err != nil {
		t.Fatal(err)
	}
	if kept, err := os.ReadFile(path); string(kept) != "whole" {
		t.Errorf("kept %q, %v", kept, err)
	}
}
