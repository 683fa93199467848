package cli

import (
	"context"
	"fmt"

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
				return fmt.Errorf("%s is a path, but this command takes the name of a pass. `xladump vocab %s` lists those of a dump",
					c.arg(0), escape.Shell(asArgument(c.arg(0))))
			}
			found, err := c.session.Catalogue.Where(c.arg(0))
			if err != nil {
				return err
			}
			return c.emit(found, func(w *view.Writer) { w.Whereabouts(found) })
		}),
	}
}
