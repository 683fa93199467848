// Package page gathers what the other analyses compute into one value, the data of the
// HTML page. The page's script only lays it out; assets/script/types.d.ts is its side of these types.
package page

import (
	"context"
	"slices"

	"xladump/internal/analysis/compare"
	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/measured"
	"xladump/internal/history"
	"xladump/internal/rules"
	"xladump/internal/session"
	"xladump/internal/support/phrase"
	"xladump/internal/view"
)

// NotInProfile means that none of the page's modules ran in the profile, so the page shows no measured time.
const NotInProfile diag.Code = "not-in-profile"

// Options say what a page shows besides its dump, and in whose words.
type Options struct {
	Baseline *session.Selection // a dump to show beside this one, or nil
	Profile  *measured.Profile  // or nil
	Bytes    int                // the most that the page's JSON may take

	Commands Commands
	// Argument returns a dump's path as a word of a command.
	Argument func(path string) string
	// Evidence returns the arguments that show a finding.
	Evidence func(module string, evidence rules.Evidence) []string
	View     view.Options
}

// Page is everything that the page shows.
type Page struct {
	Dump         string       `json:"dump"`
	Baseline     string       `json:"baseline,omitempty"`
	First        int          `json:"first"` // the chapter that it opens at
	Commands     Commands     `json:"commands"`
	Warnings     []string     `json:"notes"` // about the whole dump
	Chapters     []*Chapter   `json:"modules"`
	Summary      Sheet        `json:"summary"`
	Compilations Sheet        `json:"compilations"`
	Recompiles   Sheet        `json:"recompiles"`
	Functions    []Recompiled `json:"functions"`
	*tables      `json:"-"`   // they are packed apart

	LeftOut diag.List `json:"-"`
	Shown   int       `json:"-"` // chapters that are not the baseline's
}

type builder struct {
	Options
	*tables
	s   *session.Session
	sel *session.Selection

	chapterOf map[string]int // by selector, for the dump's own
	chapters  []*Chapter
	paired    map[*history.Outline]bool // of the baseline
	cuts      cuts
	timed     bool // the profile has measured some chapter
	// result is the latest chapter's. While it is held, the session does not read it again.
	result *facts.Program
}

// Build gathers the page of the selected compilations. It reads each at most once, and those that do not fit not at all.
func Build(ctx context.Context, s *session.Session, sel *session.Selection, options Options) (*Page, error) {
	page := &Page{Dump: options.Argument(sel.Path), Commands: options.Commands, tables: newTables()}
	b := &builder{Options: options, tables: page.tables, s: s, sel: sel, chapterOf: map[string]int{}}
	subjects, err := b.subjects(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(subjects, options.Bytes)
	if err != nil {
		return nil, err
	}
	if err := b.addChapters(ctx, plan); err != nil {
		return nil, err
	}
	page.Chapters = b.chapters
	page.Shown = len(plan.subjects)
	page.First = b.opening(b.chapterOf[plan.main().Selector])
	b.cuts.modules = len(subjects) - len(plan.subjects)

	warnings := slices.Clone(sel.Warnings)
	if b.Baseline != nil {
		page.Baseline = options.Argument(b.Baseline.Path)
		warnings.Add(b.Baseline.Warnings...)
	}
	if b.Profile != nil && !b.timed {
		unused := diag.Warnf(NotInProfile, "None of the page's modules ran in the profile, so it shows no measured time.")
		warnings.Add(unused.WithHint("Profile the same run that was dumped."))
		s.Warn(warnings[len(warnings)-1])
	}
	page.Warnings = b.texts(warnings)
	b.charge(page.Warnings)
	b.allow((options.Bytes - b.size) / 3)
	page.Recompiles, page.Functions = b.recompiles(ctx)
	b.allow(options.Bytes - b.size)
	page.Summary, page.Compilations = b.overview(ctx)
	page.LeftOut = b.cuts.notes()
	if len(page.LeftOut) > 0 {
		page.Summary = append(page.Summary, remark(view.Heading, "Left out of this page", messages(page.LeftOut)...)...)
	}
	return page, ctx.Err()
}

// subjects returns the selected compilations, each with its partner in the baseline.
func (b *builder) subjects(ctx context.Context) ([]subject, error) {
	main := b.s.Outline(b.s.Default(b.sel.Dump))
	subjects := make([]subject, len(b.sel.Outlines))
	for i, o := range b.sel.Outlines {
		subjects[i] = subject{Outline: o, order: i, isMain: o == main}
	}
	if b.Baseline == nil {
		return subjects, nil
	}
	partners := compare.Partners(ctx, b.s, b.sel.Outlines, b.Baseline.Outlines)
	if slices.Max(partners) < 0 {
		return nil, compare.NoPartners(ctx, b.s, b.sel, b.Baseline)
	}
	b.paired = map[*history.Outline]bool{}
	for i, j := range partners {
		if j >= 0 {
			subjects[i].partner = b.Baseline.Outlines[j]
			b.paired[subjects[i].partner] = true
		}
	}
	return subjects, nil
}

// addChapters builds the chapters in the plan's order, and keeps them in the dump's, with the baseline's at the end.
func (b *builder) addChapters(ctx context.Context, p *plan) error {
	for k, o := range p.inDumpOrder() {
		b.chapterOf[o.Selector] = k
	}
	b.chapters = make([]*Chapter, len(p.subjects))
	for k, sub := range p.subjects {
		room := p.room(k, b.size)
		end := b.size + room
		var baseline *Chapter
		if sub.partner != nil {
			b.allow(room / 3)
			other, err := b.chapter(ctx, sub.partner, true)
			if err != nil {
				return err
			}
			baseline = other
			room = (end - b.size) * 4 / 5
		}
		b.allow(room)
		c, err := b.chapter(ctx, sub.Outline, false)
		if err != nil {
			return err
		}
		b.chapters[b.chapterOf[sub.Selector]] = c
		b.allow(end - b.size)
		if err := b.setBeside(ctx, c, baseline); err != nil {
			return err
		}
	}
	return nil
}

// opening returns the main chapter, unless only another parts from the baseline, or has a partner there.
func (b *builder) opening(main int) int {
	interest := func(c *Chapter) int {
		if c.Comparison == nil {
			return 0
		}
		return 1 + flag(c.Comparison.Parts)
	}
	first := main
	for k, c := range b.chapters {
		if interest(c) > interest(b.chapters[first]) {
			first = k
		}
	}
	return first
}

// texts words some diagnostics. A damaged dump can have thousands.
func (b *builder) texts(list diag.List) []string {
	const most = 20
	var texts []string
	for _, d := range list[:min(len(list), most)] {
		texts = append(texts, clip(b.View.Wording(d), maxText))
	}
	if len(list) > most {
		texts = append(texts, "And "+phrase.Plural(len(list)-most, "more note")+".")
	}
	return texts
}

func messages(list diag.List) []string {
	texts := make([]string, len(list))
	for k, d := range list {
		texts[k] = d.Message
	}
	return texts
}

// frameOf returns the index in Chapter.Steps of a point.
func frameOf(p history.Point) int { return int(p - history.Input) }
