package cache

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// Key names an entry. It must cover all that the value was worked out from.
type Key [16]byte

// KeyOf hashes plain values: numbers, strings, and structs and slices of them, but no pointers.
func KeyOf(parts ...any) Key {
	return xxh3.HashString128(fmt.Sprintf("%#v", parts)).Bytes()
}

//nolint:gochecknoglobals // Both are facts about the process, and never change.
var (
	started   = time.Now()
	thisBuild = sync.OnceValues(hashExecutable)
)

// hashExecutable identifies the build by its bytes, as two development builds have the same version.
func hashExecutable() (Key, bool) {
	file, ok := openExecutable()
	if !ok {
		return Key{}, false
	}
	defer file.Close()
	hash := xxh3.New()
	_, err := io.Copy(hash, file)
	return hash.Sum128().Bytes(), err == nil
}

// openExecutable opens the program that is running, and not one that has since been installed in its place.
func openExecutable() (*os.File, bool) {
	if file, err := os.Open("/proc/self/exe"); err == nil {
		return file, true
	}
	path, err := os.Executable()
	if err != nil {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	if stamp, err := StampOf(path); err != nil || !stamp.IsSettled(started) {
		_ = file.Close()
		return nil, false
	}
	return file, true
}
