package experiment

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"xladump/internal/diag"
	"xladump/internal/experiment/hook"
)

// The diagnostics of recording a profile.
const (
	// NoProfile means that no profile could be recorded. The message says why.
	NoProfile diag.Code = "no-profile"
	// PartialProfile means that the profile lacks its end, because the process was killed, the profiler failed, or the profile grew
	// too large.
	PartialProfile diag.Code = "partial-profile"
	// ShortProfile means that work was still under way when recording stopped, so the profile may hold only a part of a long step.
	ShortProfile diag.Code = "short-profile"
	// OwnProfile means that the program records a profile itself, and the dump has a copy of that one.
	OwnProfile diag.Code = "own-profile"
)

// ProfileWindow is how long a profile usually goes on after a compilation.
const ProfileWindow = 3 * time.Second

// keepProfile copies what the hook recorded into the dump, and returns the largest file.
// Where there is none it warns, as the dump is of use all the same.
func (r *runner) keepProfile(h *hook.Hook) string {
	journal, err := h.Journal()
	var paths []string
	for k, profile := range journal.Profiles {
		path := filepath.Join(r.Folder, "profile.xplane.pb")
		if k > 0 {
			path = filepath.Join(r.Folder, fmt.Sprintf("profile-%d.xplane.pb", k+1))
		}
		err = copyProfile(profile, path)
		if err != nil {
			break
		}
		paths = append(paths, path)
	}
	if err != nil {
		journal.Failure = err.Error()
	}
	if len(paths) == 0 {
		r.session.Warn(whyNoProfile(journal))
		return ""
	}
	r.session.Warn(profileCaveats(journal)...)
	return paths[0]
}

func copyProfile(profile hook.Profile, path string) error {
	from, err := os.Open(profile.Path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := createFile(path)
	if err != nil {
		return err
	}
	_, err = io.CopyN(to, from, profile.Size)
	err = errors.Join(err, to.Close())
	if err != nil {
		_ = os.Remove(path) // a part of a profile cannot be read
	}
	return err
}

func whyNoProfile(j hook.Journal) diag.Diagnostic {
	const byHand = "Record one in the program, as with jax.profiler.trace, and put its .xplane.pb file in the dump"
	because := func(format string, args ...any) diag.Diagnostic {
		return diag.Warnf(NoProfile, "there is no profile, as "+format, args...)
	}
	switch {
	case j.Failure != "":
		return because("%s", j.Failure).WithHint(byHand)
	case !j.Loaded:
		return because("no Python loaded xladump's sitecustomize from PYTHONPATH").
			WithHint("Python ignores it under -I, -E and -S, and a launcher or a container may drop the variable").WithHint(byHand)
	case j.JAX == "":
		return because("no Python that xladump reached imported JAX, and only JAX can be profiled unedited").
			WithHint("Record one in the program, as with tf.profiler.experimental, and put its .xplane.pb file in the dump")
	case j.Began == 0:
		return because("JAX %s reported no finished compilation", j.JAX).WithHint(byHand)
	case j.Stopped < j.Began:
		return because("the command ended without Python's exit handlers, as in a crash, a kill or os._exit, before any was saved")
	}
	return because("no compiled program ran while it was recorded")
}

func profileCaveats(j hook.Journal) (caveats diag.List) {
	switch {
	case j.IsOwn:
		caveats.Add(diag.Notef(OwnProfile, "the program profiles itself, so the dump has a copy of its latest trace"))
	case j.Failure != "":
		caveats.Add(diag.Warnf(PartialProfile, "the profile ends early, as %s", j.Failure))
	case j.FullAt != "":
		caveats.Add(diag.Warnf(PartialProfile, "the profile was ended at %s, so it lacks what was compiled after that", j.FullAt))
	case j.Stopped < j.Began:
		caveats.Add(diag.Warnf(PartialProfile, "the profile lacks its last seconds, as a process ended without Python's exit handlers"))
	case j.CutWork:
		caveats.Add(diag.Warnf(ShortProfile, "work was still under way when recording stopped, so the profile may have only a part of a long step"))
	}
	return caveats
}
