package cli

import (
	"context"

	"github.com/spf13/cobra"

	"xladump/internal/analysis/passes"
	"xladump/internal/diag"
)

func showCommand(g *globals) *cobra.Command {
	var options passes.ShowOptions
	advice := diag.Advice{passes.NoPath: "Leave out --path to print it"}
	c := &cobra.Command{
		Use:   "show STEP|PASS [DIR] | DIR",
		Short: "Print a snapshot, one of its computations, or its path",
		Long: `Print the module at a step, or after the last run of a pass, without metadata.
STEP may also be "input", "result", or a stage such as after_codegen. With DIR alone, it is the result, or
the last snapshot of a compilation that has none.`,
		Example: `  xladump show fusion /tmp/dump
  xladump show result /tmp/dump --computation ENTRY
  less "$(xladump show 17 /tmp/dump --path)"`,
		Args:              between(1, 2),
		ValidArgsFunction: g.completePassThenPath,
		RunE: g.run(advice, func(ctx context.Context, c *call) error {
			if err := c.useLog(); err != nil {
				return err
			}
			step, path := c.stepAndPath()
			if step == "" && (options.Before || options.Run != 0) {
				return c.usageError("--before and --run need a pass")
			}
			options.Word = step
			shown, err := analyseOne(ctx, c, path, passes.Show, options)
			if err != nil {
				return err
			}
			if options.PathOnly {
				return c.emitRaw(shown, string(shown.Path)+"\n")
			}
			return c.emitRaw(shown, shown.Text)
		}),
	}
	c.Flags().StringVarP(&options.Computation, "computation", "c", "", "print only this computation (`NAME`, or ENTRY)")
	c.Flags().IntVar(&options.Run, "run", 0, "take the `N`th run of the pass, from 1")
	c.Flags().BoolVar(&options.Before, "before", false, "the snapshot before the pass")
	c.Flags().BoolVar(&options.Metadata, "metadata", false, "keep metadata")
	c.Flags().BoolVar(&options.PathOnly, "path", false, "print only the file's path")
	logFlag(c)
	return c
}
