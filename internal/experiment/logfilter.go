package experiment

import (
	"bytes"
	"io"
	"regexp"
	"sync"
	"time"

	"xladump/internal/format/passlog"
)

var (
	// infoLine is an INFO line of C++, in absl's form or in TensorFlow's, or absl's warning that such lines will follow.
	infoLine = regexp.MustCompile(`(?:(?:I\d{4} [\d:.]+ +\d+|\d{4}-\d\d-\d\d [\d:.]+: I(?: +\d+)?) \S+\.(?:cc|h):\d+\]|WARNING: All log messages before absl::).*\n`)
	// startOfInfoLine may be the start of one, whose end has not arrived yet. A progress bar can stand before it.
	startOfInfoLine = regexp.MustCompile(`(?:I\d{0,4}|I\d{4} [^\r]*|\d{1,4}|\d{4}-[\d-]*|\d{4}-\d\d-\d\d [\d:.]* ?|\d{4}-\d\d-\d\d [\d:.]+: I[^\r]*)$`)
)

// logFilter parts a command's stderr. The user sees all but XLA's INFO lines, and the log gets only what is XLA's.
// Either side goes on when the other cannot be written.
type logFilter struct {
	shown, log sink

	mutex   sync.Mutex
	held    []byte      // not shown yet, as it may be the start of an INFO line
	release *time.Timer // shows it if no more comes, as it is then a prompt or a progress bar
	line    []byte      // not sieved yet, as its end has not come
	sieve   passlog.Sieve
}

// sink is a writer that keeps its first error, and takes nothing after it.
type sink struct {
	to  io.Writer
	err error
}

func (s *sink) write(data []byte) {
	if s.err == nil && len(data) > 0 {
		_, s.err = s.to.Write(data)
	}
}

func newLogFilter(shown, log io.Writer) *logFilter {
	return &logFilter{shown: sink{to: shown}, log: sink{to: log}}
}

// Write never fails: each sink has its own error.
func (f *logFilter) Write(data []byte) (int, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.show(data)
	f.keep(data)
	return len(data), nil
}

func (f *logFilter) show(data []byte) {
	const (
		longestHeld = 4096
		longestWait = 250 * time.Millisecond
	)
	if f.release != nil {
		f.release.Stop()
	}
	text := infoLine.ReplaceAll(append(f.held, data...), nil)
	tail := max(bytes.LastIndexByte(text, '\n')+1, len(text)-longestHeld)
	f.held = startOfInfoLine.Find(text[tail:])
	f.shown.write(text[:len(text)-len(f.held)])
	if len(f.held) > 0 {
		f.release = time.AfterFunc(longestWait, f.showHeld)
	}
}

func (f *logFilter) showHeld() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.shown.write(f.held)
	f.held = nil
}

func (f *logFilter) keep(data []byte) {
	const longestLine = 1 << 20
	var kept []byte
	for len(data) > 0 {
		end := bytes.IndexAny(data, "\r\n")
		if end < 0 {
			f.line = append(f.line, data[:min(len(data), max(0, longestLine-len(f.line)))]...)
			break
		}
		kept = append(kept, f.sieve.Keep(append(f.line, data[:end]...))...)
		f.line = f.line[:0]
		data = data[end+1:]
	}
	f.log.write(kept)
}

// flush ends the output.
func (f *logFilter) flush() {
	f.showHeld()
	f.keep([]byte("\n"))
}

// pulse is a writer that also tells a channel, without waiting, that something was written.
type pulse struct {
	io.Writer
	alive chan<- struct{}
}

func (p pulse) Write(data []byte) (int, error) {
	select {
	case p.alive <- struct{}{}:
	default:
	}
	return p.Writer.Write(data)
}
