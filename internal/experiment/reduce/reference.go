package reduce

import (
	"slices"

	"xladump/internal/format/xlaflags"
)

// references returns the flags to compare with, in the order in which to try them. XLA has no interpreter,
// and cannot compile with all passes off, so these turn off what only optimises. A name that a version or a
// backend lacks does no harm.
func (b *bench) references() []xlaflags.CommandLine {
	if len(b.Against) > 0 {
		return []xlaflags.CommandLine{b.Against}
	}
	unoptimised := xlaflags.CommandLine{"--xla_backend_optimization_level=0"}
	usual := []string{"fusion", "algsimp", "simplify-while-loops", "while-loop-trip-count-annotator", "dot-library-rewriter"}
	if b.kept.Platform != "cpu" {
		usual = append(usual, "priority-fusion", "multi_output_fusion")
	}
	// A fault in one of these would be in the first reference too.
	further := []string{
		"constant_folding", "cse", "reshape-mover", "transpose-folding", "simplify-conditional", "simplify-sorts",
		"batch-dot-simplification", "topk-rewriter", "while-loop-constant-sinking", "while-loop-invariant-code-motion",
		"small-while-loop-hoisting", "cpu-parallel-task-assigner", "cpu_multi_output_fusion", "gemv-rewriter",
		"associative-scan-rewriter", "reduce-window-rewriter", "cpu-all-reduce-combiner",
	}
	return []xlaflags.CommandLine{unoptimised.Disabling(usual), unoptimised.Disabling(slices.Concat(usual, further))}
}
