package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"xladump/internal/analysis/summary"
	"xladump/internal/dump"
	"xladump/internal/rules"
	"xladump/internal/view"
)

func summaryCommand(g *globals) *cobra.Command {
	var rows limits
	c := &cobra.Command{
		Use:   "summary [DIR]",
		Short: "Say what was compiled, what it costs, and what is worth a look",
		Long: `Print one screen: what was compiled and how it ended; the main module's passes, cost and memory;
then findings, ranked by their share of its time, bytes or memory, each with its fix and the
command that shows it. Minor findings are listed only with --all.
"xladump DIR" is short for this.`,
		Example: `  xladump /tmp/dump
  xladump summary /tmp/dump -m jit_train_step --all`,
		Args: between(0, 1),
		RunE: g.run(nil, func(ctx context.Context, c *call) error {
			if err := c.useLog(); err != nil {
				return err
			}
			if err := c.useProfile(ctx); err != nil {
				return err
			}
			sel, err := c.selectAll(ctx, c.arg(0))
			if err != nil {
				return err
			}
			report, err := summary.Analyse(ctx, c.session, sel, summary.Options{Limit: rows.most(c.json), Minor: rows.all, Command: c.evidenceCommand(sel.Dump)})
			if err != nil {
				return err
			}
			if !report.Readable() {
				return fmt.Errorf("nothing in %s can be read. %s", sel.Path, dump.CaptureAdvice)
			}
			return c.emit(report, func(w *view.Writer) { w.Summary(report) })
		}),
	}
	rows.register(c, 5, "findings")
	logFlag(c)
	profileFlag(c)
	deviceFlag(c)
	return c
}

// evidenceCommand returns the function that gives the arguments which show a finding's evidence in a dump.
func (c *call) evidenceCommand(d *dump.Dump) func(string, rules.Evidence) []string {
	return func(module string, e rules.Evidence) []string {
		args := []string{string(e.Question), asArgument(d.Path)}
		if len(d.Compilations) > 1 {
			args = append(args, "-m", module)
		}
		if e.Question == rules.Blame {
			args = append(args, "--name", e.Instruction)
		}
		if e.Step != "" && e.Question != rules.Tree {
			args = append(args, "--step", e.Step)
		}
		if e.InInput && e.Question == rules.Blame {
			args = append(args, "--step", "input")
		}
		if e.Question == rules.Cost || e.Question == rules.Collectives || e.Question == rules.MemoryUse {
			args = append(args, c.given("device")...)
		}
		return args
	}
}

// withSummary turns "xladump DIR" into "xladump summary DIR". A command's name is never taken for a folder.
func withSummary(root *cobra.Command, args []string) []string {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	named, _, _ := root.Find(args)
	g := &globals{}
	scratch := summaryCommand(g)
	g.register(scratch)
	if named != root || scratch.ParseFlags(args) != nil || scratch.Flags().NArg() == 0 {
		return args
	}
	if word := scratch.Flags().Arg(0); !exists(word) && !strings.ContainsAny(word, `/\.`) {
		return args // more likely a misspelt command
	}
	return append([]string{"summary"}, args...)
}
