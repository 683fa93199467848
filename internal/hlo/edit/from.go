package edit

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/hlo"
)

// The attributes of the header that list parameters or results, and so are written anew with each text.
const (
	entryLayout    = "entry_computation_layout"
	openParameters = "allow_spmd_sharding_propagation_to_parameters"
	openResults    = "allow_spmd_sharding_propagation_to_output"
	aliases        = "input_output_alias"
	donors         = "buffer_donor"
)

// From returns the part of a module that its results depend on, with no metadata, schedule or layouts.
// An operation that is there only for its side effect, such as a debug print, is left out.
// The module's parameters and results must be arrays.
func From(parsed *hlo.Module) (*Module, error) {
	m := &Module{Name: parsed.Name}
	for _, a := range parsed.Header {
		if !slices.Contains([]string{entryLayout, openParameters, openResults, aliases, donors, "is_scheduled"}, a.Key) && a.Role() != hlo.Cosmetic {
			m.header = append(m.header, a)
		}
	}
	for in := range parsed.All() {
		_, number := splitName(in.Name())
		m.serial = max(m.serial, number)
	}
	for _, c := range parsed.Computations {
		_, number := splitName(c.Name)
		m.serial = max(m.serial, number)
	}
	computations := make([]*Computation, len(parsed.Computations))
	taken := map[string]bool{}
	for k := range parsed.BottomUp() {
		computations[k] = m.readComputation(parsed, k, computations, taken)
	}
	entry := computations[parsed.Entry]
	if slices.ContainsFunc(entry.Parameters, func(p *Instr) bool { return !isArray(p.Shape) }) {
		return nil, errors.New("it takes a token or a tuple, and not only arrays")
	}
	if !holdsOnlyArrays(entry.Root.Shape) {
		return nil, errors.New("it returns a token or an array of no fixed size")
	}
	m.readSignature(parsed, entry)
	return m, nil
}

func (m *Module) readComputation(parsed *hlo.Module, index int, computations []*Computation, taken map[string]bool) *Computation {
	instrs := make([]*Instr, parsed.Computations[index].Len())
	for origin := range parsed.Sorted(index) {
		in := &Instr{Name: origin.Name(), Shape: origin.Shape().Plain(), Op: hlo.Op(origin.Opcode()), Origin: origin}
		in.literal = origin.Literal()
		in.number = origin.ParameterNumber()
		if taken[in.Name] { // XLA asks only that a name be unique in its computation
			in.Name = m.newName(in.Name)
		}
		taken[in.Name] = true
		if in.Op == hlo.CustomCall { // a library may write its result by columns
			in.Shape = origin.Shape()
		}
		for _, operand := range origin.Operands {
			in.Operands = append(in.Operands, instrs[operand.Position()])
		}
		in.readAttrs(computations)
		instrs[origin.Position()] = in
	}
	c := &Computation{Name: parsed.Computations[index].Name, Root: instrs[parsed.Computations[index].Root]}
	for _, parameter := range parsed.Parameters(index) {
		c.Parameters = append(c.Parameters, instrs[parameter.Position()])
	}
	return c
}

func (in *Instr) readAttrs(computations []*Computation) {
	callees := in.Origin.Callees()
	for _, a := range in.Origin.Attrs() {
		switch a.Role() {
		case hlo.Cosmetic, hlo.Control:
		case hlo.Callee:
			attr := callee{key: a.Key, isList: strings.HasPrefix(a.Value, "{")}
			for range items(a.Value) {
				attr.computations = append(attr.computations, computations[callees[0]])
				callees = callees[1:]
			}
			in.callees = append(in.callees, attr)
		default:
			in.attrs = append(in.attrs, a)
		}
	}
}

// readSignature moves what the header and the root say of each parameter and result to that one.
func (m *Module) readSignature(parsed *hlo.Module, entry *Computation) {
	_, offered := parsed.Donated()
	for k, parameter := range entry.Parameters {
		parameter.fixed = !allows(parsed.HeaderAttr(openParameters), k)
		parameter.donated = offered[hlo.Alias{Parameter: k, Path: "{}"}]
	}
	var shardings []string
	if entry.Root.Op == hlo.Tuple {
		shardings = items(entry.Root.Attr("sharding"))
	}
	arrays := m.leaves(entry.Root)
	for k, in := range arrays {
		result := Result{Instr: in, fixed: !allows(parsed.HeaderAttr(openResults), k)}
		if len(shardings) == len(arrays) && strings.HasPrefix(shardings[k], "{") {
			result.sharding = shardings[k]
		}
		m.Results = append(m.Results, result)
	}
	for _, alias := range regexp.MustCompile(`\{(\d*)\}: \((\d+), \{\}`).FindAllStringSubmatch(parsed.HeaderAttr(aliases), -1) {
		result, _ := strconv.Atoi(alias[1])
		parameter, _ := strconv.Atoi(alias[2])
		if result < len(m.Results) && parameter < len(entry.Parameters) {
			m.Results[result].alias = entry.Parameters[parameter].Name
		}
	}
}

// allows reads one place of a list such as {true,false}. A list of one speaks for all.
func allows(list string, k int) bool {
	allowed := items(list)
	return len(allowed) > 0 && allowed[min(k, len(allowed)-1)] == "true"
}

// items splits {a, {b,c}} into a and {b,c}. Text with no braces around it is one item.
func items(list string) []string {
	if strings.HasPrefix(list, "{") {
		list = list[1 : len(list)-1]
	}
	var found []string
	depth := 0
	start := 0
	for k, c := range list + "," {
		switch {
		case strings.ContainsRune("{[(", c):
			depth++
		case strings.ContainsRune("}])", c):
			depth--
		case c == ',' && depth == 0:
			found = append(found, withoutComment(list[start:k]))
			start = k + 1
		}
	}
	return slices.DeleteFunc(found, func(item string) bool { return item == "" })
}

// withoutComment takes the /*index=5*/ off an item of a long list.
func withoutComment(item string) string {
	if _, rest, commented := strings.Cut(item, "*/"); commented {
		item = rest
	}
	return strings.TrimSpace(item)
}

// numbers reads a list such as {0,2}.
func numbers(list string) []int {
	var read []int
	for _, item := range items(list) {
		n, _ := strconv.Atoi(item)
		read = append(read, n)
	}
	return read
}
