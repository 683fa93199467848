// Package dot writes a graph in Graphviz's DOT language, and has Graphviz draw it.
package dot

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"xladump/internal/analysis/neighbourhood"
	"xladump/internal/diag"
	"xladump/internal/hlodiff"
	"xladump/internal/support/escape"
)

// The diagnostics of drawing.
const (
	// GraphvizFailed means that Graphviz's `dot` could not draw the graph.
	GraphvizFailed diag.Code = "graphviz-failed"
	// NoGraphviz means that a picture needs Graphviz's `dot`, which is not on the `PATH`.
	NoGraphviz diag.Code = "no-graphviz"
)

// Source returns the graph as DOT. A change is named in its node's label as well as coloured.
func Source(g *neighbourhood.Graph) string {
	var b strings.Builder
	b.WriteString("digraph hlo {\n")
	fmt.Fprintf(&b, "  graph [label=%s, labelloc=t, fontname=Helvetica];\n", label(200, g.Title, g.Note))
	b.WriteString("  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f3f4f6\", color=\"#6b7280\", fontname=Helvetica, fontsize=11];\n")
	b.WriteString("  edge [color=\"#6b7280\", fontname=Helvetica, fontsize=9, arrowsize=0.7];\n")
	operands := make([]int, len(g.Nodes))
	for _, e := range g.Edges {
		operands[e.To] = max(operands[e.To], e.Operand+1)
	}
	for i, n := range g.Nodes {
		fmt.Fprintf(&b, "  n%d [label=%s%s];\n", i, nodeLabel(n), nodeStyle(n))
	}
	for _, e := range g.Edges {
		var attrs []string
		if e.Operand < 0 {
			attrs = append(attrs, "style=dotted", "label=control")
		} else if operands[e.To] > 1 {
			attrs = append(attrs, fmt.Sprintf("label=%d", e.Operand))
		}
		if e.Removed {
			attrs = append(attrs, "style=dashed", `color="#b91c1c"`)
		}
		fmt.Fprintf(&b, "  n%d -> n%d [%s];\n", e.From, e.To, strings.Join(attrs, ", "))
	}
	return b.String() + "}\n"
}

func nodeLabel(n neighbourhood.Node) string {
	name := n.Name
	operation := n.Opcode
	more := ""
	if n.Root {
		name = "ROOT " + name
	}
	if n.Action != "" {
		name += " [" + string(n.Action) + "]"
	}
	if n.Detail != "" {
		operation += " " + n.Detail
	}
	if n.Hidden > 0 {
		more = fmt.Sprintf("+%d not shown", n.Hidden)
	}
	return label(60, name, operation, n.Shape, n.Source, more)
}

func nodeStyle(n neighbourhood.Node) string {
	style := ""
	switch {
	case n.Action == hlodiff.Added || n.Action == hlodiff.Duplicated:
		style = `, fillcolor="#bbf7d0"`
	case n.Action == hlodiff.Removed:
		style = `, fillcolor="#fecaca", style="rounded,filled,dashed"`
	case n.Action == hlodiff.Modified:
		style = `, fillcolor="#fde68a"`
	case n.Action != "":
		style = `, fillcolor="#bfdbfe"`
	case n.IsInput:
		style = `, fillcolor=white`
	}
	if n.Focus {
		style += ", penwidth=3, color=black"
	}
	return style
}

// label quotes lines, each cut to a width, so that Graphviz reads nothing in them as markup.
func label(width int, lines ...string) string {
	markup := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "&", "&amp;")
	var quoted []string
	for _, line := range lines {
		if runes := []rune(escape.Text(line)); len(runes) > width {
			quoted = append(quoted, markup.Replace(string(runes[:width-1]))+"…")
		} else if line != "" {
			quoted = append(quoted, markup.Replace(string(runes)))
		}
	}
	return `"` + strings.Join(quoted, `\n`) + `"`
}

// Draw runs Graphviz's dot, and returns the picture in a format such as svg.
func Draw(ctx context.Context, g *neighbourhood.Graph, format string) ([]byte, error) {
	program, err := exec.LookPath("dot")
	if err != nil {
		return nil, diag.Errorf(NoGraphviz, "drawing needs Graphviz's dot, which is not on the PATH. Install it (apt install graphviz, "+
			"brew install graphviz, or winget install graphviz)")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var picture, messages bytes.Buffer
	command := exec.CommandContext(ctx, program, "-T"+format)
	command.Stdin = strings.NewReader(Source(g))
	command.Stdout = &picture
	command.Stderr = &messages
	if err := command.Run(); err != nil {
		return nil, diag.Errorf(GraphvizFailed, "dot failed (%v): %s", err, strings.TrimSpace(messages.String()))
	}
	return picture.Bytes(), nil
}
