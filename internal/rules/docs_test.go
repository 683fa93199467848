package rules

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the rules' sections in docs/findings.md") //nolint:gochecknoglobals // A test's flag must be declared before the tests run.

func TestDocsHaveEachRule(t *testing.T) {
	const (
		path   = "../../docs/findings.md"
		marker = "<!-- The rest is generated: go test ./internal/rules -run Docs -update -->\n"
	)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), marker)
	var want strings.Builder
	want.WriteString(head + marker)
	for _, r := range All() {
		if r.Topic == "" || r.Looks == "" || r.Why == "" || r.Fix == "" {
			t.Errorf("%s lacks some of its words", r.Code)
		}
		fmt.Fprintf(&want, "\n### %s\n\n%s\n\n- **Why it matters.** %s\n- **Fix.** %s\n", r.Code, r.Looks, r.Why, r.Fix)
	}
	if *update {
		err = os.WriteFile(path, []byte(want.String()), 0o644)
	} else if want.String() != string(page) {
		t.Error("docs/findings.md is stale; run go test ./internal/rules -run Docs -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
