package session_test

import (
	"fmt"
	"testing"

	"xladump/internal/facts/buffers"
	"xladump/internal/session/sessiontest"
)

func TestAPairOfAssignmentsIsReadOnce(t *testing.T) {
	var modules []sessiontest.Files
	for id := range 3 {
		files := sessiontest.Compilation(id, "jit_f", sessiontest.Chain(0))
		files[fmt.Sprintf("module_%04d.jit_f.cpu_after_optimizations-buffer-assignment.txt", id)] = fmt.Sprintf(
			"BufferAssignment:\nallocation 0: size %d, preallocated-temp:\n\nTotal bytes used: %[1]d (1B)\n", 100+id)
		modules = append(modules, files)
	}
	s, sel := sessiontest.Open(t, sessiontest.Folder(t, modules...))
	read := func(id int) *buffers.Assignment {
		a, err := s.Assignment(sel.Outlines[id])
		if err != nil || a.Total() != int64(100+id) {
			t.Fatalf("module %d: got %v, %v", id, a, err)
		}
		return a
	}
	first := read(0)
	second := read(1)
	if read(0) != first || read(1) != second || read(1) != second || read(0) != first {
		t.Error("one of a pair was read again")
	}
	if bytes, ok := s.DeviceBytes(sel.Outlines[2]); bytes != 102 || !ok {
		t.Errorf("the third allocates %d, %t", bytes, ok)
	}
	if read(0) != first || read(1) == second {
		t.Error("a third did not take the place of the one that was asked for longest ago")
	}
}
