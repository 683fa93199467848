package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"xladump/internal/analysis/passes"
	"xladump/internal/catalogue"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/view"
)

func vocabCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "vocab [DIR | BACKEND | A-vs-B | A B]",
		Short: "List or compare the names of passes",
		Long: `List the passes and pipelines of a dump or a backend (cpu, gpu, tpu), or compare any two.
Backends come from a built-in catalogue, so they need no dump. Write ./cpu for a folder of that name.`,
		Example: `  xladump vocab cpu-vs-tpu
  xladump vocab /tmp/dump
  xladump vocab old-dump new-dump`,
		Args: between(0, 2),
		ValidArgsFunction: cobra.FixedCompletions(
			[]string{"cpu", "gpu", "tpu", "cpu-vs-gpu", "cpu-vs-tpu", "gpu-vs-tpu"}, cobra.ShellCompDirectiveDefault),
		RunE: g.run(nil, func(ctx context.Context, c *call) error {
			args := c.args
			if first, second, ok := strings.Cut(c.arg(0), "-vs-"); ok && len(args) == 1 && (!exists(args[0]) || isBackend(first) && isBackend(second)) {
				args = []string{first, second}
			}
			first, err := vocabulary(ctx, c, arg(args, 0))
			if err != nil {
				return err
			}
			if len(args) < 2 {
				return c.emit(first, func(w *view.Writer) { w.Vocabulary(first) })
			}
			second, err := vocabulary(ctx, c, args[1])
			if err != nil {
				return err
			}
			comparison := catalogue.Compare(first, second)
			return c.emit(comparison, func(w *view.Writer) { w.VocabComparison(comparison) })
		}),
	}
}

func isBackend(word string) bool {
	backend := filename.Backend(word)
	return backend == filename.CPU || backend == filename.GPU || backend == filename.TPU
}

// vocabulary returns the names of a backend or of a dump.
func vocabulary(ctx context.Context, c *call, source string) (*catalogue.Vocabulary, error) {
	if isBackend(source) {
		return c.session.Catalogue.Of(filename.Backend(source)), nil
	}
	if source != "" && !exists(source) {
		return nil, diag.Warnf(wrongArgument, "%s is neither a dump nor a backend", source).
			WithHint("The backends are cpu, gpu and tpu, as in `xladump vocab cpu-vs-tpu`")
	}
	sel, err := c.selectWith(ctx, source, cmp.Or(c.module, dump.All), c.session.SelectWithInternal)
	if err != nil {
		return nil, err
	}
	return passes.Vocabulary(c.session, sel)
}
