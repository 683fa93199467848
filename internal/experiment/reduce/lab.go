package reduce

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"xladump/internal/diag"
	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/facts/source"
	"xladump/internal/format/xlaflags"
	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
)

// longestSilence is how long replays may lead nowhere before the user is told that they go on.
const longestSilence = 15 * time.Second

// lab is what all modules of one search share.
type lab struct {
	Options
	ctx      context.Context
	replayer Replayer
	report   *Report
	// sawTrouble is set if the program returned a NaN from some module, or failed in one.
	sawTrouble bool
	// err is the first reason why no replay is possible. From then on each fails at once, so that every search ends.
	err      error
	lastTold time.Time
}

func (l *lab) tell(instructions int, format string, args ...any) {
	if l.OnProgress != nil && l.err == nil {
		l.OnProgress(Progress{l.report.Runs, instructions, fmt.Sprintf(format, args...)})
	}
	l.lastTold = time.Now()
}

// trial is a module with a value for each of its parameters, by name.
type trial struct {
	*edit.Module
	arguments map[string]tensor.Array
}

// on returns the trial with another module, and with further arguments for that one's new parameters.
func (t trial) on(m *edit.Module, more map[string]tensor.Array) trial {
	arguments := map[string]tensor.Array{}
	for _, parameter := range m.Parameters() {
		value, isNew := more[parameter.Name]
		if !isNew {
			value = t.arguments[parameter.Name]
		}
		arguments[parameter.Name] = value
	}
	return trial{m, arguments}
}

// changed returns the trial with a function applied to each argument, in the order of the parameters.
func (t trial) changed(change func(*edit.Instr, tensor.Array) tensor.Array) trial {
	arguments := map[string]tensor.Array{}
	for _, parameter := range t.Parameters() {
		arguments[parameter.Name] = change(parameter, t.arguments[parameter.Name])
	}
	return trial{t.Module, arguments}
}

func (t trial) ordered() []tensor.Array {
	var arguments []tensor.Array
	for _, parameter := range t.Parameters() {
		arguments = append(arguments, t.arguments[parameter.Name])
	}
	return arguments
}

// bench replays one of the program's modules, and what is cut from it.
type bench struct {
	*lab
	kept   *hook.Module
	parsed *hlo.Module
	whole  *edit.Module
	lines  func() *source.Map

	flags     xlaflags.CommandLine // the program's own
	reference xlaflags.CommandLine // come after those
	limit     time.Duration        // for one replay
	slowest   time.Duration        // of those that ended by themselves
	afresh    bool                 // the next replay gets a new process
	isChaotic bool                 // a call has shown that, and its parts have been judged
}

// newBench reads a module. If it cannot be replayed, it says why and returns nil.
func (l *lab) newBench(m *hook.Module) *bench {
	b := &bench{lab: l, kept: m, flags: ownFlags(m), limit: l.firstLimit(m)}
	if why := b.read(); why != "" {
		b.warn(NotReplayed, "was not replayed, as %s", why)
		return nil
	}
	b.lines = sync.OnceValue(func() *source.Map { return source.NewIndex(b.parsed).Map(b.parsed) })
	switch {
	case m.TooLarge > 0:
		b.warn(ArgumentsLeftOut, "has calls that were not replayed, as their %s of arguments found no room", humanize.IBytes(uint64(m.TooLarge)))
	case m.Thinned:
		b.note(ArgumentsLeftOut, "has fewer calls kept than usual, to make room for later ones")
	}
	for in := range b.parsed.All() {
		if in.NeedsItsProcess() {
			b.note(PrintsLeftOut, "was replayed without its debug prints")
			break
		}
	}
	return b
}

