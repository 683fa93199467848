package rules

import (
	"context"
	"fmt"
	"slices"

	"xladump/internal/analysis/check"
	"xladump/internal/diag"
	"xladump/internal/format/xlaflags"
	"xladump/internal/history"
	"xladump/internal/session"
)

// UnknownPass is a name in --xla_disable_hlo_passes that names nothing, which XLA accepts in silence.
const UnknownPass Code = "unknown-pass"

func unknownPassRule() Rule {
	return Rule{
		Code: UnknownPass, Topic: "disabled passes", urgency: wrongFlag, inDump: unknownPass,
		Looks: "A name in `--xla_disable_hlo_passes` is not a pass of this compilation.",
		Why:   "XLA accepts it in silence, so the experiment changed nothing.",
		Fix:   "Spell the name as the dump's own file names do.",
	}
}

func unknownPass(ctx context.Context, s *session.Session, sel *session.Selection) []Finding {
	var findings []Finding
	// Each folder is a dump with flags of its own.
	for _, folder := range sel.Folders {
		flagged := *sel
		flagged.Outlines = slices.DeleteFunc(slices.Clone(sel.Outlines), func(o *history.Outline) bool {
			return o.Dump != folder || len(o.Flags[xlaflags.Disable]) == 0
		})
		if len(flagged.Outlines) == 0 {
			continue
		}
		report, err := check.Analyse(ctx, s, &flagged, check.Options{})
		if err != nil {
			s.Warn(diag.Warnf(LeftOut, "the disabled names are not checked: %v", err))
			continue
		}
		for _, f := range report.Disabled {
			if f.Status != check.Unknown {
				continue
			}
			message := fmt.Sprintf("The disabled name %q is no pass here, and XLA ignored it in silence", f.Name)
			if f.Suggestion != "" {
				message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
			}
			findings = append(findings, Finding{Module: f.Module, Message: message, Evidence: Evidence{Question: Check, Name: f.Name}})
		}
	}
	return findings
}
