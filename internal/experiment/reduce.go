package experiment

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/process"
	"xladump/internal/experiment/reduce"
	"xladump/internal/experiment/replay"
	"xladump/internal/format/xlaflags"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// NoJAX means that no JAX of the command's could be reached, so nothing can be replayed.
const NoJAX diag.Code = "no-jax"

// ReduceOptions say what to compare with, how much to keep, and where the command's own streams lead.
type ReduceOptions struct {
	Job
	Against    xlaflags.CommandLine
	Keep       int64 // the most bytes of arguments, for each process
	OnProgress func(reduce.Progress)

	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// Reduction is what the replays of a command's modules showed.
type Reduction struct {
	*reduce.Report
	Folder null.String `json:"dir"` // that has the reproducer
	Termination

	Exit process.Exit `json:"-"`
}

// Reduce runs the command once, keeping its modules and their arguments, and cuts the one that goes wrong
// down to a reproducer. How the command itself ends is not its concern.
func Reduce(ctx context.Context, s *session.Session, options ReduceOptions) (*Reduction, error) {
	r, err := newRunner(s, options.Job)
	if err != nil {
		return nil, err
	}
	if err := r.canReplayAgainst(options.Against); err != nil {
		return nil, err
	}
	made, err := r.claimFolder(ReduceFolder)
	if err != nil {
		return nil, err
	}
	// The arguments go on the disk that the user chose. They are the user's data, so they are private and do not stay.
	work, err := filepath.Abs(filepath.Join(r.Folder, "work"))
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = os.RemoveAll(work)
		if made {
			_ = os.Remove(r.Folder) // fails unless it is empty
		}
	}()
	modules, exit, err := r.keepModules(ctx, filepath.Join(work, "kept"), options)
	if err != nil {
		return nil, err
	}
	pool, err := replay.NewPool(filepath.Join(work, "python"), r.Environ)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	report, err := reduce.Run(ctx, pool, modules, reduce.Options{Against: options.Against, Timeout: r.Timeout, ProgramTook: exit.Took, OnProgress: options.OnProgress})
	reduction := &Reduction{Report: report, Termination: terminationOf(exit), Exit: exit}
	if report.Repro != nil {
		if err := report.Repro.Write(r.Folder); err != nil {
			return nil, err
		}
		reduction.Folder = null.String(r.Folder)
	}
	if err != nil && report.Repro != nil {
		s.Warn(diag.Warnf(Interrupted, "the search ended early; the smallest reproducer so far, of %d instructions, is in %s. It may hold the program's data",
			report.InstructionsAfter, r.Folder))
	}
	return reduction, explainStart(err)
}

func (r *runner) canReplayAgainst(flags xlaflags.CommandLine) error {
	if len(flags) == 0 {
		return r.canDisable()
	}
	return r.canTry(flags)
}

// keepModules runs the command, and returns the modules that it compiled.
func (r *runner) keepModules(ctx context.Context, folder string, options ReduceOptions) ([]*hook.Module, process.Exit, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, process.Exit{}, err
	}
	h, err := hook.Install(hook.Keeping(folder, options.Keep))
	if err != nil {
		return nil, process.Exit{}, err
	}
	defer h.Remove() //nolint:errcheck // A temporary folder that stays does no harm.
	exit, err := r.execute(ctx, setup{hook: h}, process.Options{Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr})
	if err != nil {
		return nil, exit, err
	}
	journal, err := h.Journal()
	if err != nil {
		return nil, exit, err
	}
	modules, err := hook.Kept(folder)
	switch {
	case err != nil:
		return nil, exit, err
	case len(modules) == 0:
		return nil, exit, whyNothingKept(journal, exit)
	case journal.Failure != "":
		r.session.Warn(diag.Warnf(reduce.NotReplayed, "some modules or calls are not replayed, as %s", journal.Failure))
	}
	modules, err = r.matching(modules)
	return modules, exit, err
}

// matching returns the modules that the user asked for.
func (r *runner) matching(modules []*hook.Module) ([]*hook.Module, error) {
	var names []string
	for _, m := range modules {
		names = append(names, m.Name)
	}
	if !slices.ContainsFunc(names, r.dumpsModule) {
		slices.Sort(names)
		return nil, r.explainNoDump(logged{modules: slices.Compact(names)}, "")
	}
	return slices.DeleteFunc(modules, func(m *hook.Module) bool { return !r.dumpsModule(m.Name) }), nil
}

func whyNothingKept(j hook.Journal, exit process.Exit) error {
	switch {
	case j.Failure != "":
		return diag.Errorf(NoJAX, "nothing can be replayed, as %s", j.Failure)
	case !j.Loaded:
		return diag.Warnf(NoJAX, "nothing can be replayed, as no Python loaded xladump's sitecustomize from PYTHONPATH").
			WithHint("Python ignores it under -I, -E and -S, and a launcher or a container may drop the variable")
	case j.JAX == "":
		return diag.Errorf(NoJAX, "nothing can be replayed: the command %s, and no Python that xladump reached imported JAX", exit)
	}
	return diag.Errorf(NothingCompiled, "JAX %s compiled nothing, and the command %s", j.JAX, exit)
}

// explainStart names a flag that XLA refused, if that is why no replay could start.
func explainStart(err error) error {
	failed, isOfStart := errors.AsType[*replay.StartError](err)
	if !isOfStart {
		return err
	}
	for _, refusal := range refusals() {
		if words := refusal.FindString(failed.Output); words != "" {
			return refused(words)
		}
	}
	return diag.FromError(NoJAX, err)
}
