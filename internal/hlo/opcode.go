package hlo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"xladump/internal/support/nearest"
)

// Op is an operation: an opcode without the -start, -update or -done of its asynchronous form.
type Op string

// Trait is a set of properties of an operation. opcodeTable gives them.
type Trait uint16

// The traits.
const (
	Elementwise    Trait = 1 << iota // computes each element from the operands' elements in the same place
	Transcendental                   // XLA counts its work apart from FLOPs
	Exact                            // its result is an operand's value, or follows from one with no rounding
	Matmul
	Collective   // communicates between devices
	Free         // reads and writes no memory when it runs
	Runs         // does nothing but run computations, whose instructions do the work
	Supplies     // only supplies or passes on values, so repeating it repeats no work
	Unrepeatable // gives another result each time
	Notable      // worth naming when a kernel is described
	Dominant     // sets the cost of a kernel that holds it
	OwnAsyncForm // its -start is an opcode, and no short form of an async-start
)

// Has reports whether the operation has any of the traits.
func (op Op) Has(traits Trait) bool { return opcodeTable[op]&traits != 0 }

// Phase is the part of an asynchronous operation that an instruction is.
type Phase uint8

// The phases.
const (
	Whole Phase = iota // the operation is not asynchronous
	Start
	Update
	Done
)

// Begins reports whether an instruction in this phase stands for its operation,
// so that an asynchronous one counts once.
func (p Phase) Begins() bool { return p == Whole || p == Start }

// SplitOpcode returns all-gather and Start for all-gather-start.
func SplitOpcode(opcode string) (Op, Phase) {
	if op, ok := strings.CutSuffix(opcode, "-start"); ok {
		return Op(op), Start
	}
	if op, ok := strings.CutSuffix(opcode, "-done"); ok {
		return Op(op), Done
	}
	if op, ok := strings.CutSuffix(opcode, "-update"); ok {
		return Op(op), Update
	}
	return Op(opcode), Whole
}

// Op returns the instruction's operation, whatever its phase.
func (i Instr) Op() Op {
	op, _ := i.split()
	return op
}

func (i Instr) split() (Op, Phase) {
	_, in := i.data()
	if in.known == 0 {
		return SplitOpcode(i.Opcode())
	}
	known := &knownOpcodes[in.known]
	return known.op, known.phase
}

// Has reports whether the instruction's operation has any of the traits.
func (i Instr) Has(traits Trait) bool {
	_, in := i.data()
	return knownOpcodes[in.known].traits&traits != 0
}

// Phase returns the part of its operation that the instruction is.
func (i Instr) Phase() Phase {
	_, phase := i.split()
	return phase
}

// Is reports whether the instruction is one operation of a kind: the whole, or
// the start of its asynchronous form. An op that names a phase fits only that phase,
// also in the short form: reduce-scatter-done fits the async-done of a reduce-scatter.
func (i Instr) Is(op Op) bool {
	own, ownPhase := i.split()
	if own == op || ownPhase == Whole {
		return own == op && ownPhase.Begins()
	}
	wanted, phase := SplitOpcode(string(op))
	return phase == ownPhase && (own == wanted || own == Async && i.wraps(wanted))
}

// wraps reports whether an async-start, or the one that an update or a done carries on, runs an operation.
func (i Instr) wraps(op Op) bool {
	for i.Op() == Async && i.Phase() != Start && i.NumOperands() > 0 {
		i = i.Operand(0)
	}
	body, ok := i.Callee(AsyncBody)
	return ok && i.m.Root(body).Op() == op
}

// KnownOpcodes returns XLA's opcodes in alphabetical order.
func KnownOpcodes() []string {
	var opcodes []string
	for op := range maps.Keys(opcodeTable) {
		if op != Async {
			opcodes = append(opcodes, string(op))
		}
		if op == Async || op.Has(OwnAsyncForm) {
			opcodes = append(opcodes, string(op)+"-start", string(op)+"-done")
		}
	}
	opcodes = append(opcodes, "async-update", "send-done", "recv-done")
	slices.Sort(opcodes)
	return opcodes
}

// CheckOpcode returns an error for an opcode that XLA does not have, in its plain or its asynchronous form.
func CheckOpcode(opcode string) error {
	op, _ := SplitOpcode(opcode)
	if _, known := opcodeTable[op]; known {
		return nil
	}
	return fmt.Errorf("XLA has no opcode %q.%s Opcodes are spelled as in HLO text, such as all-gather or copy", opcode, nearest.Hint(opcode, KnownOpcodes()))
}
