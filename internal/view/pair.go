package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"xladump/internal/analysis/compare"
	"xladump/internal/hlodiff"
	"xladump/internal/query"
	"xladump/internal/support/phrase"
)

// Pair shows how two compilations differ and where they part, without the instructions.
func (w *Writer) Pair(title string, c *compare.Pair, limit int) {
	w.pairVerdict(title, c)
	t := &Table{Indent: "  "}
	for i, s := range []compare.Side{c.A, c.B} {
		t.add(dim("%c", 'a'+i), words(s.Path), dim("module %s, %s, coverage %s", ids(s.Identity), s.Backend, s.Coverage))
	}
	w.table(t)
	w.timeVerdict(c)
	w.figures(c)
	w.Gap()
	w.course(c)
	w.settings(c)
	w.changedLines(c.Result.Cost, limit)
	w.changedMemory(c.Result.Memory, limit)
}

func (w *Writer) pairVerdict(title string, c *compare.Pair) {
	say := func(verdict ...Text) { w.title(bold("%s: ", title), join(verdict...)) }
	onlyInputs := c.InputsSame != nil && c.A.Outline.Files.Lone && c.B.Outline.Files.Lone
	switch {
	case c.SameResult():
		say(green("the %ss are the same program", compared(c)))
	case c.Result.Verdict != hlodiff.Unknown:
		say(red("the %ss differ", compared(c)), plain(" (%s)", all(c.Result.Kinds)))
	case onlyInputs && *c.InputsSame:
		say(plain("the inputs are the same program, and there are no results to compare"))
	case onlyInputs:
		say(red("the inputs differ"), plain(", and there are no results to compare"))
	default:
		say(red("the %ss cannot be compared", compared(c)))
		w.paragraph("  ", words(c.Result.Reason))
	}
}

// compared names what a pair's two sides are.
func compared(c *compare.Pair) string {
	if c.Unoptimized {
		return "snapshot"
	}
	return "result"
}

func (w *Writer) pairWithDiff(title string, c *compare.Pair, limit int, options DiffOptions) {
	w.Pair(title, c, limit)
	if limit == 0 && c.LastingDivergence != nil && c.FirstDivergence != c.LastingDivergence {
		w.divergence(c.FirstDivergence, limit, options)
	}
	if c.Result.Diff != nil {
		w.changedProgram("From a's "+compared(c)+" to b's", c.Result.Diff, limit, options)
	} else if d := cmp.Or(c.LastingDivergence, c.FirstDivergence); d != nil {
		w.divergence(d, limit, options)
	}
	w.Notes(c.Notes)
}

// course says where the two part for good, and then what came before.
func (w *Writer) course(c *compare.Pair) {
	first := c.FirstDivergence
	lasting := c.LastingDivergence
	var story []string
	switch {
	case c.OutliningIgnored:
		story = append(story, "The inputs differ only in what is outlined as a call, so all steps are compared with their calls written out.")
	case c.InputsSame == nil:
		story = append(story, "The inputs cannot be compared.")
	case *c.InputsSame:
		story = append(story, "The inputs are the same program.")
	}
	switch {
	case first == nil && c.SameResult() && c.InputsSame != nil:
		w.paragraph("", green("No divergence: they hold the same program at every step that both dumps show."))
	case first == nil:
		story = append(story, "No divergence shows in what can be compared.")
	case lasting == nil:
		w.paragraph("", yellow("%s", parting(first, "They part")))
	default:
		w.paragraph("", red("%s", parting(lasting, "They part for good")))
	}
	if n := len(c.MeetAgain); n > 0 {
		meeting := c.MeetAgain[0]
		at := func(cause fmt.Stringer) string { return cmp.Or(cause.String(), "the input") }
		met := fmt.Sprintf("meet again (a: %s, b: %s).", at(meeting.A), at(meeting.B))
		if meeting.A.Pass != "" && meeting.A.Pass == meeting.B.Pass {
			met = fmt.Sprintf("meet again at %s.", meeting.A.Pass)
		}
		if lasting == nil {
			story = append(story, "They "+met)
		} else {
			story = append(story, fmt.Sprintf("They first part %s, but %s", briefly(first), met))
		}
		if n > 1 {
			story = append(story, fmt.Sprintf("In all they meet again %d times; %s lists them.", n, w.Flags.JSON))
		}
	}
	w.paragraph("", words(strings.Join(story, " ")))
}

