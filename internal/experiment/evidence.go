package experiment

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/format/passlog"
)

// The diagnostics of a dump that is not what was asked for.
const (
	// FlagsLost means that the flags that xladump set did not take effect. Usually the program overwrites `XLA_FLAGS`, or passes
	// `compiler_options`.
	FlagsLost diag.Code = "flags-lost"
	// NothingCompiled means that the command compiled nothing with XLA, or no module that matches the filter.
	NothingCompiled diag.Code = "nothing-compiled"
	// NarrowDump means that the dump lacks some modules or passes, because of a filter or a compilation cache.
	NarrowDump diag.Code = "narrow-dump"
	// NoLog means that XLA's log of its passes did not arrive on the command's stderr.
	NoLog diag.Code = "no-log"
)

// logged is what XLA's log says of one run.
type logged struct {
	modules   []string
	spelling  map[string]string // the real names, by their spelling in file names
	changed   map[string]bool   // the passes that reported a change, by their real names
	ran       map[string]bool   // the passes that began
	pipelines map[string]bool
}

func readLog(log io.Reader) (logged, error) {
	l := logged{spelling: map[string]string{}, changed: map[string]bool{}, ran: map[string]bool{}, pipelines: map[string]bool{}}
	events, err := passlog.Parse(log)
	for _, e := range events {
		switch e.Kind {
		case passlog.PipelineBegins:
			l.modules = append(l.modules, e.Module)
			l.pipelines[e.Name] = true
		case passlog.PassChanged:
			l.changed[e.Name] = true
		case passlog.PassBegins:
			l.ran[e.Name] = true
		default:
			continue
		}
		l.spelling[filename.Spell(e.Name)] = e.Name
	}
	slices.Sort(l.modules)
	l.modules = slices.Compact(l.modules)
	return l, err
}

// openDump opens what a run dumped. If that is nothing, the error says why. ending completes "the command …".
func (r *runner) openDump(ctx context.Context, folder, ending string) (*dump.Dump, logged, error) {
	file, err := os.Open(filepath.Join(folder, dump.LogName))
	if err != nil {
		return nil, logged{}, err
	}
	defer file.Close()
	log, err := readLog(file)
	if err != nil {
		return nil, log, err
	}
	if holdsOnlyLog(folder) {
		return nil, log, r.explainNoDump(log, ending)
	}
	d, err := r.session.Open(ctx, folder)
	if err == nil {
		r.warnIfOverwritten(d)
	}
	return d, log, err
}

const keepFlags = `If the program sets XLA_FLAGS, make it add to the variable: os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS", "") + " --…"`

// explainNoDump tells lost flags from nothing compiled, since the log is asked for in another variable.
func (r *runner) explainNoDump(log logged, ending string) error {
	const most = 8
	compiled := strings.Join(log.modules[:min(len(log.modules), most)], ", ")
	if len(log.modules) > most {
		compiled += " and more"
	}
	switch {
	case compiled == "":
		return diag.Warnf(NothingCompiled, "XLA dumped and logged nothing, and the command %s", ending).
			WithHint("Either it compiled nothing, or XLA_FLAGS never arrived: the program may assign it, or run in a container or job").
			WithHint("TensorFlow compiles only with jit_compile=True or auto-clustering")
	case r.Modules != "" && !slices.ContainsFunc(log.modules, r.dumpsModule):
		return diag.Errorf(NothingCompiled, "no module matches %q; XLA compiled %s", r.Modules, compiled)
	}
	return diag.Warnf(FlagsLost, "XLA compiled %s, but dumped nothing here: the command overwrites XLA_FLAGS, or its --xla_dump_to", compiled).WithHint(keepFlags)
}

func (r *runner) dumpsModule(name string) bool {
	matches, _ := regexp.MatchString(r.Modules, name)
	return matches
}
