package fusion

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"xladump/internal/diag"
	"xladump/internal/facts"
	"xladump/internal/facts/lineage"
	"xladump/internal/format/fusionlog"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/query"
	"xladump/internal/session"
)

// UnreadLog means that `priority_fusion_dump.txt` is damaged, so XLA's reasons for not fusing are not known.
const UnreadLog diag.Code = "unreadable-fusion-log"

// Apart is a kernel whose result goes through memory, as it was not fused into its users.
type Apart struct {
	Name, Source string
	Written      float64 // in one run of the program
	fusionlog.Refusal
}

// worthKnowing lists the refusals that are not routine, by the bytes that their kernels write. It also counts them all.
func worthKnowing(p *facts.Program, refusals map[hlo.Instr]*fusionlog.Refusal, limit int) ([]Apart, int) {
	var all []Apart
	for in, refusal := range refusals {
		_, written := p.Cost().Traffic(in)
		if !refusal.Routine() && written > 0 {
			all = append(all, Apart{in.Name(), p.LineName(in), written * p.Cost().Executions(in), *refusal})
		}
	}
	slices.SortFunc(all, func(a, b Apart) int { return cmp.Or(cmp.Compare(b.Written, a.Written), cmp.Compare(a.Name, b.Name)) })
	shown, _ := query.Top(all, limit)
	return shown, len(all)
}

// keptApart returns why the GPU's fusion pass left kernels out of their users, if the dump records that.
func keptApart(ctx context.Context, s *session.Session, p *facts.Program) (map[hlo.Instr]*fusionlog.Refusal, diag.List) {
	file := p.Outline.Files.FusionLog
	run := fusing(p.Outline)
	if file == nil || p.Point < run.To {
		return nil, nil
	}
	refusals, err := readRefusals(ctx, s, p, run)
	if err != nil {
		return nil, diag.List{diag.Warnf(UnreadLog, "Why kernels were kept apart is not known, as %s cannot be used: %v.", file.Base, err)}
	}
	return refusals, nil
}

// fusing returns the narrowest stretch that the dump shows around priority-fusion. A pass that changed nothing has no file of its own.
func fusing(o *history.Outline) history.Run {
	for _, name := range []string{"priority-fusion", "fusion"} {
		if runs := o.Runs("", name); len(runs) > 0 {
			return runs[len(runs)-1]
		}
	}
	return history.Run{From: o.End(), To: o.End()}
}

func readRefusals(ctx context.Context, s *session.Session, p *facts.Program, run history.Run) (map[hlo.Instr]*fusionlog.Refusal, error) {
	text, err := p.Outline.Files.FusionLog.ReadAll()
	if err != nil {
		return nil, err
	}
	log, err := fusionlog.Parse(text)
	if err != nil {
		return nil, err
	}
	before, err := s.LoadAt(ctx, p.Outline, run.From)
	if err != nil {
		return nil, err
	}
	after, err := s.ProgramAt(ctx, p.Outline, run.To)
	if err != nil {
		return nil, err
	}
	return follow(ctx, refusedIn(log, before, after.Module), after, p)
}

// refusedIn finds the log's producers in what the pass left. At its end, and with no
// step in the log, it wraps some that stand alone in a fusion, under a new name.
func refusedIn(log *fusionlog.Log, before, after *hlo.Module) map[hlo.Instr]fusionlog.Refusal {
	refused := map[hlo.Instr]fusionlog.Refusal{}
	found := map[string]bool{}
	for in := range after.All() {
		if refusal, logged := log.Refusals[in.Name()]; logged && !in.IsFused() {
			refused[in] = refusal
			found[in.Name()] = true
		}
	}
	match := sync.OnceValue(func() *hlodiff.Match { return hlodiff.NewMatch(before, after) })
	for in := range before.All() {
		refusal, logged := log.Refusals[in.Name()]
		if !logged || found[in.Name()] || in.IsFused() || in.Has(hlo.Free) || before == after {
			continue
		}
		if fate, survives := match().Fate(in); survives && fate.Op() == in.Op() {
			kernel, apart := kernelEndingIn(fate.Instr)
			if _, judged := refused[kernel]; apart && !judged {
				refused[kernel] = refusal
			}
		}
	}
	return refused
}

// follow carries refusals from the instructions of one snapshot to the kernels of a later one.
func follow(ctx context.Context, refused map[hlo.Instr]fusionlog.Refusal, then, now *facts.Program) (map[hlo.Instr]*fusionlog.Refusal, error) {
	request := lineage.Request{Forward: true, Events: func(int) bool { return true }}
	request.Instrs = slices.SortedFunc(maps.Keys(refused), func(a, b hlo.Instr) int { return a.ID() - b.ID() })
	trails := &lineage.Trails{}
	if then.Point != now.Point {
		var err error
		trails, err = then.Trace(ctx, request)
		if err != nil {
			return nil, err
		}
	}
	renamed := map[string]fusionlog.Refusal{}
	for _, in := range request.Instrs {
		if name, survives := nameAt(now.Point, in.Name(), trails.Of(in)); survives {
			renamed[name] = refused[in]
		}
	}
	refusals := map[hlo.Instr]*fusionlog.Refusal{}
	for in := range now.All() {
		refusal, followed := renamed[in.Name()]
		if !followed {
			continue
		}
		if kernel, apart := kernelEndingIn(in); apart && (refusals[kernel] == nil || kernel == in) {
			refusals[kernel] = &refusal
		}
	}
	return refusals, nil
}

// nameAt follows a trail forwards, up to a point.
func nameAt(point history.Point, name string, trail *lineage.Trail) (string, bool) {
	for ; trail != nil; trail = trail.Next {
		switch {
		case trail.Entry == nil:
		case trail.At > point:
			return name, true
		case trail.Event != nil:
			name = trail.Event.Name
		case trail.End != nil && trail.End.Cause != nil:
			return "", false
		}
	}
	return name, true
}

// kernelEndingIn returns the kernel whose result an instruction is. One that a later pass fused with a user is apart no more.
func kernelEndingIn(in hlo.Instr) (hlo.Instr, bool) {
	if !in.IsFused() {
		return in, true
	}
	m := in.Module()
	root := m.Root(in.Computation())
	for root != in && root.Op() == hlo.Bitcast && root.NumOperands() == 1 {
		root = root.Operand(0)
	}
	call, _ := m.Caller(in.Computation())
	return call.Caller, root == in && !call.Caller.IsFused()
}
