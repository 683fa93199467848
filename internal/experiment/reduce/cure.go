package reduce

import (
	"slices"
	"strings"

	"xladump/internal/format/xlaflags"
)

// findCure looks for the fewest flags that put the reproducer right. The program's own flags come under
// suspicion first, as one such as fast math asks for what then looks like a fault.
func (s *shrinker) findCure(first stage) *Cure {
	s.tell(s.best.Len(), "looking for the flag that cures it")
	cures := func(flags xlaflags.CommandLine) bool { return s.isRightUnder(flags, s.stage) }
	without := func(taken xlaflags.CommandLine) xlaflags.CommandLine {
		return slices.DeleteFunc(slices.Clone(s.flags), func(flag string) bool { return slices.Contains(taken, flag) })
	}
	var cure Cure
	var flags xlaflags.CommandLine
	switch own := s.flags.Without(func(name string) bool { return name == deviceCount }); {
	case len(own) > 0 && cures(without(own)):
		taken := fewest(own, func(taken []string) bool { return cures(without(taken)) })
		cure = Cure{Flags: xlaflags.CommandLine(taken).String(), TakeOut: true}
		flags = without(taken)
	case s.fault.failure == nil || s.fault.referenceWorks:
		added := asFlags(fewest(asParts(s.reference), func(parts []string) bool { return cures(s.flags.Followed(asFlags(parts))) }))
		cure = Cure{Flags: added.String()}
		flags = s.flags.Followed(added)
	default:
		return nil
	}
	cure.CuresModule = first.best.Module == s.whole && s.isRightUnder(flags, first)
	if s.err != nil {
		return nil
	}
	return &cure
}

func (s *shrinker) isRightUnder(flags xlaflags.CommandLine, at stage) bool {
	if s.fault.symptom == CompileError {
		at.best.arguments = nil
	}
	outcome := s.replayUnder(flags, at.best)
	at.proof.got = outcome.Results
	return outcome.Failure == nil && !slices.ContainsFunc(at.proof.wrong, func(result int) bool { return at.proof.difference(result).Count > 0 })
}

// fewest returns a few of the parts that are enough, given that all of them are. It keeps one half for as long
// as one is enough, the first by choice, and then drops single parts.
func fewest(parts []string, areEnough func([]string) bool) []string {
	for len(parts) > 1 {
		halves := [][]string{parts[:len(parts)/2], parts[len(parts)/2:]}
		k := slices.IndexFunc(halves, areEnough)
		if k < 0 {
			break
		}
		parts = halves[k]
	}
	for k := len(parts) - 1; k >= 0 && len(parts) > 2; k-- {
		if others := slices.Concat(parts[:k], parts[k+1:]); areEnough(others) {
			parts = others
		}
	}
	return parts
}

// asParts lists the passes that some flags disable, and then the other flags.
func asParts(flags xlaflags.CommandLine) []string {
	return slices.Concat(flags.Flags()[xlaflags.Disable], flags.Without(func(name string) bool { return name == xlaflags.Disable }))
}

// asFlags undoes asParts.
func asFlags(parts []string) xlaflags.CommandLine {
	var flags xlaflags.CommandLine
	var passes []string
	for _, part := range parts {
		if strings.HasPrefix(part, "-") {
			flags = append(flags, part)
		} else {
			passes = append(passes, part)
		}
	}
	return flags.Disabling(passes)
}
