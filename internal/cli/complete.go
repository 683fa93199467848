package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xladump/internal/dump"
	"xladump/internal/filename"
	"xladump/internal/hlo"
	"xladump/internal/render/text"
)

func complete(c *cobra.Command, flag string, complete cobra.CompletionFunc) {
	// This fails only for a flag that does not exist, which the tests would show.
	_ = c.RegisterFlagCompletionFunc(flag, complete)
}

func candidates(names []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || name == "" || name != text.Safe(name) || strings.ContainsAny(name, "\t\n")
	})
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

// dumpForCompletion opens the folder among the words typed so far, or the
// default one. It unpacks nothing and prints nothing, as a key press waits for it.
func (a *app) dumpForCompletion(args []string) *dump.Dump {
	a.Err, a.In, a.maxUnpacked = io.Discard, strings.NewReader(""), "1"
	path := ""
	if at := slices.IndexFunc(args, exists); at >= 0 {
		path = args[at]
	}
	d, _ := a.open(path)
	return d
}

func (a *app) completeModule(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names := []string{dump.All}
	if d := a.dumpForCompletion(args); d != nil {
		for _, c := range d.Compilations {
			names = append(names, c.Name, c.Selector())
		}
	}
	return candidates(names, prefix)
}

// completePass offers the dump's names, or the catalogue's where there is no dump.
func (a *app) completePass(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if d := a.dumpForCompletion(args); d != nil {
		compilations, _ := a.selected(d, dump.All)
		for _, c := range compilations {
			names = append(names, a.reader().OutlineFromNames(c).Names()...)
		}
	}
	if len(names) == 0 {
		for _, name := range a.reader().Catalogue.Names(filename.UnknownBackend) {
			names = append(names, filename.Spell(name))
		}
	}
	return candidates(names, prefix)
}

// completePassThenPath completes the arguments PASS [DIR].
func (a *app) completePassThenPath(c *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		if names, directive := a.completePass(c, args, prefix); len(names) > 0 {
			return names, directive
		}
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func completeOpcode(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return candidates(hlo.KnownOpcodes(), prefix)
}
