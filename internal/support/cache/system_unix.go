//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func stampOfOpen(file *os.File) (Stamp, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &stat)
	//nolint:unconvert // The device's type differs from one system to the next.
	return Stamp{Device: uint64(stat.Dev), Inode: stat.Ino, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano()}, err
}

// isPrivate reports whether the user owns a file, and nobody else may read or write it.
func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o077 == 0
}

func isWritableByAll(info fs.FileInfo) bool { return info.Mode().Perm()&0o002 != 0 }
