package reduce

import (
	"math"
	"sort"

	"xladump/internal/experiment/tensor"
	"xladump/internal/hlo/edit"
)

// openLoop is a loop taken out of its module, so that it can be stopped after any turn.
type openLoop struct {
	bench *bench
	start []tensor.Array // its state, on the reference
	turns int            // that it takes there

	first, body           *edit.Module
	firstState, bodyState []*edit.Instr
	limit                 *edit.Instr
}

// open returns nil if the reference cannot run the loop by itself.
func (b *bench) open(t trial, loop *edit.Instr) *openLoop {
	l := &openLoop{bench: b, start: b.expected(t.on(t.Returning(loop.Operands[0]), nil))}
	if l.start == nil {
		return nil
	}
	l.first, l.firstState, l.limit = t.FirstTurns(loop)
	l.body, l.bodyState = t.Turn(loop)
	end := b.expected(l.upTo(math.MaxInt32))
	if end == nil {
		return nil
	}
	l.turns = int(real(end[len(end)-1].At(0)))
	return l
}

func named(parameters []*edit.Instr, values []tensor.Array) map[string]tensor.Array {
	arguments := map[string]tensor.Array{}
	for k, parameter := range parameters {
		arguments[parameter.Name] = values[k]
	}
	return arguments
}

// upTo returns the trial that takes the first turns.
func (l *openLoop) upTo(turns int) trial {
	arguments := named(l.firstState, l.start)
	arguments[l.limit.Name], _ = tensor.New(l.limit.Shape, func(int) float64 { return float64(turns) })
	return trial{}.on(l.first, arguments)
}

// after returns the reference's state after some turns, or nil.
func (l *openLoop) after(turns int) []tensor.Array {
	if turns == 0 {
		return l.start
	}
	return l.bench.expected(l.upTo(turns))
}

// turn returns the trial that takes one turn, counted from 1, from the reference's state before it.
func (l *openLoop) turn(number int) (trial, bool) {
	state := l.after(number - 1)
	if state == nil {
		return trial{}, false
	}
	return trial{}.on(l.body, named(l.bodyState, state)), true
}

// firstTurn returns the least number of turns, up to most, after which the loop is bad, or 0 if it never is.
// It doubles before it halves, so that it finds an early bad spell even if a good one follows.
func firstTurn(most int, isBadAfter func(turns int) bool) int {
	good := 0
	for good < most {
		next := min(max(2*good, 1), most)
		if isBadAfter(next) {
			return good + 1 + sort.Search(next-good-1, func(k int) bool { return isBadAfter(good + 1 + k) })
		}
		good = next
	}
	return 0
}
