package dump

// This file splits the output of --xla_dump_to=- into its files. Each stands
// between "*** Begin NAME ***" and "*** End NAME ***".
//
// CI services and job runners put a prefix on every line: a time, a rank, or both.
// The Begin line shows the prefix, and the lines that have it too belong to that
// file. So the files of several ranks can be open at once, with their lines mixed.

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/filename"
	"xladump/internal/hlo"
)

const (
	beginMark = "*** Begin "
	endMark   = "*** End "
)

// isCapture reports whether a text's first bytes have a Begin line, outside any quoted string.
func isCapture(head []byte) bool {
	for line := range bytes.Lines(head) {
		if _, name := marked(line, beginMark); filename.Decode(name).Kind != filename.Other {
			return true
		}
	}
	return false
}

// capturedFile is a file whose End line has not come yet.
type capturedFile struct {
	name    string
	prefix  linePrefix
	extents []extent
}

type capture struct {
	spool *spool
	files archiveFS
	open  []*capturedFile
	runs  map[string]int // how often each path has come
}

func (s *stream) unpackCapture(files archiveFS, text io.Reader, head []byte) error {
	notDump := explainNoCapture(head) // before reading overwrites head
	c := &capture{spool: s.spool, files: files, runs: map[string]int{}}
	err := c.read(bufio.NewReaderSize(text, 1<<20))
	cutShort := len(c.open) > 0
	for len(c.open) > 0 {
		c.finish(c.open[0])
	}
	switch {
	case err != nil && len(files) == 0:
		return unreadable(err)
	case err != nil:
		return s.tolerate(err)
	case len(files) == 0:
		return notDump
	case cutShort:
		s.warnings.Add(diag.Warnf(DamagedArchive, `the capture is truncated: its last file has no "*** End" line, so later files may be missing`).
			WithHint("If the program crashed, its last output was lost: dump to a folder"))
	}
	return nil
}

func explainNoCapture(head []byte) error {
	buried := hlo.Buried(head)
	other := otherForm(head)
	switch {
	case len(head) == 0:
		return diag.Errorf(NoDump, "it is empty. %s", CaptureAdvice)
	case bytes.Contains(head, []byte(" ***\r")) && !bytes.Contains(head, []byte("\n")):
		return errors.New(`its lines end in a carriage return alone; convert it with tr '\r' '\n'`)
	case other != nil:
		return other
	case buried != "":
		return errors.New("not a dump, nor HLO text alone: " + buried)
	case bytes.HasPrefix(head, []byte("H\x00l\x00o\x00")), bytes.HasPrefix(head, []byte("\x00H\x00l\x00o")):
		return errors.New("it is UTF-16 with no byte-order mark; save it as UTF-8")
	}
	return diag.Errorf(NoDump, `not a dump: it is no archive, no HLO text or proto, and has no "*** Begin" line of --xla_dump_to=-. %s`, CaptureAdvice)
}

func (c *capture) read(lines *bufio.Reader) error {
	var owner *capturedFile // of the line, which may come in several pieces
	for startsLine := true; ; {
		piece, err := lines.ReadSlice('\n')
		if bytes.HasSuffix(piece, []byte("\r\n")) {
			piece = append(piece[:len(piece)-2], '\n')
		}
		if startsLine {
			owner, piece = c.route(piece)
		}
		if owner != nil {
			if err := c.append(owner, piece); err != nil {
				return err
			}
		}
		startsLine = !errors.Is(err, bufio.ErrBufferFull)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && startsLine:
			return err
		}
	}
}

// route acts on a Begin or End line. For a line of a file, it returns the file and the line without its prefix.
func (c *capture) route(line []byte) (*capturedFile, []byte) {
	owner, text := c.ownerOf(line)
	before, begins := marked(line, beginMark)
	_, ends := marked(text, endMark)
	switch {
	case begins != "" && (owner == nil || bytes.HasPrefix(text, []byte(beginMark))):
		if owner != nil {
			c.finish(owner)
		}
		c.open = append(c.open, &capturedFile{name: begins, prefix: linePrefix{sample: string(before)}})
	case owner == nil || isLogLine(text):
	case ends == owner.name:
		if last := len(owner.extents) - 1; last >= 0 {
			owner.extents[last].size-- // XLA adds a line end before the mark
		}
		c.finish(owner)
	default:
		return owner, text
	}
	return nil, nil
}

// ownerOf returns the open file that has a line's prefix, if any, and the line without it.
func (c *capture) ownerOf(line []byte) (*capturedFile, []byte) {
	for _, f := range slices.Backward(c.open) {
		if text, ok := f.prefix.cut(line); ok {
			return f, text
		}
	}
	if len(c.open) != 1 || len(c.open[0].extents) > 0 || isLogLine(line) {
		return nil, line
	}
	// Even the file's first line lacks the prefix, so it was not what it seemed.
	f := c.open[0]
	if _, begins := marked(line, beginMark); begins != "" || f.prefix.isAnotherRank(line) {
		return nil, line
	}
	f.prefix = f.prefix.loosenedFor(line)
	text, _ := f.prefix.cut(line)
	return f, text
}

func (c *capture) append(f *capturedFile, text []byte) error {
	last := len(f.extents) - 1
	if last < 0 || f.extents[last].offset+f.extents[last].size != c.spool.size {
		f.extents = append(f.extents, extent{offset: c.spool.size})
		last++
	}
	f.extents[last].size += int64(len(text))
	_, err := c.spool.Write(text)
	return err
}

// finish files a file under its process. A name that comes again there belongs
// to another run, which must not be merged with the first.
func (c *capture) finish(f *capturedFile) {
	c.open = slices.DeleteFunc(c.open, func(other *capturedFile) bool { return other == f })
	process := f.prefix.label()
	name := path.Join(process, f.name)
	c.runs[name]++
	if run := c.runs[name]; run > 1 {
		name = path.Join(process, fmt.Sprint("run", run), f.name)
	}
	c.files[name] = spooled(c.spool, name, f.extents...)
}

// marked splits a line that ends with "MARK NAME ***". Any other line has no name.
func marked(line []byte, mark string) (before []byte, name string) {
	line, ok := bytes.CutSuffix(bytes.TrimRight(line, " \t\r\n"), []byte(" ***"))
	if !ok {
		return nil, ""
	}
	before, after, _ := bytes.Cut(line, []byte(mark))
	if bytes.ContainsRune(after, '\r') {
		return nil, "" // several lines, which end in a carriage return alone
	}
	return before, filename.Spell(string(after))
}

// isLogLine recognises XLA's log, which lands inside a file when both streams are captured.
func isLogLine(line []byte) bool {
	fits := func(pattern string) bool {
		for i := range len(pattern) {
			if i >= len(line) || line[i] != pattern[i] && (pattern[i] != '9' || !isDigit(line[i])) {
				return false
			}
		}
		return true
	}
	return fits("9999-99-99 99:99:99") || fits("I9999 99:99:") || fits("W9999 99:99:") || fits("E9999 99:99:") || fits("F9999 99:99:")
}
