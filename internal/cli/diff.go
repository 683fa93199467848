package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"xladump/internal/analysis/diff"
	"xladump/internal/diag"
	"xladump/internal/history/locate"
	"xladump/internal/support/escape"
	"xladump/internal/view"
)

type diffFlags struct {
	diff.Options
	rows           limits
	stat, exitCode bool
}

// maxJSONChanges bounds the instructions in JSON unless --all is given: one pass can change 500,000.
const maxJSONChanges = 10_000

func diffCommand(g *globals) *cobra.Command {
	var f diffFlags
	c := &cobra.Command{
		Use:   "diff PASS [DIR] | FILE FILE",
		Short: "Show what a pass did, matching instructions by structure",
		Long: `Show the verdict, the counts, the change in FLOPs and bytes, and each kind of rewrite with an example.
--all lists every added (+), removed (-), modified (~) and moved (>) instruction instead.

PASS is a pass, a pipeline, pipeline/pass, a step such as 17, "result", or a range such as 4..9 or
input..result. A pass that ran several times shows a line for each run, then the largest.`,
		Example: `  xladump diff fusion /tmp/dump
  xladump diff simplification/algsimp /tmp/dump --run 2
  xladump diff input..result /tmp/dump --stat
  xladump diff before.txt after.txt --text --exit-code`,
		Args:              between(1, 2),
		ValidArgsFunction: g.completePassThenPath,
		RunE: g.run(nil, func(ctx context.Context, c *call) error {
			maps.Copy(c.advice, diffAdvice(c))
			f.Limit = f.changes(c.json)
			f.Rewrites = f.folds(c.json)
			report, err := runDiff(ctx, c, f.Options)
			if err != nil {
				return err
			}
			err = c.emit(report, func(w *view.Writer) {
				w.Diffs(report, view.DiffOptions{Stat: f.stat, Text: f.Text, Whole: f.rows.all || f.Metadata, Lines: f.rows.most(false)})
			})
			return cmp.Or(err, exitStatus(report, f.exitCode))
		}),
	}
	logFlag(c)
	f.rows.register(c, 80, "changes")
	c.Flags().IntVar(&f.Run, "run", 0, "show only the `N`th run of the pass, from 1")
	c.Flags().BoolVar(&f.stat, "stat", false, "only the verdict, the counts and the change by opcode")
	c.Flags().BoolVar(&f.Text, "text", false, "a unified diff of the text")
	c.Flags().BoolVar(&f.Metadata, "metadata", false, "keep metadata in the lines shown")
	c.Flags().StringVarP(&f.Computation, "computation", "c", "", "list only the changes in this computation (`NAME`, or ENTRY)")
	c.Flags().BoolVar(&f.exitCode, "exit-code", false, "exit 1 if the program changed")
	return c
}

func diffAdvice(c *call) diag.Advice {
	if isFile(c.arg(0)) && isFile(c.arg(1)) {
		again := "`xladump diff " + escape.Shell(c.args...)
		return diag.Advice{
			diff.NoSuchComputation: again + " --all` names those that changed",
			diff.NotHLO:            again + " --text` compares their lines",
		}
	}
	step, _ := c.stepAndPath()
	again := "`xladump diff " + escape.Shell(step) + " DIR"
	return diag.Advice{
		diff.NoSuchComputation: again + " --all` names those that changed",
		locate.NoSuchRun:       again + " --stat` lists them",
		diff.CannotTell:        "`xladump passes DIR` says what the dump does show",
	}
}

// folds reports whether changes are to be folded into rewrites. Text shows those in place of the list, and JSON beside it.
func (f *diffFlags) folds(json bool) bool {
	if f.Text || f.Computation != "" {
		return false
	}
	return json || !f.rows.all
}

// changes returns the limit on listed changes, as hlodiff takes it.
func (f *diffFlags) changes(json bool) int {
	switch most := f.rows.most(json); {
	case f.stat || f.Text:
		return -1
	case json && most == 0 && !f.rows.all:
		return maxJSONChanges
	default:
		return most
	}
}

// runDiff tells the two forms of the command apart.
func runDiff(ctx context.Context, c *call, options diff.Options) (*diff.Report, error) {
	first := c.arg(0)
	second := c.arg(1)
	namedLikeFile := strings.HasSuffix(first, ".txt") || strings.HasSuffix(first, ".hlo")
	switch {
	case isFile(first) && isFile(second):
		return diff.Files(ctx, c.session, first, second, options)
	case second != "" && isFile(first) && !exists(second) && !c.isStepWord(second), isFile(second) && namedLikeFile:
		return nil, fmt.Errorf("no such file among %s and %s; give two files of HLO text, or a pass and a dump", first, second)
	case exists(first) && exists(second) && c.isDumpPath(first):
		return nil, diag.Warnf(wrongArgument, "%s and %s are both paths, but not two files", first, second).
			WithHint("`xladump compare " + escape.Shell(asArgument(first), asArgument(second)) + "` compares two dumps")
	}
	step, path := c.stepAndPath()
	if step == "" && path != "" {
		return nil, diag.Warnf(wrongArgument, "%s is a path, so the pass is missing", path).
			WithHint(fmt.Sprintf("`xladump tree %[1]s` shows the passes that changed the program, and `xladump diff input..result %[1]s` what they all did together", escape.Shell(asArgument(path))))
	}
	if err := c.useLog(); err != nil {
		return nil, err
	}
	options.Word = step
	return analyseOne(ctx, c, path, diff.Pass, options)
}
