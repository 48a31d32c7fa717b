package logs

import (
	"bytes"
	"hash/maphash"
	"strconv"

	"github.com/buger/jsonparser"

	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
)

// Field is one field of an event, and is valid as long as that is. Its value is
// masked only when it is asked for, since masking costs more than parsing.
type Field struct {
	name  string
	value []byte
	event *Event
}

// Field finds a JSON key or dotted path, a CSV column, the key of a key=value
// pair, a part of a request, or "source".
func (e *Event) Field(name string) Field {
	value := e.raw.Field(name)
	if value == nil && name == "source" {
		value = []byte(e.Source)
	}
	return Field{name, value, e}
}

// FieldNames returns the names for which Field may have a value. It is slow.
func (e *Event) FieldNames() []string { return e.raw.FieldNames() }

// Present reports whether the event has a value for the field.
func (f Field) Present() bool { return len(f.value) > 0 }

// Hash tells values apart without showing them.
func (f Field) Hash(seed maphash.Seed) uint64 { return maphash.Bytes(seed, f.value) }

// Text returns the value, cut visibly if it is over limit bytes.
func (f Field) Text(limit int) string { return quote.Cut(f.masked(), limit) }

// Value returns the whole value, without the escapes of its record.
func (f Field) Value() string {
	text := f.masked()
	if isEscaped := f.event.raw.Format.Record && bytes.IndexByte(text, '\\') >= 0; isEscaped {
		if plain, err := jsonparser.Unescape(text, nil); err == nil {
			text = quote.Masked(f.event.stream.keeper.mask, plain)
		}
	}
	return quote.Printable(text)
}

func (f Field) masked() []byte {
	return maskedField(f.event.stream.keeper.mask, f.name, f.value, f.event.raw.Body)
}

// maskedField hides a value that its name, or the record around it, marks as a secret.
func maskedField(mask quote.Masker, name string, value, record []byte) []byte {
	if mask == nil {
		return value
	}
	if named := mask.FieldSecrets(name, value); len(named) > 0 && mask.NamesSecret(name) {
		return quote.Hide(value, named)
	}
	return quote.MaskedPart(mask, value, record)
}

// Number returns the value as a number, in milliseconds if it has a unit of time.
// A field whose first number is a secret has none, since a maximum would give it away.
func (f Field) Number() (value float64, ok bool) {
	value, err := strconv.ParseFloat(string(f.value), 64)
	ok = err == nil
	if !ok {
		value, ok = pattern.Millis(f.value, 0)
	}
	if !ok || f.holdsSecrets() {
		return 0, false
	}
	return value, true
}

func (f Field) holdsSecrets() bool {
	s := f.event.stream
	secret, known := s.secretNumbers[f.name]
	if !known {
		secret = string(f.masked()) != string(f.value)
		s.secretNumbers[f.name] = secret
	}
	return secret
}
