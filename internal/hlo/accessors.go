package hlo

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// Target returns the function that a custom call runs, or "" for any other instruction.
func (i Instr) Target() string {
	if i.Op() != CustomCall {
		return ""
	}
	return unquote(i.Attr("custom_call_target"))
}

// FusionKind returns kLoop, kInput, kOutput or kCustom for a fusion.
func (i Instr) FusionKind() string { return i.Attr("kind") }

// TupleIndex returns the element that a get-tuple-element takes, and -1 for anything else.
func (i Instr) TupleIndex() int {
	if i.Op() == GetTupleElement {
		if n, err := strconv.Atoi(i.Attr("index")); err == nil && n >= 0 {
			return n
		}
	}
	return -1
}

// Detail returns the one thing that best tells the instruction from others of its opcode, or "".
func (i Instr) Detail() string {
	return cmp.Or(i.Literal(), i.Attr("custom_call_target"), i.Attr("kind"), i.Attr("index"), i.Attr("direction"))
}

// hasSideEffect reports whether running the instruction again may give another result.
func (i Instr) hasSideEffect() bool {
	return i.Phase() == Whole && (i.Has(Unrepeatable) || i.Op() == CustomCall && i.Attr("custom_call_has_side_effect") == "true")
}

// ResultShape returns the shape of what the operation produces. That of an
// asynchronous start holds its operands and its context too.
func (i Instr) ResultShape() Shape {
	op, phase := SplitOpcode(i.Opcode())
	if phase != Start || op == AllReduce {
		return i.Shape()
	}
	members := i.Shape().Members()
	switch {
	case len(members) < 2:
		return i.Shape()
	case op == Copy:
		return members[0]
	}
	return members[1]
}

// IsCustomFusion reports whether the instruction is a fusion that a library or a special emitter runs.
func (i Instr) IsCustomFusion() bool { return i.Op() == Fusion && i.FusionKind() == "kCustom" }

// Dimensions returns the dimensions that a transpose, a reduce or the like works on.
func (i Instr) Dimensions() ([]int64, error) { return i.listAttr("dimensions") }

// FFTLength returns the lengths of a Fourier transform.
func (i Instr) FFTLength() ([]int64, error) { return i.listAttr("fft_length") }

// listAttr reads an attribute such as {0,2}. One that is left out is empty.
func (i Instr) listAttr(key string) ([]int64, error) {
	s := scanner{text: cmp.Or(i.Attr(key), "{}")}
	list, ok := s.list('{', '}')
	if !ok || !s.done() {
		return nil, unreadable(key)
	}
	return list, nil
}

// countAttr reads an attribute such as feature_group_count. One that is left out is 1.
func (i Instr) countAttr(key string) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(i.Attr(key), "1"), 10, 64)
	if err != nil || n < 1 {
		return 0, unreadable(key)
	}
	return n, nil
}

func unreadable(attribute string) error { return fmt.Errorf("its %s cannot be read", attribute) }

// numbers consumes numbers that are not negative, with commas between them.
func (s *scanner) numbers() []int64 {
	var list []int64
	for end := s.pos; len(list) == 0 || s.take(','); end = s.pos {
		s.skipBlank()
		n, err := strconv.ParseInt(s.word(), 10, 64)
		if err != nil || n < 0 {
			s.pos = end
			break
		}
		list = append(list, n)
	}
	return list
}

// list consumes numbers in brackets.
func (s *scanner) list(opening, closing byte) ([]int64, bool) {
	if !s.take(opening) {
		return nil, false
	}
	list := s.numbers()
	return list, s.take(closing)
}

// decodeConfig reads backend_config into the fields of a struct. Old versions spell its keys in camel case.
func (i Instr) decodeConfig(into any) error {
	if json.Unmarshal([]byte(unquote(i.Attr("backend_config"))), into, json.MatchCaseInsensitiveNames(true)) != nil {
		return unreadable("backend_config")
	}
	return nil
}

// configCount is a count in backend_config, where one of 64 bits stands in quotes.
type configCount int64

func (n *configCount) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseUint(strings.Trim(string(text), `"`), 10, 63)
	*n = configCount(value)
	return err
}

// SelectorPlace returns the place of a select-and-scatter's select among its two callees.
func (i Instr) SelectorPlace() int {
	c, in := i.data()
	if in.calls < in.callsEnd && c.calls[in.calls].slot == callSlot("scatter", 0) {
		return 1
	}
	return 0
}

// IsRealFFT reports whether a transform is from real numbers or to them.
func (i Instr) IsRealFFT() bool { return strings.HasSuffix(i.Attr("fft_type"), "RFFT") }
