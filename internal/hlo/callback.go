package hlo

// NeedsItsProcess reports whether a custom call runs a Python function of the process that compiled it.
func (i Instr) NeedsItsProcess() bool { return mayHoldAddress(i.Target()) }
