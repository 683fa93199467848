package cache

import (
	"errors"
	"os"
	"time"
)

// Stamp stands for a file's contents in a key, without reading them.
type Stamp struct {
	Device, Inode uint64
	Size          int64
	// Modified and Changed are in nanoseconds. A program can put the first back, as cp -p does, but only the system sets the second.
	Modified, Changed int64
}

var errNotRegular = errors.New("not a regular file")

// StampOf returns the stamp of the file that a path leads to. It opens the
// file, because only that makes an NFS client ask the server for its times again.
func StampOf(path string) (Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return Stamp{}, errNotRegular // opening a named pipe would wait for a writer
	}
	file, err := os.Open(path)
	if err != nil {
		return Stamp{}, err
	}
	defer file.Close()
	return stampOfOpen(file)
}

// IsSettled reports whether any write from some moment on is sure to give the file another stamp.
// File times come from a clock that ticks, and a second write within the same tick leaves them as they are.
func (s Stamp) IsSettled(since time.Time) bool {
	// Fine clocks tick every 16 ms at the slowest, and that of FAT every 2 s. The rest allows for a file server's clock.
	margin := 100 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		margin = 5 * time.Second
	}
	return time.Unix(0, s.Changed).Add(margin).Before(since)
}
