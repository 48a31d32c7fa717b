package logs

import (
	"context"
	"errors"

	"github.com/buger/jsonparser"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/export"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/unpack"
)

// Row is one of a table's. It is valid until the next.
type Row struct {
	Line int

	columns []string
	cells   [][]byte
	record  []byte
	mask    quote.Masker
}

// Cell returns the masked text of a column, by its place. A number has a decimal point and no other marks.
func (r *Row) Cell(column int) string {
	text, err := jsonparser.Unescape(r.cells[column], nil)
	if err != nil {
		text = r.cells[column]
	}
	return quote.Printable(maskedField(r.mask, r.columns[column], text, r.record))
}

// Rows calls fn with each row of a file that is a table, until it returns false.
// Unlike events, rows are never joined, whatever their cells hold.
func (l Log) Rows(ctx context.Context, name string, fn func(*Row) bool) error {
	_, err := unpack.Walk(ctx, l.Sources, l.Options.unpacking(), func(file *unpack.File) error {
		if file.Name != name {
			return nil
		}
		table := export.Of(file)
		if table == nil || table.Table == nil {
			return errChanged
		}
		readRows(table, l.Options.Mask, func(row *Row) bool { return ctx.Err() == nil && fn(row) })
		return assemble.ErrEnough
	})
	if errors.Is(err, assemble.ErrEnough) {
		return ctx.Err()
	}
	return err
}

func readRows(table *export.Export, mask quote.Masker, fn func(*Row) bool) {
	row := Row{columns: table.Table.Columns, cells: make([][]byte, len(table.Table.Columns)), mask: mask}
	places := map[string]int{}
	for i, name := range row.columns {
		places[name] = i
	}
	var pieces []export.Piece
	var records export.Parser
	for table.More() {
		pieces = table.Next(pieces[:0], 1)
		records.Recycle()
		row.Line, row.record = pieces[0].Line, records.JSON(table, &pieces[0])
		if row.record == nil {
			continue
		}
		clear(row.cells)
		err := jsonparser.ObjectEach(row.record, func(key, value []byte, _ jsonparser.ValueType, _ int) error {
			if place, isColumn := places[string(key)]; isColumn {
				row.cells[place] = value
			}
			return nil
		})
		if err == nil && !fn(&row) {
			return
		}
	}
}
