// Package process runs a command as time(1) would: with no shell, in the caller's
// process group and on its terminal. It passes signals on, and ends what a failed command leaves running.
package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"time"
)

const (
	// usualGrace is how long a process that was asked to stop gets before it is killed.
	usualGrace = 10 * time.Second
	// linger is how long output is still awaited from what a command leaves running.
	linger = 2 * time.Second
)

// Options say what to run, and where its output goes.
type Options struct {
	Args    []string
	Env     []string
	Timeout time.Duration // 0 for none
	// Alive, if not nil, starts the Timeout afresh with each value.
	Alive <-chan struct{}
	Grace time.Duration // between the request to stop and the kill; 0 for the usual

	Stdin  *os.File  // nil for none
	Stdout io.Writer // nil to send it to Stderr, in the order written
	Stderr io.Writer
	// Screen is the file in which Stderr ends up, or nil. If it is a terminal, the command's stderr is one too.
	Screen *os.File
}

// Exit is how a command ended.
type Exit struct {
	Code     int    // after a signal, 128 plus its number, as in a shell
	Signal   string // such as SIGABRT
	TimedOut bool
	Took     time.Duration
}

// Failed reports whether the command ended in any way but with status 0.
func (e Exit) Failed() bool { return e.Code != 0 || e.TimedOut }

// String completes a sentence that begins with the command.
func (e Exit) String() string {
	switch {
	case e.TimedOut:
		return "did not end in time"
	case e.Signal != "":
		return "died of " + e.Signal
	}
	return fmt.Sprintf("exited with %d", e.Code)
}

// ExitOf says how a process ended.
func ExitOf(state *os.ProcessState) Exit {
	code, name := status(state)
	return Exit{Code: code, Signal: name}
}

// Run runs a command to its end. A signal is passed on, and Run waits however long the command takes.
// If time runs out, or ctx ends for another reason, the command and all that it started are asked to stop,
// and then killed. Neither that nor the command's own failure is an error.
func Run(ctx context.Context, options Options) (Exit, error) {
	// With a stream of our own, Wait returns as the command ends, whoever else still holds it.
	output, err := openStream(options.Screen)
	if err != nil {
		return Exit{}, err
	}
	defer output.close()
	cmd := exec.Command(options.Args[0], options.Args[1:]...)
	cmd.Env = options.Env
	cmd.Stdout = output.theirs
	cmd.Stderr = output.theirs
	cmd.WaitDelay = linger
	if options.Stdout != nil {
		cmd.Stdout = options.Stdout
	}
	if options.Stdin != nil {
		cmd.Stdin = options.Stdin
	}
	signals := make(chan os.Signal, 16)
	notify(signals, watchedSignals())
	defer signal.Stop(signals)

	began := time.Now()
	f, err := startFamily(cmd, output)
	output.theirs.Close()
	if err != nil {
		return Exit{}, err
	}
	defer f.release()

	over := make(chan struct{})
	copied := make(chan error, 1)
	go func() { copied <- output.copyTo(options.Stderr, over) }()
	s := &supervisor{family: f, signals: signals, grace: cmp.Or(options.Grace, usualGrace)}
	timedOut := s.awaitCommand(ctx, cmd, options)
	exit := ExitOf(cmd.ProcessState)
	exit.TimedOut = timedOut
	exit.Took = time.Since(began)
	if exit.Failed() || s.stoppedBy != nil || ctx.Err() != nil {
		s.endWorkers()
	}
	close(over)
	return exit, <-copied
}
