package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/hlo"
)

// Text returns the module as HLO text.
func (m *Module) Text() string {
	var b strings.Builder
	parameters := m.Parameters()
	b.WriteString("HloModule " + m.Name)
	for _, a := range slices.Concat(m.signature(parameters), m.header) {
		b.WriteString(", " + a.Key + "=" + a.Value)
	}
	b.WriteString("\n")
	for _, c := range m.computations() {
		c.writeTo(&b, "")
	}
	entry := Computation{Name: "main." + strconv.Itoa(m.serial+1), Parameters: parameters, Root: m.root()}
	entry.writeTo(&b, "ENTRY ")
	return b.String()
}

func (c *Computation) writeTo(b *strings.Builder, prefix string) {
	b.WriteString("\n" + prefix + "%" + c.Name + " {\n")
	for k, in := range c.instrs() {
		b.WriteString("  ")
		if in == c.Root {
			b.WriteString("ROOT ")
		}
		inside := in.literal
		if in.Op == hlo.Parameter { // they come first
			inside = strconv.Itoa(k)
		}
		b.WriteString(in.statement(inside) + "\n")
	}
	b.WriteString("}\n")
}

func (in *Instr) statement(literal string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%%%s = %s %s(%s%s)", in.Name, in.Shape, in.Op, literal, join(in.Operands, func(operand *Instr) string { return "%" + operand.Name }))
	for _, a := range in.attrs {
		b.WriteString(", " + a.Key + "=" + a.Value)
	}
	for _, attr := range in.callees {
		names := join(attr.computations, func(c *Computation) string { return "%" + c.Name })
		if attr.isList {
			names = "{" + names + "}"
		}
		b.WriteString(", " + attr.key + "=" + names)
	}
	return b.String()
}

// needsRootTuple is false where the only result can be the root itself.
func (m *Module) needsRootTuple() bool {
	return len(m.Results) != 1 || m.Results[0].sharding != ""
}

func (m *Module) root() *Instr {
	if !m.needsRootTuple() {
		return m.Results[0].Instr
	}
	root := &Instr{Name: "results." + strconv.Itoa(m.serial+2), Op: hlo.Tuple, Operands: m.Roots(), Shape: tupleShape(m.Roots())}
	if !slices.ContainsFunc(m.Results, func(r Result) bool { return r.sharding != "" }) {
		return root
	}
	return root.with("sharding", "{"+join(m.Results, func(r Result) string {
		if r.sharding == "" {
			return "{replicated}"
		}
		return r.sharding
	})+"}")
}

// signature returns the attributes of the header that speak of single parameters and results.
func (m *Module) signature(parameters []*Instr) []hlo.Attr {
	var attrs []hlo.Attr
	add := func(key, list string) {
		if list != "" {
			attrs = append(attrs, hlo.Attr{Key: key, Value: "{" + list + "}"})
		}
	}
	places := map[string]int{}
	var aliased, donated []string
	for k, parameter := range parameters {
		places[parameter.Name] = k
		if parameter.donated {
			donated = append(donated, fmt.Sprintf("(%d, {})", k))
		}
	}
	for k, result := range m.Results {
		path := ""
		if m.needsRootTuple() {
			path = strconv.Itoa(k)
		}
		place, isThere := places[result.alias]
		if isThere && parameters[place].Shape == result.Shape.Plain() {
			aliased = append(aliased, fmt.Sprintf("{%s}: (%d, {}, may-alias)", path, place))
		}
	}
	add(aliases, strings.Join(aliased, ", "))
	add(donors, strings.Join(donated, ", "))
	if m.Partitions() > 1 {
		add(openParameters, compact(join(parameters, func(p *Instr) string { return strconv.FormatBool(!p.fixed) })))
		add(openResults, compact(join(m.Results, func(r Result) string { return strconv.FormatBool(!r.fixed) })))
	}
	return attrs
}

func join[T any](list []T, text func(T) string) string {
	texts := make([]string, len(list))
	for k, item := range list {
		texts[k] = text(item)
	}
	return strings.Join(texts, ", ")
}

func compact(list string) string { return strings.ReplaceAll(list, " ", "") }
