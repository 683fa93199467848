package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"xladump/internal/facts"
	"xladump/internal/hlo"
	"xladump/internal/query"
	"xladump/internal/support/null"
)

// Code names a kind of finding. Scripts rely on it.
type Code string

// Finding is one thing that is worth a look.
type Finding struct {
	Code     Code        `json:"code"`
	Module   string      `json:"module"`
	Message  string      `json:"message"`
	Source   null.String `json:"source"`
	Fix      string      `json:"fix"`      // the rule's, unless the finding has its own
	Bytes    *int64      `json:"bytes"`    // at stake
	Seconds  *float64    `json:"seconds"`  // at stake in one run
	Measured bool        `json:"measured"` // Seconds are from a profile, not estimated
	Minor    bool        `json:"minor"`
	// Alike counts the other modules with the same finding at the same line, and no more at stake.
	Alike    int      `json:"alike"`
	Command  []string `json:"command"`
	Evidence Evidence `json:"-"`
	Stake    Stake    `json:"-"`
	// Explains has the codes of the findings that this one's cause also gives rise to in its module.
	Explains []Code `json:"-"`

	urgency         urgency
	savesMemoryOnly bool
	share           float64
}

// Evidence says which answer shows a finding, and what in it the finding is about.
type Evidence struct {
	Question    Question
	Instruction string
	Name        string // of a pipeline, a function or a disabled pass, where no instruction is at fault
	Step        string // if it is neither input nor result
	InInput     bool   // the instruction is the input's, not the result's
}

// Question is one of the other analyses.
type Question string

// The questions, each named as its command is.
const (
	Cost        Question = "cost"
	Blame       Question = "blame"
	Check       Question = "check"
	Collectives Question = "collectives"
	Fusions     Question = "fusions"
	MemoryUse   Question = "memory"
	Recompile   Question = "recompiles"
	Tree        Question = "tree"
)

func atStake(bytes float64) *int64 { return new(int64(min(bytes, hlo.MaxSize))) }

func size(bytes float64) string { return humanize.IBytes(uint64(min(bytes, hlo.MaxSize))) }

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Rank folds findings that are alike. What spoils a run comes first, then the largest share, and the minor ones last.
func Rank(findings []Finding, limit int) (ranked []Finding, leftOut int) {
	slices.SortStableFunc(findings, byWeight)
	return query.Query[Finding, [2]string, Finding]{
		Key: func(f Finding) [2]string {
			if f.Bytes != nil && f.Source != "" {
				return [2]string{string(f.Code), string(f.Source)}
			}
			return [2]string{string(f.Code), f.Message}
		},
		New: func(_ [2]string, first Finding) Finding {
			first.Alike = -1 // it is about to be counted itself
			return first
		},
		Add:   func(first *Finding, _ Finding) { first.Alike++ },
		Limit: limit,
	}.Run(slices.Values(findings))
}

func byWeight(a, b Finding) int {
	bytes := func(f Finding) int64 { return *cmp.Or(f.Bytes, new(int64(0))) }
	place := func(f Finding) int {
		if f.Minor {
			return -1
		}
		return int(f.urgency)
	}
	return cmp.Or(place(b)-place(a), cmp.Compare(b.share, a.share), cmp.Compare(bytes(b), bytes(a)))
}

// lineOf returns the line for a finding about an instruction.
func lineOf(p *facts.Program, in hlo.Instr) null.String {
	return null.String(p.Places().FirstUse(in).String())
}
