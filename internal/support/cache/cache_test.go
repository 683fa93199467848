package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
)

type sample struct {
	Name    string
	Numbers []int32
	Parts   map[int32][]string
}

func aSample() *sample {
	return &sample{Name: "not UTF-8: \xff", Numbers: []int32{0, -1, 1 << 30}, Parts: map[int32][]string{7: {"", "x"}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t *testing.T) *Store { return New(filepath.Join(t.TempDir(), "new", "cache"), 1<<20) }

func (s *Store) pathOf(key Key) string {
	full, _ := fullKey[sample](s, key)
	return filepath.Join(s.folder, subfolder, entryName(full))
}

func (s *Store) names() []string {
	var names []string
	listing, _ := os.ReadDir(filepath.Join(s.folder, subfolder))
	for _, item := range listing {
		names = append(names, item.Name())
	}
	return names
}

func needsModes(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("modes do not say who may use a file")
	}
}

func TestOnlyTheSameKeyTypeAndBuildHit(t *testing.T) {
	s := newStore(t)
	if Get[sample](s, KeyOf("a", 1)) != nil {
		t.Error("an empty store has an entry")
	}
	if _, err := os.Stat(s.folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a miss made the folder: %v", err)
	}
	Put(s, KeyOf("a", 1), aSample())
	if got := Get[sample](New(s.folder, s.limit), KeyOf("a", 1)); !reflect.DeepEqual(got, aSample()) {
		t.Errorf("got %v", got)
	}
	for _, key := range []Key{KeyOf("a", 2), KeyOf("a1"), KeyOf("a", "1"), KeyOf("a", 1, nil)} {
		if Get[sample](s, key) != nil {
			t.Errorf("another key, %x, hits", key)
		}
	}
	type lookalike sample
	if Get[lookalike](s, KeyOf("a", 1)) != nil {
		t.Error("another type hits")
	}
	s.build = func() (Key, bool) { return KeyOf("another build"), true }
	if Get[sample](s, KeyOf("a", 1)) != nil {
		t.Error("another build hits")
	}
	s.build = func() (Key, bool) { return Key{}, false }
	Put(s, KeyOf("b"), aSample())
	if len(s.names()) != 1 {
		t.Errorf("a build that is not known kept an entry: %v", s.names())
	}
}

func TestADamagedEntryIsAMissAndIsReplaced(t *testing.T) {
	s := newStore(t)
	key := KeyOf("a")
	Put(s, key, aSample())
	Put(s, KeyOf("b"), aSample())
	whole := must(os.ReadFile(s.pathOf(key)))
	damaged := map[string][]byte{"another key's": must(os.ReadFile(s.pathOf(KeyOf("b")))), "longer": append(slices.Clone(whole), 0)}
	for k := range whole {
		flipped := slices.Clone(whole)
		flipped[k] ^= 1
		damaged[fmt.Sprint("flipped at ", k)] = flipped
		damaged[fmt.Sprint("cut at ", k)] = whole[:k]
	}
	for name, data := range damaged {
		must(0, os.WriteFile(s.pathOf(key), data, 0o600))
		if got := Get[sample](s, key); got != nil {
			t.Errorf("%s: got %v", name, got)
		}
	}
	Put(s, key, aSample())
	if Get[sample](s, key) == nil {
		t.Error("it was not replaced")
	}
}

func FuzzDecode(f *testing.F) {
	key := KeyOf("a")
	entry := must(encode(key, aSample()))
	f.Add(entry)
	f.Add(must(s2.Decode(nil, entry[checksumSize+len(key):])))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := decode[sample](key, data); got != nil && !reflect.DeepEqual(got, aSample()) {
			t.Errorf("got %v", got)
		}
		// A right checksum lets the bytes through to the decoder, which may refuse them but must not panic.
		decode[sample](key, seal(key, s2.Encode(nil, data)))
	})
}

func TestItIsPrivate(t *testing.T) {
	needsModes(t)
	s := newStore(t)
	key := KeyOf("a")
	Put(s, key, aSample())
	entries := filepath.Dir(s.pathOf(key))
	for path, want := range map[string]fs.FileMode{s.folder: 0o700, entries: 0o700, s.pathOf(key): 0o600} {
		if got := must(os.Stat(path)).Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", path, got, want)
		}
	}
	for path, mode := range map[string]fs.FileMode{s.folder: 0o777, entries: 0o770, s.pathOf(key): 0o666} {
		before := must(os.Stat(path)).Mode()
		must(0, os.Chmod(path, mode))
		if Get[sample](s, key) != nil {
			t.Errorf("%s is trusted with mode %o", path, mode)
		}
		if mode != 0o666 {
			Put(s, KeyOf("b"), aSample())
		}
		must(0, os.Chmod(path, before))
	}
	if len(s.names()) != 1 || Get[sample](s, key) == nil {
		t.Errorf("want the first entry alone, got %v", s.names())
	}
}

