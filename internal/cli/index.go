package cli

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"xladump/internal/session"
	"xladump/internal/support/cache"
	"xladump/internal/support/quantity"
)

const (
	cacheVariable    = "XLADUMP_CACHE"
	cacheMinVariable = "XLADUMP_CACHE_MIN"
	// defaultCacheMin takes a few hundredths of a second to read, so less is not worth keeping.
	defaultCacheMin = 32 << 20
	cacheLimit      = 512 << 20
)

// indexOptions returns the index that a command may use.
func (g *globals) indexOptions(command *cobra.Command) (session.IndexOptions, error) {
	// A gate rests on the files alone, and a command that runs the user's program reads dumps that it has just made.
	withoutIndex := []string{"check", "try", "bisect", "reduce", "capture"}
	folder := g.cacheFolder()
	if folder == "" || slices.Contains(withoutIndex, command.Name()) {
		return session.IndexOptions{}, nil
	}
	options := session.IndexOptions{Store: cache.New(folder, cacheLimit), MinBytes: defaultCacheMin}
	if value := g.Getenv(cacheMinVariable); value != "" {
		size, ok := quantity.Size(value)
		if !ok || size > 1<<62 {
			return session.IndexOptions{}, fmt.Errorf("$%s is %q; give a size such as 4MiB, or unset it", cacheMinVariable, value)
		}
		options.MinBytes = int64(size)
	}
	return options, nil
}

// cacheFolder returns "" if there is to be no index, or there is no place for one.
// It follows [os.UserCacheDir], which cannot be given the command's own environment.
func (g *globals) cacheFolder() string {
	switch folder := g.Getenv(cacheVariable); folder {
	case "off":
		return ""
	case "":
	default:
		return folder
	}
	var folder string
	switch {
	case runtime.GOOS == "windows":
		folder = g.Getenv("LocalAppData")
	case runtime.GOOS == "darwin":
		folder = filepath.Join(g.Getenv("HOME"), "Library", "Caches")
	case filepath.IsAbs(g.Getenv("XDG_CACHE_HOME")):
		folder = g.Getenv("XDG_CACHE_HOME")
	default:
		folder = filepath.Join(g.Getenv("HOME"), ".cache")
	}
	if !filepath.IsAbs(folder) {
		return ""
	}
	return filepath.Join(folder, "xladump")
}
