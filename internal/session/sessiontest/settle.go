package sessiontest

import (
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"xladump/internal/support/cache"
)

// Settle waits until the files under a path are old enough for the index to trust their times.
func Settle(t testing.TB, root string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		stamp, _ := cache.StampOf(path) // that of a folder is zero, and long settled
		for !stamp.IsSettled(time.Now()) {
			time.Sleep(10 * time.Millisecond)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
