package text

import "strings"

// table aligns cells in columns. A row's last cell does not widen its column
// unless it is right-aligned, so a row may end early with a long remark.
type table struct {
	indent string
	right  []int // columns of numbers
	rows   [][]spans
}

func (t *table) add(cells ...spans) { t.rows = append(t.rows, cells) }

func (t *table) header(titles ...string) {
	var cells []spans
	for _, title := range titles {
		cells = append(cells, dim("%s", title))
	}
	t.add(cells...)
}

// alignArrows pads the "a → b" cells of a right-aligned column, so that their arrows line up.
func (t *table) alignArrows(column int) {
	tail := func(row []spans) (width int, ok bool) {
		if column >= len(row) || len(row[column]) != 1 {
			return 0, false
		}
		_, after, ok := strings.Cut(row[column][0].text, "→")
		return len(after), ok
	}
	widest := 0
	for _, row := range t.rows {
		width, _ := tail(row)
		widest = max(widest, width)
	}
	for _, row := range t.rows {
		if width, ok := tail(row); ok {
			row[column] = join(row[column], plain("%*s", widest-width, ""))
		}
	}
}

func (p *Printer) table(t *table) {
	widths, right := map[int]int{}, map[int]bool{}
	for _, column := range t.right {
		right[column] = true
		t.alignArrows(column)
	}
	for _, row := range t.rows {
		for column, cell := range row {
			if column < len(row)-1 || right[column] {
				widths[column] = max(widths[column], cell.width())
			}
		}
	}
	for _, row := range t.rows {
		line := plain("%s", t.indent)
		for column, cell := range row {
			pad := spans{{text: strings.Repeat(" ", max(widths[column]-cell.width(), 0))}}
			if right[column] {
				cell, pad = pad, cell
			}
			line = append(append(append(line, cell...), pad...), span{text: "  "})
		}
		p.line(line)
	}
}
