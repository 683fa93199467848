package costmodel

import (
	"cmp"
	"math"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/hlo"
)

// The reasons why a figure is not exact.
const (
	// CodeTripCount means that the dump does not tell how often a loop runs, so its body counts once.
	CodeTripCount diag.Code = "unknown-trip-count"
	// CodeBranch means that the dump does not tell which branch of a conditional runs, so the costliest one counts.
	CodeBranch diag.Code = "unknown-branch"
	// CodeUnknown means that the work of a custom call or an unknown opcode is not known. Only its operands and results count, as
	// bytes.
	CodeUnknown diag.Code = "unknown-cost"
	// CodeUnreadable means that an instruction has an attribute that cannot be read, so the figures that depend on it are left out.
	CodeUnreadable diag.Code = "unreadable-cost"
	// CodeOverflow means that a size or a count is beyond 2⁶³, or a dimension has no bound.
	CodeOverflow diag.Code = "cost-overflow"
	// CodeRagged means that a ragged all-to-all sends an amount that depends on the data. It counts as a full one.
	CodeRagged diag.Code = "ragged-collective"
	// CodeSent means that a custom kernel communicates with other devices, and does not declare how much it sends.
	CodeSent diag.Code = "unknown-bytes-sent"
	// CodeXLALoops means that the figures follow XLA's own convention, in which the body of a loop counts once.
	CodeXLALoops diag.Code = "loops-counted-once"
	// CodeXLACalls means that the figures follow XLA's own convention, in which a custom call counts as nothing.
	CodeXLACalls diag.Code = "calls-not-counted"
)

// CodeDeclared means that some figures are what the author of a custom kernel declared.
const CodeDeclared diag.Code = "declared-cost"

// doubt is one reason to mistrust some figures, with the instructions that it applies to.
type doubt struct {
	code    diag.Code
	detail  string
	at      []hlo.Instr
	affects Figures // not zero in the figures that it affects
}

func (e *Estimate) doubt(in hlo.Instr, code diag.Code, detail string, affects Figures) {
	if !affects.IsZero() {
		e.doubts = append(e.doubts, doubt{code, detail, []hlo.Instr{in}, affects})
	}
}

// atLeast returns a cost that may be any amount higher in some figures, and says why.
func (e *Estimate) atLeast(in hlo.Instr, counted Figures, code diag.Code, detail string, affects Figures) span {
	e.doubt(in, code, detail, affects)
	return span{counted, counted, counted.Plus(affects.Times(math.Inf(1)))}
}

// settleDoubts drops the doubts about what never runs, joins those with one reason, and bounds the total.
func (e *Estimate) settleDoubts() {
	all := slices.DeleteFunc(e.doubts, func(d doubt) bool { return e.Executions(d.at[0]) == 0 })
	slices.SortFunc(all, func(a, b doubt) int {
		return cmp.Or(cmp.Compare(b.code, a.code), cmp.Compare(a.detail, b.detail), a.at[0].ID()-b.at[0].ID())
	})
	e.doubts = nil
	for _, d := range all {
		last := len(e.doubts) - 1
		if last < 0 || e.doubts[last].code != d.code || e.doubts[last].detail != d.detail {
			e.doubts = append(e.doubts, d)
			continue
		}
		e.doubts[last].at = append(e.doubts[last].at, d.at...)
		e.doubts[last].affects = e.doubts[last].affects.Plus(d.affects)
	}
	var doubted Figures
	for _, d := range e.doubts {
		if d.code != CodeDeclared {
			doubted = doubted.Plus(d.affects)
		}
	}
	e.Exact = doubted.IsZero()
	// The bounds were added up in another order than the total, and may have been rounded otherwise.
	bounds := e.computations[e.m.Entry].cost
	loose := doubted.Times(math.Inf(1))
	e.Low = bounds.low.pairwise(e.Total.Minus(loose), math.Max).pairwise(e.Total, math.Min)
	e.High = bounds.high.pairwise(e.Total.Plus(loose), math.Min).pairwise(e.Total, math.Max)
}
