// Package passlog reads the stderr of a run: the errors that XLA gives, and the
// passes that it logs with TF_CPP_VMODULE=hlo_pass_pipeline=3.
package passlog

import (
	"io"
	"strconv"
	"strings"
	"time"
)

// Kind is what a log line says.
type Kind int

// The kinds of event.
const (
	PipelineBegins Kind = iota // or begins another iteration
	PassBegins
	PassEnds     // with its Duration; logged since about jaxlib 0.7
	PassChanged  // the pass has ended, and reported a change
	Instructions // the Count before the pass that just began
	Iterated     // an iteration of a fixpoint has ended
	Other        // any other line of the pass pipeline, which still tells the time
)

// Event is one line of the log.
type Event struct {
	Kind     Kind
	Line     int
	Time     time.Time // zero if the line has no time
	Thread   string
	Module   string // for PipelineBegins
	Name     string // in its real spelling
	Duration time.Duration
	Count    int
}

// Parse returns the events in a log. It skips all other lines.
func Parse(r io.Reader) ([]Event, error) {
	var events []Event
	lines := newScanner(r)
	for number := 1; lines.Scan(); number++ {
		if e, ok := parseLine(plainText(lines.Bytes())); ok {
			e.Line = number
			events = append(events, e)
		}
	}
	return events, lines.Err()
}

func parseLine(line string) (Event, bool) {
	at := strings.Index(line, "hlo_pass_")
	if at < 0 {
		return Event{}, false
	}
	_, message, ok := strings.Cut(line[at:], "] ")
	message = strings.TrimSpace(message)
	e := Event{Kind: Other}
	e.Time, e.Thread = parsePrefix(line[:at])
	if rest, found := strings.CutPrefix(message, "Running HLO pass pipeline on module "); found {
		e.Kind = PipelineBegins
		e.Module, e.Name, ok = strings.Cut(strings.TrimPrefix(rest, "group "), ": ")
	} else if rest, found := strings.CutPrefix(message, "HLO pass: "); found {
		e.Name, rest, _ = strings.Cut(rest, " time: ")
		_, rest, _ = strings.Cut(rest, "(")
		micros, _, _ := strings.Cut(rest, " us")
		n, err := strconv.ParseUint(micros, 10, 50)
		e.Kind = PassEnds
		e.Duration = time.Duration(n) * time.Microsecond
		ok = err == nil
	} else if name, found := strings.CutPrefix(message, "HLO pass "); found {
		e.Kind = PassBegins
		e.Name = name
	} else if name, found := strings.CutPrefix(message, "Pass caused changes "); found {
		e.Kind = PassChanged
		e.Name = name
	} else if count, found := strings.CutPrefix(message, "Number of instructions: "); found {
		n, err := strconv.ParseUint(count, 10, 31)
		e.Kind = Instructions
		e.Count = int(n)
		ok = err == nil
	} else if name, _, found := strings.Cut(message, " iteration "); found && strings.Contains(message, "changed_this_iteration") {
		e.Kind = Iterated
		e.Name = name
	}
	return e, ok
}

// ThreadOf reports whether a line is one of XLA's own logging, and returns its thread if it names one.
func ThreadOf(line string) (thread string, isLogged bool) {
	prefix, _, _, isLogged := cutLogPrefix(line)
	at, thread := parsePrefix(prefix)
	return thread, isLogged && !at.IsZero()
}

// parsePrefix reads "I1225 04:20:23.756048 4479 " or "2026-12-25 04:20:34.661556: I ", which may end in a thread too,
// after anything that a job runner put before it. A progress bar leaves no space between itself and the day.
func parsePrefix(prefix string) (at time.Time, thread string) {
	fields := strings.Fields(prefix)
	for i := len(fields) - 2; i >= 0; i-- {
		day := fields[i]
		clock := strings.TrimSuffix(fields[i+1], ":")
		if !strings.Contains(clock, ":") {
			continue
		}
		if t, err := time.Parse("2006-01-02 15:04:05", lastBytes(day, len(time.DateOnly))+" "+clock); err == nil {
			if i+3 < len(fields) && strings.Trim(fields[i+3], "0123456789") == "" {
				thread = fields[i+3]
			}
			return t, thread
		}
		if i+2 < len(fields) {
			thread = fields[i+2]
		}
		if t, err := time.Parse("2006 0102 15:04:05", "2000 "+lastBytes(day, len("0102"))+" "+clock); err == nil {
			return t, thread
		}
		// Before absl's logging starts, a line has "I0000 00:00:" and then Unix time.
		if seconds, err := strconv.ParseFloat(strings.TrimPrefix(clock, "00:00:"), 64); err == nil && seconds > 0 && seconds < 1e11 {
			return time.UnixMicro(int64(seconds * 1e6)), thread
		}
	}
	return time.Time{}, ""
}

func lastBytes(text string, n int) string { return text[max(len(text)-n, 0):] }
