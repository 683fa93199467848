package dump

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"xladump/internal/filename"
)

// MaxFileSize is the largest file that is read, after unpacking.
const MaxFileSize = 2 << 30

// ErrTooLarge is the error for a file past MaxFileSize.
var ErrTooLarge = errors.New("larger than 2.0 GiB, the limit for one file; dump without large constants or metadata, or dump a smaller program")

// File is one file of a dump.
type File struct {
	filename.Name
	Base string

	// Twin is the same snapshot as a proto, where the dump has both forms. It holds the constants that text hides.
	Twin *File

	folder   *folder
	embedded bool // in a profile
	idle     bool // a profile embeds it, but it did not run
}

// folder is one directory of a file system: the disk, an archive or a capture.
type folder struct {
	fsys fs.FS
	dir  string // with slashes; "" for the root
	disk string // where the root is, if other programs can open it

	unpackedSizes sync.Map // by base name, as measuring one means unpacking it
}

// diskFS is [os.DirFS], except that it also opens names that are not UTF-8.
type diskFS string

func (d diskFS) Open(name string) (fs.File, error) { return os.Open(filepath.Join(string(d), name)) }
func (d diskFS) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(filepath.Join(string(d), name))
}

func diskFolder(root, dir string) *folder { return &folder{fsys: diskFS(root), dir: dir, disk: root} }

// NewFile returns a file that belongs to no dump.
func NewFile(name string) *File {
	return &File{Base: filepath.Base(name), folder: diskFolder(filepath.Dir(name), "")}
}

// Path returns the file's path within the dump.
func (f *File) Path() string { return path.Join(f.folder.dir, f.Base) }

// Location returns a path that other programs can open, or "" for a file in an archive or a capture.
func (f *File) Location() string {
	if f.folder.disk == "" {
		return ""
	}
	return filepath.Join(f.folder.disk, f.Path())
}

// Modified returns when the file was written, or the zero time if that is not recorded.
func (f *File) Modified() time.Time {
	info, err := fs.Stat(f.folder.fsys, f.Path())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Size returns the file's size, unpacked if its name says that it is compressed.
// It refuses a file past MaxFileSize.
func (f *File) Size() (int64, error) {
	info, err := fs.Stat(f.folder.fsys, f.Path())
	switch {
	case err != nil:
		return 0, cause(err)
	case !info.Mode().IsRegular():
		return 0, errors.New("not a regular file")
	case info.Size() > MaxFileSize:
		return info.Size(), ErrTooLarge
	case isNamedCompressed(f.Base):
		return f.measure()
	}
	return info.Size(), nil
}

// measure reads the file without keeping it, so that one past the limit is refused in bounded memory.
func (f *File) measure() (int64, error) {
	if size, ok := f.folder.unpackedSizes.Load(f.Base); ok {
		return size.(int64), nil
	}
	r, err := f.open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	size, err := io.Copy(io.Discard, r)
	if err == nil {
		f.folder.unpackedSizes.Store(f.Base, size)
	}
	return size, err
}

// OpenBytes returns the file's bytes, unpacked.
func (f *File) OpenBytes() (io.ReadCloser, error) {
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	if r.contents.compressed {
		if _, err := f.measure(); errors.Is(err, ErrTooLarge) {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// Head returns up to the first n bytes of the file's text, or none if it cannot be read.
func (f *File) Head(n int) []byte {
	info, err := fs.Stat(f.folder.fsys, f.Path())
	if err != nil || !info.Mode().IsRegular() {
		return nil // opening a named pipe would wait for a writer
	}
	r, err := f.open()
	if err != nil {
		return nil
	}
	defer r.Close()
	head, _ := io.ReadAll(io.LimitReader(decodeText(bufio.NewReader(r)), int64(n))) // damage is reported when the whole is read
	return head
}

func (f *File) open() (*fileReader, error) {
	raw, err := f.folder.fsys.Open(f.Path())
	if err != nil {
		return nil, cause(err)
	}
	contents, err := decompress(raw)
	if err != nil {
		return nil, errors.Join(cause(err), raw.Close())
	}
	return &fileReader{contents: contents, raw: raw, left: MaxFileSize}, nil
}

// ReadAll returns the file's whole text. An error names the file.
func (f *File) ReadAll() (string, error) {
	text, err := f.readAll()
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.Path(), err)
	}
	return text, nil
}

func (f *File) readAll() (string, error) {
	size, err := f.Size()
	if err != nil {
		return "", err
	}
	r, err := f.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	var text strings.Builder
	text.Grow(int(size))
	_, err = io.CopyBuffer(&text, r, make([]byte, min(size+1, 128<<10)))
	return text.String(), err
}

// fileReader holds a file to MaxFileSize.
type fileReader struct {
	contents unpacked
	raw      io.Closer
	left     int64
}

func (f *fileReader) Read(p []byte) (int, error) {
	n, err := f.contents.Read(p)
	f.left -= int64(n)
	switch {
	case f.left < 0:
		return n, ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		// io.ReadFull returns that error for a short last block, so a caller could take it for the end.
		return n, errors.New("truncated: the compressed data ends early")
	}
	return n, cause(err)
}

func (f *fileReader) Close() error {
	_ = f.contents.Close() // it only repeats the error of the last Read
	return f.raw.Close()
}

// cause drops the path from a file system error, since callers name the file themselves.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
