package page

import (
	"cmp"
	"context"
	"fmt"

	"xladump/internal/analysis/compare"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
	"xladump/internal/support/phrase"
	"xladump/internal/view"
)

// Comparison sets a chapter beside the baseline's, which is side a.
type Comparison struct {
	Baseline int   `json:"baseline"` // in Page.Chapters
	Parts    bool  `json:"parts"`
	StepA    int   `json:"step_a"` // where they part, or else their ends
	StepB    int   `json:"step_b"`
	Sheet    Sheet `json:"sheet"`
	Diff     *Diff `json:"diff,omitempty"`
}

// setBeside compares a chapter with its partner in the baseline, which is nil if it has none.
func (b *builder) setBeside(ctx context.Context, c, partner *Chapter) error {
	if partner == nil {
		if b.Baseline != nil {
			c.Unpaired = clip(b.whyUnpaired(c), maxText)
			b.charge(c.Unpaired)
		}
		return nil
	}
	sideA := compare.NewSide(b.Baseline.Path, partner.outline)
	sideB := compare.NewSide(b.sel.Path, c.outline)
	pair, err := compare.Two(ctx, b.s, sideA, sideB, changesWithin(b.room()))
	if err != nil {
		return err
	}
	c.Comparison = &Comparison{Baseline: len(b.chapters), StepA: partner.Latest, StepB: c.Latest}
	b.chapters = append(b.chapters, partner)
	sheet := b.lay(ShowComparison, func(w *view.Writer) {
		w.Pair(c.Name, pair, 0)
		w.Notes(pair.Notes)
	})
	c.Comparison.Sheet = b.fit(sheet, b.room())
	diff := pair.Result.Diff
	inlined := false
	if d := cmp.Or(pair.LastingDivergence, pair.FirstDivergence); d != nil && diff == nil {
		c.Comparison.StepA = frameOf(d.A)
		c.Comparison.StepB = frameOf(d.B)
		diff = d.Diff
		inlined = d.CallsInlined
	}
	c.Comparison.Parts = pair.FirstDivergence != nil || pair.Result.Verdict == hlodiff.Changed
	if diff != nil {
		c.Comparison.Diff = b.diff(diff, sideOf(ctx, b.s, partner.outline), sideOf(ctx, b.s, c.outline))
		c.Comparison.Diff.Inlined = inlined
	}
	return nil
}

// whyUnpaired says why the baseline has no partner for a chapter.
func (b *builder) whyUnpaired(c *Chapter) string {
	namesakes := 0
	free := 0
	for _, o := range b.Baseline.Outlines {
		if o.Files.Function() == c.outline.Files.Function() {
			namesakes++
			free += flag(!b.paired[o])
		}
	}
	switch {
	case namesakes == 0:
		return fmt.Sprintf("The baseline has no compilation of %s.", c.Name)
	case free == 0:
		return fmt.Sprintf("The baseline has only %s of %s, and this is one more.", phrase.Plural(namesakes, "compilation"), c.Name)
	}
	return fmt.Sprintf("The baseline compiled %s too, but with arguments or results of other shapes.", c.Name)
}

// sideOf returns a side of a diff whose instructions have lines, but no history.
func sideOf(ctx context.Context, s *session.Session, o *history.Outline) side {
	index := s.Index(ctx, o)
	var p *program
	return func(m *hlo.Module) *program {
		if p == nil {
			p = &program{places: index().Map(m)}
		}
		return p
	}
}
