package hlo

import (
	"fmt"
	"strconv"
	"strings"
)

// XLA can print two kinds of instruction in a shorthand. A computation that has
// one is written out in full and parsed again, so nothing else meets them.

// expandTupleElements gives each %tuple#0 of xla_dump_compact_gte the get-tuple-element line that it stands for.
func (p *computationParser) expandTupleElements() []*Computation {
	c := p.c
	var b strings.Builder
	shapes := map[string]Shape{}
	members := map[string][]Shape{}
	var define func(name string) (Shape, bool)
	define = func(name string) (Shape, bool) {
		if at := p.names.Find(name); at >= 0 {
			return c.shapeAt(at), true
		}
		if shape, ok := shapes[name]; ok {
			return shape, true
		}
		mark := strings.LastIndexByte(name, '#')
		index, err := strconv.Atoi(name[mark+1:])
		if mark < 0 || err != nil || strings.Count(name, "#") > MaxNesting {
			return "", false
		}
		tuple, ok := define(name[:mark])
		if members[name[:mark]] == nil {
			members[name[:mark]] = tuple.Members()
		}
		if !ok || index < 0 || index >= len(members[name[:mark]]) {
			return "", false
		}
		shapes[name] = members[name[:mark]][index]
		fmt.Fprintf(&b, "  %%%s = %s get-tuple-element(%%%s), index=%d\n", name, shapes[name], name[:mark], index)
		return shapes[name], true
	}
	copied := 0
	for user, in := range c.instrs {
		lineStart := max(strings.LastIndexByte(c.Text[:in.name], '\n')+1, copied)
		b.WriteString(c.Text[copied:lineStart])
		copied = lineStart
		for e := in.operands; e < in.edgesEnd; e++ {
			name := p.refs[e].name
			if _, ok := define(name); !ok && (e < in.controls || strings.Contains(name, "#")) {
				p.failUndefined(user, name)
				return nil
			}
		}
	}
	expanded := p.parseAgain(b.String() + c.Text[copied:])
	for _, c := range expanded {
		c.compact = true
	}
	return expanded
}

// isHiddenElement reports whether a control predecessor that is not defined can be a get-tuple-element with no line.
func (p *computationParser) isHiddenElement(name string) bool {
	if p.c.compact || strings.HasPrefix(name, string(GetTupleElement)) {
		return true
	}
	for _, ref := range p.refs {
		if strings.Contains(ref.name, "#") {
			return true
		}
	}
	return false
}

// isShortAsync reports whether an opcode such as reduce-scatter-start stands for
// an async-start, async-update or async-done of a computation with that one operation.
func isShortAsync(opcode string) bool {
	op, phase := SplitOpcode(opcode)
	return phase != Whole && op != Async && op != Send && op != Recv && !op.Has(OwnAsyncForm)
}

// expandAsync writes out the computations that the short form of asynchronous operations leaves out.
// That form omits the wrapped instruction's own backend_config and frontend_attributes.
func (p *computationParser) expandAsync() []*Computation {
	c := p.c
	var wrapped, b strings.Builder
	copied := uint32(0)
	for i := range c.instrs {
		in := &c.instrs[i]
		opcode := c.Text[in.opcode:in.open]
		if !isShortAsync(opcode) {
			continue
		}
		op, phase := SplitOpcode(opcode)
		outer, inner := splitAsyncAttrs(op, splitAttrs(c.Text[in.close+1:in.end]))
		if phase == Start {
			name := c.nameAt(i) + "." + c.Name + ".wrapped"
			c.writeWrapped(&wrapped, name, i, inner)
			for _, a := range outer {
				if a.Key == "async_execution_thread" {
					wrapped.WriteString(", execution_thread=" + a.Value)
				}
			}
			wrapped.WriteString("\n")
			outer = append([]Attr{{"calls", "%" + name}}, outer...)
		}
		b.WriteString(c.Text[copied:in.opcode] + string(Async) + opcode[len(op):] + c.Text[in.open:in.close+1])
		writeAttrs(&b, outer, true)
		copied = in.end
	}
	expanded := p.parseAgain(wrapped.String() + b.String() + c.Text[copied:])
	for _, made := range expanded {
		made.implied = made != expanded[len(expanded)-1]
	}
	return expanded
}

// splitAsyncAttrs tells the attributes of an asynchronous instruction from those of the operation that it wraps.
func splitAsyncAttrs(op Op, attrs []Attr) (outer, inner []Attr) {
	for _, a := range attrs {
		switch role := a.Role(); {
		// What a library call computes is in its configuration.
		case role == Cosmetic, a.Key == "backend_config" && op == CustomCall:
			outer = append(outer, a)
			inner = append(inner, a)
		case a.Key == "async_execution_thread", a.Key == "output_to_operand_aliasing" && op != CustomCall && op != Fusion:
			outer = append(outer, a)
		case role == Semantic || role == Callee:
			inner = append(inner, a)
		default:
			outer = append(outer, a)
		}
	}
	return outer, inner
}

// writeWrapped writes the computation of a start, whose shape is ((operands), result, context).
func (c *Computation) writeWrapped(b *strings.Builder, name string, start int, attrs []Attr) {
	in := &c.instrs[start]
	fmt.Fprintf(b, "%%%s {\n", name)
	var parameters []string
	for k, operand := range c.edges[in.operands:in.controls] {
		parameters = append(parameters, fmt.Sprintf("%%%s.param_%d", c.nameAt(start), k))
		fmt.Fprintf(b, "  %s = %s parameter(%d)\n", parameters[k], c.shapeAt(int(operand)), k)
	}
	result := c.shapeAt(start)
	if members := result.Members(); len(members) > 1 {
		result = members[1]
	}
	op, _ := SplitOpcode(c.Text[in.opcode:in.open])
	fmt.Fprintf(b, "  ROOT %%%s.wrapped = %s %s(%s)", c.nameAt(start), result, op, strings.Join(parameters, ", "))
	writeAttrs(b, attrs, true)
	b.WriteString("\n}")
}

func (p *computationParser) parseAgain(text string) []*Computation {
	if p.expansions >= maxExpansions {
		p.failAt(0, "is in a computation whose asynchronous operations wrap each other")
		return nil
	}
	again := computationParser{expansions: p.expansions + 1}
	expanded, err := again.parseAll(text)
	if err != nil {
		p.failAt(0, "is in a computation that cannot be read once its shorthand is written out: "+err.Cause)
	}
	return expanded
}

// maxExpansions is one for each shorthand.
const maxExpansions = 2
