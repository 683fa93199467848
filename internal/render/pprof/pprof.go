// Package pprof writes costs as a profile, from which go tool pprof draws flame graphs.
package pprof

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"xladump/internal/analysis/cost"
	"xladump/internal/hlo"
	"xladump/internal/support/escape"
)

// column is one kind of value that a sample has.
type column struct {
	name, unit string
	value      func(cost.Sample) float64
}

func columns() []column {
	return []column{
		{"flops", "count", func(s cost.Sample) float64 { return s.FLOPs }},
		{"matmul_flops", "count", func(s cost.Sample) float64 { return s.MatmulFLOPs }},
		{"transcendentals", "count", func(s cost.Sample) float64 { return s.Transcendentals }},
		{"bytes", "bytes", func(s cost.Sample) float64 { return s.Bytes }},
		{"sent_bytes", "bytes", func(s cost.Sample) float64 { return s.SentBytes }},
	}
}

// Marshal returns the samples of the reports as one compressed profile. Each module is the root of its stacks.
func Marshal(reports []*cost.Report) ([]byte, error) {
	b := builder{functions: map[hlo.Location]*profile.Function{}, locations: map[hlo.Location]*profile.Location{}}
	b.DefaultSampleType = "flops"
	b.Mapping = []*profile.Mapping{{ID: 1, File: "xladump cost", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	var samples []cost.Sample
	for _, r := range reports {
		for _, s := range withUnmatched(r) {
			s.Stack = append(slices.Clip(s.Stack), hlo.Location{Function: "module " + r.Selector})
			b.Sample = append(b.Sample, b.sample(s))
			samples = append(samples, s)
		}
		for _, note := range r.Notes {
			b.Comments = append(b.Comments, escape.Text(note.Error()))
		}
	}
	for _, c := range columns() {
		b.addColumn(c, samples)
	}
	if slices.ContainsFunc(reports, func(r *cost.Report) bool { return r.Measured != nil }) {
		b.DefaultSampleType = "time"
		b.addColumn(column{"time", "nanoseconds", func(s cost.Sample) float64 { return s.Seconds * 1e9 }}, samples)
	}
	if slices.ContainsFunc(reports, func(r *cost.Report) bool { return r.Device != nil }) {
		b.addColumn(column{"estimated_time", "nanoseconds", func(s cost.Sample) float64 { return s.EstimatedSeconds * 1e9 }}, samples)
	}
	var out bytes.Buffer
	err := b.Write(&out)
	return out.Bytes(), err
}

// withUnmatched returns a report's samples, and one for the time that matches no instruction.
func withUnmatched(r *cost.Report) []cost.Sample {
	if r.Measured == nil || r.UnmatchedSeconds == 0 {
		return r.Samples
	}
	const name = "(unmatched)"
	return append(slices.Clip(r.Samples), cost.Sample{Stack: []hlo.Location{{Function: name}}, Kind: name, Scope: name, Phase: name, Seconds: r.UnmatchedSeconds})
}

type builder struct {
	profile.Profile
	functions map[hlo.Location]*profile.Function
	locations map[hlo.Location]*profile.Location
}

// addColumn takes a larger unit where the total would not fit pprof's 64 bits.
func (b *builder) addColumn(c column, samples []cost.Sample) {
	var total float64
	for _, s := range samples {
		total += c.value(s)
	}
	exponent := 0
	for total/math.Pow10(exponent) > 1<<62 {
		exponent += 3
	}
	if exponent > 0 {
		c.unit = "e" + strconv.Itoa(exponent) + " " + c.name
	}
	b.SampleType = append(b.SampleType, &profile.ValueType{Type: c.name, Unit: c.unit})
	for i, s := range samples {
		b.Sample[i].Value = append(b.Sample[i].Value, int64(math.Round(c.value(s)/math.Pow10(exponent))))
	}
}

func (b *builder) sample(s cost.Sample) *profile.Sample {
	sample := &profile.Sample{Label: map[string][]string{"scope": {escape.Text(s.Scope)}, "phase": {s.Phase}, "kind": {escape.Text(s.Kind)}}}
	for _, frame := range s.Stack {
		sample.Location = append(sample.Location, b.location(frame))
	}
	return sample
}

func (b *builder) location(frame hlo.Location) *profile.Location {
	if known := b.locations[frame]; known != nil {
		return known
	}
	function := hlo.Location{File: frame.File, Function: frame.Function}
	if b.functions[function] == nil {
		// With no system name, pprof does not take Python's <lambda> for a C++ template and drop it.
		b.functions[function] = &profile.Function{ID: uint64(len(b.Function) + 1), Name: escape.Text(function.Function), Filename: escape.Text(frame.File)}
		b.Function = append(b.Function, b.functions[function])
	}
	location := &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{{Function: b.functions[function], Line: int64(frame.Line)}}}
	b.locations[frame] = location
	b.Location = append(b.Location, location)
	return location
}
