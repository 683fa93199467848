package page

import (
	"xladump/internal/analysis/blame"
	"xladump/internal/facts"
	"xladump/internal/hlo"
	"xladump/internal/view"
)

// addCopies adds what blame says of a snapshot's copies, while a tenth of the room lasts. It returns their list, or -1.
func (t *tables) addCopies(p *facts.Program) int {
	const perRun = len("1000000,1,")
	defer func(ceiling int) { t.ceiling = ceiling }(t.ceiling)
	t.allow(t.room() / 10)
	explainer := blame.NewCopies(p)
	var list []int
	for in := range p.All() {
		if !in.Is(hlo.Copy) {
			continue
		}
		explained := explainer.Explain(in)
		if explained == nil {
			continue
		}
		row := 0
		fits := t.room() > 0 && t.attempt(func() {
			row = t.add(copies, t.text(in.ComputationName()), t.text(in.Name()), t.text(view.CopyCost(explained).String()), t.text(explained.Why))
		})
		if !fits {
			break
		}
		list = appendRun(list, 0, row)
		t.ceiling -= perRun
	}
	if list == nil {
		return -1
	}
	return t.add(copyLists, list...)
}
