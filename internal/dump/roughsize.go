package dump

import "io/fs"

// RoughSize is [File.Size] without unpacking anything: a compressed file's is a guess, and an unreadable one's is 0.
func (f *File) RoughSize() int64 {
	const typicalRatio = 10
	info, err := fs.Stat(f.folder.fsys, f.Path())
	switch {
	case err != nil:
		return 0
	case isNamedCompressed(f.Base):
		return typicalRatio * info.Size()
	}
	return info.Size()
}
