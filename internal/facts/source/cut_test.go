package source

import (
	"fmt"
	"strings"
	"testing"

	"xladump/internal/hlo"
)

// withStacks constructs a module with an instruction for each stack. A stack is the numbers of its lines, and line 1 is at the top level.
func withStacks(t *testing.T, stacks ...string) *hlo.Module {
	t.Helper()
	var locations, frames, entry string
	for line := 1; line <= 9; line++ {
		locations += fmt.Sprintf("%d {file_name_id=1 function_name_id=%d line=%[1]d}\n", line, min(line, 2))
	}
	id := 0
	for k, stack := range stacks {
		parent := 0
		for _, line := range stack {
			id++
			frames += fmt.Sprintf("%d {file_location_id=%c parent_frame_id=%d}\n", id, line, parent)
			parent = id
		}
		entry += fmt.Sprintf("v%d = f32[] negate(x), metadata={op_name=\"neg\" stack_frame_id=%d}\n", k, id)
	}
	m, err := hlo.Parse("HloModule m\n\nFileNames\n1 \"a.py\"\n\nFunctionNames\n1 \"<module>\"\n2 \"f\"\n\nFileLocations\n" + locations +
		"\nStackFrames\n" + frames + "\nENTRY e {\nx = f32[] parameter(0)\n" + entry + "}\n")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAStackThatTheLimitCutIsCompleted(t *testing.T) {
	for name, c := range map[string]struct {
		stacks []string
		want   string // of the last
	}{
		"by one other":             {[]string{"123", "234"}, "1234"},
		"by way of another cut":    {[]string{"123", "234", "456"}, "123456"},
		"not among two callers":    {[]string{"124", "134", "456"}, NoCallersKey + "456"},
		"not where none is known":  {[]string{"123", "456"}, NoCallersKey + "456"},
		"not one below the limit":  {[]string{"123", "24"}, NoCallersKey + "24"},
		"in spite of splices":      {[]string{"123", "122", "534234", "2346"}, "12346"},
		"with no start to be seen": {[]string{"23", "45"}, "45"},
	} {
		m := withStacks(t, c.stacks...)
		path := strings.Join(Alone(m).Place(m.At(m.Entry, len(c.stacks))).Path(), "")
		if got := strings.NewReplacer("a.py:", "", " f", "", " <module>", "").Replace(path); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
