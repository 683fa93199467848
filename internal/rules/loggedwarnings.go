package rules

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/format/passlog"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// What XLA itself warned of in the run's log.
const (
	FullRematerialization Code = "full-rematerialization"
	SlowFolding           Code = "slow-constant-folding"
	OverMemoryLimit       Code = "over-memory-limit"
)

func fullRematerializationRule() Rule {
	return Rule{
		Code: FullRematerialization, Topic: "XLA's warnings of resharding", inDump: fullRematerialization,
		Looks: "The log says \"Involuntary full rematerialization\". It is minor if one device's part of the array has under 64 KiB.",
		Why:   "To get from one sharding to the other, XLA gathers the whole array on every device and cuts it again.",
		Fix:   "Give both sides the same sharding, or move one mesh axis at a time with jax.lax.with_sharding_constraint.",
	}
}

func slowFoldingRule() Rule {
	return Rule{
		Code: SlowFolding, Topic: "XLA's warnings of constant folding", inDump: slowFolding,
		Looks: "The log says \"Constant folding an instruction is taking\" a second or more.",
		Why:   "XLA computes what depends on no argument while it compiles, in a slow interpreter.",
		Fix:   "Pass the array as an argument of the jitted function, or compute the value outside it.",
	}
}

func overMemoryLimitRule() Rule {
	return Rule{
		Code: OverMemoryLimit, Topic: "XLA's warnings of memory", inDump: overMemoryLimit,
		Looks: "The log says \"Can't reduce memory use below\", and no allocation is known to have failed.",
		Why:   "XLA has recomputed what it could to save memory, which costs time, and still expects the program not to fit.",
		Fix:   "Use a smaller batch, jax.checkpoint or donate_argnums, or shard the largest arrays.",
	}
}

// logged is a warning, with the compilations whose run gave it.
type logged struct {
	passlog.Warning
	log      string
	outlines []*history.Outline
}

