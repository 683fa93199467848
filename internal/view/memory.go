package view

import (
	"slices"
	"strings"

	"xladump/internal/analysis/memory"
	"xladump/internal/facts/lineage"
	"xladump/internal/hlo"
)

// Memory shows the part of each module's memory that the options ask for, or ranks several modules.
func (w *Writer) Memory(reports []*memory.Report, options memory.Options) {
	if len(reports) > 1 && options.By == "" && !options.Sharing {
		w.memoryRanking(reports, options.Limit)
		return
	}
	for k, r := range reports {
		if k > 0 {
			w.Gap()
		}
		w.MemoryTotals(r)
		switch {
		case options.Sharing:
			w.Conflicts(r.Sharing)
			w.sharedSlices(r.Sharing)
		case options.By != "":
			w.Peak(r)
			w.MemoryRows(r, options.Limit == 0)
		default:
			w.Peak(r)
			w.MemoryRows(r, options.Limit == 0)
			w.Buffers(r)
		}
		w.Notes(r.Notes)
	}
}

// MemoryTotals shows what is allocated or, with no buffer assignment, what the shapes add up to.
func (w *Writer) MemoryTotals(r *memory.Report) {
	if s := r.Shapes; s != nil {
		w.title(moduleTitle(r.Identity), words(": "), yellow("no buffer assignment"), plain("; by the shapes at: %s", s.At))
		if r.UnsplitDevices > 0 {
			w.line(yellow("  These are the sizes on %s.", whoseFigures(r.UnsplitDevices)))
		}
		w.line(plain("  arguments %s, outputs %s, of which %s reuse donated arguments", Size(s.ArgumentBytes), Size(s.OutputBytes), Size(s.AliasedBytes)))
		if s.HostBytes > 0 {
			w.line(plain("  %s of these are on the host", Size(s.HostBytes)))
		}
		w.fit(r)
		return
	}
	where := plain(" allocated (%s bytes)", number(*r.Device))
	if *r.Host > 0 {
		where = plain(" allocated on the device (%s bytes), and %s on the host", number(*r.Device), Size(*r.Host))
	}
	w.title(moduleTitle(r.Identity), words(": "), figure(*r.Device, Size).in(Bold), where)
	columns := []column[memory.Space]{
		left("", spaceName),
		amounts("total", func(s memory.Space) int64 { return s.Bytes }, Size),
	}
	for k, share := range r.Kinds {
		columns = append(columns, amounts(kindTitle(share.Kind), func(s memory.Space) int64 { return s.Kinds[k].Bytes }, Size))
	}
	w.table(tabulate(r.Spaces, columns...))
	w.fit(r)
	w.gauge(r)
}

func (w *Writer) fit(r *memory.Report) {
	if r.Capacity == nil {
		if w.Page {
			w.line(dim("  No device's capacity is known. To see whether it fits one, name it with %s.", w.Flags.Device))
		}
		return
	}
	device := Size(*r.Capacity) + " of " + r.DeviceName
	switch {
	case r.Fits == nil:
		w.line(dim("  These figures cannot tell whether it fits the %s.", device))
	case *r.Fits:
		w.line(green("  It fits"), plain(" the %s, with %s to spare.", device, Size(*r.Spare)))
	case r.Confirmed:
		w.line(red("  It does not fit"), plain(" the %s: it is %s over.", device, Size(-*r.Spare)))
	default:
		w.line(red("  It does not fit"), plain(" the %s: it is at least %s over.", device, Size(-*r.Spare)))
	}
}

func spaceName(s memory.Space) Text {
	if s.Host {
		return plain("space %d (host)", s.Space)
	}
	return plain("space %d", s.Space)
}

// Peak shows the live bytes over the schedule, if they are known.
func (w *Writer) Peak(r *memory.Report) {
	if r.PeakAt == nil {
		return
	}
	w.heading("Peak: %s live at %%%s, %d of %d in the schedule", Size(*r.PeakAssignedBytes), r.PeakAt.Instruction, r.PeakAt.Position, len(r.Live)-1)
	const mostValues = 1000
	chart := &Chart{Stride: (len(r.Live) + mostValues - 1) / mostValues, Capacity: capacityOf(r)}
	for stretch := range slices.Chunk(r.Live, chart.Stride) {
		chart.Bytes = append(chart.Bytes, slices.Max(stretch))
	}
	chart.Peak = r.PeakAt.Position / chart.Stride
	w.Draw(Block{Kind: Area, Chart: chart})
}

