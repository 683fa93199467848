package cli_test

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"xladump/internal/cli"
)

// BenchmarkCommands times whole commands on the dump in $XLADUMP_BENCH, or on a small one.
func BenchmarkCommands(b *testing.B) {
	dump := cmp.Or(os.Getenv("XLADUMP_BENCH"), dumps+"/cpu-attend")
	streams := cli.Streams{Out: io.Discard, Err: io.Discard, Getenv: func(string) string { return "" }}
	for _, command := range []string{"passes", "tree --names-only", "ls", "diff fusion", "blame --op copy", "blame --op multiply --json", "memory", "fusions", "cost", "summary", "report -o -"} {
		b.Run(strings.ReplaceAll(command, " ", ""), func(b *testing.B) {
			for b.Loop() {
				if code := cli.Run(context.Background(), append(strings.Fields(command), dump), streams, ""); code != 0 {
					b.Fatalf("%s exits %d", command, code)
				}
			}
		})
	}
}
