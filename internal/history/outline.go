// Package history tells the story of one compilation, in two values that never
// change once built.
//
// An [Outline] is what the file names and flags say: which steps there are, how
// they nest, and what each is compared with. [Verdicts] is what reading the
// snapshots adds. A [Point] is a place in either: the input, a step or the result.
package history

import (
	"cmp"
	"maps"
	"slices"

	"xladump/internal/catalogue"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/format/xlaflags"
	"xladump/internal/pipeline"
)

// The diagnostics of an outline.
const (
	// AbortedAfterResult means that the run failed after the passes had finished: in code generation, or while the program was
	// running.
	AbortedAfterResult diag.Code = "aborted-after-result"
	// CutFlags means that the `debug_options` file may be cut short, so the run's flags count as not known.
	CutFlags diag.Code = "cut-flags"
	// ForeignLog means that the log does not fit the module, and is not used.
	ForeignLog diag.Code = "foreign-log"
	// MixedRuns means that two runs wrote into one folder. Dump each run into an empty folder of its own.
	MixedRuns diag.Code = "mixed-runs"
	// NamesTooLong means that some snapshots are missing, most likely because their file names would have been longer than 255
	// bytes.
	NamesTooLong diag.Code = "names-too-long"
	// NotAResult means that the file is a snapshot from the middle of a compilation, so later passes may change all that is said of
	// it.
	NotAResult diag.Code = "not-a-result"
	// UnreadableFlags means that the `debug_options` file cannot be read, so the run's flags are not known.
	UnreadableFlags diag.Code = "unreadable-flags"
	// UnreadableLog means that the log cannot be read.
	UnreadableLog diag.Code = "unreadable-log"
)

// Outline is a compilation with its steps, as far as names and flags tell.
type Outline struct {
	Identity
	Files   *dump.Compilation
	Flags   xlaflags.Flags // nil if XLA recorded none
	Steps   []Step         // indexed by Point
	Tree    *pipeline.Tree
	Stopped *Stop // nil unless the Outcome is Stopped
	// LostSteps are those that XLA could not write, as their names were too long. They are no damage.
	LostSteps []int
	Warnings  diag.List

	// OnlyChanges is set when a pass has a file only if it reported a change.
	OnlyChanges bool
	// Mixed is set when the files seem to come from more than one run.
	Mixed bool
	// Catalogue has the passes that are known, which settle what names leave open.
	Catalogue *catalogue.Catalogue

	mayOpen bool           // files, beyond their names
	excused map[Point]bool // the points whose Problem is only LostSteps
}

// Step is a numbered snapshot's file, and its place in the tree.
type Step struct {
	*pipeline.Placement
	File *dump.File
}

// NewOutline outlines a compilation without parsing its snapshots. The catalogue settles
// the nesting that names leave open.
func NewOutline(c *dump.Compilation, known *catalogue.Catalogue) *Outline {
	o := &Outline{Identity: identify(c), Files: c, Catalogue: known, mayOpen: true}
	o.Outcome = EndingOf(c)
	o.readFlags()
	if o.Backend == "" {
		o.Backend = backendFromText(c.Latest())
	}
	o.build()
	return o
}

// OutlineFromNames is NewOutline without opening any file of the dump.
func OutlineFromNames(c *dump.Compilation, known *catalogue.Catalogue) *Outline {
	o := &Outline{Identity: identify(c), Files: c, Catalogue: known}
	o.build()
	return o
}

// build places the steps.
func (o *Outline) build() {
	c := o.Files
	names := o.fileNames()
	if o.Backend == "" {
		o.Backend = o.Catalogue.GuessBackend(names)
	}
	if o.Backend == filename.UnknownBackend && !c.Lone && o.Outcome != Finished {
		o.Backend = cmp.Or(c.Batch.Backend, o.Backend) // only a compiled result has it in its name
	}
	options := pipeline.Options{Finished: c.Finished() || o.Outcome == Internal, Nesting: o.Catalogue.Nesting(o.Backend), Skipped: o.skipped()}
	o.settleCoverage(pipeline.InferCoverage(names, options.Nesting))
	options.Coverage = o.Coverage
	options.OnlyChanges = o.OnlyChanges
	options.Limits = o.iterationLimits()
	if c.Collision != nil {
		options.MixedFrom = &c.Collision.Name
		o.markMixed("two runs are mixed in this folder: another file has the same step as " + c.Collision.Base + ", so nothing from there on can be trusted")
	}
	o.Tree = pipeline.Build(names, options)
	o.Steps = make([]Step, len(c.Steps))
	for i, f := range c.Steps {
		o.Steps[i] = Step{&o.Tree.Steps[i], f}
	}
	o.findLostSteps()
	o.warnIfMidway()
	if o.Outcome == Stopped {
		o.Stopped = o.findStop(Account{})
	}
}

// warnIfMidway says so if a lone file stands in for a result, though XLA wrote it between passes.
func (o *Outline) warnIfMidway() {
	if !o.Files.Lone || o.Files.Result == nil {
		return
	}
	name := filename.Decode(o.Files.Result.Base)
	if name.IsStep() {
		o.warn(diag.Warnf(NotAResult, "this file is step %04d of its compilation, not its result; later passes may change all that is said of it", name.Step))
	}
}

func (o *Outline) warn(d diag.Diagnostic) { o.Warnings.Add(d.About(o.Selector)) }

func (o *Outline) markMixed(message string) {
	o.Mixed = true
	o.warn(diag.Warnf(MixedRuns, "%s", message).WithHint("Dump each run into an empty folder of its own"))
}

func (o *Outline) fileNames() []*filename.Name {
	names := make([]*filename.Name, len(o.Files.Steps))
	for i, f := range o.Files.Steps {
		names[i] = &f.Name
	}
	return names
}

// Names returns the passes and pipelines that the compilation's files mention.
func (o *Outline) Names() []string {
	names := map[string]bool{}
	for _, f := range o.Files.Steps {
		names[f.Scope] = true
		if f.Kind == filename.Boundary {
			names[f.After], names[f.Before] = true, true
		}
	}
	delete(names, filename.PipelineStart)
	delete(names, filename.PipelineEnd)
	return slices.Sorted(maps.Keys(names))
}

// Sightings returns the names of passes and pipelines that the compilation shows, with their places.
func (o *Outline) Sightings() []catalogue.Sighting {
	return catalogue.Sightings(o.fileNames(), o.Tree, o.Backend)
}

// IsDisabled reports whether the recorded flags disable a pass by its plain name.
func (o *Outline) IsDisabled(name string) bool {
	return slices.ContainsFunc(o.Flags[xlaflags.Disable], func(entry string) bool { return filename.Spell(entry) == filename.Spell(name) })
}

// skipped returns the passes that the flags may have kept from running.
func (o *Outline) skipped() []string {
	var names []string
	if enabled := o.Flags[xlaflags.EnableOnly]; len(enabled) > 0 {
		names = slices.DeleteFunc(o.Names(), func(name string) bool { return slices.Contains(enabled, name) })
	}
	for _, entry := range o.Flags[xlaflags.Disable] {
		names = append(names, filename.Spell(xlaflags.ParseFilter(entry).Name))
	}
	return names
}
