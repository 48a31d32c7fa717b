package export

import (
	"bytes"
	"regexp"

	"golang.org/x/text/width"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
)

// numbering is how a column writes its numbers.
type numbering struct {
	// decimal is the mark before a fraction, where a value such as 1,234 does not show it.
	decimal byte
	// assumed says that nothing in the file showed it either.
	assumed bool
	// whole drops a fraction of zeros, as in the 200.0 of a column that had gaps.
	whole bool
}

var notNumbers numbering

// numberShape matches 1234.5, 1.234,5, 1 234,5, 1'234.5 and 12,34,567, but no IP address.
var numberShape = regexp.MustCompile(`^[-+−]?(?:\d+(?:[.,]\d+)?|\d{1,3}(?:\.\d{3}){1,2}(?:,\d+)?|\d{1,3}(?:\.\d{3})+,\d+|` +
	`\d{1,3}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?|\d{1,3}(?:[ '’\x{a0}\x{202f}]\d{3})+(?:[.,]\d+)?)$`)

func isNumber(text []byte) bool { return numberShape.Match(text) }

// decimalIn returns the decimal mark that a number shows, or 0: a mark that stands once, before three digits, could be either.
func decimalIn(number []byte) byte {
	last := bytes.LastIndexAny(number, ".,")
	if last < 0 {
		return 0
	}
	mark, before := number[last], bytes.TrimLeft(number[:last], "-+−")
	switch {
	case bytes.IndexByte(before, mark) >= 0:
		return '.' + ',' - mark
	case len(number)-last != len(",000") || len(before) > 3 || before[0] == '0' || !ascii.IsDigits(before):
		return mark
	}
	return 0
}

// numberings finds the columns of numbers. One that does not show its decimal mark takes that of the others.
func numberings(meanings []format.Meaning, s separator, rows [][]cell) []numbering {
	all := make([]numbering, len(meanings))
	shown := make([]byte, len(meanings))
	usual := numbering{decimal: '.', assumed: true}
	if s == ';' { // Spreadsheets part cells so where the comma is taken.
		usual.decimal = ','
	}
	isNumeric := func(i int) bool {
		return meanings[i] == format.MeansDuration || meanings[i] == format.MeansStatus || most(rows, i, isNumber)
	}
	for i := range meanings {
		if isNumeric(i) {
			all[i], shown[i] = usual, decimalOf(rows, i)
		}
	}
	for _, mark := range shown {
		if mark != 0 && usual.assumed {
			usual = numbering{decimal: mark}
		}
	}
	for i, meaning := range meanings {
		if shown[i] != 0 {
			all[i] = numbering{decimal: shown[i]}
		} else if all[i] != notNumbers {
			all[i] = usual
		}
		all[i].whole = meaning == format.MeansStatus
	}
	return all
}

func decimalOf(rows [][]cell, column int) byte {
	for _, row := range rows {
		if text := row[column].text; isNumber(text) && decimalIn(text) != 0 {
			return decimalIn(text)
		}
	}
	return 0
}

// plain writes a number with a decimal point and no other marks, and leaves any other text as it is.
// A duration may be followed by its unit.
func (n numbering) plain(text []byte) (_ []byte, assumed bool) {
	whole, fraction, hasPoint := bytes.Cut(text, []byte("."))
	isBare := ascii.IsDigits(whole) && (!hasPoint || ascii.IsDigits(fraction) && (n.decimal == '.' || len(fraction) != 3))
	if !isBare && len(text) > 0 {
		narrow := width.Fold.Bytes(text) // as typed with a Chinese or Japanese keyboard
		number := bytes.TrimRight(narrow, " µnumsec")
		if !isNumber(number) {
			return text, false
		}
		decimal := decimalIn(number)
		if decimal == 0 {
			decimal, assumed = n.decimal, n.assumed && bytes.ContainsAny(number, ".,")
		}
		text = append(withPoint(number, decimal), narrow[len(number):]...)
		whole, fraction, _ = bytes.Cut(text, []byte("."))
	}
	if n.whole && len(bytes.TrimRight(fraction, "0")) == 0 {
		return whole, assumed
	}
	return text, assumed
}

func withPoint(number []byte, decimal byte) []byte {
	return bytes.Map(func(r rune) rune {
		switch {
		case r == rune(decimal):
			return '.'
		case r == '-' || r == '−':
			return '-'
		case r >= '0' && r <= '9':
			return r
		}
		return -1
	}, number)
}
