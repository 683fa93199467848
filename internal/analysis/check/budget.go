package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"xladump/internal/analysis/compare"
	"xladump/internal/analysis/cost"
	"xladump/internal/diag"
	"xladump/internal/facts/costmodel"
	"xladump/internal/facts/estimated"
	"xladump/internal/query"
	"xladump/internal/session"
	"xladump/internal/support/phrase"
	"xladump/internal/support/quantity"
)

// Metric is a figure of a result that a budget can limit.
type Metric string

// The metrics.
const (
	FLOPs        Metric = "flops"
	Bytes        Metric = "bytes" // read and written
	Sent         Metric = "sent"
	Memory       Metric = "memory"
	Instructions Metric = "instructions"
	Time         Metric = "time"    // estimated
	Exposed      Metric = "exposed" // the part of Time that is spent waiting
)

// Metrics returns every metric.
func Metrics() []Metric { return []Metric{FLOPs, Bytes, Sent, Memory, Instructions, Time, Exposed} }

// Of picks the metric from a cost. It is 0 for one that is no part of the cost.
func (m Metric) Of(f costmodel.Figures) float64 {
	return map[Metric]float64{FLOPs: f.FLOPs, Bytes: f.Bytes, Sent: f.SentBytes}[m]
}

func (m Metric) ofLine(f costmodel.Figures, time estimated.Span) float64 {
	if m.isTime() {
		return m.ofSpan(time)
	}
	return m.Of(f)
}

// Format returns an amount of the metric, without the metric's name.
func (m Metric) Format(amount float64) string {
	switch {
	case m.isTime():
		return phrase.Seconds(amount)
	case m != FLOPs && m != Instructions && amount < 1<<62:
		return humanize.IBytes(uint64(math.Round(amount)))
	case amount < 1e9:
		return humanize.Comma(int64(math.Round(amount)))
	}
	return strings.NewReplacer("e+0", "e", "e+", "e").Replace(strconv.FormatFloat(amount, 'e', 2, 64))
}

// Budget is the most that one run of each result may take of a metric.
type Budget struct {
	Metric Metric
	Limit  float64
	// Relative is set if Limit is a change from the baseline's figure, in percent.
	Relative bool
}

// ParseBudget reads METRIC=LIMIT.
func ParseBudget(text string) (Budget, error) {
	metric, limit, _ := strings.Cut(text, "=")
	b := Budget{Metric: Metric(metric)}
	if !slices.Contains(Metrics(), b.Metric) {
		return b, fmt.Errorf("%q names no metric; give flops, bytes, sent, memory, instructions, time or exposed, as in sent=+5%%", text)
	}
	limit, b.Relative = strings.CutSuffix(limit, "%")
	var ok bool
	switch {
	case b.Relative:
		b.Limit, ok = parseChange(limit)
	case b.Metric.isTime():
		b.Limit, ok = quantity.Seconds(limit)
	case b.Metric == FLOPs || b.Metric == Instructions:
		b.Limit, ok = quantity.Count(limit)
	default:
		b.Limit, ok = quantity.Size(limit)
	}
	if !ok {
		return b, fmt.Errorf("%q has no limit; give a number such as 1e15, a size such as 1.5GiB, a time such as 2s or 150ms, or a change with its sign, such as +5%%", text)
	}
	return b, nil
}

// parseChange reads a number of percent, with its sign.
func parseChange(text string) (float64, bool) {
	if digits, rises := strings.CutPrefix(text, "+"); rises {
		n, ok := quantity.Number(digits)
		return n, ok && n <= 1e12
	}
	digits, falls := strings.CutPrefix(text, "-")
	n, ok := quantity.Number(digits)
	return -n, ok && falls && n < 100
}

// allowed returns the most that a relative budget allows, where the baseline takes n.
func (b Budget) allowed(n float64) float64 {
	if b.Limit == 0 {
		return n // a time would not always come back from the rounding
	}
	return n * (100 + b.Limit) / 100
}

