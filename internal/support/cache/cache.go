// Package cache keeps typed values on disk from one run of the program to the next.
//
// It only ever saves time. Whatever goes wrong, from a full disk to a damaged entry,
// is a miss or a value that is not kept, so nothing here returns an error. Any number of
// processes may share a folder, and it may be deleted at any moment.
package cache

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"time"
)

// subfolder holds the entries, so that they never lie among the user's own files.
const subfolder = "xladump-index"

// Store is a folder of entries. It is safe for concurrent use, and touches the disk only when asked for an entry.
type Store struct {
	folder string
	limit  int64
	build  func() (Key, bool)
}

// New returns the store in a folder, which need not exist. It holds at most limit bytes.
func New(folder string, limit int64) *Store {
	return &Store{folder: folder, limit: limit, build: thisBuild}
}

// IsInside reports whether the store lies in a folder or below it, wherever links lead.
func (s *Store) IsInside(folder string) bool {
	outer, err := os.Stat(folder)
	if err != nil {
		return false
	}
	path, err := filepath.Abs(filepath.Join(s.folder, subfolder))
	if err != nil {
		return true
	}
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
}

// Get returns the value that this very build has put under a key, or nil.
func Get[T any](s *Store, key Key) *T {
	key, ok := fullKey[T](s, key)
	if !ok {
		return nil
	}
	data := s.read(entryName(key))
	return decode[T](key, data)
}

// Put keeps a value under a key, if it can. Call [Store.Trim] after the last one.
func Put[T any](s *Store, key Key, value *T) {
	key, ok := fullKey[T](s, key)
	if !ok {
		return
	}
	data, err := encode(key, value)
	if err == nil && int64(len(data)) <= s.limit {
		s.write(entryName(key), data)
	}
}

// fullKey adds the build and the type, so that no value is read by other code than wrote it.
func fullKey[T any](s *Store, key Key) (Key, bool) {
	build, ok := s.build()
	return KeyOf(build, (*T)(nil), key), ok
}

// open returns the entries' folder, or nil unless it is the user's alone. What is checked
// is the folder that was opened, so it cannot be swapped for another afterwards.
func (s *Store) open() *os.Root {
	if s.isOpenToAll() {
		return nil
	}
	root, err := os.OpenRoot(filepath.Join(s.folder, subfolder))
	if err != nil {
		return nil
	}
	if info, err := root.Stat("."); err != nil || !isPrivate(info) {
		_ = root.Close()
		return nil
	}
	return root
}

func (s *Store) isOpenToAll() bool {
	info, err := os.Stat(s.folder)
	return err == nil && isWritableByAll(info)
}

func (s *Store) read(name string) []byte {
	root := s.open()
	if root == nil {
		return nil
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || !isPrivate(info) || info.Size() > s.limit {
		return nil
	}
	file, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	// The time marks it as used, for Trim. On a read-only disk it is a hit all the same.
	now := time.Now()
	_ = root.Chtimes(name, now, now)
	return data
}

// write renames a whole draft into place. It does not wait for the
// disk, since the checksum catches an entry that a power cut has torn.
func (s *Store) write(name string, data []byte) {
	if s.isOpenToAll() || os.MkdirAll(filepath.Join(s.folder, subfolder), 0o700) != nil {
		return
	}
	root := s.open()
	if root == nil {
		return
	}
	defer root.Close()
	draft := name + draftMark + rand.Text()
	if root.WriteFile(draft, data, 0o600) != nil || root.Rename(draft, name) != nil {
		_ = root.Remove(draft) // if even that fails, Trim tries again later
	}
}
