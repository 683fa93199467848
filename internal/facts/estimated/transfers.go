package estimated

import (
	"slices"

	"xladump/internal/facts/costmodel"
	"xladump/internal/hlo"
)

// transfersOf returns what an operation moves over a link. A copy within the device counts only if it is asynchronous.
func (p *planner) transfersOf(in hlo.Instr, figures costmodel.Figures, asynchronous bool) []transfer {
	if figures.SentBytes > 0 || in.Collective() != "" {
		return p.collectivesIn(in, in, nil)
	}
	r := hostRoute(in)
	if op := in.Op(); r == noRoute && asynchronous && (op == hlo.Copy || op == hlo.Slice || op == hlo.DynamicSlice || op == hlo.DynamicUpdateSlice) {
		r = onDevice
	}
	if r == noRoute {
		return nil
	}
	return []transfer{{in: in, kernel: in, route: r}}
}

func (p *planner) collectivesIn(kernel, in hlo.Instr, found []transfer) []transfer {
	body, fused := in.Callee(hlo.FusionBody)
	if !fused || in.Collective() != "" {
		return append(found, transfer{in: in, kernel: kernel, route: toPeers})
	}
	for inner := range p.m.In(body) {
		if p.cost.Once(inner).SentBytes > 0 && len(found) < p.m.Len() {
			found = p.collectivesIn(kernel, inner, found)
		}
	}
	return found
}

// hostRoute says in which direction an operation crosses between the device's memory and the host's, if it does.
func hostRoute(in hlo.Instr) route {
	if in.CrossesToHost() {
		if op := in.Op(); op == hlo.Send || op == hlo.Outfeed {
			return toHost
		}
		return fromHost
	}
	if in.ResultShape().HostBytes() > 0 {
		return toHost
	}
	for _, operand := range in.Operands {
		if operand.Shape().HostBytes() > 0 {
			return fromHost
		}
	}
	return noRoute
}

// fusedMarker finds the marker with which a TPU's fusion begins or ends a collective, and that collective's channel.
func (p *planner) fusedMarker(fusion hlo.Instr, phase hlo.Phase) (channel string, found bool) {
	body, _ := fusion.Callee(hlo.FusionBody)
	for in := range p.m.In(body) {
		found = found || in.FusedPhase() == phase
		if in.Has(hlo.Collective) {
			channel = in.Attr("channel_id")
		}
	}
	return channel, found
}

func (p *planner) beginsFused(fusion hlo.Instr) bool {
	if p.cost.Once(fusion).SentBytes == 0 {
		return false
	}
	channel, begins := p.fusedMarker(fusion, hlo.Start)
	if begins {
		f := &flight{channel: channel}
		p.start(p.collectivesIn(fusion, fusion, nil), f)
		p.fused = append(p.fused, p.underWay(f, false))
	}
	return begins
}

func (p *planner) endsFused(fusion hlo.Instr) bool {
	if len(p.fused) == 0 {
		return false
	}
	channel, ends := p.fusedMarker(fusion, hlo.Done)
	if ends {
		at := max(slices.IndexFunc(p.fused, func(f *flight) bool { return f.channel == channel }), 0)
		p.await(p.fused[at])
		p.fused = slices.Delete(p.fused, at, at+1)
	}
	return ends
}
