package page

import (
	"cmp"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/support/phrase"
)

// A page is built within a budget, which counts its data as JSON, before it is packed.
// The plan decides from the files' names and sizes which
// compilations get a chapter. A chapter's skeleton, its steps and tree, is always whole. The rest
// is shared out as the chapters are built, from the smallest up, so that what one leaves unused goes
// to the larger ones. Within a chapter, an allowance does the same for the steps. Every piece is
// counted as it is added, and one that passes its share is taken back.

// The diagnostics of fitting a page.
const (
	// CutDiffs means that the page lists only the first changes of some diffs. Their counts are complete.
	CutDiffs diag.Code = "diffs-cut"
	// CutModules means that the page leaves out the details of some compilations, to stay small.
	CutModules diag.Code = "modules-cut"
	// CutSheets means that the page shortens or leaves out some tables, to stay small.
	CutSheets diag.Code = "tables-cut"
	// CutSnapshots means that the page leaves out some computations, to stay small. Search and graphs do not cover those.
	CutSnapshots diag.Code = "snapshots-cut"
	// TooLarge means that the dump has more steps, names or messages than one page can hold.
	TooLarge diag.Code = "page-too-large"
)

// subject is a compilation that may get a chapter.
type subject struct {
	*history.Outline
	partner *history.Outline // in the baseline, or nil
	order   int
	isMain  bool

	skeleton int   // with its partner's
	weight   int64 // of its files
}

type plan struct {
	subjects []subject // in the order of building, so the main one is last
	bytes    int       // for all chapters
	later    []int     // for each subject, what the skeletons after it take
}

// skeletonBytes overestimates the steps, the two trees and the headings of a chapter.
func skeletonBytes(o *history.Outline) int {
	if o == nil {
		return 0
	}
	n := 1500 + 3*encodedLen(o.Selector)
	for _, step := range o.Steps {
		n += 450 + 4*encodedLen(step.Pass+step.Label)
		for _, name := range step.Path() {
			n += encodedLen(name)
		}
	}
	return n
}

// newPlan takes the main compilation, then the user's own before JAX's helpers and the large before the small, while they fit.
func newPlan(subjects []subject, bytes int) (*plan, error) {
	// What a compilation takes in the lists of the whole dump, and the least that makes its chapter worth reading.
	const listed, leastContents = 700, 12_000
	p := &plan{bytes: bytes - min(listed*len(subjects)+bytes/50, bytes/4)}
	ranked := slices.Clone(subjects)
	for i := range ranked {
		s := &ranked[i]
		s.skeleton, s.weight = skeletonBytes(s.Outline)+skeletonBytes(s.partner), s.Files.Size()
	}
	slices.SortStableFunc(ranked, func(a, b subject) int {
		return cmp.Or(flag(b.isMain)-flag(a.isMain), flag(a.Files.IsHelper())-flag(b.Files.IsHelper()), cmp.Compare(b.weight, a.weight))
	})
	if main := ranked[0]; main.skeleton > p.bytes {
		return nil, diag.Errorf(TooLarge, "module %s has %s, which is more than a page can hold. "+
			"Dump with --xla_dump_hlo_pass_re=.* for only the passes that report a change", main.Selector, phrase.Plural(len(main.Steps), "step"))
	}
	left := p.bytes - p.mainReserve(ranked[0])
	for k, s := range ranked {
		if need := s.skeleton + leastContents; k == 0 || need <= left {
			p.subjects = append(p.subjects, s)
			left -= need
		}
	}
	slices.Reverse(p.subjects)
	slices.SortStableFunc(p.subjects[:len(p.subjects)-1], func(a, b subject) int { return cmp.Compare(a.weight, b.weight) })
	p.later = make([]int, len(p.subjects))
	for k := len(p.subjects) - 2; k >= 0; k-- {
		p.later[k] = p.later[k+1] + p.subjects[k+1].skeleton
	}
	return p, nil
}

func (p *plan) main() subject { return p.subjects[len(p.subjects)-1] }

// mainReserve is kept from the others, however many they are.
func (p *plan) mainReserve(main subject) int { return int(min(int64(p.bytes/3), 2*main.weight)) }

// room returns what the kth subject may take, once those before it have spent so much.
func (p *plan) room(k, spent int) int {
	own := p.subjects[k].skeleton
	spare := p.bytes - spent - own - p.later[k]
	if k < len(p.subjects)-1 {
		spare -= p.mainReserve(p.main())
	}
	return own + max(spare, 0)/(len(p.subjects)-k)
}

func (p *plan) inDumpOrder() []subject {
	return slices.SortedFunc(slices.Values(p.subjects), func(a, b subject) int { return a.order - b.order })
}

// allowance shares a chapter's room among its steps. A step may take all but what is kept back for
// later: the skeleton, the sheets, a diff for each step that seems to change something, and the result.
type allowance struct {
	end     int   // the page's size when the chapter is full
	kept    []int // by frame
	perDiff int
}

func newAllowance(o *history.Outline, start, end int) allowance {
	skeleton := skeletonBytes(o)
	pool := max(end-start-skeleton, 0)
	sizes := make([]int64, len(o.Steps)+2)
	changes := 0
	for k, f := range o.FilesAt(o.Points()) {
		if f != nil {
			sizes[k], _ = f.Size() // reading it reports the error
		}
		changes += flag(k > 0 && sizes[k] != sizes[k-1])
	}
	a := allowance{end: end, kept: make([]int, len(sizes)), perDiff: pool / 4 / max(changes, 1)}
	latest := frameOf(o.Latest())
	result := min(pool/3, int(4*sizes[latest]))
	// Most of the result's share is free from the last step that changes the size, as that is nearly the result.
	kept := skeleton + min(pool/4, 1<<20)
	forResult := 0
	for k := len(sizes) - 1; k >= 0; k-- {
		a.kept[k] = kept + forResult
		if k == latest {
			forResult = result / 4
		}
		if k > 0 && k <= latest && sizes[k] != sizes[k-1] {
			kept += min(a.perDiff, int(2*(sizes[k]+sizes[k-1])))
			forResult = result
		}
	}
	return a
}

func (a allowance) ceiling(p history.Point) int { return a.end - a.kept[frameOf(p)] }

// cuts counts what was left out.
type cuts struct{ modules, snapshots, diffs, blocks int }

func (c cuts) notes() diag.List {
	var notes diag.List
	note := func(n int, code diag.Code, format, noun string) {
		if n > 0 {
			notes.Add(diag.Notef(code, format, phrase.Plural(n, noun)))
		}
	}
	note(c.modules, CutModules, "To keep the page small, it leaves out the steps and results of %s.", "compilation")
	note(c.snapshots, CutSnapshots, "To keep the page small, it leaves out some computations at %s, so search and graphs do not cover those.", "step")
	note(c.diffs, CutDiffs, "The page lists only the first changes of %s; the counts are whole.", "diff")
	note(c.blocks, CutSheets, "To keep the page small, it cuts short or leaves out %s.", "table")
	return notes
}
