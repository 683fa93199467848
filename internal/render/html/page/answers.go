package page

import (
	"context"

	"xladump/internal/analysis/collective"
	"xladump/internal/analysis/cost"
	"xladump/internal/analysis/fusion"
	"xladump/internal/analysis/memory"
	"xladump/internal/facts/lineage"
	"xladump/internal/query"
	"xladump/internal/view"
)

// answers lays out what the commands say of a chapter's latest snapshot.
type answers struct {
	*builder
	chapter *Chapter
	step    string
	rows    int // of each table
}

// addSheets adds what is known of the latest snapshot. last is the one that the walk ended on.
func (b *builder) addSheets(ctx context.Context, c *Chapter, last *lineage.Carried) {
	const tables, perRow = 10, 500
	o := c.outline
	b.result, _ = b.s.ProgramAt(ctx, o, o.Latest()) // each answer says why it cannot be read
	// Where the compilation stopped inside a pass, the walk's trails are of another snapshot.
	if b.result != nil && last != nil && last.Digest == b.result.Digest {
		b.result.Adopt(last)
	}
	a := answers{builder: b, chapter: c, step: c.Steps[c.Latest].Number, rows: min(max(b.room()/tables/perRow, 5), 200)}
	// The last has all the room that is left, which a long schedule needs.
	tabs := []struct {
		key, title string
		build      func(context.Context) (Sheet, error)
	}{{"memory", "Memory", a.memory}, {"fusions", "Fusions", a.fusions}, {"cost", "Cost", a.cost}, {"collectives", "Collectives", a.collectives}}
	c.Sheets = map[string]Sheet{}
	for k, tab := range tabs {
		sheet, err := tab.build(ctx)
		if err != nil {
			sheet = b.refusal(tab.title, err)
		}
		if sheet != nil {
			c.Sheets[tab.key] = b.fit(sheet, b.room()/(len(tabs)-k))
		}
	}
}

func (a answers) cost(ctx context.Context) (Sheet, error) {
	o := a.chapter.outline
	options := cost.Options{Step: a.step, Samples: query.ByStack, Limit: a.rows}
	if o.Latest() == o.End() || o.Files.Lone {
		options.Profile = a.Profile
	}
	r, err := cost.Analyse(ctx, a.s, o, options)
	if err != nil {
		return nil, err
	}
	a.timed = a.timed || r.Measured != nil
	return a.lay(ShowCost, func(w *view.Writer) { w.Cost(r, view.NewFlames(r.Samples, 20*a.rows), false) }), nil
}

// collectives returns no sheet for a program that has none.
func (a answers) collectives(ctx context.Context) (Sheet, error) {
	if a.result == nil {
		return nil, nil
	}
	r, err := collective.Analyse(ctx, a.s, a.chapter.outline, collective.Options{Step: a.step, Limit: a.rows, Timeline: true})
	if err != nil || len(r.Collectives) == 0 {
		return nil, err
	}
	return a.lay(ShowCollectives, func(w *view.Writer) { w.Collectives(r) }), nil
}

func (a answers) fusions(ctx context.Context) (Sheet, error) {
	r, err := fusion.Analyse(ctx, a.s, a.chapter.outline, fusion.Options{Step: a.step, Limit: a.rows})
	if err != nil {
		return nil, err
	}
	return a.lay(ShowFusions, func(w *view.Writer) { w.Fusions(r) }), nil
}

// memory has the parts that take three commands in a terminal.
func (a answers) memory(ctx context.Context) (Sheet, error) {
	r, err := memory.Analyse(ctx, a.s, a.chapter.outline, memory.Options{By: query.ByLine, Sharing: true, Limit: min(a.rows, 40)})
	if err != nil {
		return nil, err
	}
	if r.Device != nil {
		a.chapter.memory = *r.Device
	}
	sheet := a.lay("", func(w *view.Writer) {
		w.MemoryTotals(r)
		w.Peak(r)
	})
	sheet = append(sheet, a.lay(ShowMemoryByLine, func(w *view.Writer) { w.MemoryRows(r, false) })...)
	sheet = append(sheet, a.lay(ShowMemory, func(w *view.Writer) { w.Buffers(r) })...)
	if r.Sharing != nil {
		sheet = append(sheet, a.lay(ShowSharing, func(w *view.Writer) { w.Conflicts(r.Sharing) })...)
	}
	return append(sheet, a.lay("", func(w *view.Writer) { w.Notes(r.Notes) })...), nil
}
