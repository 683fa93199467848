package cli

import (
	"path"
	"path/filepath"
	"strings"
)

// stepAndPath tells a step or a pass from a dump's path, in either order. With a path alone, the step is "".
func (c *call) stepAndPath() (step, dump string) {
	first := c.arg(0)
	second := c.arg(1)
	if c.isDumpPath(first) && !exists(second) && !isSpelledAsPath(second) {
		return second, first
	}
	return first, second
}

// isDumpPath reports whether a word that could be a step is meant as a path. A folder
// that happens to be called "fusion" or "result" does not hide the step of that name.
func (c *call) isDumpPath(word string) bool {
	return isSpelledAsPath(word) || exists(word) && !c.isStepWord(word)
}

// isSpelledAsPath reports whether a word has a form that pipeline/pass cannot have.
func isSpelledAsPath(word string) bool {
	slashed := filepath.ToSlash(word)
	return filepath.IsAbs(word) || strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") || strings.HasSuffix(slashed, "/")
}

// isStepWord reports whether a word names a step without the help of any dump.
func (c *call) isStepWord(word string) bool {
	if word == "input" || word == "result" || word != "" && strings.Trim(word, "0123456789") == "" {
		return true
	}
	_, unknownPass := c.session.Catalogue.Where(path.Base(word))
	pipeline, _, _ := strings.Cut(word, "/")
	_, unknownPipeline := c.session.Catalogue.Where(pipeline)
	return unknownPass == nil && unknownPipeline == nil
}
