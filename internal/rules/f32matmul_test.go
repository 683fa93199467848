package rules

import (
	"testing"

	"xladump/internal/session/sessiontest"
)

func TestTheWideMatmulWithTheMostFLOPsIsNamed(t *testing.T) {
	// Constructed: the first matmul reads more, and the second computes more.
	text := sessiontest.Module(`table = bf16[16384,4096] parameter(0)
v = f32[4096,1] parameter(1)
x = bf16[2048,2048] parameter(2)
w = f32[2048,2048] parameter(3)
reads = f32[16384,1] dot(table, v)` + contracts + `, metadata={source_file="a.py" source_line=1}
ROOT computes = f32[2048,2048] dot(x, w)` + contracts + `, metadata={source_file="a.py" source_line=2}`)
	s, o := sessiontest.Outline(t, sessiontest.Compilation(0, "jit_f", text))
	input, err := s.Program(t.Context(), o, "input")
	if err != nil {
		t.Fatal(err)
	}
	if found := f32Matmul(&Compilation{Outline: o, Input: input}); len(found) != 1 || found[0].Source != "a.py:2" {
		t.Errorf("got %+v", found)
	}
}
