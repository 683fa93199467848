package dump

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"xladump/internal/diag"
)

const tarBlock = 512

func isTar(head []byte) bool {
	const magicAt = 257
	return len(head) > magicAt && bytes.HasPrefix(head[magicAt:], []byte("ustar"))
}

// memberName cleans a path in an archive.
func memberName(name string) string {
	return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
}

// unpackTar reads the stream to its very end, where the checksum of its compression is.
// Damage is a warning, since the files before it may still answer a question.
func (s *stream) unpackTar(files archiveFS, r *bufio.Reader) error {
	for {
		err := s.unpackMembers(files, r)
		if err != nil {
			return s.tolerate(err)
		}
		err = skipZeros(r)
		if errors.Is(err, io.EOF) || isPadding(err) {
			return nil
		}
		if err != nil {
			return s.tolerate(err)
		}
		// Another archive follows, as after `cat a.tar b.tar`.
	}
}

// tolerate turns damage to the stream into a warning, and returns any other error.
func (s *stream) tolerate(err error) error {
	const hint = "Get it again"
	switch {
	case endsUnpacking(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.warnings.Add(diag.Warnf(DamagedArchive, "the archive is truncated: it ends early, so its later files are missing").WithHint(hint))
	default:
		s.warnings.Add(diag.Warnf(DamagedArchive, "the archive is damaged (%v), so any of its files may be wrong or missing", err).WithHint(hint))
	}
	return nil
}

func skipZeros(r *bufio.Reader) error {
	for {
		block, err := r.Peek(tarBlock)
		if len(bytes.TrimLeft(block, "\x00")) > 0 {
			return nil
		}
		if err != nil {
			return err
		}
		_, _ = r.Discard(tarBlock) // it was just peeked
	}
}

// endless is a reader that should not reach its end. archive/tar takes an end
// between two files for a proper one, though the zero blocks are missing there.
type endless struct{ io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	switch {
	case !errors.Is(err, io.EOF):
		return n, err
	case n > 0:
		return n, nil
	}
	return 0, io.ErrUnexpectedEOF
}

// unpackMembers reads one tar, up to the zero blocks that end it.
func (s *stream) unpackMembers(files archiveFS, r io.Reader) error {
	archive := tar.NewReader(endless{r})
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if header.Size > s.limit-s.spool.unpacked {
			return limitError(s.limit) // at once, and also for a sparse file
		}
		name := memberName(header.Name)
		switch {
		case name == "":
		case header.Typeflag == tar.TypeLink:
			files[name] = member{link: memberName(header.Linkname)}
		case header.Typeflag == tar.TypeSymlink:
			files[name] = symlink(name, header.Linkname)
		case header.Typeflag == tar.TypeXGlobalHeader, !header.FileInfo().Mode().IsRegular():
		case header.Size > MaxFileSize:
			files[name] = member{info: header.FileInfo(), open: func() (io.ReadCloser, error) { return nil, ErrTooLarge }}
		default:
			// Every file is kept, since a link further on may give it a snapshot's name.
			kept, err := s.spool.add(archive, header.Size)
			header.Size = kept.size
			files[name] = member{info: header.FileInfo(), open: s.spool.opener(kept)}
			if err != nil {
				return err
			}
		}
	}
}

func symlink(name, target string) member {
	return member{link: memberName(path.Join(path.Dir(name), target))}
}

func (s *stream) collectZip(r *io.SectionReader) error {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("damaged or incomplete zip archive (%w); get it again, or repair it with `zip -FF`", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	const encryptedFlag = 1
	files := archiveFS{}
	encrypted := 0
	left := uint64(s.limit)
	for _, f := range archive.File {
		// The reader holds each file to the size that it declares.
		if f.UncompressedSize64 > left {
			return limitError(s.limit)
		}
		left -= f.UncompressedSize64
		name := memberName(f.Name)
		switch {
		case name == "" || f.FileInfo().IsDir() || strings.HasSuffix(f.Name, `\`):
		case f.Flags&encryptedFlag != 0:
			encrypted++
		case f.Mode()&fs.ModeSymlink != 0:
			files[name] = symlink(name, zipLinkTarget(f))
		default:
			files[name] = member{info: f.FileInfo(), open: f.Open}
		}
	}
	files.collect(s.collector)
	if encrypted == 0 {
		return nil
	}
	locked := diag.Warnf(EncryptedArchive, "the zip has %s encrypted with a password", english.Plural(encrypted, "file", "")).
		WithHint("Unpack it with `unzip`, which asks for the password, and give that folder")
	if len(s.groups) == 0 {
		return locked
	}
	s.warnings.Add(locked)
	return nil
}

func zipLinkTarget(f *zip.File) string {
	r, err := f.Open()
	if err != nil {
		return ""
	}
	defer r.Close()
	target, _ := io.ReadAll(io.LimitReader(r, 4096)) // a damaged link leads nowhere, and is reported when used
	return string(target)
}
