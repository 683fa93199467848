package experiment

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"xladump/internal/analysis/passes"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/process"
	"xladump/internal/history"
	"xladump/internal/pipeline"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// CaptureOptions say what to dump, and where the command's own streams lead.
type CaptureOptions struct {
	Job
	OnlyChanges bool // dump only the passes that report a change
	// Profile is how long to record a profile after each compilation, or 0 for no profile.
	Profile time.Duration
	Limit   int // on the modules listed; 0 for all

	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// Recording is a dump that was just captured.
type Recording struct {
	Folder string `json:"dir"`
	Termination
	*passes.Contents
	HasLog  bool        `json:"has_log"`
	Profile null.String `json:"profile"` // the file in the dump

	Exit process.Exit `json:"-"`
}

// Capture runs the command once, and keeps its dump with XLA's log. The command's own failure is no error.
func Capture(ctx context.Context, s *session.Session, options CaptureOptions) (*Recording, error) {
	r, err := newRunner(s, options.Job)
	if err != nil {
		return nil, err
	}
	made, err := r.claimFolder(CaptureFolder)
	if err != nil {
		return nil, err
	}
	defer r.leaveNoEmptyDump(made)
	how := setup{dump: r.Folder, onlyChanges: options.OnlyChanges, ownFormats: true}
	if options.Profile > 0 {
		how.hook, err = hook.Install(hook.Profiling(options.Profile))
		if err != nil {
			s.Warn(diag.Warnf(NoProfile, "there is no profile, as its hook cannot be written: %v", err).WithHint("Set TMPDIR to a folder with room"))
		} else {
			defer how.hook.Remove() //nolint:errcheck // A temporary folder that stays does no harm.
		}
	}
	exit, err := r.execute(ctx, how, process.Options{Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr})
	var profile string
	if !holdsOnlyLog(r.Folder) {
		if how.hook != nil {
			profile = r.keepProfile(how.hook)
		}
		r.warnIfInterrupted(ctx)
	}
	if err != nil {
		return nil, err
	}
	d, log, err := r.openDump(ctx, r.Folder, exit.String())
	if err != nil {
		return nil, err
	}
	contents, err := passes.List(ctx, s, d, passes.ListOptions{Limit: options.Limit})
	if err != nil {
		return nil, err
	}
	recording := &Recording{Folder: r.Folder, Termination: terminationOf(exit), Contents: contents, HasLog: len(log.modules) > 0, Profile: null.String(profile), Exit: exit}
	warnOfGaps(s, d, how)
	if !recording.HasLog {
		s.Warn(diag.Warnf(NoLog, "XLA's log of its passes did not arrive on stderr, so their times can only be estimated").
			WithHint("The program may set TF_CPP_MIN_LOG_LEVEL, or send its stderr elsewhere"))
	}
	return recording, nil
}

// leaveNoEmptyDump takes back what Capture itself made if XLA added nothing, so that the folder can be used again.
func (r *runner) leaveNoEmptyDump(madeFolder bool) {
	if !holdsOnlyLog(r.Folder) {
		return
	}
	_ = os.Remove(filepath.Join(r.Folder, dump.LogName))
	if madeFolder {
		_ = os.Remove(r.Folder)
	}
}

// warnOfGaps names the first compilation that has fewer passes dumped than were asked for.
func warnOfGaps(s *session.Session, d *dump.Dump, how setup) {
	for _, c := range d.Compilations {
		o := s.Outline(c)
		whole := o.Coverage == pipeline.All || how.onlyChanges && o.Coverage == pipeline.Changed
		switch {
		case !o.HasHistory() && c.Result != nil:
			s.Warn(diag.Warnf(NarrowDump, "module %s came from a compilation cache, so none of its passes ran", o.Selector).About(o.Selector).
				WithHint("The program turns the cache back on, as with jax_enable_compilation_cache: take that out"))
			return
		case o.Outcome == history.Finished && !whole:
			s.Warn(diag.Warnf(NarrowDump, "not every pass of module %s was dumped", o.Selector).About(o.Selector).
				WithHint("The program may set XLA's flags for the dump itself"))
			return
		}
	}
}
