package cache

import (
	"encoding/hex"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	entryEnding = ".entry"
	draftMark   = ".draft-"
	// draftLife is far longer than a write takes. An older draft is that of a process which was killed.
	draftLife = 10 * time.Minute
)

// ownName fits entries and their drafts. Nothing with another name is ever deleted.
var ownName = regexp.MustCompile(`^[0-9a-f]{32}\.entry(\.draft-[A-Z2-7]{26,})?$`)

func entryName(key Key) string { return hex.EncodeToString(key[:]) + entryEnding }

// Trim deletes abandoned drafts, and the least recently used entries until the rest fit the limit.
func (s *Store) Trim() {
	root := s.open()
	if root == nil {
		return
	}
	defer root.Close()
	files := ownFiles(root.FS())
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		isAbandoned := strings.Contains(file.Name(), draftMark) && time.Since(file.ModTime()) > draftLife
		if !isAbandoned {
			total += onDisk(file.Size())
		}
		if isAbandoned || total > s.limit {
			_ = root.Remove(file.Name()) // another process may have been quicker
		}
	}
}

func ownFiles(folder fs.FS) []fs.FileInfo {
	listing, _ := fs.ReadDir(folder, ".") // as much as could be listed
	var files []fs.FileInfo
	for _, item := range listing {
		if !item.Type().IsRegular() || !ownName.MatchString(item.Name()) {
			continue
		}
		if info, err := item.Info(); err == nil {
			files = append(files, info)
		}
	}
	return files
}

// onDisk rounds a size up to whole blocks, which also bounds the number of small entries.
func onDisk(size int64) int64 {
	const block = 4096
	return (size/block + 1) * block
}