// budget holds a result to a budget. The budget passes only if the most that the result can take is within it.
func budget(ctx context.Context, here, baseline *meter, b Budget) Gate {
	if b.Relative {
		return relative(ctx, here, baseline, b)
	}
	g := Gate{Gate: "budget", Metric: b.Metric, Limit: &b.Limit}
	value, err := here.measure(ctx, b.Metric)
	if err != nil {
		return g.unmeasured("", err)
	}
	return g.conclude(within(value, exactly(b.Limit)), value, "", value.doubt)
}

// verdict says how a figure stands to its limit.
type verdict int

const (
	open verdict = iota // the dump cannot tell
	holds
	broken
)

func within(value, limit amount) verdict {
	switch {
	case value.high <= limit.low:
		return holds
	case value.low > limit.high:
		return broken
	}
	return open
}

// conclude puts a budget's verdict into words. origin says where its limit comes from.
func (g Gate) conclude(v verdict, value amount, origin, doubt string) Gate {
	if v == open {
		return g.undecided(fmt.Sprintf("%s as counted, of at most %s%s. %s", g.Metric.Format(value.counted), g.Metric.Format(*g.Limit), origin, doubt))
	}
	g.OK = v == holds
	g.Value = &value.counted
	g.Message = compareAmounts(g.Metric, value, *g.Limit) + origin
	return g
}

// unmeasured is for a figure that could not be had, on the side that where names.
func (g Gate) unmeasured(where string, err error) Gate {
	if diag.CodeOf(err) != "" {
		g.Causes.Add(diag.FromError("", err))
	}
	return g.undecided(where + err.Error())
}

func (g Gate) undecided(why string) Gate {
	g.OK = false
	g.Undecided = true
	g.Value = nil
	g.Message = "cannot be decided: " + why
	return g
}

// compareAmounts gives every digit where rounding would make the two look equal.
func compareAmounts(metric Metric, value amount, limit float64) string {
	shown := metric.Format(value.counted)
	most := metric.Format(limit)
	if shown == most && value.counted != limit {
		shown = humanize.Commaf(math.Round(value.counted))
		most = humanize.Commaf(math.Floor(limit))
		if metric.isTime() {
			shown = fmt.Sprintf("%g s", value.counted)
			most = fmt.Sprintf("%g s", limit)
		}
	}
	if metric.isTime() {
		shown = "an estimated " + shown
	}
	if value.low != value.high {
		shown += " as counted"
	}
	return shown + ", of at most " + most
}

// explainBudget adds to a budget that was broken where the work, or its growth, comes from.
func explainBudget(ctx context.Context, s *session.Session, g *Gate, e evidence) {
	const most = 5
	var lines []LineShare
	switch {
	case g.Metric == Instructions:
	case g.Metric == Memory:
		g.Buffers = largestBuffers(ctx, s, e.outline)
	case g.Baseline != nil && e.version != nil:
		changes, _ := compare.ChangedLines(ctx, s, e.version, e.outline) // both were just read
		for _, line := range changes {
			lines = append(lines, LineShare{line.Key, g.Metric.ofLine(line.B, line.TimeB.Span()), new(g.Metric.ofLine(line.A, line.TimeA.Span()))})
		}
	default:
		if report, err := cost.Analyse(ctx, s, e.outline, cost.Options{}); err == nil {
			for _, row := range report.Rows {
				lines = append(lines, LineShare{Key: row.Key, Value: g.Metric.ofLine(row.Figures, row.Span())})
			}
		}
	}
	lines = slices.DeleteFunc(lines, func(l LineShare) bool { return l.growth() <= 0 })
	slices.SortStableFunc(lines, func(a, b LineShare) int { return cmp.Compare(b.growth(), a.growth()) })
	g.Lines, _ = query.Top(lines, most)
}

// LineShare is a source line's share of a budget's figure.
type LineShare struct {
	Key      string   `json:"key"`
	Value    float64  `json:"value"`
	Baseline *float64 `json:"baseline,omitempty"`
}

func (l LineShare) growth() float64 {
	if l.Baseline == nil {
		return l.Value
	}
	return l.Value - *l.Baseline
}
