package session

import (
	"context"

	"xladump/internal/history"
)

// VerdictsLike is Verdicts for a compilation that may be a rerun of another. If it is, byte for byte, nothing is parsed.
func (s *Session) VerdictsLike(ctx context.Context, o *history.Outline, like *history.Verdicts) (*history.Verdicts, error) {
	if s.verdicts[o] == nil && s.shelfOf(o).verdicts(o) == nil {
		if v := history.Repeated(ctx, o, like); v != nil {
			s.adopt(v)
		}
	}
	return s.Verdicts(ctx, o)
}
