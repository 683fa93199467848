package experiment

// Each process numbers its modules from 0, so several need a folder each. The hook sees to that while they
// run. This file then gives the first one a folder like the others, and each its own part of the log.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/process"
)

// SharedLog means that several processes compiled, and some of XLA's log cannot be put down to one of them.
// The whole log is at the top of the dump.
const SharedLog diag.Code = "shared-log"

// executeApart runs the command with a hook that keeps its processes from overwriting each other's files.
func (r *runner) executeApart(ctx context.Context, how setup, streams process.Options) (process.Exit, error) {
	folder, err := filepath.Abs(how.dump)
	if err != nil {
		return process.Exit{}, err
	}
	if how.hook == nil {
		how.hook, err = hook.Install()
		if err != nil {
			return r.executeAsItIs(ctx, how, streams) // most commands need none, and the log shows where one did
		}
		defer how.hook.Remove() //nolint:errcheck // A temporary folder that stays does no harm.
	}
	how.hook = how.hook.With(hook.Separating(folder))
	exit, err := r.executeAsItIs(ctx, how, streams)
	if problem := r.separate(how.hook, how.dump); problem != nil {
		r.session.Warn(diag.Warnf(SharedLog, "the files and the log in %s could not all be given to their processes: %v", how.dump, problem))
	}
	return exit, err
}

// separate lays out a dump that several processes wrote. That of one process stays as it is.
func (r *runner) separate(h *hook.Hook, folder string) error {
	processes, err := h.Processes()
	if err != nil {
		return err
	}
	if processes.Strayed && processes.Count > 0 {
		r.session.Warn(diag.Warnf(FlagsLost, "%s lacks the modules of a process that overwrites XLA_FLAGS, or its --xla_dump_to", folder).WithHint(keepFlags))
	}
	if processes.Count < 2 {
		return nil
	}
	folders, err := arrangeFolders(folder, processes.Count)
	if err != nil {
		return err
	}
	log := filepath.Join(folder, dump.LogName)
	left, err := divideLog(log, processes, folders)
	if len(left.passless) > 0 {
		const most = 3
		names := left.passless[:min(len(left.passless), most)]
		if len(left.passless) > most {
			names = append(names, fmt.Sprintf("%d more", len(left.passless)-most))
		}
		r.session.Warn(diag.Warnf(SharedLog, "no passes in %s are known to be those of %s, so their times can only be estimated", log, english.WordSeries(names, "or")).
			WithHint("Such a process may send its stderr elsewhere. To be sure of its log, put xladump inside the launcher or the loop"))
	}
	if left.failure != nil {
		r.session.Warn(diag.Warnf(SharedLog, "it is not known which process had the error on line %d of %s, so no module is given it: %s", left.failure.Line, log, left.failure.Headline()))
	}
	return err
}

// arrangeFolders moves the first process's files to a folder, and pads the numbers so that the names sort.
// It returns the path for each process that dumped anything.
func arrangeFolders(folder string, count int) (map[int]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	first := filepath.Join(folder, hook.ProcessFolder(1))
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), "module_") {
			continue // the log, or what the command itself put there
		}
		if err := os.MkdirAll(first, 0o777); err != nil {
			return nil, err
		}
		if err := os.Rename(filepath.Join(folder, entry.Name()), filepath.Join(first, entry.Name())); err != nil {
			return nil, err
		}
	}
	folders := map[int]string{}
	for number := 1; number <= count; number++ {
		written := filepath.Join(folder, hook.ProcessFolder(number))
		padded := filepath.Join(folder, fmt.Sprintf("process-%0*d", len(strconv.Itoa(count)), number))
		_, err := os.Stat(written)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if written != padded {
			err = os.Rename(written, padded)
		}
		if err != nil {
			return nil, err
		}
		folders[number] = padded
	}
	return folders, nil
}
