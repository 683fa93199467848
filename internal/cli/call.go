package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/session"
	"xladump/internal/view"
)

// call is one run of a command: its arguments, its session, and the way to its output.
type call struct {
	*globals
	command *cobra.Command
	args    []string
	session *session.Session
	advice  diag.Advice

	progress *progress
	warnings int
	// byDefault is the selection, if its module was taken from among others without being named.
	byDefault        *session.Selection
	restoreCollector func() // see tuneHeap
}

// run makes a command's RunE. advice says which of its flags is the way out of each diagnostic.
func (g *globals) run(advice diag.Advice, body func(context.Context, *call) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		limit, err := parseSize("max-unpacked", g.maxUnpacked)
		if err != nil {
			return err
		}
		index, err := g.indexOptions(command)
		if err != nil {
			return err
		}
		c := &call{globals: g, command: command, args: args, advice: commonAdvice()}
		maps.Copy(c.advice, advice)
		c.session = session.New(session.Options{Dump: dump.Options{Stdin: g.In, MaxUnpacked: max(limit, 1)}, Index: index, OnWarning: c.warn})
		defer c.close()
		if err := c.useDevice(); err != nil {
			return err
		}
		if isTerminal(g.Err) {
			c.progress = startProgress(g.Err, c.session.Progress)
			defer c.progress.stop()
		}
		return c.explained(body(command.Context(), c))
	}
}

// arg returns an optional argument, or "".
func (c *call) arg(i int) string { return arg(c.args, i) }

func (c *call) usageError(problem string) error { return usageError(c.command, problem) }

// open opens the dump at a path, or with no path where the environment says.
func (c *call) open(ctx context.Context, path string) (*dump.Dump, error) {
	if path != "" {
		return c.openPath(ctx, path)
	}
	path, origin, err := c.defaultPath()
	if err != nil {
		return nil, err
	}
	d, err := c.openPath(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w (the path is %s)", err, origin)
	}
	return d, nil
}

func (c *call) openPath(ctx context.Context, path string) (*dump.Dump, error) {
	if path == "-" && isTerminal(c.In) {
		return nil, errors.New("the dump is to come from stdin, but nothing is piped in; pipe in the output of --xla_dump_to=-, or give a DIR")
	}
	return c.session.Open(ctx, path)
}

// selectAll opens a dump, and selects what -m names or else every module.
func (c *call) selectAll(ctx context.Context, path string) (*session.Selection, error) {
	return c.selectWith(ctx, path, cmp.Or(c.module, dump.All), c.session.Select)
}

// selectMain opens a dump, and selects what -m names or else the user's own program.
func (c *call) selectMain(ctx context.Context, path string) (*session.Selection, error) {
	return c.selectWith(ctx, path, c.module, c.session.Select)
}

func (c *call) selectWith(ctx context.Context, path, selector string, pick func(*dump.Dump, string) (*session.Selection, error)) (*session.Selection, error) {
	d, err := c.open(ctx, path)
	if err != nil {
		return nil, err
	}
	sel, err := pick(d, selector)
	if err != nil {
		return nil, err
	}
	if selector == "" && len(d.Compilations) > 1 {
		c.byDefault = sel
	}
	c.tuneHeap(sel)
	return sel, nil
}

// analyseOne runs an analysis that is about one module.
func analyseOne[O, R any](ctx context.Context, c *call, path string, analyse session.Analysis[O, R], options O) (none R, err error) {
	sel, err := c.selectMain(ctx, path)
	if err != nil {
		return none, err
	}
	o, err := sel.Only()
	if err != nil {
		return none, err
	}
	return analyse(ctx, c.session, o, options)
}

// analyseEach runs an analysis on each selected module, and prints the answers.
func analyseEach[O, R any](ctx context.Context, c *call, path string, analyse session.Analysis[O, R], options O, show func(*view.Writer, R)) error {
	sel, err := c.selectMain(ctx, path)
	if err != nil {
		return err
	}
	modules, err := session.Each(ctx, c.session, sel, analyse, options)
	if err != nil {
		return err
	}
	return emitEach(c, modules, show)
}
