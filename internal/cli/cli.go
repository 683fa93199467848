// Package cli is the command line. Each command has a file, which holds its
// flags, one call to an analysis, and one to a renderer. Exit codes are decided here.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// Streams is the world outside the process.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
}

// The exit codes.
const (
	exitDone        = 0
	exitDifference  = 1   // the answer is no
	exitUnusable    = 2   // bad usage or unusable input
	exitInterrupted = 130 // as a shell reports Ctrl-C
)

// errDifference ends a command whose output has already said what is wrong.
var errDifference = errors.New("difference")

// Run runs one command line, and returns its exit code. It stops early once ctx
// ends. An empty version is taken from the build.
func Run(ctx context.Context, args []string, streams Streams, version string) int {
	root := rootCommand(&globals{Streams: streams}, version)
	root.SetArgs(withSummary(root, args))
	switch err := root.ExecuteContext(ctx); {
	case ctx.Err() != nil:
		return exitInterrupted
	case err == nil, errors.Is(err, syscall.EPIPE):
		return exitDone
	case errors.Is(err, errDifference):
		return exitDifference
	default:
		complain(streams.Err, strings.TrimSpace(err.Error()), args)
		return exitUnusable
	}
}

func rootCommand(g *globals, version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "xladump",
		Short: "Read XLA dump directories",
		Long: `xladump reads what XLA writes with --xla_dump_to, for CPU, GPU and TPU.

DIR is a folder, an archive, a capture of --xla_dump_to=- ("-" reads it from stdin), a profile, or
one HLO file, as text or proto. Without it: $XLADUMP_DIR, then --xla_dump_to in $XLA_FLAGS, then
the current folder.

Exit codes: 0 done; 1 the answer is no (a check or your command failed, no pass cures, or
--exit-code found a difference); 2 bad usage or unusable input.`,
		Example: `  xladump capture -- python train.py   # dump every pass into xla-dump
  xladump xla-dump                     # what is worth a look?
  xladump cost xla-dump                # where does the work go?`,
		Version:       versionOf(version),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(g.In)
	root.SetOut(g.Out)
	root.SetErr(g.Err)
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error { return usageError(c, err.Error()) })
	g.register(root)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Start here:", captureCommand(g), summaryCommand(g), reportCommand(g))
	group("Why is it slow, or out of memory?", costCommand(g), collectivesCommand(g), memoryCommand(g), fusionsCommand(g))
	group("Whose bug is this?", reduceCommand(g), bisectCommand(g), tryCommand(g), compareCommand(g), blameCommand(g))
	group("What did the compiler do?", lsCommand(g), treeCommand(g), passesCommand(g), diffCommand(g), showCommand(g), graphCommand(g))
	group("Why does compiling take so long?", recompilesCommand(g), timeCommand(g))
	group("Is it still as it should be?", checkCommand(g))
	group("What is this pass called, and where is it?", vocabCommand(g), whereCommand(g))
	return root
}

func versionOf(version string) string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}

// difference is an answer that says whether programs differ, or that it cannot tell.
type difference interface {
	Differs() bool
	// Undecided returns an error if a part cannot be told, and whether no part can.
	Undecided() (all bool, err error)
}

// exitStatus keeps what could not be compared from passing for the same, or for different.
func exitStatus(d difference, exitCode bool) error {
	switch all, err := d.Undecided(); {
	case exitCode && d.Differs():
		return errDifference
	case exitCode || all:
		return err
	}
	return nil
}
