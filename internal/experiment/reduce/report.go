package reduce

import (
	"xladump/internal/diag"
	"xladump/internal/experiment/hook"
	"xladump/internal/experiment/replay"
	"xladump/internal/experiment/tensor"
	"xladump/internal/facts/source"
	"xladump/internal/hlo"
	"xladump/internal/hlo/edit"
	"xladump/internal/query"
	"xladump/internal/support/null"
)

// Outcome says whose fault it is.
type Outcome string

// The outcomes.
const (
	Reduced       Outcome = "reduced"        // XLA's
	OwnNaN        Outcome = "own-nan"        // the program's
	NotReproduced Outcome = "not-reproduced" // no replay went wrong
)

// Symptom is how a module goes wrong.
type Symptom = null.String

// The symptoms.
const (
	WrongValue   Symptom = "wrong-value"
	NaN          Symptom = "nan"
	Crash        Symptom = "crash"
	CompileError Symptom = "compile-error"
)

// Report is what the replays showed.
type Report struct {
	Outcome   Outcome     `json:"outcome"`
	Symptom   Symptom     `json:"symptom"`
	Module    null.String `json:"module"`
	Call      null.Count  `json:"call"`      // of that module, from 1
	Reference null.String `json:"reference"` // the flags that gave the right values
	Culprit   *Culprit    `json:"culprit"`
	Error     null.String `json:"error"` // how the reproducer fails, for a crash or a compile error
	Mismatch  *Mismatch   `json:"mismatch"`
	Cure      *Cure       `json:"cure"`
	// OnAKnifeEdge is set for a NaN of the program's own that the reference has only once its arguments move by rounding.
	OnAKnifeEdge bool `json:"depends_on_rounding"`

	InstructionsBefore null.Count `json:"instructions_before"`
	InstructionsAfter  null.Count `json:"instructions_after"`
	// OwnData names the parameters and constants of the reproducer that hold the program's real values.
	OwnData []string `json:"own_data"`

	Runs            int       `json:"runs"`
	Modules         int       `json:"modules_compiled"`
	ModulesReplayed int       `json:"modules_replayed"`
	Calls           int       `json:"calls_made"`
	CallsReplayed   int       `json:"calls_replayed"`
	Notes           diag.List `json:"notes"`

	Repro *replay.Repro `json:"-"`
}

// Culprit is the first instruction that goes wrong.
type Culprit struct {
	Name   string      `json:"name"` // in the module as the program compiled it
	Opcode string      `json:"opcode"`
	Shape  hlo.Shape   `json:"shape"`
	Source null.String `json:"source"`
	Stack  []string    `json:"stack"` // outermost first
	Phase  null.String `json:"phase"` // forward, backward or recompute
	// Turns counts, from 1, the turn of each loop around it, outermost first.
	Turns []int `json:"turns"`
	// Index and Inputs are for a NaN of the program's own: its first place, and what it was made from.
	Index  []int64 `json:"index"`
	Inputs []Input `json:"inputs"`
}

// Input is an operand of the instruction that makes a NaN.
type Input struct {
	What   string      `json:"what"` // an argument, a constant, a loop's state, or an instruction
	Shape  hlo.Shape   `json:"shape"`
	Source null.String `json:"source"`
	// Value is its element in the NaN's place, if the instruction works element by element.
	Value    null.String `json:"value"`
	Least    null.String `json:"least"`
	Greatest null.String `json:"greatest"`
	// Infinity is the instruction that first made an infinity that it holds, or nil.
	Infinity *Culprit `json:"infinity_from"`
}

// Mismatch is the worst element of the reproducer's first wrong result.
type Mismatch struct {
	Result   int     `json:"result"`
	Wrong    int     `json:"wrong"`
	Elements int     `json:"elements"`
	Index    []int64 `json:"index"`
	Expected string  `json:"expected"`
	Got      string  `json:"got"`
}

// Cure is a change of a few flags that puts the reproducer right.
type Cure struct {
	Flags string `json:"flags"`
	// TakeOut is set if they are the program's own flags, and the cure is to go without them.
	TakeOut bool `json:"take_out"`
	// CuresModule says whether they also cure the whole module, on its real arguments.
	CuresModule bool `json:"cures_module"`
}

func newReport(modules []*hook.Module) *Report {
	r := &Report{Outcome: NotReproduced, Call: null.NoCount, InstructionsBefore: null.NoCount, InstructionsAfter: null.NoCount, Modules: len(modules)}
	for _, m := range modules {
		r.Calls += m.CallsMade
	}
	return r
}

func newMismatch(result int, got, expected tensor.Array, d tensor.Difference) *Mismatch {
	return &Mismatch{result, d.Count, got.Len(), got.Index(d.Worst), expected.Text(d.Worst), got.Text(d.Worst)}
}

// culprit describes an instruction by the one that it stands for. It returns nil for one that an edit made.
func (b *bench) culprit(in *edit.Instr, turns []int) *Culprit {
	if !in.Origin.Valid() {
		return nil
	}
	var setting source.Setting
	for _, caller := range in.Callers {
		setting = b.lines().Enter(setting, caller)
	}
	place := b.lines().PlaceIn(setting, in.Origin)
	c := &Culprit{Name: in.Origin.Name(), Opcode: in.Origin.Opcode(), Shape: in.Origin.Shape().Plain(), Turns: turns}
	if place.Line.Known() {
		c.Source = null.String(place.Line.String())
		c.Stack = place.Path()
	}
	if phase := place.Key(query.ByPhase); phase != source.NoPhaseKey {
		c.Phase = null.String(phase)
	}
	return c
}
