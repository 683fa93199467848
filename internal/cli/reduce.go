package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"xladump/internal/experiment"
	"xladump/internal/experiment/reduce"
	"xladump/internal/format/xlaflags"
	"xladump/internal/view"
)

type reduceFlags struct {
	jobFlags
	against string
	keep    string
}

func reduceCommand(g *globals) *cobra.Command {
	var f reduceFlags
	advice := experimentAdvice()
	advice[reduce.ArgumentsLeftOut] = "--keep allows more room"
	advice[reduce.SlowReplay] = "--timeout allows more time"
	advice[experiment.NoJAX] = "`xladump bisect` needs no JAX"
	c := &cobra.Command{
		Use:   "reduce [flags] -- COMMAND...",
		Short: "Trace a NaN, a wrong value or a crash to its instruction, and write a small reproducer",
		Long: `Run a JAX program once, unedited, keeping its modules and their arguments. Then replay each with and
without optimisations. A NaN that both have is the program's own, and is traced to its line. A module
that XLA gets wrong is cut down to a few instructions, with a script and the text for a bug report.
Ctrl-C keeps the smallest reproducer so far. -m REGEX replays only the modules whose names match.

Exit codes: 0 reduced or own-nan; 1 not-reproduced; 2 no answer.`,
		Example: `  xladump reduce -- python train.py --steps 100
  xladump reduce --against '--xla_cpu_enable_fast_math=false' -m train_step -- python train.py`,
		RunE: g.run(advice, func(ctx context.Context, c *call) error {
			options, err := f.options(c)
			if err != nil {
				return err
			}
			found, err := experiment.Reduce(ctx, c.session, options)
			if err != nil {
				return err
			}
			return c.emitVerdict(found, found.Outcome != reduce.NotReproduced, func(w *view.Writer) { w.Reduction(found) })
		}),
	}
	f.register(c, experiment.ReduceFolder)
	c.Flags().StringVar(&f.against, "against", "", "the XLA `FLAGS` that give the right values; they come after your own (default: optimisations off)")
	c.Flags().StringVar(&f.keep, "keep", "4GiB", "keep at most this `SIZE` of arguments on disk, for each process")
	c.Flags().DurationVar(&f.Timeout, "timeout", 0, "end COMMAND, and any replay, after this `TIME` (default: only a replay that takes far longer than before)")
	return c
}

func (f *reduceFlags) options(c *call) (options experiment.ReduceOptions, err error) {
	var unread string
	options.Against, unread = xlaflags.ParseCommandLine(f.against)
	switch {
	case unread != "":
		return options, c.usageError(fmt.Sprintf("XLA would ignore %q in --against: write each flag as --name=value", unread))
	case len(options.Against) == 0 && c.command.Flags().Changed("against"):
		return options, c.usageError("--against cannot be empty")
	}
	options.Keep, err = parseSize("keep", f.keep)
	if err != nil {
		return options, err
	}
	options.OnProgress = func(p reduce.Progress) { c.tell(func(w *view.Writer) { w.ReduceStep(p) }) }
	options.Stdin, _ = c.In.(*os.File)
	options.Stdout = c.Out
	options.Stderr = c.Err
	if c.json {
		options.Stdout = c.Err
	}
	options.Job, err = f.job(c)
	return options, err
}
