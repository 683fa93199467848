package dump

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"xladump/internal/filename"
)

// MaxFileSize is the largest file that is read, after unpacking.
const MaxFileSize = 2 << 30

var errTooLarge = fmt.Errorf("larger than %s, the limit for one file", humanize.IBytes(MaxFileSize))

// File is one file of a dump.
type File struct {
	filename.Name
	Base string

	folder *folder
}

// folder is one directory of a store.
type folder struct {
	store
	dir string // relative to the store, with slashes; "" for its root
}

// store is where a dump's bytes are: a directory tree, or the contents of an archive.
type store interface {
	open(name string) (io.ReadCloser, error)
	stat(name string) (size int64, modified time.Time, err error)
	// location returns a path that other programs can open, or "".
	location(name string) string
}

// NewFile returns a file that belongs to no dump.
func NewFile(name string) *File {
	return &File{Base: filepath.Base(name), folder: &folder{store: directory(filepath.Dir(name))}}
}

// Path returns the file's path within the dump.
func (f *File) Path() string { return path.Join(f.folder.dir, f.Base) }

// Location returns a path that other programs can open, or "" for a file in an archive or a capture.
func (f *File) Location() string { return f.folder.location(f.Path()) }

// Modified returns when the file was written, or the zero time if that is not recorded.
func (f *File) Modified() time.Time {
	_, modified, _ := f.folder.stat(f.Path())
	return modified
}

// Size returns the file's size once unpacked. It refuses a file past MaxFileSize.
func (f *File) Size() (int64, error) {
	size, _, err := f.folder.stat(f.Path())
	if err == nil && f.Format == filename.Text && (strings.HasSuffix(f.Base, ".gz") || strings.HasSuffix(f.Base, ".zst")) {
		var r io.ReadCloser
		if r, err = f.Open(); err == nil {
			size, err = io.Copy(io.Discard, r)
			err = errors.Join(err, r.Close())
		}
	}
	if err == nil && size > MaxFileSize {
		err = errTooLarge
	}
	return size, cause(err)
}

// Open returns the file's text as UTF-8, unpacked and without a byte-order mark.
func (f *File) Open() (io.ReadCloser, error) {
	raw, err := f.folder.open(f.Path())
	if err != nil {
		return nil, cause(err)
	}
	r, release, err := Decode(raw)
	if err != nil {
		return nil, errors.Join(cause(err), raw.Close())
	}
	return &fileReader{r: r, left: MaxFileSize, raw: raw, release: release}, nil
}

// ReadAll returns the file's whole text. An error names the file.
func (f *File) ReadAll() (string, error) {
	var text strings.Builder
	size, err := f.Size()
	if err == nil {
		var r io.ReadCloser
		if r, err = f.Open(); err == nil {
			text.Grow(int(size))
			_, err = io.Copy(&text, r)
			err = errors.Join(err, r.Close())
		}
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.Path(), err)
	}
	return text.String(), nil
}

type fileReader struct {
	r       io.Reader
	left    int64
	raw     io.Closer
	release func()
}

func (f *fileReader) Read(p []byte) (int, error) {
	n, err := f.r.Read(p)
	if f.left -= int64(n); f.left < 0 {
		return n, errTooLarge
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		// Under its own name, a caller could take this for the end of the text.
		return n, errors.New("truncated: the compressed data ends early")
	}
	return n, cause(err)
}

func (f *fileReader) Close() error {
	f.release()
	return f.raw.Close()
}

// cause drops the path from a file system error, since callers name the file themselves.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Decode undoes compression and text encodings, which it tells by content.
// Call release when done with the reader.
func Decode(raw io.Reader) (r io.Reader, release func(), err error) {
	r, release, err = decompress(raw)
	if err != nil {
		return nil, nil, err
	}
	return decodeText(r), release, nil
}

// peek returns the first bytes of r, and a reader that still has them.
func peek(r io.Reader, n int) ([]byte, *bufio.Reader) {
	buffered := bufio.NewReaderSize(r, n)
	head, _ := buffered.Peek(n) // a short read is fine, and an error comes again
	return head, buffered
}

func decompress(raw io.Reader) (r io.Reader, release func(), err error) {
	head, r := peek(raw, 16)
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		if r, err = gzip.NewReader(bufio.NewReaderSize(r, 64<<10)); err != nil {
			return nil, nil, fmt.Errorf("damaged gzip data: %w", err)
		}
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<28))
		if err != nil {
			return nil, nil, fmt.Errorf("damaged zstd data: %w", err)
		}
		return decoder, decoder.Close, nil
	case bytes.HasPrefix(head, []byte("BZh")):
		r = bzip2.NewReader(r)
	case bytes.HasPrefix(head, []byte("\xfd7zXZ")):
		return nil, nil, errors.New("compressed with xz, which is not read: unpack it with `xz -d`")
	}
	return r, func() {}, nil
}

func decodeText(raw io.Reader) io.Reader {
	head, r := peek(raw, 16)
	order := unicode.LittleEndian
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		_, _ = r.Discard(3)
		return r
	case bytes.HasPrefix(head, []byte("\xff\xfe")), len(head) > 3 && head[0] != 0 && head[1] == 0 && head[3] == 0:
	case bytes.HasPrefix(head, []byte("\xfe\xff")), len(head) > 3 && head[0] == 0 && head[1] != 0 && head[2] == 0:
		order = unicode.BigEndian
	default:
		return r
	}
	return transform.NewReader(r, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}

// directory is a store on disk.
type directory string

func (d directory) location(name string) string {
	return filepath.Join(string(d), filepath.FromSlash(name))
}

func (d directory) open(name string) (io.ReadCloser, error) { return os.Open(d.location(name)) }

func (d directory) stat(name string) (int64, time.Time, error) {
	info, err := os.Stat(d.location(name))
	if err != nil {
		return 0, time.Time{}, err
	}
	if !info.Mode().IsRegular() {
		return 0, time.Time{}, errors.New("not a regular file")
	}
	return info.Size(), info.ModTime(), nil
}
