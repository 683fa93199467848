package hlo

import (
	"fmt"
	"strings"
)

// MaxNesting is the deepest nesting of brackets, and of calls, that is read.
const MaxNesting = 1000

// SyntaxError says why a text is not an HLO module.
type SyntaxError struct {
	Line      int // from 1; 0 when the fault is in no one line
	Cause     string
	Truncated bool // the text ended early, rather than being wrong

	offset int
}

func (e *SyntaxError) Error() string {
	cause := e.Cause
	if e.Truncated {
		cause = "truncated: " + cause
	}
	if e.Line == 0 {
		return cause
	}
	return fmt.Sprintf("%s (line %d)", cause, e.Line)
}

// scanner is a cursor over text. It keeps its first error and then stands at
// the end of the text, so callers need not check after each call.
type scanner struct {
	text string
	pos  int
	err  *SyntaxError
}

// The classes of byte, as bits.
const (
	nameByte = 1 << iota
	structural
	space
	lineEnd
)

// byteClass is a string so that it is constant: index it with a byte.
const byteClass = "" +
	"\x02\x00\x00\x00\x00\x00\x00\x00\x00\x04\x0a\x00\x00\x00\x00\x00" + // NUL, tab, newline
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x04\x00\x02\x01\x01\x00\x00\x00\x02\x02\x00\x00\x02\x01\x01\x02" + // space " # $ ( ) , - . /
	"\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00\x00" + // digits
	"\x00\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01" +
	"\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x02\x00\x02\x00\x01" + // [ ] _
	"\x00\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01" +
	"\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x02\x00\x02\x00\x00" + // { }
	nonASCII + nonASCII + nonASCII + nonASCII + nonASCII + nonASCII + nonASCII + nonASCII

const nonASCII = "\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01"

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = &SyntaxError{Cause: fmt.Sprintf(format, args...), offset: s.pos}
	}
	s.pos = len(s.text)
}

// expected fails, telling text that ends early from text that is wrong.
func (s *scanner) expected(what string) {
	if s.err != nil {
		return
	}
	rest := s.text[s.pos:]
	if strings.Trim(rest, " \t\n\x00") == "" {
		s.fail("the text ends where %s should follow", what)
		s.err.Truncated = true
		return
	}
	found, _, _ := strings.Cut(rest[:min(len(rest), 30)], "\n")
	s.fail("expected %s, found %q", what, found)
}

func (s *scanner) peek() byte {
	if s.pos < len(s.text) {
		return s.text[s.pos]
	}
	return 0
}

func (s *scanner) done() bool { return s.pos >= len(s.text) }

// take consumes c if it comes next on this line.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		if s.skipSpace(); s.peek() != c {
			return false
		}
	}
	s.pos++
	return true
}

// takeKeyword consumes a word and the space after it, unless the word is being defined.
func (s *scanner) takeKeyword(word string) bool {
	rest, ok := strings.CutPrefix(s.text[s.pos:], word)
	if ok = ok && len(rest) > 1 && (rest[0] == ' ' || rest[0] == '\t') && rest[1] != '='; ok {
		s.pos += len(word)
		s.skipSpace()
	}
	return ok
}

// skipSpace skips spaces and comments, but stays on the line.
func (s *scanner) skipSpace() { s.skipAll(space) }

// skipBlank skips spaces, comments and line ends.
func (s *scanner) skipBlank() { s.skipAll(space | lineEnd) }

// skipAll skips comments and bytes of a class. It works on locals, which stay in registers.
func (s *scanner) skipAll(class byte) {
	for {
		text, i := s.text, s.pos
		for i < len(text) && byteClass[text[i]]&class != 0 {
			i++
		}
		if s.pos = i; i == len(text) || text[i] != '/' || !s.skipComment() {
			return
		}
	}
}

func (s *scanner) skipComment() bool {
	rest := s.text[s.pos:]
	switch {
	case strings.HasPrefix(rest, "/*"):
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			s.pos += end + len("/**/")
		} else {
			s.pos = len(s.text)
			s.expected("the end of a comment")
		}
	case strings.HasPrefix(rest, "//"):
		s.skipLine()
	default:
		return false
	}
	return true
}

// skipLine moves to the line's end.
func (s *scanner) skipLine() {
	if end := strings.IndexByte(s.text[s.pos:], '\n'); end >= 0 {
		s.pos += end
	} else {
		s.pos = len(s.text)
	}
}

// word consumes a run of name characters, which may be empty.
func (s *scanner) word() string {
	text, start := s.text, s.pos
	i := start
	for i < len(text) && byteClass[text[i]]&nameByte != 0 {
		i++
	}
	s.pos = i
	return text[start:i]
}

// name consumes a name, with or without its %.
func (s *scanner) name(what string) string {
	if s.peek() == '%' {
		s.pos++
	}
	name := s.word()
	if name == "" {
		s.expected(what)
	}
	return name
}

// skipString skips a quoted string, starting at its quote.
func (s *scanner) skipString() {
	for i := s.pos + 1; ; i++ {
		next := strings.IndexByte(s.text[i:], '"')
		if next < 0 {
			s.pos = len(s.text)
			s.expected("the end of a string")
			return
		}
		i += next
		backslashes := 0
		for s.text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			s.pos = i + 1
			return
		}
	}
}

// skipValue moves to the first comma, line end or closing bracket that lies
// outside all brackets and strings.
func (s *scanner) skipValue() { s.skipNested(false) }

// skipGroup skips one bracketed group, starting at its opening bracket.
func (s *scanner) skipGroup() { s.skipNested(true) }

func (s *scanner) skipNested(oneGroup bool) {
	text, depth := s.text, 0
	for i := s.pos; i < len(text); i++ {
		if byteClass[text[i]]&structural == 0 {
			continue
		}
		s.pos = i
		switch text[i] {
		case '(', '[', '{':
			if depth++; depth > MaxNesting {
				s.fail("brackets nest more than %d deep, which is past the limit", MaxNesting)
				return
			}
		case ')', ']', '}':
			if depth == 0 {
				return
			}
			if depth--; depth == 0 && oneGroup {
				s.pos++
				return
			}
		case ',', '\n':
			if depth == 0 {
				return
			}
		case '"':
			s.skipString()
			i = s.pos - 1
		case '/':
			if depth == 0 && strings.HasPrefix(text[i:], "//") {
				return
			}
		case 0:
			s.expected("text")
			return
		}
	}
	if s.pos = len(text); depth > 0 {
		s.expected("a closing bracket")
	}
}

// attr consumes key=value. A part with no key is a value with the empty key.
func (s *scanner) attr() Attr {
	s.skipBlank()
	start := s.pos
	key := s.word()
	if s.peek() == '=' {
		s.pos++
		start = s.pos
	} else {
		key = ""
	}
	s.skipValue()
	end := s.pos
	for end > start && (s.text[end-1] == ' ' || s.text[end-1] == '\t') {
		end--
	}
	return Attr{key, s.text[start:end]}
}