// settings shows the passes and the flags that only one side has.
func (w *Writer) settings(c *compare.Pair) {
	t := &Table{}
	for i, only := range [][]string{c.OnlyA, c.OnlyB} {
		if len(only) > 0 {
			t.add(plain("Ran only in %c:", 'a'+i), words(some(only, 2)))
		}
	}
	values := func(v []string) string { return cmp.Or(strings.Join(v, ","), "(default)") }
	flags, leftOut := query.Top(c.Flags, 4)
	for _, f := range flags {
		t.add(plain("Flag:"), plain("%s: %s → %s", f.Name, values(f.A), values(f.B)))
	}
	if leftOut > 0 {
		t.add(nil, dim("… %s; %s lists them", phrase.Plural(leftOut, "more flag"), w.Flags.JSON))
	}
	w.table(t)
}

func (w *Writer) divergence(d *compare.Divergence, limit int, options DiffOptions) {
	title := "From a's program to b's, " + briefly(d)
	if d.CallsInlined {
		title += ", with calls written out"
	}
	if d.Diff != nil {
		w.changedProgram(title, d.Diff, limit, options)
	}
}

// changedProgram shows the commonest rewrites in a line each, or with no limit the whole diff.
func (w *Writer) changedProgram(title string, d *hlodiff.Diff, limit int, options DiffOptions) {
	w.heading("%s", title)
	if limit == 0 || options.Stat || len(d.Rewrites) == 0 {
		w.diff(d, options)
		return
	}
	w.hanging(plain("  "), join(plain("%s → %s instructions: ", number(d.InstructionsBefore), number(d.InstructionsAfter)), editCounts(d.Counts)))
	shown, leftOut := query.Top(d.Rewrites, limit)
	t := &Table{Indent: "  ", Right: []int{0}}
	for _, r := range shown {
		t.add(plain("%s ×", number(r.Count)), join(words(r.Summary), dim("  %s", some(r.Sources, 1))))
	}
	w.table(t)
	if leftOut > 0 {
		w.line(dim("  … %s; %s shows every instruction", phrase.Plural(leftOut, "more kind"), w.Flags.All))
	}
}

// parting says where the compilations part, and how, in a sentence with a given start.
func parting(d *compare.Divergence, start string) string {
	how := "which changes only " + d.Side + "'s program"
	switch {
	case d.AtInput:
		return "The inputs already differ, so the first difference is the framework's or the user's, not a pass's."
	case d.Unseen():
		how = "in passes that a dump does not show"
	case d.Between != nil:
		how = "outside any dumped pass"
	case d.Side == "both":
		how = "which gives another program on each side"
	}
	return start + " " + d.Where() + ", " + how + "."
}

// timeVerdict says in a sentence what the estimate makes of a change, and whether it lies in the waiting or in the work.
func (w *Writer) timeVerdict(c *compare.Pair) {
	changes := map[string]float64{}
	for _, f := range c.Result.Figures {
		changes[f.Name] = f.B - f.A
	}
	total := changes[compare.EstimatedSeconds]
	waiting := changes[compare.ExposedSeconds]
	if total == 0 {
		return
	}
	by := func(change float64, more, less string) string {
		if change > 0 {
			return elapsed(change) + " " + more
		}
		return elapsed(-change) + " " + less
	}
	text := fmt.Sprintf("By the estimate for %s, b is %s", strings.Join(slices.Compact(slices.Clone(c.Result.Devices)), " and "), by(total, "slower", "faster"))
	switch work := total - waiting; {
	case waiting == 0:
	case math.Abs(work) < math.Abs(waiting)/1000:
		text += fmt.Sprintf(": it waits %s", by(waiting, "more", "less"))
	default:
		text += fmt.Sprintf(": it waits %s, and works %s", by(waiting, "more", "less"), by(work, "more", "less"))
	}
	w.Gap()
	w.paragraph("  ", words(text+"."))
}

