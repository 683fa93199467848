package edit

import (
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// perDevice marks the instructions on the way into and out of a shard_map, its call among them.
// Each device has its own value of those, so none can be a result or a parameter.
func (m *Module) perDevice() map[*Instr]bool {
	local := map[*Instr]bool{}
	for _, in := range m.All() {
		switch in.Target() {
		case "SPMDFullToShardShape":
			local[in] = true
			local[in.Operands[0]] = true // the annotation that says how to split it
		case "xla.sdy.GlobalToLocalShape":
			local[in] = true
		case "SPMDShardToFullShape", "xla.sdy.LocalToGlobalShape":
		default:
			local[in] = callsManualBody(in) || slices.ContainsFunc(in.Operands, func(operand *Instr) bool { return local[operand] })
		}
	}
	return local
}

func callsManualBody(in *Instr) bool {
	if in.Op != hlo.Call {
		return false
	}
	name := in.called("to_apply")[0].Name
	return strings.Contains(name, "manual_computation_body") || strings.HasPrefix(name, "shmap_body")
}

// IsAnnotation reports whether the instruction only tells XLA how to shard its operand, or where to keep it.
func (in *Instr) IsAnnotation() bool {
	switch in.Target() {
	case "Sharding", "xla.sdy.FuncResultSharding", "annotate_device_placement", "LayoutConstraint":
		return len(in.Operands) == 1
	}
	return false
}

// LeavesShardMap reports whether the instruction joins what each device worked out in a shard_map.
func (in *Instr) LeavesShardMap() bool {
	return in.Target() == "SPMDShardToFullShape" || in.Target() == "xla.sdy.LocalToGlobalShape"
}

// Unsharded returns the module for one device, or nil if it has a shard_map or is for one already.
func (m *Module) Unsharded() *Module {
	if m.Partitions() == 1 || slices.ContainsFunc(m.All(), (*Instr).LeavesShardMap) {
		return nil
	}
	next := m.rewrite(func(_ *Module, in *Instr) *Instr {
		if in.IsAnnotation() {
			return in.Operands[0]
		}
		if strings.Contains(in.Attr("frontend_attributes"), "xla.sdy") {
			in = in.with("frontend_attributes", "")
		}
		return in.with("sharding", "")
	})
	next.header = nil
	for k := range next.Results {
		next.Results[k].sharding = ""
	}
	return next
}
