package sqlbox

import (
	"database/sql/driver"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
)

// Kind says which field of a Value is set.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Integer
	Real
	String
)

// Value is one cell. Its zero value is NULL.
type Value struct {
	Kind Kind
	Int  int64
	Real float64
	Text string
}

// OfInt returns a whole number.
func OfInt(n int64) Value { return Value{Kind: Integer, Int: n} }

// OfReal returns a number that may have decimals.
func OfReal(x float64) Value { return Value{Kind: Real, Real: x} }

// OfNumber reads a text for which logs.IsNumber is true.
func OfNumber(text string) Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return OfInt(n)
	}
	x, _ := strconv.ParseFloat(text, 64)
	return OfReal(x)
}

// OfText returns a text.
func OfText(text string) Value { return Value{Kind: String, Text: text} }

// Number returns the value if it is a finite number.
func (v Value) Number() (x float64, ok bool) {
	if v.Kind == Integer {
		return float64(v.Int), true
	}
	return v.Real, v.Kind == Real && !math.IsInf(v.Real, 0)
}

// String is empty for NULL. It gives 15 digits of a real number, so that 0.1 + 0.2 is 0.3.
func (v Value) String() string {
	switch v.Kind {
	case Integer:
		return strconv.FormatInt(v.Int, 10)
	case Real:
		return strconv.FormatFloat(v.Real, 'g', 15, 64)
	}
	return v.Text
}

func valueOf(cell driver.Value) Value {
	switch cell := cell.(type) {
	case int64:
		return OfInt(cell)
	case float64:
		return OfReal(cell)
	case string:
		return OfText(cell)
	case []byte:
		return OfText(hex.EncodeToString(cell))
	}
	return Value{}
}

// batch is some rows on their way to a worker. Each value is its kind, and then its bits, or its length and text.
type batch struct {
	Rows int
	Data []byte
}

func (b *batch) add(row []Value) {
	b.Rows++
	for _, v := range row {
		b.Data = append(b.Data, byte(v.Kind))
		switch v.Kind {
		case Integer:
			b.Data = binary.AppendUvarint(b.Data, uint64(v.Int))
		case Real:
			b.Data = binary.AppendUvarint(b.Data, math.Float64bits(v.Real))
		case String:
			b.Data = binary.AppendUvarint(b.Data, uint64(len(v.Text)))
			b.Data = append(b.Data, v.Text...)
		}
	}
}

// take removes the first value. It returns the column's previous text again if that is the same, to spare a copy.
func (b *batch) take(previous driver.Value) driver.Value {
	kind := Kind(b.Data[0])
	b.Data = b.Data[1:]
	if kind == Null {
		return nil
	}
	bits, size := binary.Uvarint(b.Data)
	b.Data = b.Data[size:]
	switch kind {
	case Integer:
		return int64(bits)
	case Real:
		return math.Float64frombits(bits)
	}
	text := b.Data[:bits]
	b.Data = b.Data[bits:]
	if same, isText := previous.(string); isText && same == string(text) {
		return previous
	}
	return string(text)
}