// figures shows the measures of both results. Of one program, it shows only those that differ all the same.
func (w *Writer) figures(c *compare.Pair) {
	t := &Table{Indent: "  ", Right: []int{1, 2, 3, 4}}
	t.header("", "a", "b", "change")
	var same []string
	add := func(name string, a, b float64, format func(float64) string) {
		switch {
		case a != b:
			t.add(words(name), words(format(a)), words(format(b)), difference(b-a, format), growth(a, b))
		case a != 0:
			same = append(same, strings.TrimSpace(name)+" "+format(a))
		}
	}
	times := map[string]string{compare.MeasuredSeconds: "measured time", compare.EstimatedSeconds: "estimated time", compare.ExposedSeconds: "  of it waiting"}
	for _, f := range c.Result.Figures {
		if name, isTime := times[f.Name]; isTime {
			add(name, f.A, f.B, elapsed)
		}
	}
	if cost := c.Result.Cost; cost != nil {
		add("FLOPs", cost.A.FLOPs, cost.B.FLOPs, quantity)
		add("bytes moved", cost.A.Bytes, cost.B.Bytes, volume)
		add("bytes sent", cost.A.SentBytes, cost.B.SentBytes, volume)
	}
	// The total says no more than the device's bytes and the host's, and is the plainer word where the host has none.
	repeated := "device_bytes"
	if slices.ContainsFunc(c.Result.Figures, func(f compare.Figure) bool { return f.Name == "host_bytes" && max(f.A, f.B) > 0 }) {
		repeated = "total_bytes"
	}
	for _, f := range c.Result.Figures {
		if f.Name == repeated || times[f.Name] != "" {
			continue
		}
		name := f.Name
		format := quantity
		if kind, ok := strings.CutSuffix(name, "_bytes"); ok {
			name = strings.TrimSuffix(kind, "_assigned") + " memory"
			format = volume
		}
		add(name, f.A, f.B, format)
	}
	if len(t.Rows) > 0 {
		w.Gap()
		w.table(t)
	}
	if c.Result.UnsplitDevices > 0 {
		w.line(yellow("  These are the figures of all devices together."))
	}
	if len(same) > 0 && !c.SameResult() {
		w.paragraph("  ", dim("the same in both: %s", all(same)))
	}
}

func difference(change float64, format func(float64) string) Text {
	switch {
	case change > 0:
		return yellow("+%s", format(change))
	case change < 0:
		return yellow("-%s", format(-change))
	}
	return dim("-")
}

// growth returns a change in percent, or as a factor once it is large.
func growth(a, b float64) Text {
	percent := 100 * (b - a) / a
	switch {
	case a == b:
		return dim("-")
	case a == 0:
		return plain("new")
	case b >= 3*a:
		return plain("×%.1f", b/a)
	case math.Abs(percent) < 0.1:
		return plain("<0.1%%")
	}
	return plain("%+.1f%%", percent)
}

func (w *Writer) changedLines(cost *compare.Costs, limit int) {
	if cost == nil || len(cost.Lines) == 0 {
		return
	}
	w.Gap()
	timed := cost.Lines[0].TimeA.EstimatedSeconds != nil
	t := &Table{Right: []int{1, 2, 3, 4, 5}}
	add := func(key, time, waiting Text, figures ...Text) {
		if timed {
			figures = append([]Text{time, waiting}, figures...)
		}
		t.add(append([]Text{key}, figures...)...)
	}
	add(bold("Lines that account for it"), dim("estimated time"), dim("of it waiting"), dim("FLOPs"), dim("bytes moved"), dim("bytes sent"))
	shown, leftOut := query.Top(cost.Lines, limit)
	for _, line := range shown {
		time := line.TimeChange()
		add(plain("  %s", line.Key), difference(time.Seconds, elapsed), difference(time.Exposed, elapsed),
			difference(line.Change.FLOPs, quantity), difference(line.Change.Bytes, volume), difference(line.Change.SentBytes, volume))
	}
	w.table(t)
	w.omitted("  ", leftOut, "lines")
}

func (w *Writer) changedMemory(change *compare.MemoryChange, limit int) {
	if change == nil || len(change.Lines) == 0 {
		return
	}
	title := "Lines that account for the memory"
	if change.AtPeak {
		title += " at the peak"
	}
	w.Gap()
	t := &Table{Right: []int{1}}
	t.add(bold("%s", title), dim("change"), dim("largest buffer"))
	shown, leftOut := query.Top(change.Lines, limit)
	for _, line := range shown {
		t.add(plain("  %s", line.Key), difference(float64(line.Change), volume), join(words(briefShape(line.Shape)+" "), instruction(line.Largest)))
	}
	w.table(t)
	w.omitted("  ", leftOut, "lines")
}
