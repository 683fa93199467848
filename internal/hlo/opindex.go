package hlo

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"
)

// opIndex is a place in knownOpcodes. It is 0 for an opcode that XLA is not known to have.
type opIndex uint16

// knownOpcode is an operation in one of its phases.
type knownOpcode struct {
	text   string
	op     Op
	phase  Phase
	traits Trait
}

//nolint:gochecknoglobals // Both follow from opcodeTable, and are never written.
var knownOpcodes, opIndexByHash = indexOpcodes()

func indexOpcodes() ([]knownOpcode, map[uint64]opIndex) {
	all := []knownOpcode{{}}
	byHash := map[uint64]opIndex{}
	for _, op := range slices.Sorted(maps.Keys(opcodeTable)) {
		for phase, suffix := range [...]string{Whole: "", Start: "-start", Update: "-update", Done: "-done"} {
			text := string(op) + suffix
			byHash[xxh3.HashString(text)] = opIndex(len(all))
			all = append(all, knownOpcode{text, op, Phase(phase), opcodeTable[op]})
		}
	}
	return all, byHash
}
