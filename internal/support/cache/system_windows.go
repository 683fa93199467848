package cache

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// basicInfo is FILE_BASIC_INFO, the one record that has the time of the last change.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes                          uint64 // with its padding
}

func stampOfOpen(file *os.File) (Stamp, error) {
	handle := windows.Handle(file.Fd())
	var identity windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &identity); err != nil {
		return Stamp{}, err
	}
	var times basicInfo
	if err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times))); err != nil {
		return Stamp{}, err
	}
	if times.changed == (windows.Filetime{}) {
		times.changed = times.written // FAT records no other
	}
	return Stamp{
		Device:   uint64(identity.VolumeSerialNumber),
		Inode:    uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow),
		Size:     int64(identity.FileSizeHigh)<<32 | int64(identity.FileSizeLow),
		Modified: times.written.Nanoseconds(),
		Changed:  times.changed.Nanoseconds(),
	}, nil
}

// On Windows a folder inherits who may use it, and the user's cache folder is private. Its mode says nothing.

func isPrivate(fs.FileInfo) bool { return true }

func isWritableByAll(fs.FileInfo) bool { return false }
