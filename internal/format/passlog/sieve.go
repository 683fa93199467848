package passlog

// This file picks XLA's own words out of a program's stderr, which may hold anything, secrets too.
// A line is kept only if its form shows it to be XLA's.

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// ownPrefix begins a line of C++, in absl's form or in TensorFlow's.
	ownPrefix = regexp.MustCompile(`(?:[IWEF]\d{4} [\d:.]+ +\d+|\d{4}-\d\d-\d\d [\d:.]+: [IWEF](?: +\d+)?) \S+\.(?:cc|h):\d+\]`)
	// ownDetail is a further line of an error: HLO, a remark of MLIR's or of ptxas, or a native stack.
	ownDetail = regexp.MustCompile(`^\s*(?:(?:ROOT |ENTRY )?%[\w.-]+ [=(]|(?:ROOT )?[\w.-]+ = \(*[a-z]\w*\[[\d,]*\][{ ,]|HloModule |\}$|` +
		`\*\*\* (?:Check failure|Begin stack|End stack)|@ +0x[0-9a-f]+ |(?:<unknown>:\d+|loc\(.*\)): (?:error|note): |ptxas )`)
	exceptionName = regexp.MustCompile(`[\w.]*Error: `)
)

const tracebackBegins = "Traceback (most recent call last):\n"

// Sieve keeps XLA's lines and its errors. Of a traceback it keeps only what tells compiling from running.
type Sieve struct {
	failure   *Failure // whose message may go on
	announced bool     // its last line ended in a colon, so the next belongs to it
	nests     bool     // it quotes a callback's traceback, whose last line is the reason
	dying     bool
	timed     bool   // the last line said how long an operation took
	folding   bool   // the last line was about a slow constant fold, whose instruction follows
	frame     string // the innermost that tells, of the current traceback
}

// Keep takes the next line, without its end. It returns the lines to keep, each with its end, or "".
func (s *Sieve) Keep(raw []byte) string {
	const slowFold = "Constant folding an instruction is taking"
	line := plainText(raw)
	if strings.TrimSpace(line) == "" {
		return ""
	}
	isOfFold := s.timed && strings.HasPrefix(line, slowFold) || s.folding && ownDetail.MatchString(line)
	s.timed = strings.Contains(line, "] The operation took")
	s.folding = strings.Contains(line, slowFold)
	if isOfFold {
		return line + "\n"
	}
	if at := ownPrefix.FindStringIndex(line); at != nil {
		line = line[at[0]:]
		f, isFatal := parseFailure(line)
		s.failure = nil
		if isFatal {
			s.begin(f, line)
		}
		return line + "\n"
	}
	f, begins := parseFailure(line)
	switch {
	case begins && f.File == "":
		return s.begin(f, line)
	case strings.Contains(line, "Traceback (most"):
		s.frame = ""
		s.dying = false
	case s.dying && ownDetail.MatchString(line):
		return line + "\n"
	case s.dying && bareFrame(line) != "":
		return bareFrame(line)
	default:
		s.frame = cmp.Or(bareFrame(line), s.frame)
	}
	return s.continuation(line)
}

// begin returns the first line of a failure, without what the program put around it.
func (s *Sieve) begin(f Failure, line string) string {
	frame := s.frame
	s.frame = ""
	s.failure = &f
	s.dying = f.IsFatal()
	s.nests = strings.Contains(line, "Traceback (most")
	s.announced = !s.nests && announces(line)
	switch f.Way {
	case Raised:
		first := exceptionName.FindString(line) + f.Message + "\n"
		return tracebackBegins + frame + first
	case Killed:
		s.failure = nil
		return withoutCommand(f.Message) + "\n"
	default:
		return f.Message + "\n"
	}
}

// continuation returns what a line adds to the open failure.
func (s *Sieve) continuation(line string) string {
	if s.failure == nil {
		return ""
	}
	// Past its first lines a message only looks for its end, so this one does not grow.
	goesOn := s.failure.extend(line, s.failure.Line+maxMessageLines)
	pass := s.failure.After
	if !goesOn {
		s.failure = nil
	}
	switch {
	case pass != "":
		return "Failed after " + pass + "\n"
	case !goesOn:
		return "--------------------\n" // which shows that the message is whole
	case s.nests && !strings.HasPrefix(line, " "):
		s.nests = false
		return line + "\n"
	case s.announced || ownDetail.MatchString(line):
		s.announced = announces(line)
		return line + "\n"
	}
	return ""
}

func announces(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), ":") }

// bareFrame returns a line that tells the same as a line of a stack, with no path or code of the program's, or "".
func bareFrame(line string) string {
	activity := activityOfFrame(line)
	if activity == Untold {
		return ""
	}
	if found := pythonFrame.FindStringSubmatch(line); found != nil {
		return `  File "…", line 0, in ` + found[1] + "\n"
	}
	if activity == Compiling {
		return "    ….compile()\n"
	}
	return "    ….execute_sharded(…)\n"
}

// withoutCommand drops the command line that a shell quotes after the name of a signal.
func withoutCommand(message string) string {
	for _, sign := range []string{"Segmentation fault", "Aborted (core dumped)", "Bus error", "Illegal instruction"} {
		if strings.HasPrefix(message, sign) {
			return sign
		}
	}
	return message
}
