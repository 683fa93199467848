package measured_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xladump/internal/facts/measured"
	w "xladump/internal/format/wire/wiretest"
	"xladump/internal/hlo"
)

// unowned is a kernel that names no program.
func unowned(name string, start, end int64) w.Occurrence {
	return w.Occurrence{Line: "Stream #1", Name: name, Start: start, End: end}
}

func TestUnmatchedTimeAddsUpByName(t *testing.T) {
	// Neither part of "both" is among the three longest, but their sum is the longest.
	profile := programs(embedded(7, 1)) + gpu(0, kernel(7, "b", 0, 10), kernel(7, "both", 10, 16), kernel(7, "own", 16, 17),
		unowned("both", 20, 26), unowned("x", 30, 39), unowned("y", 40, 48), unowned("z", 50, 57))
	got := describe(measure(t, map[string]string{"h.xplane.pb": profile}))
	if want := "37 µs on these devices belongs to no instruction of jit_f: both (12 µs), x (9 µs), y (8 µs), and 2 more"; !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// BenchmarkPrograms times each of n programs beside n kernels that name none. Ten times the size should take about ten times as long.
func BenchmarkPrograms(b *testing.B) {
	m, err := hlo.Parse(dumped)
	if err != nil {
		b.Fatal(err)
	}
	for _, n := range []int{200, 2000} {
		var all, events []w.Occurrence
		for id := range n {
			start := int64(10 * id)
			all = append(all, embedded(uint64(id), int64(id)))
			events = append(events, kernel(id, "b", start, start+5), unowned(fmt.Sprint("k", id), start+5, start+10))
		}
		path := filepath.Join(b.TempDir(), "h.xplane.pb")
		if err := os.WriteFile(path, []byte(programs(all...)+gpu(0, events...)), 0o600); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				profile, err := measured.Open(b.Context(), path)
				for id := 0; id < n && err == nil; id++ {
					_, err = profile.Time(m, id)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
