package cli

import (
	"github.com/spf13/cobra"

	"xladump/internal/render/text"
)

func (a *app) passesCommand() *cobra.Command {
	var namesOnly bool
	c := &cobra.Command{
		Use:   "passes [DIR]",
		Short: "List every step with its count and verdict",
		Long:  "List every snapshot in order, with its pipeline, its instruction count and its verdict.",
		Example: `  xladump passes /tmp/dump
  xladump passes /tmp/dump -m all --json`,
		Args: between(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			histories, err := a.histories(arg(args, 0), namesOnly)
			if err != nil {
				return err
			}
			return emitEach(a, histories, len(a.dumps[0].Compilations), (*text.Printer).Passes)
		},
	}
	namesOnlyFlag(c, &namesOnly)
	return c
}