// loggedWarnings returns the weightiest warnings of one concern, each once, though every process and every compilation repeats it.
func loggedWarnings(s *session.Session, sel *session.Selection, concern passlog.Concern, weight func(passlog.Warning) float64) []logged {
	const most = 10 // as each may read a module for its line
	var logs []*history.Log
	outlines := map[*history.Log][]*history.Outline{}
	for _, o := range sel.Outlines {
		log := s.Log(o.Files)
		if log != nil && outlines[log] == nil {
			logs = append(logs, log)
		}
		outlines[log] = append(outlines[log], o)
	}
	var all []logged
	for _, log := range logs {
		warnings, err := log.Warnings()
		if err != nil {
			s.Warn(diag.FromError(history.UnreadableLog, err))
		}
		for _, w := range warnings {
			if w.Concern == concern {
				all = append(all, logged{w, log.Name, outlines[log]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b logged) int { return cmp.Compare(weight(b.Warning), weight(a.Warning)) })
	seen := map[passlog.Warning]bool{}
	all = slices.DeleteFunc(all, func(w logged) bool {
		place := passlog.Warning{OpName: w.OpName, SourceFile: w.SourceFile, SourceLine: w.SourceLine, StackFrame: w.StackFrame}
		again := seen[place]
		seen[place] = true
		return again
	})
	return all[:min(len(all), most)]
}

func fullRematerialization(ctx context.Context, s *session.Session, sel *session.Selection) (findings []Finding) {
	const least = 64 << 10
	bytes := func(w passlog.Warning) float64 {
		if w.Shape == "" {
			return least
		}
		return hlo.Shape(w.Shape).Size().Bytes
	}
	for _, w := range loggedWarnings(s, sel, passlog.FullRematerialization, bytes) {
		f, ok := w.locate(ctx, s, sel)
		if !ok {
			continue
		}
		f.Message = fmt.Sprintf("XLA warns of an involuntary full rematerialization (%s): to reshard %s, every device gathers all of it", w.where(), cmp.Or(w.Shape, "an array"))
		f.Stake.Size = bytes(w.Warning) / least
		f.Evidence.Question = Collectives
		findings = append(findings, f)
	}
	return findings
}

func slowFolding(ctx context.Context, s *session.Session, sel *session.Selection) (findings []Finding) {
	seconds := func(w passlog.Warning) float64 { return w.Took.Seconds() }
	for _, w := range loggedWarnings(s, sel, passlog.SlowFolding, seconds) {
		f, ok := w.locate(ctx, s, sel)
		if !ok {
			continue
		}
		f.Message = fmt.Sprintf("XLA warns of slow constant folding (%s): computing %s took at least %s of compiling", w.where(), cmp.Or(w.Shape, w.Instruction, "a constant"), w.Took.Truncate(time.Second/10))
		f.Stake.Size = seconds(w.Warning)
		f.Evidence.Question = Cost
		findings = append(findings, f)
	}
	return findings
}

func overMemoryLimit(ctx context.Context, s *session.Session, sel *session.Selection) (findings []Finding) {
	needed := func(w passlog.Warning) float64 { return float64(w.Needed) }
	for _, w := range loggedWarnings(s, sel, passlog.OverMemoryLimit, needed) {
		// The warning names no module, but no module needs more than the largest.
		var (
			largest = w.outlines[0]
			most    int64
		)
		for _, o := range w.outlines {
			if bytes, _ := s.DeviceBytes(o); bytes > most {
				largest = o
				most = bytes
			}
		}
		if s.FailedAllocation(largest.Files.Batch) != nil || sel.IsExplicit() && most < w.Needed/2 {
			continue
		}
		f := Finding{Module: largest.Selector, Stake: Stake{Size: max(1, float64(w.Needed)/float64(max(1, w.Limit)))}, Evidence: largestAtPeak(s, largest)}
		f.Message = fmt.Sprintf("XLA warns that it cannot get a program under its limit of %s, only to %s (%s)", size(float64(max(0, w.Limit))), size(float64(w.Needed)), w.where())
		if len(w.outlines) > 1 {
			f.Message += ". That it is this module, the largest, is a guess"
		}
		f.Source = lineInResult(ctx, s, largest, f.Evidence.Instruction)
		findings = append(findings, f)
	}
	return findings
}

// lineInResult returns the line of an instruction of a module's result.
func lineInResult(ctx context.Context, s *session.Session, o *history.Outline, name string) null.String {
	if name == "" {
		return ""
	}
	p, err := s.ProgramAt(ctx, o, o.End())
	if err != nil {
		return ""
	}
	if in, ok := p.Find(name); ok {
		return lineOf(p, in)
	}
	return ""
}

func (w logged) where() string { return fmt.Sprintf("%s:%d", filepath.Base(w.log), w.Line) }

// locate returns a finding with the warning's module and line. It is false if the warning is about a module that was not asked for.
func (w logged) locate(ctx context.Context, s *session.Session, sel *session.Selection) (Finding, bool) {
	const mostRead = 8
	candidates := w.outlines
	// An op_name begins with the function, as in jit(step)/mul, unless it is an argument's.
	if function, _, ok := strings.Cut(w.OpName, ")/"); ok {
		name := strings.Replace(strings.TrimPrefix(function, "p"), "(", "_", 1)
		named := slices.DeleteFunc(slices.Clone(candidates), func(o *history.Outline) bool { return lettersOf(o.Name) != lettersOf(name) })
		if len(named) == 0 && sel.IsExplicit() {
			return Finding{}, false
		}
		if len(named) > 0 {
			candidates = named
		}
	}
	// The functions of interest are compiled last.
	for _, o := range slices.Backward(candidates[max(0, len(candidates)-mostRead):]) {
		p, err := s.ProgramAt(ctx, o, history.Input)
		if err != nil {
			continue // the listing warns of it
		}
		if in := w.instructionIn(p); in.Valid() {
			return Finding{Module: o.Selector, Source: lineOf(p, in), Evidence: blameOf(p, in)}, true
		}
	}
	f := Finding{Module: candidates[len(candidates)-1].Selector}
	if main := s.Outline(s.Default(sel.Dump)); slices.Contains(candidates, main) {
		f.Module = main.Selector
	}
	if w.SourceFile != "" {
		f.Source = null.String(fmt.Sprintf("%s:%d", filepath.Base(w.SourceFile), w.SourceLine))
	}
	return f, true
}

func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}

// instructionIn finds in a module's input what the warning quotes. Passes rename an instruction and
// renumber its frames, but keep its op_name. It is invalid if that leaves several lines to choose from.
func (w logged) instructionIn(p *facts.Program) hlo.Instr {
	var named []hlo.Instr
	for in := range p.All() {
		name := in.OpName()
		switch {
		case w.OpName == "" && w.Instruction == in.Name():
			return in
		case name == "" || w.SourceLine != 0 && in.Innermost().Line != w.SourceLine:
		case name == w.OpName:
			named = append(named, in)
		case in.Is(hlo.Call) && strings.HasPrefix(w.OpName, name+"/"):
			// In a function that is yet to be inlined, an op_name lacks the beginning, which the call has.
			named = append(named, in)
		}
	}
	hasOneLine := func(all []hlo.Instr) bool {
		return len(all) > 0 && !slices.ContainsFunc(all, func(in hlo.Instr) bool { return lineOf(p, in) != lineOf(p, all[0]) })
	}
	if !hasOneLine(named) {
		named = slices.DeleteFunc(named, func(in hlo.Instr) bool { return in.FrameID() != w.StackFrame })
	}
	if !hasOneLine(named) {
		return hlo.Instr{}
	}
	return named[0]
}
