package replay

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/process"
	"xladump/internal/experiment/tensor"
	"xladump/internal/format/xlaflags"
)

// startLimit is how long JAX may take to start. A TPU's runtime or a slow network folder needs a minute.
const startLimit = 5 * time.Minute

// StartError says that Python could not start JAX's backend under some flags.
type StartError struct {
	Python string
	Flags  xlaflags.CommandLine
	Output string // the end of it
}

func (e *StartError) Error() string {
	lines := strings.Split(strings.TrimSpace(e.Output), "\n")
	return fmt.Sprintf("%s cannot start JAX for a replay: %s", e.Python, lines[len(lines)-1])
}

// worker is one running worker.py, which describes the messages.
type worker struct {
	on       hook.Installation
	flags    xlaflags.CommandLine
	command  *exec.Cmd
	requests io.Writer
	answers  *bufio.Reader
	output   *tail
	hasEnded bool
}

type message struct {
	HLO    string          `json:"hlo"`
	Run    bool            `json:"run"`
	Arrays []tensor.Header `json:"arrays"`
	Error  string          `json:"error"`
}

func startWorker(ctx context.Context, folder string, environ []string, request Request) (*worker, error) {
	w := &worker{on: request.On, flags: request.Flags, output: &tail{}}
	w.command = exec.Command(w.on.Python, "-B", filepath.Join(folder, "worker.py"), w.on.Platform)
	w.command.Env = w.environment(environ)
	w.command.Stderr = w.output
	w.command.WaitDelay = time.Second
	process.DieWithParent(w.command)
	requests, err := w.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := w.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.requests = requests
	w.answers = bufio.NewReader(answers)
	if err := w.command.Start(); err != nil {
		return nil, &StartError{w.on.Python, w.flags, err.Error()}
	}
	starting, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	defer context.AfterFunc(starting, w.kill)()
	if _, _, err := w.receive(); err != nil {
		w.end()
		return nil, &StartError{w.on.Python, w.flags, w.output.take()}
	}
	return w, nil
}

func (w *worker) environment(environ []string) []string {
	env := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return strings.HasPrefix(entry, xlaflags.Variable+"=") })
	for name, value := range w.on.Environment {
		env = append(env, name+"="+value)
	}
	if len(w.flags) > 0 {
		env = append(env, xlaflags.Variable+"="+w.flags.String())
	}
	return append(env, "XLA_PYTHON_CLIENT_PREALLOCATE=false") // several workers share a GPU
}

func (w *worker) run(ctx context.Context, request Request) (outcome Outcome, err error) {
	began := time.Now()
	defer func() { outcome.Took = time.Since(began) }()
	limited, cancel := context.WithTimeout(ctx, request.Limit)
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	defer func() {
		if !spare() {
			w.end()
		}
	}()
	w.output.take()
	w.send(request)
	for _, stage := range []Stage{Compiling, Running} {
		if stage == Running && request.OnlyCompile {
			break
		}
		answer, results, err := w.receive()
		switch {
		case err != nil && limited.Err() != nil:
			return Outcome{Failure: &Failure{Stage: stage, Manner: Hung}}, nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return Outcome{Failure: death(stage, w.wait(), w.output.take())}, nil
		case err != nil:
			w.end()
			return Outcome{}, fmt.Errorf("reading the results of a replay: %w", err)
		case answer.Error != "":
			return Outcome{Failure: &Failure{Stage: stage, Manner: Raised, Message: answer.Error}}, nil
		}
		outcome.Results = results
	}
	return outcome, nil
}

// send leaves it to receive to notice that the worker is gone.
func (w *worker) send(request Request) {
	m := message{HLO: request.HLO, Run: !request.OnlyCompile}
	for _, argument := range request.Arguments {
		m.Arrays = append(m.Arrays, argument.Header())
	}
	line, _ := json.Marshal(m, jsontext.AllowInvalidUTF8(true))
	_, _ = w.requests.Write(append(line, '\n'))
	for _, argument := range request.Arguments {
		_, _ = w.requests.Write(argument.Bytes())
	}
}

func (w *worker) receive() (answer message, arrays []tensor.Array, err error) {
	line, err := w.answers.ReadBytes('\n')
	if err != nil {
		return answer, nil, err
	}
	// A start-up script may print before the worker takes over its output.
	if json.Unmarshal(line, &answer, jsontext.AllowInvalidUTF8(true)) != nil {
		return w.receive()
	}
	arrays, err = tensor.Read(w.answers, answer.Arrays)
	return answer, arrays, err
}

func (w *worker) kill() { _ = w.command.Process.Kill() }

func (w *worker) wait() process.Exit {
	if !w.hasEnded {
		w.hasEnded = true
		_ = w.command.Wait() // ProcessState says how
	}
	return process.ExitOf(w.command.ProcessState)
}

func (w *worker) end() {
	w.kill()
	w.wait()
}

// tail keeps the end of what a worker prints.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(text []byte) (int, error) {
	const most = 1 << 20
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, text...)
	t.text = t.text[max(len(t.text)-most, 0):]
	return len(text), nil
}

func (t *tail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.text)
	t.text = nil
	return text
}
