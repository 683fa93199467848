package cli

import (
	"context"

	"xladump/internal/diag"
	"xladump/internal/support/escape"
	"xladump/internal/view"

	"github.com/spf13/cobra"
)

func whereCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "where PASS",
		Short: "Find a pass's file in openxla/xla",
		Long:  "Give the file that defines a pass or builds a pipeline. PASS may be spelled as in flags or as in file names.",
		Example: `  xladump where algsimp
  xladump where simplification_after_layout_assignment`,
		Args:              between(1, 1),
		ValidArgsFunction: g.completePass,
		RunE: g.run(nil, func(_ context.Context, c *call) error {
			if c.isDumpPath(c.arg(0)) {
				return diag.Warnf(wrongArgument, "%s is a path, but this command takes the name of a pass", c.arg(0)).
					WithHint("`xladump vocab " + escape.Shell(asArgument(c.arg(0))) + "` lists those of a dump")
			}
			found, err := c.session.Catalogue.Where(c.arg(0))
			if err != nil {
				return err
			}
			return c.emit(found, func(w *view.Writer) { w.Whereabouts(found) })
		}),
	}
}
