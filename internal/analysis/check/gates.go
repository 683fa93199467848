package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"xladump/internal/analysis/blame"
	"xladump/internal/analysis/memory"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
	"xladump/internal/support/quantity"
)

// Limit is the most operations of one opcode that a result may have.
type Limit struct {
	Op   hlo.Op
	Most int
}

// ParseLimit reads OPCODE=N.
func ParseLimit(text string) (Limit, error) {
	opcode, number, _ := strings.Cut(text, "=")
	most, ok := quantity.Number(number)
	if !ok || most != math.Trunc(most) || most > math.MaxInt32 {
		return Limit{}, fmt.Errorf("%q is no limit; give OPCODE=N, such as all-gather=0", text)
	}
	op, phase := hlo.SplitOpcode(opcode)
	// A collective is the same traffic in either form. A copy-start is not just any copy.
	if phase != hlo.Whole && !op.Has(hlo.Collective) {
		op += "-start"
	}
	return Limit{op, int(most)}, hlo.CheckOpcode(opcode)
}

// Gate is the outcome of one limit. It has an entry for each module that fails
// it, or else one for the module that comes closest.
type Gate struct {
	Gate string `json:"gate"` // max, max-memory, budget, same-as or strict
	OK   bool   `json:"ok"`
	// Undecided is set where it fails because the dump cannot tell.
	Undecided bool     `json:"undecided"`
	Module    string   `json:"module"`
	Opcode    string   `json:"opcode,omitempty"`
	Metric    Metric   `json:"metric,omitempty"`
	Limit     *float64 `json:"limit,omitzero"`
	Value     *float64 `json:"value,omitzero"`
	Baseline  *float64 `json:"baseline,omitzero"` // the figure that a relative limit is taken of
	Message   string   `json:"message"`
	// Causes has what Message says of an undecided gate as a diagnostic, if it is one, so that advice can be given by its code.
	Causes diag.List `json:"causes,omitempty"`

	Blame   []blame.Group   `json:"blame,omitempty"`
	Diff    *hlodiff.Diff   `json:"diff,omitempty"`
	Buffers []memory.Buffer `json:"buffers,omitempty"`
	Lines   []LineShare     `json:"lines,omitempty"`
}

func runGates(ctx context.Context, s *session.Session, cases []evidence, lacking func(Budget) []Gate, options Options) []Gate {
	// Module by module, so that each result is loaded once.
	var outcomes [][]Gate // by limit, then module
	for _, e := range cases {
		for k, g := range gatesOf(ctx, s, e, len(cases) == 1, options) {
			if k == len(outcomes) {
				outcomes = append(outcomes, nil)
			}
			g.Module = e.outline.Selector
			outcomes[k] = append(outcomes[k], g)
		}
	}
	var gates []Gate
	firstBudget := len(outcomes) - len(options.Budgets)
	for k, ofEachModule := range outcomes {
		shown := worst(cases, ofEachModule)
		if k >= firstBudget {
			if lacked := lacking(options.Budgets[k-firstBudget]); len(lacked) > 0 {
				shown = slices.Concat(lacked, slices.DeleteFunc(shown, func(g Gate) bool { return g.OK }))
			}
		}
		gates = append(gates, shown...)
	}
	return gates
}

// gatesOf holds one module to each limit. Checked alone, a helper is the program.
func gatesOf(ctx context.Context, s *session.Session, e evidence, alone bool, options Options) []Gate {
	var (
		gates    []Gate
		here     = &meter{s: s, outline: e.outline}
		baseline *meter
	)
	if e.version != nil {
		baseline = &meter{s: s, outline: e.version}
	}
	for _, limit := range options.Max {
		gates = append(gates, maxOpcode(ctx, here, limit))
	}
	if options.MaxMemory != nil {
		gates = append(gates, maxMemory(ctx, here, *options.MaxMemory))
	}
	for _, b := range options.Budgets {
		// JAX's helpers come and go with the shapes.
		if b.Relative && !alone && e.outline.Files.IsHelper() && here.isSmall(ctx) {
			gates = append(gates, Gate{Gate: "budget", Metric: b.Metric, OK: true, Message: "one of JAX's helpers, and small in itself"})
			continue
		}
		g := budget(ctx, here, baseline, b)
		if !g.OK && !g.Undecided {
			explainBudget(ctx, s, &g, e)
		}
		gates = append(gates, g)
	}
	return gates
}

