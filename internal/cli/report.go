package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"xladump/internal/analysis/compare"
	"xladump/internal/diag"
	"xladump/internal/render/html"
	"xladump/internal/render/html/page"
	"xladump/internal/session"
	"xladump/internal/view"
)

type reportFlags struct{ output, baseline string }

func reportCommand(g *globals) *cobra.Command {
	var f reportFlags
	advice := diag.Advice{
		page.CutModules:   "-m gives any of them a page of its own.",
		page.CutSnapshots: "In their place it gives the command that shows them.",
		page.CutDiffs:     "Under each it gives the command that lists them all.",
	}
	c := &cobra.Command{
		Use:   "report [DIR]",
		Short: "Write the whole compilation as one HTML file",
		Long: `Write one page that works offline: the summary's findings, each pass's diff, the program at any step,
every instruction's history, a flame graph of the cost, a timeline of the collectives, memory, fusions
and recompilations.
It covers all modules unless -m names one. It stays under 25 MB, and says what it left out.`,
		Example: `  xladump report /tmp/dump -o report.html
  xladump report /tmp/dump --profile /tmp/trace
  xladump report /tmp/dump --device h100
  xladump report new-dump --baseline old-dump -o regression.html`,
		Args: between(0, 1),
		RunE: g.run(advice, func(ctx context.Context, c *call) error {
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
			options, err := f.options(ctx, c, sel)
			if err != nil {
				return err
			}
			document, err := html.Build(ctx, c.session, sel, options)
			if err != nil {
				return err
			}
			return f.write(c, document)
		}),
	}
	c.Flags().StringVarP(&f.output, "output", "o", "report.html", "the `FILE` to write, or - for stdout")
	c.Flags().StringVar(&f.baseline, "baseline", "", "a dump (`DIR`) to show beside this one, opened where they part")
	profileFlag(c)
	deviceFlag(c)
	logFlag(c)
	return c
}

func (f *reportFlags) options(ctx context.Context, c *call, sel *session.Selection) (options page.Options, err error) {
	options = page.Options{
		Commands: f.commands(c, sel.Path),
		Argument: asArgument,
		Evidence: c.evidenceCommand(sel.Dump),
		View:     view.Options{Flags: flagNames(), Wording: func(d diag.Diagnostic) string { return c.completed(c.advice.On(d).Error()) }},
	}
	options.Profile = c.session.Profile(sel.Dump)
	if f.baseline != "" {
		options.Baseline, err = compare.Counterpart(ctx, c.session, f.baseline, sel)
	}
	return options, err
}

// commands returns the words of the commands that the page offers, with those of this call's flags that each needs.
func (f *reportFlags) commands(c *call, path string) page.Commands {
	line := func(words ...string) []string {
		return slices.Concat([]string{"xladump"}, words, c.given("max-unpacked"))
	}
	inModule := func(words ...string) []string { return line(append(words, "-m", page.ModuleBlank)...) }
	onDevice := func(words ...string) []string { return append(inModule(words...), c.given("device")...) }
	const dir, step, name = page.DumpBlank, page.StepBlank, page.NameBlank
	return page.Commands{
		page.ShowBlame:        inModule("blame", dir, "--name", name, "--step", step),
		page.ShowCollectives:  onDevice("collectives", dir, "--step", step, "--all"),
		page.ShowComparison:   append(line("compare", asArgument(f.baseline), asArgument(path), "--all"), c.given("device")...),
		page.ShowCompilations: line("ls", asArgument(path), "--all"),
		page.ShowComputation:  inModule("show", step, dir, "--computation", name),
		page.ShowCost:         append(onDevice("cost", dir, "--step", step, "--all"), c.given("profile")...),
		page.ShowDiff:         inModule("diff", step, dir, "--all"),
		page.ShowFindings:     slices.Concat(line("summary", asArgument(path), "--all"), c.given("profile"), c.given("device")),
		page.ShowFusions:      inModule("fusions", dir, "--step", step, "--all"),
		page.ShowGraph:        inModule("graph", dir, "--around", name, "--step", step),
		page.ShowMemory:       onDevice("memory", dir, "--all"),
		page.ShowMemoryByLine: onDevice("memory", dir, "--by", "line", "--all"),
		page.ShowRecompiles:   append(line("recompiles", asArgument(path), "--all"), c.given("module")...),
		page.ShowSharing:      onDevice("memory", dir, "--sharing", "--all"),
		page.ShowSnapshot:     inModule("show", step, dir),
		page.WriteReport:      onDevice("report", dir, "-o", "module.html"),
	}
}

// given returns the words that pass a flag of this call on to another command, if it was given.
func (c *call) given(name string) []string {
	if flag := c.command.Flags().Lookup(name); flag.Changed {
		return []string{"--" + name, flag.Value.String()}
	}
	return nil
}

func (f *reportFlags) write(c *call, document *html.Document) error {
	if f.output == "-" {
		c.progress.stop()
		_, err := c.Out.Write(document.Contents)
		return err
	}
	if !c.command.Flags().Changed("output") {
		f.output = defaultPage(f.output)
	}
	if err := c.writeOutput(f.output, document.Contents); err != nil {
		return err
	}
	size := len(document.Contents)
	text := fmt.Sprintf("Wrote %s (%s)\n", f.output, humanize.Bytes(uint64(size)))
	for _, note := range document.LeftOut {
		text += note.Message + "\n"
		if advice := c.advice[note.Code]; advice != "" {
			text += "  " + advice + "\n"
		}
	}
	notes := slices.Clone(document.LeftOut)
	for _, d := range c.session.Dumps() {
		notes.Add(d.Warnings...)
	}
	return c.emitRaw(written{f.output, size, document.Modules, notes}, text)
}

// written is the JSON of report.
type written struct {
	File    string    `json:"file"`
	Bytes   int       `json:"bytes"`
	Modules int       `json:"modules"`
	Notes   diag.List `json:"notes"`
}
