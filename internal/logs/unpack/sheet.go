package unpack

import (
	"bytes"
	"encoding/xml"
	"math"
	"strconv"
	"time"
)

// The size of a sheet.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// sheet yields the cells of a sheet as CSV. Empty rows are kept, so that
// a line has the number of its row until a cell has several lines.
type sheet struct {
	*workbook
	part *part
	out  bytes.Buffer

	row, column int // the last that were written, from 1
	width       int // of the widest row so far
}

func (s *sheet) Read(p []byte) (int, error) {
	for s.out.Len() < len(p) && s.part.err == nil {
		switch t := s.part.next().(type) {
		case xml.StartElement:
			s.start(t)
		case xml.EndElement:
			if t.Name.Local == "row" {
				s.endRow()
			}
		}
	}
	if s.out.Len() == 0 {
		return 0, s.part.err
	}
	return s.out.Read(p)
}

func (s *sheet) start(e xml.StartElement) {
	switch e.Name.Local {
	case "row":
		number, _ := strconv.Atoi(attribute(e, "r"))
		s.row++
		for ; s.row < min(number, maxRows); s.row++ {
			s.out.WriteByte('\n')
		}
	case "c":
		s.moveTo(max(columnOf(attribute(e, "r")), s.column+1))
		s.write(s.value(e, s.part.text("c")))
	}
}

// columnOf reads the letters of a reference such as "AB12".
func columnOf(reference string) (column int) {
	for _, c := range reference {
		if c >= 'A' && c <= 'Z' {
			column = min(column*26+int(c-'A')+1, maxColumns)
		}
	}
	return column
}

func (s *sheet) moveTo(column int) {
	for ; s.column < column; s.column++ {
		if s.column > 0 {
			s.out.WriteByte(',')
		}
	}
}

func (s *sheet) endRow() {
	s.width = min(max(s.width, s.column), maxColumns)
	s.moveTo(s.width)
	s.out.WriteByte('\n')
	s.column = 0
}

// write quotes a value if it must.
func (s *sheet) write(value []byte) {
	value = bytes.ReplaceAll(value, []byte("_x000D_"), nil) // Excel's carriage return
	if !bytes.ContainsAny(value, ",\"\n") {
		s.out.Write(value)
		return
	}
	s.out.WriteByte('"')
	s.out.Write(bytes.ReplaceAll(value, []byte(`"`), []byte(`""`)))
	s.out.WriteByte('"')
}

// value gives all that a cell holds, whatever its format shows of it.
func (s *sheet) value(cell xml.StartElement, stored []byte) []byte {
	number, err := strconv.ParseFloat(string(stored), 64)
	if err != nil {
		return stored
	}
	switch attribute(cell, "t") {
	case "s":
		return s.sharedText(int(number))
	case "b":
		return strconv.AppendBool(nil, number != 0)
	case "", "n":
		style, _ := strconv.Atoi(attribute(cell, "s"))
		if style >= 0 && style < len(s.layouts) && s.layouts[style] != "" {
			return s.date(number, s.layouts[style])
		}
		return withoutNoise(number, stored)
	}
	return stored
}

// withoutNoise keeps the 15 digits that a spreadsheet shows, so that 58.069999999999993 is 58.07.
func withoutNoise(number float64, stored []byte) []byte {
	if !bytes.ContainsAny(stored, ".eE") {
		return stored
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64) // It has just been written.
	return strconv.AppendFloat(nil, rounded, 'f', -1, 64)
}

// date writes a count of days. One under 1 is a time of day.
func (b *workbook) date(days float64, layout string) []byte {
	const millisPerDay = 24 * 3600 * 1000
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if b.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	at := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*millisPerDay))).UTC()
	if days < 1 {
		layout = "15:04:05.999"
	} else if days != math.Trunc(days) {
		layout = dateAndTime
	}
	return at.AppendFormat(nil, layout)
}
