// Package edit changes HLO programs, so that a fault can be cut down to a few instructions.
//
// [From] turns a parsed module, as a framework gave it to XLA, into a graph that holds only what its results
// depend on. Nothing in that graph ever changes: each edit returns a new module, in which an instruction
// keeps its name. Every edit gives text that XLA accepts. Whether it still shows the fault is the caller's question.
package edit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"xladump/internal/hlo"
)

// Module is a program: its results, and all that they depend on.
type Module struct {
	Name    string
	Results []Result

	header []hlo.Attr // without the attributes that list parameters or results
	serial int        // larger than the number at the end of any name
}

// Result is one array that a module returns.
type Result struct {
	*Instr
	sharding string // that the program asks of it, or ""
	fixed    bool   // XLA may not choose another sharding
	alias    string // the name of the parameter whose memory it takes, or ""
}

// Computation is a function that an instruction calls.
type Computation struct {
	Name       string
	Parameters []*Instr
	Root       *Instr
}

// Instr is one instruction. Its name is unique in the module.
type Instr struct {
	Name     string
	Shape    hlo.Shape
	Op       hlo.Op // with any -start or -done
	Operands []*Instr
	// Origin is the instruction of the parsed module that this one stands for. An edit's own have none.
	Origin hlo.Instr
	// Callers are the calls, loops and conditionals that it was taken out of, outermost first.
	Callers []hlo.Instr

	literal string
	number  int // orders the parameters
	attrs   []hlo.Attr
	callees []callee
	fixed   bool // of a parameter: XLA may not choose its sharding
	donated bool // of a parameter: XLA may overwrite it
}

// callee is an attribute that names computations.
type callee struct {
	key          string
	isList       bool
	computations []*Computation
}

// Attr returns the value of an attribute as printed, or "".
func (in *Instr) Attr(key string) string {
	for _, a := range in.attrs {
		if a.Key == key {
			return a.Value
		}
	}
	return ""
}

// Target returns the function that a custom call runs, or "".
func (in *Instr) Target() string { return strings.Trim(in.Attr("custom_call_target"), `"`) }

// called returns the computations that one attribute names.
func (in *Instr) called(key string) []*Computation {
	for _, c := range in.callees {
		if c.key == key {
			return c.computations
		}
	}
	return nil
}

// computations lists those that the instruction calls.
func (in *Instr) computations() []*Computation {
	var all []*Computation
	for _, c := range in.callees {
		all = append(all, c.computations...)
	}
	return all
}

// with returns a copy in which an attribute has another value. With "", it has none.
func (in *Instr) with(key, value string) *Instr {
	changed := *in
	changed.attrs = slices.DeleteFunc(slices.Clone(in.attrs), func(a hlo.Attr) bool { return a.Key == key })
	if value != "" {
		changed.attrs = append(changed.attrs, hlo.Attr{Key: key, Value: value})
	}
	return &changed
}

// sorted lists the instructions that the roots depend on, operands before their users.
func sorted(roots ...*Instr) []*Instr {
	return sortedBeyond(map[*Instr]bool{}, roots...)
}

// sortedBeyond is sorted without the instructions already seen, to which it adds.
func sortedBeyond(seen map[*Instr]bool, roots ...*Instr) []*Instr {
	var order []*Instr
	var visit func(*Instr)
	visit = func(in *Instr) {
		if seen[in] {
			return
		}
		seen[in] = true
		for _, operand := range in.Operands {
			visit(operand)
		}
		order = append(order, in)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

func (c *Computation) instrs() []*Instr {
	return sorted(append(slices.Clone(c.Parameters), c.Root)...)
}

// Roots lists the instructions that are results.
func (m *Module) Roots() []*Instr {
	roots := make([]*Instr, len(m.Results))
	for k, result := range m.Results {
		roots[k] = result.Instr
	}
	return roots
}

// Entry lists the instructions of the entry computation, operands before their users.
func (m *Module) Entry() []*Instr { return sorted(m.Roots()...) }

// Parameters lists the parameters that the results depend on, in the order in which the text takes them.
func (m *Module) Parameters() []*Instr {
	parameters := slices.DeleteFunc(m.Entry(), func(in *Instr) bool { return in.Op != hlo.Parameter })
	slices.SortStableFunc(parameters, func(a, b *Instr) int { return cmp.Compare(a.number, b.number) })
	return parameters
}

// computations lists those that the entry calls, however indirectly, callees before their callers.
func (m *Module) computations() []*Computation {
	var order []*Computation
	seen := map[*Computation]bool{}
	var visit func([]*Instr)
	visit = func(instrs []*Instr) {
		for _, in := range instrs {
			for _, c := range in.computations() {
				if !seen[c] {
					seen[c] = true
					visit(c.instrs())
					order = append(order, c)
				}
			}
		}
	}
	visit(m.Entry())
	return order
}

// All lists the instructions of every computation, those of the entry last.
func (m *Module) All() []*Instr {
	var all []*Instr
	for _, c := range m.computations() {
		all = append(all, c.instrs()...)
	}
	return append(all, m.Entry()...)
}

// Len counts the instructions in the module's text.
func (m *Module) Len() int {
	if m.needsRootTuple() {
		return len(m.All()) + 1
	}
	return len(m.All())
}

// Partitions returns the number of devices that the module runs on.
func (m *Module) Partitions() int {
	for _, a := range m.header {
		if a.Key == "num_partitions" {
			n, _ := strconv.Atoi(a.Value)
			return max(n, 1)
		}
	}
	return 1
}

// newName returns a name like the given one that nothing else has.
func (m *Module) newName(like string) string {
	m.serial++
	stem, _ := splitName(like)
	return stem + "." + strconv.Itoa(m.serial)
}

// splitName reads add.12 as add and 12.
func splitName(name string) (stem string, number int) {
	at := strings.LastIndexByte(name, '.')
	number, err := strconv.Atoi(name[at+1:])
	if at < 0 || err != nil {
		return name, 0
	}
	return name[:at], number
}
