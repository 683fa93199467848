package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"xladump/internal/diag"
	"xladump/internal/dump"
)

// FolderInUse means that the output folder is not empty, or cannot be made.
const FolderInUse diag.Code = "folder-in-use"

// The folders that are made when none is named.
const (
	CaptureFolder = "xla-dump"
	TryFolder     = "xla-try"
	BisectFolder  = "xla-bisect"
	ReduceFolder  = "xla-reduce"
)

// claimFolder makes sure of an empty folder: the one asked for, or else the
// first of usual, usual-2, usual-3… that is not there yet. It reports whether it made it.
func (r *runner) claimFolder(usual string) (made bool, err error) {
	if r.Folder == "" {
		r.Folder, err = freshFolder(usual)
		return true, err
	}
	entries, err := os.ReadDir(r.Folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, os.MkdirAll(r.Folder, 0o777)
	case err != nil:
		return false, diag.Errorf(FolderInUse, "%s cannot be used as a folder: %v", r.Folder, errors.Unwrap(err))
	case len(entries) > 0:
		return false, diag.Errorf(FolderInUse, "%s is not empty (it holds %s), and nothing in it is ever overwritten", r.Folder, entries[0].Name())
	}
	return false, nil
}

func freshFolder(usual string) (string, error) {
	folder := usual
	for n := 2; ; n++ {
		err := os.Mkdir(folder, 0o777)
		switch {
		case err == nil:
			return folder, nil
		case !errors.Is(err, fs.ErrExist):
			return "", diag.Errorf(FolderInUse, "cannot make the folder %s here: %v", folder, errors.Unwrap(err))
		}
		folder = fmt.Sprintf("%s-%d", usual, n)
	}
}

// newFile fails if the file is there, so that two experiments cannot share a folder.
const newFile = os.O_WRONLY | os.O_CREATE | os.O_EXCL

// createFile makes a file for the user alone to read, since a command may print secrets.
func createFile(path string) (*os.File, error) {
	return os.OpenFile(path, newFile, 0o600)
}

func createLog(folder string) (*os.File, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(folder, dump.LogName), newFile, 0o666)
}

// holdsOnlyLog reports whether XLA wrote nothing to a dump's folder.
func holdsOnlyLog(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == 1 && entries[0].Name() == dump.LogName
}