func (b *bench) read() (whyNot string) {
	if b.kept.SeveralHosts {
		return "its arguments lie on several hosts"
	}
	if b.kept.HLO == "" && b.kept.Compiled {
		return "XLA did not compile it in this run: it came from a compilation cache, or was loaded from a file"
	}
	if b.kept.HLO == "" {
		return "it failed before XLA had made HLO of it"
	}
	text, err := os.ReadFile(b.kept.HLO)
	if err == nil {
		b.parsed, err = hlo.Parse(string(text))
	}
	if err != nil {
		return fmt.Sprintf("its HLO cannot be read: %v", err)
	}
	if b.parsed.Replicas() > 1 {
		return "it runs as several replicas, as under an older pmap"
	}
	b.whole, err = edit.From(b.parsed)
	if err != nil {
		return fmt.Sprintf("%v, as a function with ordered effects does", err)
	}
	if slices.ContainsFunc(b.whole.All(), func(in *edit.Instr) bool { return in.Origin.Valid() && in.Origin.NeedsItsProcess() }) {
		return "it calls back into Python for a value"
	}
	// Memory that was never written would differ from one replay to the next.
	b.whole = b.whole.Fill(slices.DeleteFunc(b.whole.All(), func(in *edit.Instr) bool { return in.Target() != "AllocateBuffer" }), "0")
	return ""
}

// deviceCount is the flag that splits a CPU into several devices.
const deviceCount = "xla_force_host_platform_device_count"

// ownFlags returns the flags under which the program compiled a module, without those that dump.
func ownFlags(m *hook.Module) xlaflags.CommandLine {
	setting, _ := xlaflags.FromEnvironment(func(name string) string { return map[string]string{xlaflags.Variable: m.Flags}[name] })
	flags := setting.Line.Followed(m.Options).Without(xlaflags.SteersDump)
	if m.Platform == "cpu" && m.Devices > 1 && flags.Flags().Value(deviceCount) == "" { // JAX has a setting of its own for it
		return flags.With(deviceCount, strconv.Itoa(m.Devices))
	}
	return flags
}

// firstLimit allows for a reference that is far slower than the optimised program.
func (l *lab) firstLimit(m *hook.Module) time.Duration {
	switch {
	case l.Timeout > 0:
		return l.Timeout
	case hasFailed(m):
		return time.Minute + 10*l.ProgramTook
	}
	return time.Minute + 100*m.Took
}

// hurry shortens the limit once the whole module has shown how long a replay takes.
func (b *bench) hurry() {
	if b.Timeout == 0 {
		b.limit = min(b.limit, 10*time.Second+10*b.slowest)
	}
}

func (b *bench) warn(code diag.Code, format string, args ...any) {
	if b.err == nil {
		b.report.Notes.Add(diag.Warnf(code, "%s %s", b.kept.Name, fmt.Sprintf(format, args...)).About(b.kept.Name))
	}
}

func (b *bench) note(code diag.Code, format string, args ...any) {
	if b.err == nil {
		b.report.Notes.Add(diag.Notef(code, "%s %s", b.kept.Name, fmt.Sprintf(format, args...)).About(b.kept.Name))
	}
}

// replay runs a trial under the program's flags and some more.
func (b *bench) replay(t trial, more xlaflags.CommandLine) replay.Outcome {
	return b.replayUnder(b.flags.Followed(more), t)
}

// replayUnder only compiles a trial that has no arguments.
func (b *bench) replayUnder(flags xlaflags.CommandLine, t trial) replay.Outcome {
	request := replay.Request{On: b.kept.Installation, Flags: flags, HLO: t.Text(), Limit: b.limit, Afresh: b.afresh}
	b.afresh = false
	request.OnlyCompile = t.arguments == nil
	if !request.OnlyCompile {
		request.Arguments = t.ordered()
	}
	if time.Since(b.lastTold) > longestSilence {
		b.tell(0, "still replaying %s", b.kept.Name)
	}
	var outcome replay.Outcome
	if b.err == nil {
		b.report.Runs++
		outcome, b.err = b.replayer.Run(b.ctx, request)
	}
	if b.err != nil {
		return replay.Outcome{Failure: &replay.Failure{Message: b.err.Error()}}
	}
	if outcome.Failure == nil || outcome.Failure.Manner != replay.Hung {
		b.slowest = max(b.slowest, outcome.Took)
	}
	return outcome
}

// expected returns the reference's results, or nil if it fails.
func (b *bench) expected(t trial) []tensor.Array { return b.replay(t, b.reference).Results }
