package experiment

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"xladump/internal/catalogue"
	"xladump/internal/diag"
	"xladump/internal/dump"
	"xladump/internal/experiment/search"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// The diagnostics of Bisect.
const (
	// MayOnlyExpose means that the pass whose removal cures may not hold the bug. It can lie in a later pass, or in code generation.
	MayOnlyExpose diag.Code = "may-only-expose"
	// Undecided means that without some passes the command failed in another way, so those are neither cleared nor a cure.
	Undecided diag.Code = "undecided-names"
	// OtherCures means that the search ended at the first cure, and that other passes may cure too.
	OtherCures diag.Code = "other-cures"
)

// BisectOptions say what counts as the symptom, and how many cures to find.
type BisectOptions struct {
	Job
	Symptom *regexp.Regexp // matches a line of the output; nil for the command's first failure
	All     bool           // find every single name that cures
	// OnSuspects, if set, is told how many names the first run's dump leaves to try.
	OnSuspects func(suspects, passes int)
}

// Bisection is the end of a search for the passes whose removal cures a symptom.
type Bisection struct {
	Outcome search.Conclusion `json:"outcome"`
	Cures   [][]string        `json:"cures"`
	Runs    int               `json:"runs"`
	// Reason says how the runs led to any outcome but a cure.
	Reason   string      `json:"reason"`
	Symptom  null.String `json:"symptom"`
	Suspects []string    `json:"suspects"`
	Remedies []Remedy    `json:"remedies"` // one for each cure

	Folder  string       `json:"dir"`
	Dump    string       `json:"dump"` // of the plain command
	History []*Execution `json:"history"`
	Notes   diag.List    `json:"notes"`

	Compilations int `json:"-"` // in the dump
}

// Remedy is how to use a cure, and where to look next.
type Remedy struct {
	Flags  string    `json:"xla_flags"` // the user's own, with the cure
	Passes []Culprit `json:"passes"`
}

// Culprit is one name of a cure.
type Culprit struct {
	Name     string                 `json:"name"`
	Encloses []string               `json:"encloses"` // the suspects in it, if it is a pipeline
	Module   string                 `json:"module"`   // one that it changed, or crashed in
	Sources  []catalogue.Definition `json:"sources"`
	// InputStep is the snapshot that it was given, if it crashed and left none of its own.
	InputStep null.String `json:"input_step"`
	// StandsIn is set if it acts only once the rest of the cure is off, so that the dump does not show it.
	StandsIn bool `json:"stands_in"`
}

// bisector is the state of one search.
type bisector struct {
	*runner
	symptom symptom
	effects map[*Execution]search.Effect
	// stillRan is the passes that began in a run that disabled them.
	stillRan []string
	latest   logged // of the latest run
}

// Bisect looks for the passes whose removal cures the command. It dumps only the first run.
func Bisect(ctx context.Context, s *session.Session, options BisectOptions) (*Bisection, error) {
	r, err := newRunner(s, options.Job)
	if err != nil {
		return nil, err
	}
	if err := r.canDisable(); err != nil {
		return nil, err
	}
	if _, err := r.claimFolder(BisectFolder); err != nil {
		return nil, err
	}
	// Only at this level does XLA log which passes changed the program, in the runs that dump nothing too.
	r.Environ = environment(r.Environ).logging(3, "hlo_pass_pipeline")
	b := &bisector{runner: r, symptom: symptom{pattern: options.Symptom}, effects: map[*Execution]search.Effect{}}
	result := &Bisection{Folder: r.Folder, Dump: filepath.Join(r.Folder, "dump")}
	suspects, err := b.survey(ctx, result, options.OnSuspects)
	if err != nil {
		return nil, err
	}
	probe := func(disabled []string) (search.Effect, error) { return b.probe(ctx, disabled) }
	found, err := search.Run(probe, search.Options{
		First:    b.effects[b.history[0]],
		Suspects: suspects.suspects(),
		All:      options.All,
		StandIns: func() []string { return suspects.standIns(b.latest) },
	})
	if err != nil {
		return nil, err
	}
	if found.Conclusion == search.NotCured && len(b.stillRan) > 0 {
		return nil, diag.Warnf(FlagsLost, "%s ran although XLA_FLAGS disabled it, so these runs prove nothing", b.stillRan[0]).
			WithHint("The program may set xla_disable_hlo_passes itself, as in jax.jit's compiler_options, which replaces the list")
	}
	if found.Conclusion == search.Cured && len(b.stillRan) > 0 {
		s.Warn(diag.Warnf(FlagsLost, "%s ran in some module although XLA_FLAGS disabled it, so other cures may have been missed", b.stillRan[0]))
	}
	result.Outcome = found.Conclusion
	result.Cures = found.Cures
	result.Runs = len(b.history)
	result.History = b.history
	result.Symptom = null.String(b.symptom.description)
	result.Reason = b.reason(found, len(result.Suspects))
	result.Notes = b.notes(found, options.All)
	for _, cure := range found.Cures {
		result.Remedies = append(result.Remedies, b.remedy(suspects, cure))
	}
	return result, nil
}

