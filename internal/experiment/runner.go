// Package experiment runs the user's own command with other XLA flags, and reads
// the dumps that it writes: once to [Capture] one, with and without some passes
// to [Try] them, and many times to [Bisect] a failure.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"xladump/internal/diag"
	"xladump/internal/experiment/process"
	"xladump/internal/format/xlaflags"
	"xladump/internal/session"
)

// The diagnostics of running a command.
const (
	// NoSuchCommand means that the command cannot be started.
	NoSuchCommand diag.Code = "no-such-command"
	// ConflictingFlag means that a flag that is already in `XLA_FLAGS` rules out this experiment.
	ConflictingFlag diag.Code = "conflicting-flag"
	// TimedOut means that a run of the command took too long, and was ended.
	TimedOut diag.Code = "timed-out"
	// Interrupted means that a signal stopped the command. What was written until then is kept.
	Interrupted diag.Code = "interrupted"
	// CutLog means that XLA's log could not be written in full, as on a full disk. The dump may be cut short too.
	CutLog diag.Code = "cut-log"
)

// Job is the user's command, and what every experiment needs to know to run it.
type Job struct {
	Args    []string
	Environ []string
	// Folder takes the dumps and the runs' output. It must be empty or new. With "", a free name is found.
	Folder string
	// Modules is a regex for the names of the modules to dump, or "" for all.
	Modules string
	// Timeout ends any one run. With 0, a run is ended once it has been silent for far longer than the plain command took.
	Timeout time.Duration

	// OnBegin and OnEnd, if set, are told of each run of Try and Bisect.
	OnBegin, OnEnd func(*Execution)
}

// Execution is one run of the command.
type Execution struct {
	Number   int      `json:"run"`
	Side     Side     `json:"side"`
	Disabled []string `json:"disabled"`
	Dumped   bool     `json:"dumped"`
	Termination
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output"` // the file that has it
	// Summary says what the run showed, in a few words.
	Summary string `json:"summary"`

	exit process.Exit
}

// runner starts the runs of one experiment.
type runner struct {
	Job
	session *session.Session
	flags   xlaflags.CommandLine // the user's own
	// limit ends a run that hangs. Unless the user gave it, it counts from the run's last output.
	// It is 0 until a plain run has shown what to expect.
	limit   time.Duration
	history []*Execution
}

// newRunner checks all that can be checked before anything is written.
func newRunner(s *session.Session, p Job) (*runner, error) {
	if err := findCommand(p.Args[0]); err != nil {
		return nil, err
	}
	setting, err := xlaflags.FromEnvironment(environment(p.Environ).get)
	if err != nil {
		return nil, err
	}
	s.Warn(setting.Warnings...)
	r := &runner{Job: p, session: s, flags: setting.Line, limit: p.Timeout}
	if own := r.flags.Flags().Value(xlaflags.ModuleRegex); own != "" && p.Modules == "" {
		r.Modules = own
		s.Warn(diag.Notef(NarrowDump, "only modules that match %q are dumped, as $XLA_FLAGS says", own))
	}
	return r, nil
}

func findCommand(name string) error {
	_, err := exec.LookPath(name)
	if err == nil {
		return nil
	}
	problem := diag.Warnf(NoSuchCommand, "cannot run %q: %v", name, errors.Unwrap(err))
	_, notThere := os.Stat(name)
	switch {
	case notThere == nil:
		return problem.WithHint("Put its interpreter before it, as in `python " + filepath.Base(name) + "`, or give the path of an executable file")
	case strings.ContainsAny(name, "= "):
		return problem.WithHint("No shell reads the command: give each word by itself, and set variables before `xladump`")
	}
	return problem
}

// canDisable refuses flags with which XLA aborts once a pass is disabled too.
func (r *runner) canDisable() error {
	if len(r.flags.Flags()[xlaflags.EnableOnly]) == 0 {
		return nil
	}
	return diag.Warnf(ConflictingFlag, "$XLA_FLAGS has --%s, and XLA aborts if passes are disabled as well", xlaflags.EnableOnly).WithHint("Take it out")
}

