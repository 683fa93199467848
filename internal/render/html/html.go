// Package html writes a report as one file that works offline. The page's
// markup, style and script are the ordinary files in assets/.
package html

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/render/html/page"
	"xladump/internal/session"
	"xladump/internal/support/escape"
)

//go:embed assets/page.html assets/style/*.css assets/script/*.js
var assets embed.FS

// MaxSize is the size that no page passes, so that it can be attached to a bug or an email.
const MaxSize = 25_000_000

// Document is a finished page.
type Document struct {
	Contents []byte
	Modules  int       // that it shows in full
	LeftOut  diag.List // to keep it within MaxSize
}

// Build returns the page of the selected compilations. It sets options.Bytes itself.
func Build(ctx context.Context, s *session.Session, sel *session.Selection, options page.Options) (*Document, error) {
	return buildWithin(ctx, s, sel, options, MaxSize)
}

// buildWithin counts on the data packing as well as programs do. Where it does not, as with
// text that is random, the page is built again with as much less as it was too large.
func buildWithin(ctx context.Context, s *session.Session, sel *session.Selection, options page.Options, limit int) (*Document, error) {
	const packing = 4 // real dumps pack by 5 or more
	// Anything packs into twice its size, so a page that is still too large by then is so for what no budget cuts.
	for options.Bytes = packing * limit; options.Bytes > limit/4; {
		p, err := page.Build(ctx, s, sel, options)
		if err != nil {
			return nil, err
		}
		contents, err := render(p)
		if err != nil {
			return nil, err
		}
		if len(contents) <= limit {
			return &Document{contents, p.Shown, p.LeftOut}, nil
		}
		fitting := float64(limit) / float64(len(contents))
		options.Bytes = int(0.85 * fitting * float64(min(p.Size(), options.Bytes)))
	}
	return nil, diag.Errorf(page.TooLarge, "the names and messages in %s alone take the page past 25 MB", sel.Path)
}

// render returns the page. Besides the title, a dump's text is only ever in its packed data,
// which is base64, and its policy lets no script run but its own and nothing load.
func render(p *page.Page) ([]byte, error) {
	packed, err := p.Pack()
	if err != nil {
		return nil, err
	}
	data, err := page.Encode(packed)
	if err != nil {
		return nil, err
	}
	// The scripts are modules that import by name, so without those lines they are one module.
	script := regexp.MustCompile(`(?m)^import .*\n`).ReplaceAllString(join("assets/script/*.js"), "") + "await start();\n"
	hash := sha256.Sum256([]byte(script))
	// One pass, so that text which looks like a placeholder stays text.
	filled := strings.NewReplacer(
		"{{title}}", html.EscapeString(escape.Text(p.Chapters[p.First].Name)),
		"{{hash}}", base64.StdEncoding.EncodeToString(hash[:]),
		"{{style}}", join("assets/style/*.css"),
		"{{script}}", script,
	)
	head, tail, _ := strings.Cut(join("assets/page.html"), "{{data}}")
	return slices.Concat([]byte(filled.Replace(head)), data, []byte(filled.Replace(tail))), nil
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
