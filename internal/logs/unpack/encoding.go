package unpack

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightjar/internal/logs/note"
)

// Encoding is the WHATWG name of a file's encoding. It is never guessed: the zero value is UTF-8.
type Encoding string

// UnmarshalText accepts any of an encoding's labels, such as "latin1" or "GB2312".
func (e *Encoding) UnmarshalText(label []byte) error {
	named, err := htmlindex.Get(string(label))
	if err != nil || named == encoding.Replacement {
		return fmt.Errorf("%q is not a known encoding: use a name such as windows-1252, windows-1251, gbk, big5, shift_jis, euc-kr or utf-16le", label)
	}
	name, err := htmlindex.Name(named)
	*e = Encoding(name)
	return err
}

func (e Encoding) isUTF8() bool { return e == "" || e == "utf-8" }

// decoder gives way to a byte order mark.
func (e Encoding) decoder() transform.Transformer {
	named, err := htmlindex.Get(string(e))
	if err != nil || e.isUTF8() {
		return unicode.BOMOverride(transform.Nop)
	}
	return unicode.BOMOverride(named.NewDecoder())
}

// Garbles reports whether some text that was read in this encoding had bytes that are not of it.
func (e Encoding) Garbles(text []byte) bool {
	if e.isUTF8() {
		return !utf8.Valid(text)
	}
	return bytes.Contains(text, []byte(string(utf8.RuneError)))
}

// Garbled counts the lines that were not in the file's encoding.
func (a Account) Garbled() int {
	for _, n := range a.Notes {
		if n.Code == note.Garbled {
			return int(n.Count)
		}
	}
	return 0
}

// CountGarbled counts the lines of a text, which starts at a line of the file, that its encoding garbles.
func (f *File) CountGarbled(text []byte, line int) {
	for text := range bytes.Lines(text) {
		if f.Encoding.Garbles(text) {
			if f.garbled.Count == 0 {
				f.garbled = note.Note{Code: note.Garbled, Line: line, Detail: string(f.Encoding)}
			}
			f.garbled.Count++
		}
		line++
	}
}