// expect allows later runs many times as long as the slowest plain one.
func (r *runner) expect(e *Execution) {
	const (
		factor   = 10
		shortest = 30 * time.Second
	)
	if r.Timeout == 0 && len(e.Disabled) == 0 && !e.exit.TimedOut {
		r.limit = max(r.limit, shortest, (factor * e.exit.Took).Round(time.Second))
	}
}

// run runs the command once, with its output in a file of the folder. Then judge, which may read it, gives the summary.
func (r *runner) run(ctx context.Context, how setup, judge func(*Execution) (string, error)) (*Execution, error) {
	e := &Execution{Number: len(r.history) + 1, Side: how.side(), Disabled: how.disabled, Dumped: how.dump != ""}
	e.Output = filepath.Join(r.Folder, fmt.Sprintf("run-%02d.txt", e.Number))
	output, err := createFile(e.Output)
	if err != nil {
		return nil, err
	}
	r.history = append(r.history, e)
	if r.OnBegin != nil {
		r.OnBegin(e)
	}
	e.exit, err = r.execute(ctx, how, process.Options{Stderr: output})
	e.Termination, e.Seconds = terminationOf(e.exit), e.exit.Took.Seconds()
	r.expect(e)
	err = errors.Join(err, output.Close())
	if err == nil {
		e.Summary, err = judge(e)
	}
	if r.OnEnd != nil {
		r.OnEnd(e)
	}
	r.warnIfInterrupted(ctx)
	return e, err
}

// execute runs the command with the streams given. What XLA logs is kept out of them, if the setup asks for a log.
func (r *runner) execute(ctx context.Context, how setup, streams process.Options) (process.Exit, error) {
	if how.dump != "" {
		return r.executeApart(ctx, how, streams)
	}
	return r.executeAsItIs(ctx, how, streams)
}

func (r *runner) executeAsItIs(ctx context.Context, how setup, streams process.Options) (exit process.Exit, err error) {
	if err := ctx.Err(); err != nil {
		return exit, err
	}
	streams.Args = r.command(how)
	streams.Timeout = r.limit
	streams.Env, err = r.environment(how)
	if err != nil {
		return exit, err
	}
	streams.Screen, _ = streams.Stderr.(*os.File)
	if r.Timeout == 0 {
		alive := make(chan struct{}, 1)
		streams.Alive = alive
		streams.Stderr = pulse{streams.Stderr, alive}
	}
	if how.dump != "" || how.briefLog != nil {
		exit, err = r.executeLogged(ctx, how, streams)
	} else {
		exit, err = process.Run(ctx, streams)
	}
	if err != nil {
		return exit, fmt.Errorf("running %s: %w", streams.Args[0], err)
	}
	return exit, ctx.Err()
}

// executeLogged takes XLA's lines out of the command's stderr, and keeps them.
func (r *runner) executeLogged(ctx context.Context, how setup, streams process.Options) (process.Exit, error) {
	var logs []io.Writer
	if how.briefLog != nil {
		logs = append(logs, how.briefLog)
	}
	if how.dump != "" {
		log, err := createLog(how.dump)
		if err != nil {
			return process.Exit{}, err
		}
		defer log.Close()
		logs = append(logs, log)
	}
	filter := newLogFilter(streams.Stderr, io.MultiWriter(logs...))
	streams.Stderr = filter
	exit, err := process.Run(ctx, streams)
	filter.flush()
	if filter.log.err != nil {
		r.session.Warn(diag.Warnf(CutLog, "XLA's log is cut short (%v), and the dump may be too", filter.log.err).
			WithHint("Make room, or write to another disk"))
	}
	// Output that is only shown may be lost, as when its reader has left. Output that is judged may not.
	if streams.Stdout == nil {
		err = errors.Join(err, filter.shown.err)
	}
	return exit, err
}

func (r *runner) warnIfInterrupted(ctx context.Context) {
	if ctx.Err() != nil {
		r.session.Warn(diag.Warnf(Interrupted, "interrupted; what was written until then is in %s", r.Folder))
	}
}

// describe says how a run ended, and where to read more.
func (e *Execution) describe() string {
	how := e.exit.String()
	if seen, err := readOutput(e.Output, nil); err == nil && seen.gist != "" {
		how += fmt.Sprintf(" (%s)", seen.gist)
	}
	return how + "; its output is in " + e.Output
}

func howItEnded(e *Execution) (string, error) { return e.exit.String(), nil }
