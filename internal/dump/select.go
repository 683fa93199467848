package dump

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/diag"
	"xladump/internal/support/nearest"
)

// All is the selector of every compilation.
const All = "all"

// Select returns the compilations that a selector names: all, or exactly one by
// ID, NAME or ID.NAME, after FOLDER/ where there are several dumps. The empty
// selector names the [Dump.Largest].
func (d *Dump) Select(selector string) ([]*Compilation, error) {
	switch selector {
	case "":
		return []*Compilation{d.Largest()}, nil
	case All:
		return d.Compilations, nil
	}
	found := d.matching(selector)
	switch len(found) {
	case 0:
		return nil, d.noSuchModule(selector)
	case 1:
		return found, nil
	}
	return nil, diag.Errorf(AmbiguousModule, "%s fits %d modules; pick one of %s", selector, len(found), listSelectors(found))
}

// matching returns every compilation that a selector fits. A name may lack its jit_.
// Where it fits both, the user's modules come before XLA's own.
func (d *Dump) matching(selector string) []*Compilation {
	for _, prefix := range []string{"", "jit_"} {
		found := slices.DeleteFunc(slices.Clone(d.Compilations), func(c *Compilation) bool { return !c.fits(selector, prefix) })
		if asked := WithoutInternal(found); len(asked) > 0 {
			return asked
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func (c *Compilation) fits(selector, namePrefix string) bool {
	if slash := strings.LastIndexByte(selector, '/'); slash >= 0 {
		if folder := selector[:slash]; folder != c.Folder && (folder != "." || c.Folder != "") {
			return false
		}
		selector = selector[slash+1:]
	}
	if c.twin > 0 {
		selector = strings.TrimSuffix(selector, "@"+strconv.Itoa(c.twin))
	}
	if c.isCalled(namePrefix+selector) || c.Lone && c.Latest() != nil && selector == c.Latest().Base {
		return true
	}
	digits, name, hasName := strings.Cut(strings.TrimPrefix(selector, "module_"), ".")
	id, err := strconv.Atoi(digits)
	return err == nil && slices.Contains(c.IDs, id) && (!hasName || c.isCalled(namePrefix+name))
}

func (c *Compilation) isCalled(name string) bool { return name == c.Name || name == c.Function() }

func (d *Dump) noSuchModule(selector string) error {
	var names []string
	for _, c := range d.Compilations {
		names = append(names, c.Function())
	}
	return diag.Warnf(NoSuchModule, "%s has no module %q.%s It has %s", d.Path, selector, nearest.Hint(selector, names), listSelectors(d.Compilations)).
		WithHint("`xladump ls DIR` lists them")
}

func listSelectors(compilations []*Compilation) string {
	const most = 20
	var selectors []string
	for _, c := range compilations[:min(len(compilations), most)] {
		selector := c.Selector()
		if c.Folder == "" && compilations[len(compilations)-1].Folder != "" {
			selector = "./" + selector
		}
		selectors = append(selectors, selector)
	}
	if len(compilations) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(selectors, ", "), len(compilations)-most)
	}
	return strings.Join(selectors, ", ")
}

// SelectFunction returns every compilation of the functions that a selector fits.
// Of XLA's own modules, it has only those that the selector names.
func (d *Dump) SelectFunction(selector string) ([]*Compilation, error) {
	if selector == All {
		return d.SelectAsked(All)
	}
	named := d.matching(selector)
	functions := map[string]bool{selector: true}
	for _, c := range named {
		functions[c.Function()] = true
	}
	found := slices.DeleteFunc(slices.Clone(d.Compilations), func(c *Compilation) bool {
		return !functions[c.Function()] || c.IsInternal() && !slices.Contains(named, c)
	})
	if len(found) == 0 {
		return nil, d.noSuchModule(selector)
	}
	return found, nil
}

// SelectAsked is Select without the modules that XLA made for itself, unless the selector names one.
func (d *Dump) SelectAsked(selector string) ([]*Compilation, error) {
	found, err := d.Select(selector)
	if err != nil || selector != "" && selector != All {
		return found, err
	}
	if asked := WithoutInternal(found); len(asked) > 0 {
		return asked, nil
	}
	return nil, fmt.Errorf("%s has only modules that XLA made for its own use, such as %s. To read one all the same, name it: %s",
		d.Path, found[0].Purpose(), listSelectors(d.Compilations))
}
