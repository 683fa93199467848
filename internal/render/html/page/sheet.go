package page

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"xladump/internal/diag"
	"xladump/internal/view"
)

// Sheet is a view, ready for the page's script to draw from top to bottom.
type Sheet []Block

// Block is a view's block. One that was cut short has the number of rows in Omitted.
type Block struct {
	view.Block
	Command Command `json:"command,omitempty"` // shows the same, with nothing left out
}

// lay returns the blocks of a layout. The command stands after the last, and wherever rows were left out.
func (b *builder) lay(command Command, layout func(*view.Writer)) Sheet {
	var sheet Sheet
	options := b.View
	options.Page = true
	layout(&view.Writer{Options: options, Draw: func(block view.Block) {
		last := len(sheet) - 1
		switch {
		case block.Kind == view.Gap || block.Kind == view.Hint:
		case block.Kind == view.LeftOut && last >= 0 && sheet[last].Kind == view.Rows:
			sheet[last].Omitted = block.Omitted
		default:
			clipBlock(block)
			sheet = append(sheet, Block{block, command})
		}
	}})
	if len(sheet) > 0 && command != "" && sheet[len(sheet)-1].Omitted == 0 {
		sheet = append(sheet, Block{view.Block{Kind: view.Command}, command})
	}
	return sheet
}

func clipBlock(block view.Block) {
	const longestCell = 1000
	clipText(block.Text, maxText)
	if block.Table == nil {
		return
	}
	for _, row := range block.Table.Rows {
		for _, cell := range row {
			clipText(cell, longestCell)
		}
	}
}

func clipText(text view.Text, most int) {
	for k := range text {
		text[k].Text = clip(text[k].Text, most)
	}
}

// remark returns a sheet that is a title or a heading, and some sentences.
func remark(kind view.Kind, title string, sentences ...string) Sheet {
	sheet := Sheet{{Block: view.Block{Kind: kind, Text: view.Text{{Text: title}}}}}
	for _, text := range sentences {
		sheet = append(sheet, Block{Block: view.Block{Kind: view.Prose, Text: view.Text{{Text: text}}}})
	}
	return sheet
}

// refusal returns the sheet that stands in for an answer which the dump cannot give.
func (b *builder) refusal(title string, err error) Sheet {
	return remark(view.Title, title, sentence(b.View.Wording(diag.FromError("", err))))
}

// fit counts a sheet, after cutting each table and dropping each other block that would take it past some bytes.
func (b *builder) fit(sheet Sheet, bytes int) Sheet {
	var kept Sheet
	dropped := 0
	for k, block := range sheet {
		size := encodedSize(block)
		b.cuts.blocks += flag(size > bytes && (block.Kind == view.Rows || dropped == 0))
		for size > bytes && block.Kind == view.Rows && len(block.Table.Rows) > 0 {
			rows := block.Table.Rows
			block.Table.Rows = rows[:len(rows)*3/4]
			block.Omitted += len(rows) - len(block.Table.Rows)
			size = encodedSize(block)
		}
		if size > bytes && k > 0 && block.Kind != view.Rows {
			dropped++
			continue
		}
		kept = append(kept, block)
		b.size += size
		bytes -= size
	}
	if dropped > 0 {
		notice := Block{view.Block{Kind: view.LeftOut, Text: view.Text{{Text: "parts"}}, Omitted: dropped}, sheet[0].Command}
		kept = append(kept, notice)
		b.charge(notice)
	}
	return kept
}

func nameOf(name string) string { return cmp.Or(name, "(no name)") }

// sentence gives a message a capital and a full stop.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return clip(string(unicode.ToUpper(first))+strings.TrimSuffix(message[size:], ".")+".", maxText)
}
