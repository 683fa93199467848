package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"xladump/internal/analysis/compare"
	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/history"
	"xladump/internal/hlodiff"
	"xladump/internal/session"
)

// relative holds a result to a change from the baseline's, which is nil where the baseline has no such compilation.
func relative(ctx context.Context, here, baseline *meter, b Budget) Gate {
	g := Gate{Gate: "budget", Metric: b.Metric}
	var base amount
	origin := " (the baseline lacks this helper of JAX's, and it is not small)"
	switch {
	case baseline != nil:
		var err error
		base, err = baseline.measure(ctx, b.Metric)
		if err != nil {
			return g.unmeasured("in the baseline, ", err)
		}
		origin = fmt.Sprintf(" (the baseline's %s %+g%%)", b.Metric.Format(base.counted), b.Limit)
	case !here.outline.Files.IsHelper():
		return g.undecided("the baseline has no compilation of this function to pair it with. Capture it again, or check only the modules that both have")
	}
	limit := amount{counted: b.allowed(base.counted), low: b.allowed(base.low), high: b.allowed(base.high)}
	g.Baseline = &base.counted
	g.Limit = &limit.counted
	value, err := here.measure(ctx, b.Metric)
	if err != nil {
		return g.unmeasured("", err)
	}
	v := within(value, limit)
	doubt := value.doubt
	if value.low == value.high {
		doubt = "In the baseline: " + base.doubt
	}
	if v == open && baseline != nil && b.Metric != Memory {
		var hidden string
		v, hidden = assumingAlike(ctx, here, baseline, b)
		if v == holds {
			here.s.Warn(warnAssumed(here, doubt))
		}
		doubt = cmp.Or(hidden, doubt)
	}
	return g.conclude(v, value, origin, doubt)
}

// assumingAlike decides a budget for every value of what is unknown in both results alike.
// Where a hidden constant keeps it open, it says so. Both results have been measured.
func assumingAlike(ctx context.Context, here, baseline *meter, b Budget) (v verdict, hidden string) {
	results := compare.Results(ctx, here.s, compare.NewSide("", here.outline), compare.NewSide("", baseline.outline))
	if results.Verdict == hlodiff.Unknown {
		return open, ""
	}
	costA := here.costOf(results.A)
	costB := baseline.costOf(results.B)
	sharing := costmodel.Share(costA, costB)
	switch {
	case b.Metric.isTime():
		v = withinAll(timeTerms(sharing, here.timeOf(results.A, costA), baseline.timeOf(results.B, costB), b.Metric), b)
	case len(here.program.Unpartitioned())+len(baseline.program.Unpartitioned()) == 0:
		v = withinAll(costTerms(sharing, b.Metric), b)
	}
	if v != open {
		return v, ""
	}
	for _, loop := range sharing.Hidden {
		if b.Metric.Of(loop.Turn) > 0 || b.Metric.isTime() {
			return open, fmt.Sprintf("When the loop %s ends depends on a constant that is printed as {...}. %s", loop.Name(), captureConstants)
		}
	}
	// One program costs the same, whatever that is, and takes as long on one device.
	if results.Same() && b.Limit >= 0 && (!b.Metric.isTime() || *here.s.Device(here.outline) == *baseline.s.Device(baseline.outline)) {
		return holds, ""
	}
	return open, ""
}

// term is one part of a figure, here and in the baseline.
type term struct{ value, baseline amount }

func costTerms(sharing costmodel.Sharing, metric Metric) []term {
	of := func(b costmodel.Bounds) amount { return amount{low: metric.Of(b.Low), high: metric.Of(b.High)} }
	var terms []term
	for _, t := range sharing.Terms {
		terms = append(terms, term{of(t.A), of(t.B)})
	}
	return terms
}

// withinAll returns the verdict that all terms agree on. A term that is just at its limit agrees with both.
func withinAll(terms []term, b Budget) verdict {
	var verdicts []verdict
	for k, term := range terms {
		value := term.value
		limit := amount{low: b.allowed(term.baseline.low), high: b.allowed(term.baseline.high)}
		if atLimit := value.high <= limit.low && value.low >= limit.high; k == 0 || !atLimit {
			verdicts = append(verdicts, within(value, limit))
		}
	}
	if len(slices.Compact(verdicts)) != 1 {
		return open
	}
	return verdicts[0]
}

func warnAssumed(here *meter, doubt string) diag.Diagnostic {
	return diag.Warnf(AssumedAlike, "module %s is within its budget only if what neither dump tells is the same in both: "+
		"how often a loop turns, what a call costs, or which branch runs. %s", here.outline.Selector, doubt).About(here.outline.Selector)
}

// missing fails a budget for the user's compilations that are in the baseline and not here.
// A function may be compiled less often than it was, as long as its dearest compilation is still there to compare.
func missing(ctx context.Context, s *session.Session, cases []evidence, baseline *session.Selection, b Budget) []Gate {
	paired := map[string][]*history.Outline{}
	for _, e := range cases {
		if e.version != nil {
			function := e.version.Files.Function()
			paired[function] = append(paired[function], e.version)
		}
	}
	figures := map[*history.Outline]float64{}
	figure := func(o *history.Outline) float64 {
		if _, known := figures[o]; !known {
			value, err := (&meter{s: s, outline: o}).measure(ctx, b.Metric)
			figures[o] = value.counted
			if err != nil {
				figures[o] = math.Inf(1)
			}
		}
		return figures[o]
	}
	var failed []Gate
	for _, o := range baseline.Outlines {
		others := paired[o.Files.Function()]
		if slices.Contains(others, o) || o.Files.IsHelper() || slices.ContainsFunc(others, func(other *history.Outline) bool { return figure(other) >= figure(o) }) {
			continue
		}
		what := o.ShortName()
		if len(others) > 0 {
			what = "a larger compilation of " + what
		}
		g := Gate{Gate: "budget", Metric: b.Metric, Module: o.Selector}
		failed = append(failed, g.undecided("the baseline has "+what+", and this dump does not. "+captureCompiled))
	}
	return failed
}
