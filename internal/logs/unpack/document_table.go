package unpack

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"
)

// maxCells is the widest row that is read. Word's have 63 cells at most.
const maxCells = 1000

var errWideRow = errors.New("a row of a table is too wide")

// table is one that is being written as Markdown. Each cell stays in its
// column, under its heading, which is how a secret in it is known.
type table struct {
	// columns is how many it declares.
	columns    int
	row, above []string
	rowBytes   int
	hasHeading bool

	cell strings.Builder
	// span is how many columns the cell takes, and continues says that it is merged with the one above.
	span      int
	continues bool
}

// grid returns the innermost table, unless it has one column: that is only a frame around paragraphs.
func (p *prose) grid() *table {
	if len(p.tables) == 0 || p.tables[len(p.tables)-1].columns == 1 {
		return nil
	}
	return p.tables[len(p.tables)-1]
}

func (p *prose) startInTable(e xml.StartElement) {
	if e.Name.Local == "tbl" {
		p.startTable()
	}
	if len(p.tables) == 0 {
		return
	}
	switch t := p.tables[len(p.tables)-1]; e.Name.Local {
	case "gridCol":
		t.columns++
	case "gridBefore":
		t.row = make([]string, within(e, "val", maxCells))
	case "tc":
		t.span, t.continues = 1, false
	case "gridSpan":
		t.span = within(e, "val", maxCells)
	case "vMerge":
		t.continues = attribute(e, "val") != "restart"
	}
}

// startTable breaks off the row that the new table stands in, if any. The row goes on below that.
func (p *prose) startTable() {
	if outer := p.grid(); outer != nil {
		p.addToCell(outer, "[Table below]")
		p.writeRow(outer, append(outer.row, outer.cell.String()))
		outer.row = make([]string, len(outer.row))
		outer.cell.Reset()
	}
	p.out.WriteByte('\n')
	p.tables = append(p.tables, &table{})
}

func (p *prose) endInTable(name string) {
	switch t := p.grid(); {
	case name == "tbl" && len(p.tables) > 0:
		p.tables = p.tables[:len(p.tables)-1]
		p.out.WriteByte('\n')
	case name == "tc" && t != nil:
		p.endCell(t)
	case name == "tr" && t != nil:
		p.writeRow(t, t.row)
		t.row, t.above, t.rowBytes = nil, t.row, 0
	}
}

// cellBreak parts the lines of a cell.
const cellBreak = " / "

var inCell = strings.NewReplacer("\n", cellBreak, "\r", "", "\t", " ", "|", `\|`)

func (p *prose) addToCell(t *table, text string) {
	if t.cell.Len() > 0 {
		t.cell.WriteString(cellBreak)
	}
	t.cell.WriteString(inCell.Replace(strings.TrimSpace(text)))
	if t.rowBytes+t.cell.Len() > MaxLine {
		p.part.err = errWideRow
	}
}

// endCell repeats a cell in each row and column that it is merged over, unless it is a title across the table.
func (p *prose) endCell(t *table) {
	text := t.cell.String()
	t.cell.Reset()
	if column := len(t.row); t.continues && text == "" && column < len(t.above) {
		text = t.above[column]
	}
	copies := max(t.span, 1)
	if isTitle := copies == t.columns; isTitle {
		copies = 1
	}
	t.row = append(t.row, slices.Repeat([]string{text}, copies)...)
	t.rowBytes += copies * len(text)
	if len(t.row) > maxCells || t.rowBytes > MaxLine {
		p.part.err = errWideRow
	}
}

func (p *prose) writeRow(t *table, cells []string) {
	if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
		return
	}
	missing := max(0, min(t.columns, maxCells)-len(cells))
	p.out.WriteString("| " + strings.Join(cells, " | ") + " |" + strings.Repeat("  |", missing) + "\n")
	if !t.hasHeading {
		p.out.WriteString("|" + strings.Repeat("---|", len(cells)+missing) + "\n")
	}
	t.hasHeading = true
}