func TestAnotherUsersFolderIsNotTrusted(t *testing.T) {
	s := newStore(t)
	Put(s, KeyOf("a"), aSample())
	if err := os.Chown(filepath.Join(s.folder, subfolder), os.Geteuid()+1, -1); err != nil {
		t.Skip("only root can give a folder away")
	}
	if Get[sample](s, KeyOf("a")) != nil {
		t.Error("it hits")
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	s := newStore(t)
	key := KeyOf("a")
	must(0, os.MkdirAll(filepath.Join(s.pathOf(key), "in the way"), 0o700))
	Put(s, key, aSample())
	if Get[sample](s, key) != nil || len(s.names()) != 1 {
		t.Errorf("got %v", s.names())
	}

	file := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(file, []byte("mine"), 0o600))
	s = New(file, 1<<20)
	Put(s, key, aSample())
	s.Trim()
	if Get[sample](s, key) != nil || string(must(os.ReadFile(file))) != "mine" {
		t.Error("a file served as the folder")
	}
}

func TestWritersAtOnceNeverShowHalfAnEntry(t *testing.T) {
	folder := t.TempDir()
	key := KeyOf("a")
	Put(New(folder, 1<<20), key, aSample())
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			s := New(folder, 1<<20)
			for range 50 {
				Put(s, key, aSample())
				s.Trim()
				// Windows refuses to open a file while it is being replaced, which is a miss.
				if got := Get[sample](s, key); !reflect.DeepEqual(got, aSample()) && (got != nil || runtime.GOOS != "windows") {
					t.Errorf("got %v", got)
				}
			}
		})
	}
	all.Wait()
	if names := New(folder, 0).names(); len(names) != 1 {
		t.Errorf("got %v", names)
	}
}

func age(path string, by time.Duration) {
	then := time.Now().Add(-by)
	must(0, os.Chtimes(path, then, then))
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	s := New(t.TempDir(), 3*onDisk(0))
	for k := range 5 {
		Put(s, KeyOf(k), aSample())
		age(s.pathOf(KeyOf(k)), time.Duration(10-k)*time.Hour)
	}
	Get[sample](s, KeyOf(0))
	s.Trim()
	var left []int
	for k := range 5 {
		if Get[sample](s, KeyOf(k)) != nil {
			left = append(left, k)
		}
	}
	if want := []int{0, 3, 4}; !slices.Equal(left, want) {
		t.Errorf("%v are left, want %v", left, want)
	}
}

func TestTrimDeletesOnlyItsOwnFiles(t *testing.T) {
	s := New(t.TempDir(), 1<<20)
	Put(s, KeyOf("a"), aSample())
	entry := s.pathOf(KeyOf("a"))
	abandoned := entry + draftMark + strings.Repeat("A", 26)
	recent := entry + draftMark + strings.Repeat("B", 26)
	theirs := []string{filepath.Join(s.folder, filepath.Base(entry)), filepath.Join(filepath.Dir(entry), "notes.entry"), entry + ".bak"}
	for _, path := range append(theirs, abandoned, recent) {
		must(0, os.WriteFile(path, []byte("text"), 0o600))
		age(path, time.Hour)
	}
	age(recent, time.Second)
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	s.Trim()
	if exists(abandoned) || !exists(recent) || !exists(entry) {
		t.Errorf("want only the abandoned draft gone, got %v", s.names())
	}
	s.limit = 0
	s.Trim()
	if exists(entry) || len(slices.DeleteFunc(theirs, exists)) > 0 {
		t.Errorf("want only the user's files left, got %v", s.names())
	}
}

func TestIsInsideFollowsLinks(t *testing.T) {
	dump := t.TempDir()
	other := t.TempDir()
	must(0, os.Mkdir(filepath.Join(dump, "sub"), 0o700))
	if os.Symlink(filepath.Join(dump, "sub"), filepath.Join(other, "link")) != nil {
		t.Skip("no symbolic links")
	}
	for folder, want := range map[string]bool{
		dump: true, filepath.Join(dump, "not", "yet"): true, filepath.Join(other, "link", "cache"): true,
		other: false, dump + "-cache": false, filepath.Dir(dump): false,
	} {
		if got := New(folder, 0).IsInside(dump); got != want {
			t.Errorf("%s: got %v", folder, got)
		}
	}
}

func TestARecentChangeIsNotSettled(t *testing.T) {
	whole := time.Unix(1e9, 0)
	fine := whole.Add(time.Microsecond)
	for _, c := range []struct {
		changed time.Time
		after   time.Duration
		want    bool
	}{
		{fine, -time.Hour, false}, {fine, 20 * time.Millisecond, false}, {fine, time.Second, true},
		{whole, 2 * time.Second, false}, {whole, time.Minute, true},
	} {
		if got := (Stamp{Changed: c.changed.UnixNano()}).IsSettled(c.changed.Add(c.after)); got != c.want {
			t.Errorf("%v after %v: got %v", c.after, c.changed, got)
		}
	}
}
