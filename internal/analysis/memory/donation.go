package memory

import (
	"cmp"
	"slices"
	"strings"

	"xladump/internal/format/bufferassign"
	"xladump/internal/hlo"
	"xladump/internal/query"
)

// Donatable is a parameter whose memory an output of the same shape could take over.
type Donatable struct {
	Parameter int    `json:"parameter"`
	Name      string `json:"name"`
	Shape     string `json:"shape"`
	Bytes     int64  `json:"bytes"`

	Instruction string `json:"-"`
}

// Undonated lists the parameters that could be donated, the largest first.
func Undonated(m *hlo.Module) []Donatable { return undonated(m, nil) }

// undonated is Undonated with the padded sizes of an assignment, if there is one.
func undonated(m *hlo.Module, a *bufferassign.Assignment) []Donatable {
	outputs := map[hlo.Shape]int{}
	for _, shape := range m.Root(m.Entry).Shape().Arrays() {
		outputs[shape.Plain()]++
	}
	aliased, offered := m.Donated()
	var candidates []Donatable
	for _, in := range m.Parameters(m.Entry) {
		for path, array := range in.Shape().Leaves {
			u := Donatable{in.ParameterNumber(), cmp.Or(in.OpName(), in.Name()+strings.TrimSuffix(path, "{}")), string(array.Plain()), array.Bytes(), in.Name()}
			if a != nil && a.Find(in.Name(), path) != nil {
				u.Bytes = a.Find(in.Name(), path).Allocation.Size
			}
			if alias := (hlo.Alias{Parameter: u.Parameter, Path: path}); aliased[alias] || offered[alias] {
				outputs[array.Plain()]--
			} else if u.Bytes > 0 {
				candidates = append(candidates, u)
			}
		}
	}
	slices.SortFunc(candidates, func(a, b Donatable) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), a.Parameter-b.Parameter, cmp.Compare(a.Name, b.Name))
	})
	// Each output can take only one parameter.
	return slices.DeleteFunc(candidates, func(u Donatable) bool {
		outputs[hlo.Shape(u.Shape)]--
		return outputs[hlo.Shape(u.Shape)] < 0
	})
}

func (r *Report) setUndonated(all []Donatable, limit int) {
	for _, u := range all {
		r.UndonatedBytes += u.Bytes
	}
	r.Undonated, r.OmittedUndonated = query.Top(all, limit)
}
