package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"xladump/internal/history"
	"xladump/internal/render/text"
)

func (a *app) treeCommand() *cobra.Command {
	var (
		options   text.TreeOptions
		namesOnly bool
	)
	c := &cobra.Command{
		Use:   "tree [DIR]",
		Short: "Draw the pipelines, and which passes really changed the program",
		Long: `Draw the nested pipelines with their reruns. Each pass is judged by the structure of the program,
not by its text or its own report. What changed nothing is folded away.`,
		Example: `  xladump tree /tmp/dump
  xladump tree /tmp/dump -m jit_train_step --depth 1
  xladump tree /tmp/dump --names-only`,
		Args: between(0, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if options.Depth < 0 {
				return usageError(c, "--depth cannot be negative")
			}
			histories, err := a.histories(arg(args, 0), namesOnly)
			if err != nil {
				return err
			}
			trees := make([]*history.Tree, len(histories))
			for i, h := range histories {
				trees[i] = h.Nest()
			}
			return emitEach(a, trees, len(a.dumps[0].Compilations), func(p *text.Printer, t *history.Tree) { p.Tree(t, options) })
		},
	}
	c.Flags().BoolVarP(&options.All, "all", "a", false, "unfold what changed nothing")
	c.Flags().IntVar(&options.Depth, "depth", 0, "draw only `N` levels")
	namesOnlyFlag(c, &namesOnly)
	return c
}

func namesOnlyFlag(c *cobra.Command, value *bool) {
	c.Flags().BoolVar(value, "names-only", false, "open no file: only the nesting, with no counts or verdicts")
}

// histories returns the selected compilations with their verdicts, or without opening a file.
func (a *app) histories(path string, namesOnly bool) ([]*history.History, error) {
	if namesOnly {
		return a.outlinesWith(path, "", (*history.Reader).OutlineFromNames)
	}
	histories, err := a.outlinesWith(path, "", (*history.Reader).Read)
	showsAnything := func(h *history.History) bool { return len(h.Steps) > 0 || h.Input.Readable() || h.Result.Readable() }
	if err == nil && !slices.ContainsFunc(histories, showsAnything) {
		h := histories[0]
		return nil, fmt.Errorf("nothing of module %s can be read: %w", h.Selector, h.Explain(h.Latest(), h.Snapshot(h.Latest()).Err))
	}
	return histories, err
}
