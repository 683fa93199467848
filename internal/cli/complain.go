package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"xladump/internal/render/text"
	"xladump/internal/support/escape"
)

// complain prints an error or a warning. Only a terminal gets it wrapped, since a script searches one line.
// The arguments tell which words belong together as a path, even one that does not exist.
func complain(stderr io.Writer, message string, args []string) {
	message = "xladump: " + escape.Text(message)
	if width := terminalWidth(stderr); width > 0 {
		message = text.Wrap(message, width, append(pathsWithSpaces(message, args), args...))
	}
	fmt.Fprintln(stderr, message)
}

// pathsWithSpaces returns the runs of several words in a message that name an existing file or folder.
// A message may give a path from the dump's folder, so that is tried too.
func pathsWithSpaces(message string, folders []string) []string {
	const mostWords = 8
	var paths []string
	words := strings.Split(message, " ")
	for from := range words {
		for to := from + 2; to <= min(from+mostWords, len(words)); to++ {
			path := strings.TrimRight(strings.TrimLeft(strings.Join(words[from:to], " "), "("), "),.:;")
			isInside := func(folder string) bool { return exists(filepath.Join(folder, path)) }
			if exists(path) || slices.ContainsFunc(folders, isInside) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
