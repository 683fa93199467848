package blame

import (
	"fmt"
	"slices"

	"xladump/internal/facts"
	"xladump/internal/hlo"
)

// Reason is why a copy is there.
type Reason string

// The reasons that a snapshot can show.
const (
	ChangesLayout Reason = "layout"
	ChangesMemory Reason = "memory-space"
	KeepsOldValue Reason = "later-reader" // one instruction overwrites a value that another still reads
	NotDonated    Reason = "not-donated"  // an argument would be overwritten
	ReadOnly      Reason = "constant"     // a constant would be overwritten
	OwnResult     Reason = "result"       // each result needs a buffer of its own
)

// Copy is what a copy costs, and why it is there.
type Copy struct {
	Size       int64   `json:"size"` // of the array
	Executions float64 `json:"executions"`
	Bytes      float64 `json:"bytes"` // read and written, over all executions
	// Exact is false if a loop around it has no known trip count, or a branch may not be taken.
	Exact bool `json:"exact"`
	// Fused is set if it is part of a fusion that does more, which may never write it out.
	Fused  bool   `json:"fused"`
	Reason Reason `json:"reason,omitempty"`
	Why    string `json:"why,omitempty"`
	Writer string `json:"writer,omitempty"`
	Reader string `json:"reader,omitempty"`
}

// moved returns Bytes, or 0 for no copy.
func (c *Copy) moved() float64 {
	if c == nil {
		return 0
	}
	return c.Bytes
}

// Copies explains the copies of one module.
type Copies struct {
	program *facts.Program
	users   map[int][][]hlo.Use // by computation
	known   map[int]bool        // by computation
	states  map[int]map[int][]hlo.Instr
	readers map[hlo.Instr][2]hlo.Instr // the last two of each value
	writers map[hlo.Instr]hlo.Instr
	donated map[hlo.Alias]bool // nil until needed
}

// NewCopies returns the copies of a program.
func NewCopies(p *facts.Program) *Copies {
	return &Copies{
		program: p, known: map[int]bool{}, users: map[int][][]hlo.Use{}, states: map[int]map[int][]hlo.Instr{},
		readers: map[hlo.Instr][2]hlo.Instr{}, writers: map[hlo.Instr]hlo.Instr{},
	}
}

// Explain returns nil for anything but a copy, or the start of one.
func (c *Copies) Explain(in hlo.Instr) *Copy {
	if !in.Is(hlo.Copy) || in.NumOperands() != 1 {
		return nil
	}
	explained := &Copy{Size: in.ResultShape().Bytes(), Executions: c.program.Cost().Executions(in), Exact: c.runsKnownTimes(in)}
	explained.Bytes = 2 * float64(explained.Size) * explained.Executions
	// A fusion that holds nothing else stands for the copy in the schedule.
	kernel := in.Kernel()
	explained.Fused = in.IsFused() && (kernel.Wrapped() != in || kernel.NumOperands() != 1)
	from := in.Operand(0).Shape()
	to := in.ResultShape()
	switch {
	case !to.IsTuple() && !slices.Equal(from.Layout(), to.Layout()):
		explained.because(ChangesLayout, "it changes the layout from %s to %s", from, to)
	case from.MemorySpace() != to.MemorySpace():
		explained.because(ChangesMemory, "it moves the array from memory space %d to %d", from.MemorySpace(), to.MemorySpace())
	case !to.IsTuple() && from != to:
		explained.because(ChangesLayout, "it changes the tiling from %s to %s", from, to)
	case !explained.Fused:
		c.explainAliasing(explained, kernel, kernel.Operand(0))
	}
	return explained
}

func (c *Copy) because(reason Reason, format string, args ...any) {
	c.Reason = reason
	c.Why = fmt.Sprintf(format, args...)
}

func (c *Copies) keeps(explained *Copy, writer, reader hlo.Instr) {
	explained.Writer = writer.Name()
	explained.Reader = reader.Name()
	if reader.IsRoot() && reader.Op() == hlo.Tuple {
		explained.because(KeepsOldValue, "%s overwrites the value in place, but the old one is also returned by %%%s", c.mention(writer), reader.Name())
		return
	}
	explained.because(KeepsOldValue, "%s overwrites the value in place, but %s still reads the old one", c.mention(writer), c.mention(reader))
}

func (c *Copies) mention(in hlo.Instr) string {
	if line := c.program.LineName(in); line != "" {
		return "%" + in.Name() + " (" + line + ")"
	}
	return "%" + in.Name()
}

// runsKnownTimes reports whether every loop around an instruction has a trip count, and no branch is around it.
func (c *Copies) runsKnownTimes(in hlo.Instr) bool {
	call, called := in.Module().Caller(in.Computation())
	if !called {
		return true
	}
	known, asked := c.known[call.Callee]
	if !asked {
		_, counted := call.Caller.TripCount()
		known = (counted || call.Caller.Op() != hlo.While) && call.Role != hlo.Branch && c.runsKnownTimes(call.Caller)
		c.known[call.Callee] = known
	}
	return known
}

// explainAliasing finds the overwriting that makes two buffers of one value necessary.
func (c *Copies) explainAliasing(explained *Copy, copied, original hlo.Instr) {
	original = beneathBitcasts(original)
	if writer := c.overwriter(copied); writer.Valid() {
		switch reader := c.lastReader(original, copied); {
		case original.Op() == hlo.Constant:
			explained.because(ReadOnly, "%s overwrites the value in place, and a constant is read-only", c.mention(writer))
		case reader.Valid():
			c.keeps(explained, writer, reader)
		case original.IsArgument() && !c.isDonated(original):
			explained.because(NotDonated, "%s overwrites the value in place, and the argument %%%s is not donated", c.mention(writer), original.Name())
		}
		if explained.Reason != "" {
			explained.Writer = writer.Name()
			return
		}
	}
	writer := c.overwriter(original)
	if !writer.Valid() {
		writer = nextState(original)
	}
	switch reader := c.lastReader(copied, writer); {
	case reader.Valid() && writer.Valid() && writer != copied:
		c.keeps(explained, writer, reader)
	case reader.Valid() && reader.Op() != hlo.Tuple && original.IsArgument() && c.isDonated(original) && !c.overwriter(copied).Valid():
		explained.Reader = reader.Name()
		explained.because(KeepsOldValue, "a result overwrites the donated argument %%%s, but %s still reads the old value", original.Name(), c.mention(reader))
	default:
		c.explainResult(explained, copied, original)
	}
}

// explainResult is for a copy that its computation returns.
func (c *Copies) explainResult(explained *Copy, copied, original hlo.Instr) {
	m := copied.Module()
	root := m.Root(copied.Computation())
	element := -1
	for user, operand := range c.uses(copied) {
		if user == root && root.Op() == hlo.Tuple {
			element = operand
		}
	}
	isInput := original.Op() == hlo.Parameter || original.Op() == hlo.Constant
	switch {
	case copied.Computation() == m.Entry && (element >= 0 || copied == root) && (isInput || c.lastReader(original, copied) == root):
		explained.because(OwnResult, "%%%s is returned, and each result needs a buffer of its own", original.Name())
	case element >= 0 && isLoopBody(copied):
		for _, state := range c.stateOf(copied)[element] {
			if reader := c.lastReader(state, original); reader.Valid() && reader.Position() > original.Position() {
				explained.Writer = original.Name()
				explained.Reader = reader.Name()
				explained.because(KeepsOldValue, "%s cannot write the loop's state in place, as %s still reads the old one", c.mention(original), c.mention(reader))
			}
		}
	}
}
