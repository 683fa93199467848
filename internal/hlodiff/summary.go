package hlodiff

import (
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// A summary says what a replacement did in words that hold no name, shape or
// number, so that its repeats have the same one.

// KindOf names what an instruction does: its opcode, or the library routine that it calls.
func KindOf(in hlo.Instr) string {
	switch {
	case in.Target() != "":
		return in.Target()
	case in.Op() == hlo.Fusion && in.FusionKind() != "":
		return in.FusionKind() + " fusion"
	}
	return in.Opcode()
}

// pattern names an instruction together with the operand that came or went with it.
func (s *side) pattern(in hlo.Instr) string {
	if in.NumOperands() == 2 && in.Has(hlo.Elementwise) && s.data(in.Operand(1)).Op() == hlo.Constant {
		return KindOf(in) + " by a constant"
	}
	for _, operand := range in.Operands {
		if s.free(operand) && operand.Op() != hlo.Parameter && s.data(operand).Op() != hlo.Constant {
			return KindOf(in) + " of " + KindOf(operand)
		}
	}
	return KindOf(in)
}

// summarizeReplaced is for the users of x that now use y.
func (f *folder) summarizeReplaced(x, y hlo.Instr) string {
	switch {
	case f.isGone(x) && !f.isNew(y):
		return f.old.pattern(x) + " dropped"
	case !f.isNew(y):
		return "a user of " + KindOf(x) + " now reads " + KindOf(y)
	case !f.isGone(x) && f.feeds(x, y):
		return f.new.pattern(y) + " inserted"
	}
	return f.became(x, y)
}

func (f *folder) became(x, y hlo.Instr) string {
	was := f.old.pattern(x)
	now := strings.TrimSuffix(f.new.pattern(y), " by a constant")
	if KindOf(x) == now {
		return was + " rebuilt"
	}
	return was + " became " + now
}

// feeds reports whether y is the older x with a few new instructions after it.
func (f *folder) feeds(x, y hlo.Instr) bool {
	for range maxViews {
		if !f.isNew(y) || y.NumOperands() == 0 {
			break
		}
		y = y.Operand(0)
	}
	return f.new.link(y) == x.ID()
}

// summarizeParts is for an instruction that changed in itself.
func (f *folder) summarizeParts(a, b hlo.Instr, parts []Part) string {
	switch {
	case len(f.Merged(b)) > 0 && f.old.value(f.Merged(b)[0]) != f.old.value(a):
		return KindOf(a) + " took over the work of others"
	case KindOf(a) != KindOf(b):
		return KindOf(a) + " became " + KindOf(b)
	case a.IsMatmul() && a.Operation() != b.Operation():
		return KindOf(a) + " recast with another shape or other dimensions"
	case a.Op() == hlo.Parameter && parts[0].What == "literal":
		return "parameter renumbered"
	}
	var changed []string
	for _, part := range parts {
		changed = append(changed, part.What)
	}
	switch what := strings.Join(slices.Compact(changed), ", "); what {
	case "layout", "sharding", "shape", "shape, sharding", "frontend_attributes":
		return what + " changed" // such a pass treats all opcodes alike
	case "root":
		return KindOf(b) + " became the root"
	default:
		return KindOf(b) + ": " + what + " changed"
	}
}

// summarizeOutlined is for a new fusion or call.
func (f *folder) summarizeOutlined(b hlo.Instr) string {
	root := f.new.values.Producer(f.new.Root(int(b.Callees()[0])))
	return "new " + KindOf(b) + " around " + KindOf(root)
}

// summarizeDissolved is for a fusion or call that is gone.
func (f *folder) summarizeDissolved(a hlo.Instr) string {
	if fate, ok := f.Fate(f.old.values.Producer(a)); ok && fate.IsFused() && a.Op() == hlo.Fusion {
		return KindOf(a) + " merged into another fusion"
	}
	return KindOf(a) + " inlined"
}

func (f *folder) summarizeMerged(a hlo.Instr) string {
	if origin, _ := f.Origin(f.new.ByID(f.old.link(a))); f.old.value(origin.Instr) != f.old.value(a) {
		return KindOf(a) + " combined with another"
	}
	return "duplicate " + KindOf(a) + " merged"
}

// summarizeEdit is for an edit that is part of no replacement.
func (f *folder) summarizeEdit(e Edit) string {
	s := f.new
	in := e.After
	if e.Action == Removed {
		s = f.old
		in = e.Before
	}
	isWhole := in.IsRoot() && s.computation[in.Computation()] == none
	switch {
	case e.Action == Moved:
		return "moved to another computation"
	case e.Action == Rescheduled:
		return "rescheduled"
	case isWhole && !s.called[in.Computation()]:
		return "unused computation " + string(e.Action)
	case isWhole:
		return "computation " + string(e.Action)
	}
	return KindOf(in) + " " + string(e.Action)
}
