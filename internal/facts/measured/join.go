package measured

import (
	"errors"
	"fmt"

	"xladump/internal/diag"
	"xladump/internal/hlo"
	"xladump/internal/hlodiff"
)

// ErrOtherProgram is wrapped by the error for a module that did not run during a profile.
var ErrOtherProgram = errors.New("the profile holds no run of this program")

// twin is an embedded program that is the same as the module.
type twin struct {
	*program
	ids map[string]int // the IDs of the module's kernels, by the names of instructions in the program
}

// namesakes are a host's programs of one name. They are parsed and indexed when that name is first asked for.
type namesakes struct {
	all         []*program
	byDigest    map[hlo.Digest][]*program
	byID        map[int][]*program // by the module's id, which on TPU is not the program's
	bySignature map[string][]*program
	err         error
}

func (p *Profile) index(n *namesakes, file string) error {
	if n.byDigest != nil {
		return n.err
	}
	n.byDigest = map[hlo.Digest][]*program{}
	n.byID = map[int][]*program{}
	n.bySignature = map[string][]*program{}
	for _, embedded := range n.all {
		if err := p.load(embedded); err != nil {
			n.err = fmt.Errorf("%s: program %s(%d): %w", file, embedded.Name, embedded.ID, err)
			break
		}
		digest := embedded.module.Digest
		id := int(embedded.proto.ID)
		signature := embedded.module.Signature()
		n.byDigest[digest] = append(n.byDigest[digest], embedded)
		n.byID[id] = append(n.byID[id], embedded)
		n.bySignature[signature] = append(n.bySignature[signature], embedded)
	}
	return n.err
}

// twins returns a host's programs that are the module. Where one of several is
// that very compilation, by its bytes or its id, the others do not count.
func (p *Profile) twins(h *host, m *hlo.Module, moduleIDs []int) ([]twin, error) {
	n := h.byName[m.Name]
	if n == nil {
		return nil, nil
	}
	if err := p.index(n, h.file); err != nil {
		return nil, err
	}
	var sameID []*program
	for _, id := range moduleIDs {
		sameID = append(sameID, n.byID[id]...)
	}
	for _, candidates := range [][]*program{n.byDigest[m.Digest], sameID, n.bySignature[m.Signature()]} {
		var twins []twin
		for _, embedded := range candidates {
			if ids, ok := counterparts(embedded.module, m); ok {
				twins = append(twins, twin{embedded, ids})
			}
		}
		if len(twins) > 0 {
			return twins, nil
		}
	}
	return nil, nil
}

// counterparts pairs the instructions of two modules that compute the same in
// the same layouts. Their backend_config may differ: on TPU it changes after the dump.
func counterparts(embedded, m *hlo.Module) (map[string]int, bool) {
	embedded, m = hlo.Comparable(embedded, m)
	a := &embedded.Fingerprint
	b := &m.Fingerprint
	if a.Graph != b.Graph || a.Layout != b.Layout {
		return nil, false
	}
	match := hlodiff.NewMatch(embedded, m)
	ids := make(map[string]int, m.Len())
	for in := range embedded.All() {
		other, ok := match.Fate(in)
		if !ok || other.Operation() != in.Operation() {
			return nil, false
		}
		// A GPU kernel can carry the name of a library call inside its fusion.
		if kernel := other.Kernel(); !kernel.IsFused() {
			ids[in.Name()] = kernel.ID()
		}
	}
	return ids, true
}

// notRun says why a module has no time.
func (p *Profile) notRun(m *hlo.Module, isEmbedded bool) error {
	ran := p.whatRan("", total{})
	namesake := false
	embedsAny := false
	for _, h := range p.hosts {
		embedsAny = embedsAny || len(h.programs) > 0
		namesake = namesake || h.byName[m.Name] != nil
	}
	const recordBoth = "Record the dump and the profile in one run, or give the profile alone, as it holds its own programs"
	var why, hint string
	switch {
	case !embedsAny:
		why = "it embeds no programs, and names alone cannot tell whose time it holds"
		hint = "Record it again with enable_hlo_proto left on"
	case isEmbedded && p.totals[m.Name].ambiguous > 0:
		why = p.ambiguity(m.Name)
		hint = withoutCache
	case ran == "" && len(p.remarks) > 0:
		why = "it recorded no instruction on any device"
	case ran == "":
		why = "no device ran an instruction while it was recorded"
		hint = "Call the function inside jax.profiler.trace, and wait there with block_until_ready"
	case isEmbedded:
		why = m.Name + " was compiled, but did not run while the profile was recorded. What ran: " + ran
	case namesake:
		why = "its " + m.Name + " is another program of the same name"
		hint = recordBoth
	default:
		why = "it has no " + m.Name + ". What ran: " + ran
		hint = recordBoth
	}
	for _, remark := range p.remarks {
		why += "; " + remark.Message
	}
	return fmt.Errorf("%w: %w", ErrOtherProgram, diag.Warnf(CodeOtherProgram, "%s", why).WithHint(hint))
}

const withoutCache = "Record it again with JAX_ENABLE_COMPILATION_CACHE=false"

// ambiguity tells of the time that could be that of several programs of a name.
func (p *Profile) ambiguity(name string) string {
	t := p.totals[name]
	t.picoseconds = t.ambiguous
	return fmt.Sprintf("%s belongs to a %s from the compilation cache, and its events fit several programs of that name", duration(t.seconds()), name)
}
