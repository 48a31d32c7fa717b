package markup

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

const phoneColumns = 32 // of monospaced text, before a line wraps

// table writes a grid if one fits a phone, and otherwise a line or a short record for each row.
func (w *writer) table(table ast.Node) {
	var rows [][]ast.Node
	for _, row := range childrenOf(table) {
		rows = append(rows, childrenOf(row))
	}
	if grid, fits := w.grid(rows); fits {
		w.code("", grid)
		return
	}
	header := rows[0]
	if len(header) == 2 && len(rows) > 1 { // Such as a timeline, which reads best as a list.
		for i, row := range rows {
			if i > 0 {
				w.text.WriteByte('\n')
			}
			w.bold(func() { w.node(row[0]) })
			w.text.WriteString(" · ")
			w.field(nil, row[1])
		}
		return
	}
	if len(rows) == 1 || w.isTooLongToRepeat(header) {
		for i, row := range childrenOf(table) {
			if i > 0 {
				w.text.WriteByte('\n')
			}
			w.blocks(row, " · ")
		}
		return
	}
	for i, row := range rows[1:] {
		if i > 0 {
			w.text.WriteString("\n\n")
		}
		w.bold(func() { w.field(header[0], row[0]) })
		for column := 1; column < len(row); column++ {
			w.text.WriteByte('\n')
			w.field(header[column], row[column])
		}
	}
}

// isTooLongToRepeat keeps a table's text from growing with the product of its header and its rows.
func (w *writer) isTooLongToRepeat(header []ast.Node) bool {
	const maxName = 100
	return slices.ContainsFunc(header, func(name ast.Node) bool {
		return name.Lines().Len() > 0 && len(name.Lines().Value(w.source)) > maxName
	})
}

func (w *writer) field(name, value ast.Node) {
	if name != nil && name.HasChildren() {
		w.node(name)
		w.text.WriteString(": ")
	}
	if w.node(value); !value.HasChildren() {
		w.text.WriteString("–")
	}
}

// grid aligns the cells. Links cannot be in one, nor commands, which would not copy alone,
// nor characters whose width depends on the font.
func (w *writer) grid(rows [][]ast.Node) (grid string, fits bool) {
	isWide := func(r rune) bool { return r > '\u052F' } // past Latin, Greek and Cyrillic
	texts := make([][]string, len(rows))
	widths := make([]int, len(rows[0]))
	for i, row := range rows {
		for column, node := range row {
			cell := writer{source: w.source}
			cell.node(node)
			text := cell.text.String()
			tappable := func(e entity) bool {
				return e.closing == "</a>" || e.closing == "</code>" && strings.Contains(text[e.start:e.end], " ")
			}
			widths[column] = max(widths[column], utf8.RuneCountInString(text))
			if widths[column] > phoneColumns || slices.ContainsFunc(cell.entities, tappable) || strings.ContainsFunc(text, isWide) {
				return "", false
			}
			texts[i] = append(texts[i], text)
		}
	}
	var rule []string
	for _, width := range widths {
		rule = append(rule, strings.Repeat("-", width))
	}
	var lines []string
	for _, row := range slices.Insert(texts, 1, rule) {
		for column := range row {
			row[column] = fmt.Sprintf("%-*s", widths[column], row[column])
		}
		lines = append(lines, strings.TrimRight(strings.Join(row, "  "), " "))
	}
	return strings.Join(lines, "\n"), len(lines[1]) <= phoneColumns
}

func childrenOf(node ast.Node) (children []ast.Node) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		children = append(children, child)
	}
	return children
}
