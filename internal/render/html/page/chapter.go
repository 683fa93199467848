package page

import (
	"context"
	"fmt"
	"slices"

	"xladump/internal/analysis/passes"
	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/support/null"
)

// Chapter is one compilation.
type Chapter struct {
	Name       string   `json:"name"`
	Selector   string   `json:"selector"`
	Backend    string   `json:"backend"`
	About      string   `json:"about"`
	OfBaseline bool     `json:"of_baseline,omitzero"`
	Warnings   []string `json:"warnings"`
	Remarks    []string `json:"remarks"`
	// Steps run from the input to the result, so an index here is one more than a point.
	Steps      []Frame          `json:"steps"`
	OpensAt    int              `json:"opens_at"`
	Latest     int              `json:"latest"` // the step that the sheets are about
	Tree       []Branch         `json:"tree"`
	WholeTree  []Branch         `json:"whole_tree"`
	Stop       string           `json:"stop,omitempty"` // the last line of both trees, if it stopped early
	Largest    []int            `json:"largest"`
	Sheets     map[string]Sheet `json:"sheets"` // by tab
	Comparison *Comparison      `json:"comparison,omitempty"`
	Unpaired   string           `json:"unpaired,omitempty"` // why there is a baseline, but no comparison

	outline *history.Outline
	changed int   // passes
	memory  int64 // allocated
}

// Branch is a line of a folded tree.
type Branch struct {
	Kind     passes.BranchKind `json:"kind"`
	Label    string            `json:"label"`
	Step     int               `json:"step"` // or -1
	Pipeline *Pipeline         `json:"pipeline,omitempty"`
	Below    []Branch          `json:"below,omitempty"`
}

// Pipeline is what the line of a pipeline shows.
type Pipeline struct {
	In       null.Count      `json:"in"`
	Out      null.Count      `json:"out"`
	Inferred bool            `json:"inferred,omitzero"`
	Host     string          `json:"host,omitempty"`
	Fixpoint passes.Fixpoint `json:"fixpoint,omitempty"`
	Ending   string          `json:"ending,omitempty"`
}

func (b *builder) chapter(ctx context.Context, o *history.Outline, ofBaseline bool) (*Chapter, error) {
	const mostLargest = 5
	b.result = nil
	v, frames, last, err := b.walk(ctx, o)
	if err != nil {
		return nil, err
	}
	tree := passes.NewTree(v)
	c := &Chapter{
		Name: nameOf(o.Name), Selector: o.Selector, Backend: string(o.Backend), About: about(tree), OfBaseline: ofBaseline,
		Latest: frameOf(o.Latest()), Tree: branches(tree, passes.Folding{}, frames), WholeTree: branches(tree, passes.Folding{All: true}, frames),
		outline: o, changed: tree.Totals.Changed,
	}
	if o.Stopped != nil {
		c.Stop = sentence(o.Stopped.String())
	}
	c.OpensAt = slices.IndexFunc(frames, func(f Frame) bool { return f.Verdict == hlodiff.Changed })
	if c.OpensAt < 0 || o.StoppedEarly() {
		c.OpensAt = c.Latest
	}
	for _, p := range tree.Table.Largest(mostLargest) {
		c.Largest = append(c.Largest, frameOf(p))
	}
	isNote := func(d diag.Diagnostic) bool { return d.Severity == diag.Note }
	notes := slices.Concat(v.Remarks(), v.AllWarnings())
	c.Warnings = b.texts(slices.DeleteFunc(slices.Clone(notes), isNote))
	c.Remarks = b.texts(slices.DeleteFunc(notes, func(d diag.Diagnostic) bool { return !isNote(d) }))
	b.charge(c)
	c.Steps = frames // they have counted themselves
	if !ofBaseline {
		b.addSheets(ctx, c, last)
	}
	return c, ctx.Err()
}

func about(t *passes.Tree) string {
	if len(t.Table.Rows) == 0 || t.Mixed {
		return string(t.Backend)
	}
	n := t.Totals
	text := fmt.Sprintf("%s. Passes: %d changed, %d reprint, %d identical", t.Backend, n.Changed, n.Reprint, n.Identical)
	if n.Unknown > 0 {
		text += fmt.Sprintf(", %d unknown", n.Unknown)
	}
	return text
}

// branches folds a tree as the terminal does, between rows for the input and the result.
func branches(t *passes.Tree, folding passes.Folding, frames []Frame) []Branch {
	end := func(step int) []Branch {
		if frames[step].Absent {
			return nil
		}
		return []Branch{{Kind: passes.StepBranch, Label: frames[step].Title, Step: step}}
	}
	folded := slices.DeleteFunc(t.Fold(folding).Branches, func(b passes.Branch) bool { return b.Kind == passes.ResultBranch })
	return slices.Concat(end(0), convert(folded), end(len(frames)-1))
}

func convert(folded []passes.Branch) []Branch {
	all := make([]Branch, len(folded))
	for k, b := range folded {
		all[k] = Branch{Kind: b.Kind, Label: b.Label, Step: -1, Below: convert(b.Below)}
		if b.Kind == passes.StepBranch || b.Kind == passes.InsideBranch || b.Kind == passes.UnclaimedBranch {
			all[k].Step = frameOf(b.At)
		}
		if n := b.Nest; n != nil {
			all[k].Pipeline = &Pipeline{In: n.In, Out: n.Out, Inferred: n.Inferred, Host: n.Host}
			if n.Rerun != nil {
				all[k].Pipeline.Fixpoint, all[k].Pipeline.Ending = n.Fixpoint, fmt.Sprintf("×%d %s", n.Iterations, n.Fixpoint)
			}
		}
	}
	return all
}
