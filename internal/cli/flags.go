package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/facts"
	"xladump/internal/query"
	"xladump/internal/session"
	"xladump/internal/view"
)

// globals are the process's streams, and the flags that every command has.
type globals struct {
	Streams
	module, colour, maxUnpacked string
	json                        bool
}

func (g *globals) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVarP(&g.module, "module", "m", "", "the module: `ID`, NAME, ID.NAME or all")
	flags.BoolVar(&g.json, "json", false, "print one JSON object")
	flags.StringVar(&g.colour, "color", "auto", "`WHEN` to colour: auto, always or never")
	flags.StringVar(&g.maxUnpacked, "max-unpacked", "16GiB", "the largest `SIZE` that an archive may unpack to")
	colours := []string{"auto", "always", "never"}
	complete(root, "module", g.completeModule)
	complete(root, "color", cobra.FixedCompletions(colours, cobra.ShellCompDirectiveNoFileComp))
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(colours, g.colour) {
			return fmt.Errorf("--color is %q; it must be auto, always or never", g.colour)
		}
		return nil
	}
}

// commonAdvice is the advice that names only flags of every command that it can come from.
func commonAdvice() diag.Advice {
	return diag.Advice{
		dump.AmbiguousModule:  "Give it to -m",
		dump.UnpackLimit:      "Raise the limit with --max-unpacked SIZE",
		facts.NoDevice:        "Name one with --device, such as h100 or tpu-v6e.",
		facts.UnknownDevice:   "Give its figures with --device FILE.",
		session.OneModuleOnly: "Pick one with -m ID",
	}
}

func flagNames() view.FlagNames {
	return view.FlagNames{
		All: "--all", Computation: "--computation", Device: "--device", JSON: "--json",
		Metadata: "--metadata", Module: "-m", Profile: "--profile", Run: "--run",
	}
}

func (g *globals) stepFlag(c *cobra.Command, step *string) {
	c.Flags().StringVar(step, "step", "", "look at this `STEP`, or after this pass, in place of the result")
	complete(c, "step", g.completePass)
}

// limits are the flags that bound a list.
type limits struct {
	limit int
	all   bool
	c     *cobra.Command
}

func (l *limits) register(c *cobra.Command, usual int, what string) {
	l.c = c
	c.Flags().IntVar(&l.limit, "limit", usual, "list at most `N` "+what)
	c.Flags().BoolVarP(&l.all, "all", "a", false, "list all "+what)
	c.PreRunE = func(*cobra.Command, []string) error {
		if l.limit < 0 {
			return usageError(c, "--limit cannot be negative")
		}
		return nil
	}
}

// most returns the limit, or 0 for none. Scripts get everything unless they ask for less.
func (l *limits) most(json bool) int {
	if l.all || json && !l.c.Flags().Changed("limit") {
		return 0
	}
	return l.limit
}

// byFlag offers --by. The command calls checkBy before it opens a dump.
func byFlag(c *cobra.Command, by *query.By, usual query.By, purpose string, keys []query.By) {
	c.Flags().StringVar((*string)(by), "by", string(usual), purpose+" `KEY`: "+strings.Join(keyNames(keys), ", "))
	complete(c, "by", cobra.FixedCompletions(keyNames(keys), cobra.ShellCompDirectiveNoFileComp))
}

func (c *call) checkBy(by query.By, keys []query.By) error {
	if slices.Contains(keys, by) {
		return nil
	}
	return c.usageError(fmt.Sprintf("--by is %q; it must be one of %s", by, strings.Join(keyNames(keys), ", ")))
}

func keyNames(keys []query.By) []string {
	var names []string
	for _, key := range keys {
		names = append(names, string(key))
	}
	return names
}
