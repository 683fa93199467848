package replay

import (
	"regexp"
	"slices"
	"strings"

	"xladump/internal/experiment/process"
	"xladump/internal/format/passlog"
)

// Stage is what XLA was doing.
type Stage string

// The stages of a replay.
const (
	Compiling Stage = "compiling"
	Running   Stage = "running"
)

// Manner says how a replay failed.
type Manner uint8

// The manners.
const (
	Raised Manner = iota // XLA returned an error
	Died
	Hung
)

// Failure is a replay that gave no results.
type Failure struct {
	Stage   Stage
	Manner  Manner
	Exit    process.Exit // of a worker that died
	Message string       // XLA's own, if it left one
	File    string       // of XLA's source, in which it aborted
}

func death(stage Stage, exit process.Exit, output string) *Failure {
	failure := &Failure{Stage: stage, Manner: Died, Exit: exit}
	logged, _ := passlog.Failures(strings.NewReader(output))
	for _, f := range logged {
		if f.Way == passlog.Aborted {
			failure.Message = f.Headline()
			failure.File = f.File
		}
	}
	return failure
}

// String says what happened, in a line.
func (f *Failure) String() string {
	const most = 400
	message, _, _ := strings.Cut(strings.TrimSpace(f.Message), "\n")
	if runes := []rune(message); len(runes) > most {
		message = string(runes[:most]) + "…"
	}
	if message != "" {
		message = ": " + message
	}
	switch f.Manner {
	case Hung:
		return "XLA did not finish " + string(f.Stage)
	case Died:
		return "the process " + f.Exit.String() + " while " + string(f.Stage) + message
	default:
		return "XLA failed while " + string(f.Stage) + message
	}
}

// IsLike reports whether two failures are the same one, though the names and shapes in their messages may differ.
func (f *Failure) IsLike(other *Failure) bool {
	return other != nil && f.Stage == other.Stage && f.Manner == other.Manner && f.Exit.Signal == other.Exit.Signal &&
		f.File == other.File && slices.Equal(gist(f.Message), gist(other.Message))
}

// gist returns the places in XLA's source that a message's first line names, and its first plain words.
func gist(message string) []string {
	const most = 6
	line, _, _ := strings.Cut(message, "\n")
	parts := regexp.MustCompile(`\w+\.(?:cc|h):\d+`).FindAllString(line, 2)
	prose, _, _ := strings.Cut(line, "%") // from an instruction's name on, it is the program's text
	for word := range strings.FieldsSeq(prose) {
		if len(parts) < most && !strings.ContainsAny(word, "0123456789[]{}") {
			parts = append(parts, word)
		}
	}
	return parts
}