// survey makes the first run, whose dump shows the suspects.
func (b *bisector) survey(ctx context.Context, result *Bisection, announce func(suspects, passes int)) (*lineup, error) {
	s := b.session
	how := setup{dump: result.Dump}
	first, err := b.run(ctx, how, b.judge)
	if err != nil {
		return nil, err
	}
	d, log, err := b.openDump(ctx, result.Dump, first.describe())
	if err != nil {
		return nil, err
	}
	all, err := s.Select(d, dump.All)
	if err != nil {
		return nil, err
	}
	warnOfGaps(s, d, how)
	if len(log.modules) == 0 {
		s.Warn(diag.Warnf(NoLog, "XLA's log of its passes did not arrive, so nothing shows that a disabled pass is really skipped").
			WithHint("The program may set TF_CPP_MIN_LOG_LEVEL, or send its stderr elsewhere"))
	}
	suspects, err := findSuspects(ctx, s, all, log)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, o := range all.Outlines {
		names = append(names, o.Names()...)
	}
	for _, e := range suspects.entries {
		result.Suspects = append(result.Suspects, e.Name)
	}
	result.Compilations = len(d.Compilations)
	if announce != nil {
		announce(len(result.Suspects), len(slices.Compact(slices.Sorted(slices.Values(names)))))
	}
	return suspects, nil
}

func (b *bisector) judge(e *Execution) (summary string, err error) {
	b.effects[e], summary, err = b.symptom.judge(e)
	return summary, err
}

func (b *bisector) probe(ctx context.Context, disabled []string) (search.Effect, error) {
	var brief bytes.Buffer
	e, err := b.run(ctx, setup{disabled: disabled, briefLog: &brief}, b.judge)
	if err != nil {
		return "", err
	}
	log, err := readLog(&brief)
	b.latest = log
	for _, name := range disabled {
		if log.ran[name] {
			b.stillRan = append(b.stillRan, name)
		}
	}
	return b.effects[e], err
}

func (b *bisector) remedy(suspects *lineup, cure []string) Remedy {
	remedy := Remedy{Flags: b.flags.Disabling(cure).String()}
	// Every cure has a suspect, in whose module the stand-ins are taken to act.
	first := cure[slices.IndexFunc(cure, func(name string) bool { return suspects.byName[name] != nil })]
	for _, name := range cure {
		e := cmp.Or(suspects.byName[name], &entry{outline: suspects.byName[first].outline})
		o := e.outline
		culprit := Culprit{Name: name, Encloses: e.Encloses, Module: o.Selector, StandsIn: suspects.byName[name] == nil}
		if !culprit.StandsIn && o.Stopped != nil && len(o.Runs("", name)) == 0 {
			culprit.InputStep = null.String(o.Number(o.End() - 1))
		}
		if where, err := b.session.Catalogue.Where(name); err == nil {
			culprit.Sources = slices.DeleteFunc(where.Definitions, func(d catalogue.Definition) bool {
				return d.Backend != "any" && d.Backend != string(o.Backend)
			})
		}
		remedy.Passes = append(remedy.Passes, culprit)
	}
	return remedy
}

// withEffect returns the names whose removal alone had an effect.
func (b *bisector) withEffect(effect search.Effect) string {
	var names []string
	for _, e := range b.history {
		if b.effects[e] == effect && len(e.Disabled) == 1 {
			names = append(names, e.Disabled[0])
		}
	}
	return strings.Join(names, ", ")
}
