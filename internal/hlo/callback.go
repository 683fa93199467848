package hlo

import "strings"

func isPythonCallback(target string) bool {
	return strings.Contains(target, "python") && strings.Contains(target, "callback")
}

// CallsPython reports whether a custom call runs a Python function each time.
func (i Instr) CallsPython() bool { return isPythonCallback(i.Target()) }

// NeedsItsProcess reports whether a custom call uses a Python function of the process that compiled it,
// as it runs or as it is partitioned.
func (i Instr) NeedsItsProcess() bool { return mayHoldAddress(i.Target()) }
