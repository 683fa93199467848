package experiment

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xladump/internal/dump"
	"xladump/internal/experiment/hook"
	"xladump/internal/format/passlog"
)

// undivided is what of a log could be given to no process.
type undivided struct {
	passless []string         // the folders that got no passes, though the log has some
	failure  *passlog.Failure // the first
}

// divider tells whose each line of a shared log is. XLA's own lines name a thread. An error in Python's words does not.
type divider struct {
	hook.Processes
	lastPass map[int]int // the line of each process's last
	latest   int         // the process of the latest line that named a thread
}

// divideLog writes each process's lines to the log in its folder.
func divideLog(path string, processes hook.Processes, folders map[int]string) (left undivided, err error) {
	file, err := os.Open(path)
	if err != nil {
		return left, err
	}
	defer file.Close()
	fromStart := func() io.Reader { return io.NewSectionReader(file, 0, math.MaxInt64) }
	events, err := passlog.Parse(fromStart())
	if err != nil {
		return left, err
	}
	failures, err := passlog.Failures(fromStart())
	if err != nil {
		return left, err
	}
	d := newDivider(processes, events)
	for _, number := range slices.Sorted(maps.Keys(folders)) {
		if d.lastPass[number] == 0 && len(events) > 0 {
			left.passless = append(left.passless, filepath.Base(folders[number]))
		}
	}
	logs := processLogs{folders: folders, pending: map[int][]byte{}}
	lines := bufio.NewReader(fromStart())
	var owners []int // a line that begins nothing goes with the one before it
	for number := 1; err == nil; number++ {
		var line []byte
		line, err = lines.ReadBytes('\n')
		failsHere := len(failures) > 0 && failures[0].Line == number
		thread, isLogged := passlog.ThreadOf(string(line))
		switch {
		case isLogged && failsHere && d.Owners[thread] == 0:
			owners = d.ownersOfFailure(&failures[0])
		case isLogged:
			owners = d.ownerOfThread(thread)
		case failsHere || len(failures) > 0 && bytes.HasPrefix(line, []byte("Traceback (most")):
			owners = d.ownersOfFailure(&failures[0])
		}
		if failsHere {
			if len(owners) == 0 && left.failure == nil {
				left.failure = &failures[0]
			}
			failures = failures[1:]
		}
		for _, owner := range owners {
			logs.add(owner, line)
		}
	}
	if !errors.Is(err, io.EOF) {
		return left, err
	}
	return left, logs.close()
}

func newDivider(processes hook.Processes, events []passlog.Event) *divider {
	d := &divider{Processes: processes, lastPass: map[int]int{}}
	d.Owners = maps.Clone(d.Owners)
	firstPipeline := map[string]string{}
	opening := ""
	for _, e := range events {
		if e.Kind == passlog.PipelineBegins && firstPipeline[e.Thread] == "" {
			firstPipeline[e.Thread] = e.Name
			if opening == "" && d.Owners[e.Thread] > 0 {
				opening = e.Name
			}
		}
	}
	// A thread that compiles from the start, and that the hook did not see, is of a process that it did not reach.
	// That one wrote among the first one's files, whose log must show it. Other unknown threads are XLA's helpers.
	for thread, pipeline := range firstPipeline {
		if _, known := d.Owners[thread]; !known && pipeline == opening {
			d.Owners[thread] = 1
		}
	}
	for _, e := range events {
		d.lastPass[d.Owners[e.Thread]] = e.Line
	}
	return d
}

func (d *divider) ownerOfThread(thread string) []int {
	owner, known := d.Owners[thread]
	if known {
		d.latest = owner
	}
	if owner == 0 {
		return nil
	}
	return []int{owner}
}

// ownersOfFailure returns several processes where the same error ended them all, as it does the ranks of a job.
func (d *divider) ownersOfFailure(f *passlog.Failure) []int {
	if !d.Together && d.latest > 0 {
		return []int{d.latest}
	}
	var raised, crashed []int
	message := strings.Join(strings.Fields(f.Message), " ")
	for number := 1; number <= d.Count; number++ {
		start, ended := d.Ended[number]
		switch {
		case d.lastPass[number] > f.Line: // it went on
		case !ended:
			crashed = append(crashed, number)
		case start != "" && strings.HasPrefix(message, start):
			raised = append(raised, number)
		}
	}
	if f.IsFatal() && len(crashed) == 1 {
		return crashed
	}
	return raised
}

// processLogs appends to the log of each process. It keeps no file open, as a job may have thousands.
type processLogs struct {
	folders map[int]string
	pending map[int][]byte
	err     error
}

func (l *processLogs) add(process int, line []byte) {
	const mostPending = 1 << 16
	if l.folders[process] == "" {
		return
	}
	l.pending[process] = append(l.pending[process], line...)
	if len(l.pending[process]) > mostPending {
		l.flush(process)
	}
}

func (l *processLogs) flush(process int) {
	text := l.pending[process]
	delete(l.pending, process)
	if l.err != nil {
		return
	}
	file, err := os.OpenFile(filepath.Join(l.folders[process], dump.LogName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err == nil {
		_, err = file.Write(text)
		err = errors.Join(err, file.Close())
	}
	l.err = err
}

func (l *processLogs) close() error {
	for process := range l.pending {
		l.flush(process)
	}
	return l.err
}
