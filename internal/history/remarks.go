package history

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/diag"
	"xladump/internal/pipeline"
)

// The remarks on a compilation.
const (
	// CompactText means that the snapshots leave out their `get-tuple-element` instructions, so a change in those alone cannot be
	// seen.
	CompactText diag.Code = "compact-text"
	// FromCache means that the module came from JAX's compilation cache, so no pass ran.
	FromCache diag.Code = "cache-hit"
	// InternalModule means that XLA made this module for its own use. It is not a function of yours.
	InternalModule diag.Code = "internal-module"
	// LoneSnapshot means that there is only one snapshot of the module, so nothing shows which passes ran.
	LoneSnapshot diag.Code = "lone-snapshot"
	// NeedsStderr means that the compilation stopped, and XLA's own error is in the run's stderr, which xladump was not given.
	NeedsStderr diag.Code = "needs-stderr"
	// NoPassFiles means that the dump has no snapshots between the input and the result.
	NoPassFiles diag.Code = "no-pass-files"
	// NoResult means that the compilation stopped before it had a result. The message names the passes that can be at fault.
	NoResult diag.Code = "no-result"
	// PassesNotShown means that some passes ran without leaving a snapshot. `--xla_dump_hlo_pass_re=.+` dumps them all.
	PassesNotShown diag.Code = "passes-not-shown"
)

// Remarks says how the compilation ended, if not as usual, and what its files cannot show.
// Those that are warnings matter more than the steps.
func (v *Verdicts) Remarks() diag.List {
	var all diag.List
	if v.Stopped != nil {
		all.Add(v.Stopped.remarks()...)
	}
	if v.Outcome == Internal {
		all.Add(diag.Notef(InternalModule, "XLA made this module for its own use: it is %s.", v.Files.Purpose()))
	}
	if v.Mixed {
		all.Add(diag.Warnf(MixedRuns, "Two runs seem to be mixed in this folder, so this is not one compilation.").WithHint("Dump each run into an empty folder."))
	}
	switch {
	case v.Outcome == CacheHit:
		all.Add(diag.Notef(FromCache, "This module came from JAX's compilation cache, so no pass ran.").
			WithHint("JAX_ENABLE_COMPILATION_CACHE=false makes it compile."))
	case v.Outcome == Lone && !v.Files.Lone:
		all.Add(diag.Notef(LoneSnapshot, "XLA wrote only this module's input, as the folder had reached --xla_dump_max_hlo_modules."))
	case v.Outcome == Lone:
		all.Add(diag.Notef(LoneSnapshot, "This is one snapshot alone, so nothing shows which passes ran."))
	case v.Coverage == pipeline.Endpoints:
		all.Add(diag.Notef(NoPassFiles, "There are no per-pass files.").
			WithHint("--xla_dump_hlo_pass_re=.+ dumps every pass, and .* only those that report a change."))
	case v.Coverage == pipeline.Filtered:
		all.Add(diag.Notef(PassesNotShown, "A narrow regex chose these files, so other passes ran unseen; --xla_dump_hlo_pass_re=.+ dumps them all."))
	case v.Coverage == pipeline.Changed:
		all.Add(diag.Notef(PassesNotShown, "Passes that reported no change have no file here; --xla_dump_hlo_pass_re=.+ dumps them too."))
	}
	if v.compact {
		all.Add(diag.Notef(CompactText, "These snapshots leave out their get-tuple-element instructions, so a change in those alone cannot be seen.").
			WithHint("--xla_dump_compact_gte=false prints them."))
	}
	for i := range all {
		all[i].Subject = v.Selector
	}
	return all
}

func (s *Stop) remarks() diag.List {
	const mostNamed = 3
	if s.AfterResult {
		return diag.List{diag.Warnf(AbortedAfterResult, "No executable: %v.", s)}
	}
	all := diag.List{diag.Warnf(NoResult, "No result: %v.", s)}
	if n := len(s.Candidates); n > 1 {
		names := slices.Clone(s.Candidates[:min(n, mostNamed)])
		if n > mostNamed {
			names[mostNamed-1] = fmt.Sprintf("any of %d other passes", n-mostNamed+1)
		}
		all.Add(diag.Warnf(NoResult, "At fault can be %s.", english.OxfordWordSeries(names, "or")))
	}
	if !s.Narrowed {
		all.Add(diag.Notef(NeedsStderr, "The run's stderr has XLA's own error."))
	}
	return all
}
