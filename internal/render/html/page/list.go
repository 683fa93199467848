package page

import "iter"

// list holds many short sequences end to end. A page has millions, and a slice for each would double its memory.
type list[T byte | int32] struct {
	items []T
	ends  []int32
}

func (l *list[T]) len() int { return len(l.ends) }

func (l *list[T]) start(index int) int32 {
	if index == 0 {
		return 0
	}
	return l.ends[index-1]
}

func (l *list[T]) at(index int) []T { return l.items[l.start(index):l.ends[index]] }

// close ends the sequence whose items were appended last, and returns its index.
func (l *list[T]) close() int32 {
	l.ends = append(l.ends, int32(len(l.items)))
	return int32(len(l.ends) - 1)
}

func (l *list[T]) from(first int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for index := first; index < l.len(); index++ {
			if !yield(l.at(index)) {
				return
			}
		}
	}
}

func (l *list[T]) truncate(n int) {
	l.items = l.items[:l.start(n)]
	l.ends = l.ends[:n]
}