// worst returns the modules that fail a gate, or else the one with the largest figure.
func worst(cases []evidence, outcomes []Gate) []Gate {
	var failed, helpers []Gate
	closest := outcomes[0]
	for i, g := range outcomes {
		switch {
		case !g.OK && cases[i].outline.Files.IsHelper():
			helpers = append(helpers, g)
		case !g.OK:
			failed = append(failed, g)
		case g.Value != nil && (closest.Value == nil || *g.Value > *closest.Value):
			closest = g
		}
	}
	// The user's own programs come first, or JAX's helpers would bury them.
	failed = append(failed, helpers...)
	if len(failed) > 0 {
		return failed
	}
	return []Gate{closest}
}

func maxOpcode(ctx context.Context, here *meter, limit Limit) Gate {
	g := Gate{Gate: "max", Opcode: string(limit.Op), Limit: new(float64(limit.Most))}
	m, err := here.result(ctx)
	if err != nil {
		g.Undecided = true
		g.Message = fmt.Sprintf("%s cannot be counted: %v", limit.Op, err)
		return g
	}
	var names []string
	for in := range m.All() {
		if countsAs(in, limit.Op) {
			names = append(names, in.Name())
		}
	}
	g.Value = new(float64(len(names)))
	g.OK = len(names) <= limit.Most
	g.Message = fmt.Sprintf("%d %s, of at most %d", len(names), limit.Op, limit.Most)
	if g.OK {
		return g
	}
	picked := blame.Query{Opcode: string(limit.Op)}
	if len(names) != m.Count(limit.Op) {
		picked = blame.Query{Names: names}
	}
	if blamed, err := blame.Backward(ctx, here.s, here.outline, here.outline.End(), picked); err == nil {
		g.Blame = blamed.Groups
	}
	return g
}

// countsAs takes a collective for what it does, whichever instructions do it. A transfer to the host is no collective, but still a send.
func countsAs(in hlo.Instr, op hlo.Op) bool {
	if op.Has(hlo.Collective) && op != hlo.Send && op != hlo.Recv {
		return in.Collective() == op
	}
	return in.Is(op)
}

func maxMemory(ctx context.Context, here *meter, limit int64) Gate {
	g := Gate{Gate: "max-memory", Limit: new(float64(limit))}
	total, err := here.memory()
	if err != nil {
		g.Undecided = true
		g.Message = "the memory is not known: " + err.Error()
		return g
	}
	g.Value = &total.counted
	g.OK = total.high <= *g.Limit
	g.Message = fmt.Sprintf("%s (%.0f bytes) allocated, of at most %s", Memory.Format(total.counted), total.counted, Memory.Format(*g.Limit))
	switch {
	case total.low > *g.Limit:
		g.Buffers = largestBuffers(ctx, here.s, here.outline)
	case !g.OK:
		g.Undecided = true
		g.Message = g.Message + ", but that may be too low. " + total.doubt
	}
	return g
}

func largestBuffers(ctx context.Context, s *session.Session, o *history.Outline) []memory.Buffer {
	report, err := memory.Analyse(ctx, s, o, memory.Options{Limit: 5})
	if err != nil {
		return nil
	}
	return report.Buffers
}

// strict is the gate that any warning fails.
func strict(all diag.List) Gate {
	g := Gate{Gate: "strict", OK: true, Module: dump.All, Message: "no warnings"}
	warnings := slices.DeleteFunc(slices.Clone(all), func(d diag.Diagnostic) bool { return d.Severity != diag.Warning })
	if len(warnings) > 0 {
		g.OK = false
		g.Message = fmt.Sprintf("%s; the first: %v", english.Plural(len(warnings), "warning", ""), warnings[0])
	}
	return g
}
