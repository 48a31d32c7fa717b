package logs

import (
	"slices"
	"strings"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
)

// FieldKind says what most values of a field are.
type FieldKind struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
}

// Kind is a kind of value.
type Kind string

// The kinds of value. A duration is a number with a unit of time.
const (
	KindText     Kind = "text"
	KindNumber   Kind = "number"
	KindDuration Kind = "duration"
)

// IsNumber is true of -12 and 1.5e3, and false for what a number would not keep: 007, or an id of 20 digits.
func IsNumber(text string) bool {
	digits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	number, exponent, hasExponent := strings.Cut(strings.TrimPrefix(text, "-"), "e")
	if !hasExponent {
		number, exponent, hasExponent = strings.Cut(number, "E")
	}
	whole, fraction, hasPoint := strings.Cut(number, ".")
	isPadded := len(whole) > 1 && whole[0] == '0'
	isTooLong := len(whole) > 19 || len(whole) == 19 && whole > "9223372036854775807"
	if !digits(whole) || isPadded || isTooLong || hasPoint && !digits(fraction) {
		return false
	}
	power := strings.TrimLeft(exponent, "+-")
	isHexID := !hasPoint && power == exponent
	return !hasExponent || digits(power) && len(power) <= 2 && len(exponent) <= 3 && !isHexID
}

// Duration reads a value such as "1.5s", in milliseconds.
func Duration(text string) (millis float64, ok bool) {
	if strings.Trim(text, "0123456789. nuµmsechi") != "" {
		return 0, false
	}
	return pattern.Millis([]byte(text), 0)
}

// IsFiller is true of what stands where there is no value.
func IsFiller(text string) bool {
	switch text {
	case "", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "null", "NULL", "None":
		return true
	}
	return false
}

// fieldCensus learns each file's fields from its first events, from those with a new message, and from a few others.
type fieldCensus struct{ files []fileFields }

type fileFields struct {
	events, novel int
	byName        map[string]*fieldCount
	inOrder       []*fieldCount
}

type fieldCount struct {
	name                       string
	values, numbers, durations int
}

const (
	firstSampled = 100
	maxNovel     = 400
	sampleEvery  = 4099 // A prime, so that no rhythm of the log hides a field.
	maxFields    = 300
)

func (c *fieldCensus) add(e *assemble.Event, file int, isNovel bool) {
	for file >= len(c.files) {
		c.files = append(c.files, fileFields{byName: map[string]*fieldCount{}})
	}
	f := &c.files[file]
	f.events++
	if isNovel {
		f.novel++
	}
	if isSampled := f.events <= firstSampled || isNovel && f.novel <= maxNovel || f.events%sampleEvery == 0; isSampled {
		f.sample(e)
	}
}

func (f *fileFields) sample(e *assemble.Event) {
	const maxSampledBytes = 32 << 10 // Each field is looked for from the start of its line.
	if len(e.Body) > maxSampledBytes && f.events > 1 {
		return
	}
	names := e.FieldNames()
	for _, name := range names[:min(len(names), maxFields)] {
		if value := e.Field(name); !IsFiller(string(value)) {
			f.count(name, value)
		}
	}
	if e.Timed {
		f.count("duration_ms", []byte("0"))
	}
}

func (f *fileFields) count(name string, value []byte) {
	count := f.byName[name]
	if count == nil {
		if len(f.inOrder) == maxFields {
			return
		}
		count = &fieldCount{name: name}
		f.byName[name], f.inOrder = count, append(f.inOrder, count)
	}
	count.values++
	if !ascii.IsDigit(value[len(value)-1]) {
		if _, ok := Duration(string(value)); ok {
			count.durations++
		}
	} else if IsNumber(string(value)) {
		count.numbers++
	}
}

// of leaves out a field whose very name is a secret.
func (c *fieldCensus) of(file int, mask quote.Masker) (fields []FieldKind) {
	if file >= len(c.files) {
		return nil
	}
	f := &c.files[file]
	slices.SortStableFunc(f.inOrder, func(x, y *fieldCount) int { return y.values - x.values })
	for _, count := range f.inOrder {
		if quote.Printable(quote.Masked(mask, []byte(count.name))) == count.name {
			fields = append(fields, FieldKind{count.name, count.kind()})
		}
	}
	return fields
}

func (c fieldCount) kind() Kind {
	isUsual := func(count int) bool { return count*5 >= c.values*4 }
	switch {
	case isUsual(c.numbers):
		return KindNumber
	case isUsual(c.durations + c.numbers):
		return KindDuration
	}
	return KindText
}