// MemoryRows shows how the peak divides, if it could be divided. whole shows every frame of a stack.
func (w *Writer) MemoryRows(r *memory.Report, whole bool) {
	if r.By == "" {
		return
	}
	bytes := func(row memory.Row) int64 { return row.Bytes }
	columns := []column[memory.Row]{
		amounts("size", bytes, Size),
		shares(bytes, *r.PeakAssignedBytes),
		amounts("buffers", func(row memory.Row) int { return row.Buffers }, number),
		left(string(r.By), func(row memory.Row) Text { return code(row.Key) }).when(r.Tree == nil),
		left("largest", func(row memory.Row) Text {
			return join(words(briefShape(row.Shape)+" "), instruction(row.Largest)).in(Dim)
		}).when(r.Tree == nil),
	}
	w.heading("Live at the peak, by %s", r.By)
	if r.Tree != nil {
		w.table(tabulateTree(r.Tree, whole, columns...))
	} else {
		w.table(tabulate(r.Rows, columns...))
	}
	w.omitted("  ", r.OmittedRows, "rows")
}

// Buffers shows the largest buffers or arrays, and the arguments that could be donated.
func (w *Writer) Buffers(r *memory.Report) {
	switch {
	case r.Shapes != nil:
		w.arrays(r.Shapes)
	case r.PeakAt != nil:
		w.heading("Largest buffers at the peak")
	default:
		w.heading("Largest buffers")
	}
	w.buffers("  ", r.Buffers)
	w.omitted("  ", r.OmittedBuffers, "buffers")
	w.undonated(r)
}

func (w *Writer) arrays(s *memory.Shapes) {
	w.heading("Largest arrays, which need not be live at once")
	w.table(tabulate(s.Arrays,
		amounts("size", func(a memory.Array) int64 { return a.Bytes }, Size),
		left("value", func(a memory.Array) Text { return instruction(a.Name) }),
		left("shape", func(a memory.Array) Text { return code(a.Shape) }),
		left("holds", func(a memory.Array) Text { return words(a.Holds) }),
		left("source", func(a memory.Array) Text { return code(unlessNamed(a.Source, a.Holds)) }),
	))
	w.omitted("  ", s.OmittedArrays, "arrays")
}

// unlessNamed keeps an argument's name from standing twice in a row.
func unlessNamed(source, holds string) string {
	if strings.HasSuffix(holds, " "+source) {
		return ""
	}
	return source
}

func (w *Writer) buffers(indent string, buffers []memory.Buffer) {
	t := tabulate(buffers,
		amounts("size", func(b memory.Buffer) int64 { return b.Bytes }, Size),
		left("value", bufferName),
		left("shape", func(b memory.Buffer) Text { return code(briefShape(string(hlo.Shape(b.Shape).Plain()))) }),
		left("kind", bufferKind),
		left("source", func(b memory.Buffer) Text { return code(unlessNamed(b.Source, b.Holds)) }),
		left("", bufferOrigin),
	)
	t.Indent = indent
	w.table(t)
}

func bufferName(b memory.Buffer) Text {
	if b.Holds == "" {
		return instruction(b.Name)
	}
	return join(instruction(b.Name), dim(" (%s)", b.Holds))
}

func bufferKind(b memory.Buffer) Text {
	if b.Space == 0 {
		return words(b.Kind)
	}
	return plain("%s S(%d)", b.Kind, b.Space)
}

func bufferOrigin(b memory.Buffer) Text {
	// The pass that only wrapped an instruction in a fusion is not why the buffer exists.
	if b.Wraps != nil && b.Wraps.IntroducedBy != b.IntroducedBy {
		b.IntroducedBy = b.Wraps.IntroducedBy
		b.Origin = b.Wraps.Origin
		b.Guess = b.Wraps.Guess
	}
	origin := b.Origin
	switch {
	case origin == "" || b.IntroducedBy == lineage.FromInput:
		return nil
	case b.IntroducedBy != "":
		origin = "from " + string(b.IntroducedBy)
	}
	if b.Guess {
		origin += ", a guess"
	}
	return dim("%s", origin)
}

func (w *Writer) undonated(r *memory.Report) {
	if len(r.Undonated) == 0 {
		return
	}
	w.heading("Not donated, although an output has the same shape: donating could save up to %s", Size(r.UndonatedBytes))
	w.table(tabulate(r.Undonated,
		amounts("size", func(u memory.Donatable) int64 { return u.Bytes }, Size),
		right("parameter", func(u memory.Donatable) Text { return figure(u.Parameter, number) }),
		left("name", func(u memory.Donatable) Text { return code(u.Name).about(u.Instruction) }),
		left("shape", func(u memory.Donatable) Text { return code(u.Shape) }),
	))
	w.omitted("  ", r.OmittedUndonated, "parameters")
}
