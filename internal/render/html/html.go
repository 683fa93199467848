// Package html writes a report as one file that works offline. The page's
// markup, style and script are the ordinary files in assets/.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"xladump/internal/render/json"
	"xladump/internal/render/text"
	"xladump/internal/report"
)

//go:embed assets
var assets embed.FS

// MaxSize is the size that a page should keep to, so that it can be attached to a bug.
const MaxSize = 24_000_000

// Render returns the page. A dump's text is only ever in its JSON, where < is
// escaped, and its policy lets no script run but its own and nothing load.
func Render(page *report.Page) ([]byte, error) {
	data, err := json.Marshal(page, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	if err != nil {
		return nil, err
	}
	script := join("assets/*.js") + "start();\n"
	hash := sha256.Sum256([]byte(script))
	// One pass, so that text which looks like a placeholder stays text.
	return []byte(strings.NewReplacer(
		"{{title}}", html.EscapeString(text.Safe(page.Modules[page.First].Name)),
		"{{hash}}", base64.StdEncoding.EncodeToString(hash[:]),
		"{{style}}", join("assets/*.css"),
		"{{data}}", string(data),
		"{{script}}", script,
	).Replace(join("assets/page.html"))), nil
}

// join returns the matching assets end to end. Browsers hash a script with Unix line ends.
func join(pattern string) string {
	var b strings.Builder
	names, _ := fs.Glob(assets, pattern) // the patterns are constants, and the files embedded
	for _, name := range names {
		contents, _ := assets.ReadFile(name)
		b.WriteString(strings.ReplaceAll(string(contents), "\r\n", "\n"))
	}
	return b.String()
}
