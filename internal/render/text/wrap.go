package text

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// unbreakable matches what a user may copy from a message as a whole.
var unbreakable = regexp.MustCompile(strings.Join([]string{
	"`[^`]*`",                       // a command
	`"[^"]*"`,                       // a name, or the value of a variable
	`\B'[^']*'\B`,                   // the same, but not between two apostrophes
	`\b[A-Z_]+=\S*(?: \S+[=>]\S*)+`, // several variables for one command
	`\bos\.environ\[.*`,             // a line of Python
	`\b(?:apt|brew|winget) install \w+`,
	`\bgit grep .*?(?:\. |$)`,
	`\d [KMGT]i?B\b`,
}, "|"))

// Wrap breaks a message between words, so that its lines fit a terminal's width. It never breaks a
// word, a quotation, a command or any of the paths, even if that leaves a line too long. A line that is
// indented or gives a usage is laid out already. With a width of 0, the message stays as it is.
func Wrap(message string, width int, paths []string) string {
	if width <= 0 {
		return message
	}
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, "Usage: ") && strings.TrimLeft(line, " \t") == line {
			lines[i] = wrapLine(line, width, paths)
		}
	}
	return strings.Join(lines, "\n")
}

func wrapLine(line string, width int, paths []string) string {
	const indent = "  "
	var lines []string
	current := ""
	for _, piece := range pieces(line, paths) {
		switch {
		case current == "":
			current = piece
		case utf8.RuneCountInString(current+" "+piece) <= width:
			current += " " + piece
		default:
			lines = append(lines, current)
			current = indent + piece
		}
	}
	return strings.Join(append(lines, current), "\n")
}

// pieces cuts a line at each space where it may be broken.
func pieces(line string, paths []string) []string {
	kept := make([]bool, len(line))
	keep := func(pattern *regexp.Regexp) {
		for _, span := range pattern.FindAllStringIndex(line, -1) {
			for at := span[0]; at < span[1]-1; at++ {
				kept[at] = true
			}
		}
	}
	keep(unbreakable)
	for _, path := range paths {
		keep(regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(path, ""))))
	}
	var cut []string
	from := 0
	for at := range len(line) {
		if line[at] == ' ' && !kept[at] {
			cut = append(cut, line[from:at])
			from = at + 1
		}
	}
	return append(cut, line[from:])
}
