package experiment

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/experiment/hook"
	"xladump/internal/format/xlaflags"
)

// The regexes for the passes to dump. XLA gives exactly ".*" a meaning of its own.
const (
	everyPass     = ".+"
	changedPasses = ".*"
)

// setup is how one run differs from what the user would have run.
type setup struct {
	disabled []string
	// flags come after the user's own.
	flags xlaflags.CommandLine
	// other is the command to run in place of the user's, or nil.
	other []string
	// hook is attached to JAX. It may be nil.
	hook *hook.Hook
	// dump is the folder to dump to, with XLA's whole log. With "", nothing is dumped.
	dump        string
	onlyChanges bool
	// ownFormats keeps the user's further wishes for the dump, such as protos.
	ownFormats bool
	// briefLog takes, where there is no dump, XLA's log of which passes run. It may be nil.
	briefLog *bytes.Buffer
}

// side names the kind of run, in a trial.
func (how setup) side() Side {
	switch {
	case len(how.disabled) > 0:
		return Disabled
	case len(how.flags) > 0:
		return Flagged
	case len(how.other) > 0:
		return Other
	}
	return Plain
}

func (r *runner) command(how setup) []string {
	if len(how.other) > 0 {
		return how.other
	}
	return r.Args
}

// Side is a kind of run.
type Side string

// The kinds of run.
const (
	Plain    Side = "plain"
	Disabled Side = "disabled"
	Flagged  Side = "flagged"
	Other    Side = "other"
)

// environment is a list of NAME=VALUE, in which the last of a name counts.
type environment []string

func (env environment) get(name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (env environment) without(name string) environment {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

func (env environment) with(name, value string) environment {
	return append(env.without(name), name+"="+value)
}

func (r *runner) environment(how setup) (environment, error) {
	flags, err := r.flagsFor(how)
	if err != nil {
		return nil, err
	}
	// Python loses buffered output in a crash, and holds it back when it writes to a pipe.
	env := environment(r.Environ).withoutCaches().with(xlaflags.Variable, flags.String()).with("PYTHONUNBUFFERED", "1")
	if how.hook != nil {
		for name, value := range how.hook.Variables(env.get("PYTHONPATH")) {
			env = env.with(name, value)
		}
	}
	switch {
	case how.dump != "":
		// Older versions name a line's thread only if asked, and that tells whose line it is.
		return env.logging(3, "hlo_pass_pipeline", "hlo_pass_fix").with("TF_CPP_LOG_THREAD_ID", "1"), nil
	case how.briefLog != nil:
		return env.logging(1, "hlo_pass_pipeline"), nil
	}
	return env, nil
}

// flagsFor never lets a run dump to the user's own folder, where it would overwrite an earlier dump.
func (r *runner) flagsFor(how setup) (xlaflags.CommandLine, error) {
	replaced := xlaflags.SteersDump
	if how.ownFormats {
		replaced = func(name string) bool {
			return slices.Contains([]string{xlaflags.DumpTo, xlaflags.DumpAsText, xlaflags.PassRegex, xlaflags.PipelineRegex, xlaflags.ModuleRegex}, name)
		}
	}
	flags := r.flags.Followed(how.flags).Without(replaced).Disabling(how.disabled)
	if how.dump == "" {
		return flags, nil
	}
	folder, err := filepath.Abs(how.dump) // the command may change its working directory
	passes := everyPass
	if how.onlyChanges {
		passes = changedPasses
	}
	flags = flags.With(xlaflags.DumpTo, folder).With(xlaflags.DumpAsText, "true").With(xlaflags.PassRegex, passes)
	if r.Modules != "" {
		flags = flags.With(xlaflags.ModuleRegex, r.Modules)
	}
	return flags, err
}

// withoutCaches turns off each framework's persistent cache, since a hit runs no pass.
func (env environment) withoutCaches() environment {
	const tensorFlowFlags, tensorFlowCache = "TF_XLA_FLAGS", "tf_xla_persistent_cache_directory"
	flags, _ := xlaflags.ParseCommandLine(env.get(tensorFlowFlags))
	if flags.Flags()[tensorFlowCache] != nil {
		env = env.with(tensorFlowFlags, flags.Without(func(name string) bool { return name == tensorFlowCache }).String())
	}
	return env.with("JAX_ENABLE_COMPILATION_CACHE", "false").without("XLA_PERSISTENT_CACHE_PATH")
}

// logging makes XLA's source files log at a level, or at the user's own if that is higher.
func (env environment) logging(level int, files ...string) environment {
	const variable = "TF_CPP_VMODULE"
	entries := xlaflags.SplitList(env.get(variable))
	for _, file := range slices.Backward(files) {
		highest := level
		entries = slices.DeleteFunc(entries, func(entry string) bool {
			text, isOfFile := strings.CutPrefix(entry, file+"=")
			if own, err := strconv.Atoi(text); isOfFile && err == nil {
				highest = max(highest, own)
			}
			return isOfFile
		})
		entries = slices.Insert(entries, 0, file+"="+strconv.Itoa(highest))
	}
	return env.with(variable, strings.Join(entries, ",")).with("TF_CPP_MIN_LOG_LEVEL", "0")
}
