package hook

import (
	"strconv"
	"strings"
)

// Separating is the part that keeps processes from overwriting each other's files in a dump, whose path is
// given as XLA_FLAGS has it. The first to compile writes to the dump itself, and each later one to its [ProcessFolder].
func Separating(dump string) Part {
	return Part{"separator", map[string]string{"XLADUMP_DUMP_TO": dump}}
}

// ProcessFolder names the folder in the dump that a process writes to.
func ProcessFolder(number int) string { return "process-" + strconv.Itoa(number) }

// Processes is what the hook says of the processes that compiled. They are numbered from 1, by their first compilations.
type Processes struct {
	Count int
	// Together is set if one began to compile while an earlier one was still alive.
	Together bool
	// Strayed is set if some process compiled only with flags that had lost the dump's folder.
	Strayed bool
	// Owners has the process of each thread, by the id in XLA's log. It is 0 for one that strayed, and for an id that two had.
	Owners map[string]int
	// Ended has those that did not crash, with the start of XLA's error if that was what ended them.
	Ended map[int]string
}

// Processes reads what the part [Separating] left.
func (h *Hook) Processes() (Processes, error) {
	text, err := h.readJournal()
	p := Processes{Owners: map[string]int{}, Ended: map[int]string{}}
	strays := map[string]bool{}
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		first, rest, _ := strings.Cut(rest, " ")
		number, _ := strconv.Atoi(first)
		switch kind {
		case "together":
			p.Together = true
		case "ended":
			p.Ended[number] = rest
		case "threads":
			p.Count = max(p.Count, number)
			for thread := range strings.FieldsSeq(rest) {
				_, known := p.Owners[thread]
				p.Owners[thread] = number
				if known && !strays[thread] {
					p.Owners[thread] = 0
				}
				strays[thread] = number == 0
			}
		}
	}
	for _, strayed := range strays {
		p.Strayed = p.Strayed || strayed
	}
	return p, err
}
