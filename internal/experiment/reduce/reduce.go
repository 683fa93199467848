// Package reduce finds which of a program's modules goes wrong, says whose fault that is, and cuts the module down.
//
// [Run] screens each kept call against a reference, which is the same HLO with optimisations off. A NaN that
// the reference has too is traced to the instruction that makes it. Anything else is shrunk by the edits of
// package edit, for as long as a replay still shows the same symptom.
package reduce

import (
	"context"
	"slices"
	"time"

	"xladump/internal/diag"
	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/format/xlaflags"
)

// The diagnostics of reducing.
const (
	// NotReplayed means that a module, or a call of it, could not be replayed or judged. It may still hold the fault.
	NotReplayed diag.Code = "not-replayed"
	// SlowReplay means that a replay took too long, and was ended. That call was not judged.
	SlowReplay diag.Code = "slow-replay"
	// ArgumentsLeftOut means that the arguments of some calls were not kept, for want of room.
	ArgumentsLeftOut diag.Code = "arguments-left-out"
	// PrintsLeftOut means that a module was replayed without its debug prints and other callbacks that return nothing.
	PrintsLeftOut diag.Code = "prints-left-out"
	// OnlyRounding means that results differ from the reference, but by no more than rounding explains. A fault could hide behind that.
	OnlyRounding diag.Code = "only-rounding"
	// HandedNaN means that a NaN was in the arguments of a function, and that no compiled function made it.
	HandedNaN diag.Code = "handed-nan"
	// InShardMap means that a NaN was traced as far as a `shard_map`, and not to one instruction inside it.
	InShardMap diag.Code = "in-shard-map"
	// Unsteady means that the fault did not show again in a fresh process, so the reproducer may not always fail.
	Unsteady diag.Code = "unsteady"
)

// Replayer compiles and runs HLO.
type Replayer interface {
	Run(context.Context, replay.Request) (replay.Outcome, error)
}

// Options say what to compare with, and how patient to be.
type Options struct {
	// Against are the flags of the reference, which come after the program's own. With none, usual ones are tried.
	Against xlaflags.CommandLine
	// Timeout ends any one replay. With 0, the limit follows from how long the module took before.
	Timeout time.Duration
	// ProgramTook is how long the whole command ran.
	ProgramTook time.Duration
	// OnProgress, if set, is told of each step that leads somewhere.
	OnProgress func(Progress)
}

// Progress is a step that was taken.
type Progress struct {
	Runs         int // replays so far
	Instructions int // that are left; 0 while screening
	Step         string
}

// Run looks for a fault in the modules of one run of a program. If it fails or is interrupted after it has
// found one, it returns the smallest reproducer so far along with the error.
func Run(ctx context.Context, replayer Replayer, modules []*hook.Module, options Options) (*Report, error) {
	lab := &lab{Options: options, ctx: ctx, replayer: replayer, report: newReport(modules)}
	lab.sawTrouble = slices.ContainsFunc(modules, func(m *hook.Module) bool { return urgency(m) < noUrgency })
	var benches []*bench
	for _, m := range modules {
		if b := lab.newBench(m); b != nil {
			benches = append(benches, b)
		}
	}
	lab.screen(benches)
	return lab.report, lab.err
}
