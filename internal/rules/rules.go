// Package rules finds the mistakes in a dump. Each kind has a file, with its code, its
// evidence and its words, and [All] lists them. A rule reads facts, tells the mistake from
// its healthy look-alike, and says what the fix would save. How much that matters is
// decided here for all of them.
package rules

import (
	"cmp"
	"context"
	"slices"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/buffers"
	"xladump/internal/facts/device"
	"xladump/internal/facts/estimated"
	"xladump/internal/facts/measured"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
)

// LeftOut means that the dump gave no means to check for some findings. The message says which.
const LeftOut diag.Code = "left-out"

// Rule is one kind of finding. It has one of the two checks.
type Rule struct {
	Code Code
	// Topic names the mistake in a list of what could not be checked, as in "copies in loops".
	Topic string
	// Looks, Why and Fix are its section of the docs, in whole sentences. Fix is also shown with each finding.
	Looks, Why, Fix string
	Needs           Need

	urgency  urgency
	inModule func(*Compilation) []Finding
	inDump   func(context.Context, *session.Session, *session.Selection) []Finding
}

// Need is what a rule cannot do without. Its check is not called on a compilation that lacks it.
type Need int

// What a rule may need.
const (
	NeedsNothing Need = iota
	NeedsProgram      // the input or the result
	NeedsInput
	NeedsResult
	NeedsPasses // Verdicts, with per-pass files
	NeedsDevice // the result, and a device
)

// urgency puts what spoils a run before any share of it. The highest comes first.
type urgency int

const (
	byShare urgency = iota
	holdsBack
	wrongFlag
	doesNotFit
	crashed
	ranOut
)

// All returns the rules. Of findings with the same at stake, an earlier rule's comes first.
func All() []Rule {
	return slices.Concat(
		[]Rule{outOfMemoryRule(), crashRule(), doesNotFitRule(), unknownPassRule(), waitsForCollectivesRule(), addedWorkRule()},
		mistakes(),
		[]Rule{
			copyInLoopRule(), copyForUpdateRule(), collectiveInLoopRule(), duplicatedProducerRule(), f32MatmulRule(), notDonatedRule(),
			capturedConstantRule(), replicatedRule(), largeMemoryRule(), fixpointRule(), recompilesRule(), unfinishedRule(),
		},
	)
}

// Compilation is what has been read of one compilation. What was not read is nil.
type Compilation struct {
	*history.Outline
	Verdicts *history.Verdicts
	// Input is also a lone file that is not optimized, which then is no Result.
	Input, Result    *facts.Program
	FailedAllocation *session.FailedAllocation
	Device           *device.Device
	Profile          *measured.Profile
	// At reads another snapshot, or returns nil. Only the main module has it, as that takes time.
	At func(history.Point) *facts.Program
	// Assignment reads the buffer assignment. It may be nil.
	Assignment func(*history.Outline) (*buffers.Assignment, error)
	// Main is the totals of the dump's main module, if this is another.
	Main *Totals

	totals    *Totals
	clock     func(hlo.Instr) float64
	estimated *estimated.Time
}

// latest returns the result, or else the input.
func (c *Compilation) latest() *facts.Program { return cmp.Or(c.Result, c.Input) }

// assignment returns the buffer assignment, or nil if it cannot be read.
func (c *Compilation) assignment() *buffers.Assignment {
	if c.Assignment == nil {
		return nil
	}
	assignment, _ := c.Assignment(c.Outline) // a rule does without, and the memory command says why
	return assignment
}

// Has reports whether the dump has what a rule needs.
func (c *Compilation) Has(need Need) bool {
	switch need {
	case NeedsProgram:
		return c.latest() != nil
	case NeedsInput:
		return c.Input != nil
	case NeedsResult:
		return c.Result != nil
	case NeedsPasses:
		return c.Verdicts != nil && len(c.Steps) > 0
	case NeedsDevice:
		return c.Result != nil && c.Device != nil
	default:
		return true
	}
}

// Topics returns what cannot be checked without something.
func Topics(need Need) []string {
	var topics []string
	for _, r := range All() {
		if r.Needs == need {
			topics = append(topics, r.Topic)
		}
	}
	return topics
}

// InModule runs the rules that are about one compilation.
func InModule(c *Compilation) []Finding {
	var findings []Finding
	for _, r := range All() {
		if r.inModule != nil && c.Has(r.Needs) {
			findings = append(findings, r.own(r.inModule(c))...)
		}
	}
	for k := range findings {
		findings[k].Module = c.Selector
		findings[k].Fix = fixFor(c.Name, findings[k].Fix)
		c.weigh(&findings[k])
	}
	return oneForEachCause(findings)
}

// InDump runs the rules that are about several compilations together. Their findings are judged by their own size.
func InDump(ctx context.Context, s *session.Session, sel *session.Selection) []Finding {
	var findings []Finding
	for _, r := range All() {
		if r.inDump != nil {
			findings = append(findings, r.own(r.inDump(ctx, s, sel))...)
		}
	}
	type key struct {
		module string
		code   Code
	}
	names := map[string]string{}
	for _, o := range sel.Outlines {
		names[o.Selector] = o.Name
	}
	explained := map[key]bool{}
	for k, f := range findings {
		findings[k].Fix = fixFor(names[f.Module], f.Fix)
		findings[k].judgeBySize()
		for _, code := range f.Explains {
			explained[key{f.Module, code}] = true
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return explained[key{f.Module, f.Code}] })
}

func (r Rule) own(findings []Finding) []Finding {
	for k := range findings {
		findings[k].Code = r.Code
		findings[k].Fix = cmp.Or(findings[k].Fix, r.Fix)
		findings[k].urgency = r.urgency
	}
	return findings
}
