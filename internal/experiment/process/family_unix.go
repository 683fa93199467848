//go:build unix

package process

import (
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// watchedSignals has SIGPIPE so that a closed stderr fails a write, and does not end the job.
func watchedSignals() []os.Signal {
	return append(stopSignals(), unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH, unix.SIGPIPE)
}

// identity tells a process from a later one with the same id.
type identity struct {
	pid     int
	started int64
}

// member is a live process, as the system lists it.
type member struct {
	identity
	parent, group int
	ignored       uint64 // a bit for each signal
}

// family is a command and all that it started. They share their process group with
// the caller, and perhaps with its pipeline or script, so each is signalled by itself.
type family struct {
	command *os.Process
	output  *stream
	// outputName is how the system names the command's end of output, by which an orphan is known.
	outputName string
	known      map[identity]bool
	witness    *witness
	// groupWasAsked is set once the whole process group has had a signal to stop.
	groupWasAsked bool
}

func startFamily(cmd *exec.Cmd, output *stream) (*family, error) {
	DieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f := &family{command: cmd.Process, output: output, known: map[identity]bool{}, witness: startWitness()}
	f.outputName = openFileName(os.Getpid(), int(output.theirs.Fd()))
	return f, nil
}

// members finds those that are alive, and remembers them for when their parents are gone.
func (f *family) members() []member {
	commandLives := f.command.Signal(syscall.Signal(0)) == nil
	var found []member
	children := map[int][]member{}
	for _, m := range listProcesses() {
		if f.known[m.identity] || commandLives && m.pid == f.command.Pid || f.writesToOutput(m) {
			found = append(found, m)
		} else {
			children[m.parent] = append(children[m.parent], m)
		}
	}
	for i := 0; i < len(found); i++ {
		f.known[found[i].identity] = true
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func (f *family) writesToOutput(m member) bool {
	return f.outputName != "" && openFileName(m.pid, unix.Stderr) == f.outputName
}

// pass gives the command a signal that this process got, unless the command got it too.
// Here and below, a signal can only fail to arrive if its process is gone already.
func (f *family) pass(received os.Signal) {
	switch received {
	case unix.SIGPIPE:
		return
	case unix.SIGWINCH:
		if f.output.resize() {
			_ = f.command.Signal(received) // it may have asked for the size too early
		}
		return
	}
	toGroup := f.witness.wasSignalled()
	f.witness = startWitness()
	if asksToStop(received) {
		f.groupWasAsked = f.groupWasAsked || toGroup
		f.members()
	}
	group, _ := unix.Getpgid(f.command.Pid)
	if !toGroup || group != ownGroup() {
		_ = f.command.Signal(received)
	}
}

// passToWorkers gives a signal to those that have not had it.
func (f *family) passToWorkers(received os.Signal) {
	for _, m := range f.members() {
		if !f.groupWasAsked || m.group != ownGroup() {
			_ = unix.Kill(m.pid, received.(syscall.Signal))
		}
	}
}

func ownGroup() int {
	group, _ := unix.Getpgid(0)
	return group
}

func (f *family) lives() bool { return len(f.members()) > 0 }

// heeds reports whether any member does not ignore a signal.
func (f *family) heeds(received os.Signal) bool {
	bit := uint64(1) << (received.(syscall.Signal) - 1)
	return slices.ContainsFunc(f.members(), func(m member) bool { return m.ignored&bit == 0 })
}

func (f *family) terminate() {
	f.signalAll(unix.SIGTERM)
	f.signalAll(unix.SIGCONT) // a stopped process cannot act on it
}

func (f *family) kill() { f.signalAll(unix.SIGKILL) }

// signalAll reaches the command even where processes cannot be listed.
func (f *family) signalAll(number syscall.Signal) {
	members := f.members()
	commandLives := f.command.Signal(number) == nil
	for _, m := range members {
		if !commandLives || m.pid != f.command.Pid {
			_ = unix.Kill(m.pid, number)
		}
	}
}

func (f *family) release() { _ = f.witness.dismiss() }

func status(state *os.ProcessState) (code int, signal string) {
	waited, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !waited.Signaled() {
		return state.ExitCode(), ""
	}
	signal = unix.SignalName(waited.Signal())
	if signal == "" {
		signal = waited.Signal().String()
	}
	return 128 + int(waited.Signal()), signal
}
