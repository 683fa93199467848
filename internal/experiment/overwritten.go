package experiment

import (
	"xladump/internal/diag"
	"xladump/internal/dump"
)

// Overwritten means that the log has more compilations than the dump, because one process overwrote another's files.
const Overwritten diag.Code = "overwritten"

// warnIfOverwritten names the first module that the log has more often than the dump.
func (r *runner) warnIfOverwritten(d *dump.Dump) {
	if r.session.Warnings().Has(FlagsLost) {
		return // that is why the log has more
	}
	for _, batch := range d.Batches {
		overwritten := r.session.Overwritten(batch)
		for _, c := range batch.Compilations {
			if overwritten[c] {
				r.session.Warn(diag.Warnf(Overwritten, "XLA compiled %s more often than %s shows: one process overwrote another's files", c.Name, d.Path).
					WithHint("Only processes of JAX that read PYTHONPATH get a folder each, so capture each of these by itself: put xladump inside the launcher or the loop"))
				return
			}
		}
	}
}
