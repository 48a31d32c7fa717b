package mask

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Masker returns a line with placeholders, such as [secret:1a2b3c4d], in place of its secrets.
// One value always gets the same placeholder, and a masked line stays as it is. It takes linear
// time, never writes to its argument, and is safe for concurrent use. The methods of a nil
// Masker mask nothing.
type Masker func(line []byte) []byte

// Placeholder matches what a Masker puts in place of a value.
var Placeholder = regexp.MustCompile(`\[(?:secret|email|ip):[0-9a-f]{8}\]`)

// Masker returns a masker of these credentials and of all that looks like one.
// Without the key, a placeholder cannot be tested against guesses.
func (s Secrets) Masker(key []byte) Masker {
	name := func(value []byte) []byte {
		mac := hmac.New(sha256.New, key)
		mac.Write(value)
		return fmt.Appendf(nil, "[secret:%x]", mac.Sum(nil)[:4])
	}
	return settled(func(line []byte) []byte {
		line = replace(replace(line, nextKeyBody, name), nextSecret, name)
		for _, form := range s.forms {
			line = replace(line, literal(form), name)
		}
		return line
	})
}

// settled repeats a pass that changed the line, since a placeholder can set apart a value
// that was glued to another. The rounds are few, to keep the time linear.
func settled(pass Masker) Masker {
	return func(line []byte) []byte {
		for range 4 {
			before := line
			if line = pass(line); bytes.Equal(line, before) {
				break
			}
		}
		return line
	}
}

// Line masks one line.
func (m Masker) Line(line []byte) []byte {
	if m == nil {
		return line
	}
	return m(line)
}

// Text masks each line of text.
func (m Masker) Text(text string) string {
	lines := bytes.Split([]byte(text), []byte("\n"))
	for i, line := range lines {
		lines[i] = m.Line(line)
	}
	return string(bytes.Join(lines, []byte("\n")))
}

// Fingerprint tells maskers apart that differ in their key or in what they mask.
func (m Masker) Fingerprint() string { return m.Text("password=fingerprint 192.0.2.1") }

// Hidden is a value that a placeholder stands for, and the placeholder's offset in the masked text.
type Hidden struct {
	At                 int
	Placeholder, Value string
}

// Split is Text, and also returns what was hidden, in order. Putting each value back gives text.
func (m Masker) Split(text string) (string, []Hidden) {
	var out strings.Builder
	var hidden []Hidden
	for line := range strings.Lines(text) {
		masked := m.Text(line)
		places := Placeholder.FindAllStringIndex(masked, -1)
		for i, place := range places {
			if i == 0 {
				line = line[min(place[0], len(line)):]
			}
			// A value reaches to the text that follows its placeholder.
			value := strings.TrimSuffix(line, masked[place[1]:])
			if i+1 < len(places) {
				value, line = cutAfterOne(line, masked[place[1]:places[i+1][0]])
			}
			hidden = append(hidden, Hidden{out.Len() + place[0], masked[place[0]:place[1]], value})
		}
		out.WriteString(masked)
	}
	return out.String(), hidden
}

// cutAfterOne is strings.Cut for a first part that is not empty.
func cutAfterOne(text, separator string) (before, after string) {
	one := min(1, len(text))
	before, after, _ = strings.Cut(text[one:], separator)
	return text[:one] + before, after
}

// A finder returns the bounds of the first value at or after an offset, and an end of 0 if there is none.
type finder func(line []byte, from int) (start, end int)

// replace returns line itself if nothing is found in it.
func replace(line []byte, find finder, name func(value []byte) []byte) []byte {
	var out []byte
	for done := 0; ; {
		start, end := find(line, done)
		if end == 0 && done == 0 {
			return line
		} else if end == 0 {
			return append(out, line[done:]...)
		}
		out, done = append(append(out, line[done:start]...), name(line[start:end])...), end
	}
}

func literal(value []byte) finder {
	return func(line []byte, from int) (int, int) {
		for {
			at := bytes.Index(line[from:], value)
			if at < 0 {
				return 0, 0
			}
			if from += at + len(value); !isMasked(line, from-len(value)-1) {
				return from - len(value), from
			}
		}
	}
}

// masked also matches a placeholder that was cut short, or made into a pattern.
var masked = regexp.MustCompile(`^\[(?:secret|email|ip):(?:[0-9a-f]{8}\]|[0-9a-f]{0,8}…|<\*>)`)

// isMasked reports whether a placeholder starts at an offset.
func isMasked(line []byte, at int) bool {
	return byteAt(line, at) == '[' && masked.Match(window(line, at, 20))
}

// byteAt is 0 outside the line.
func byteAt(line []byte, at int) byte {
	if at < 0 || at >= len(line) {
		return 0
	}
	return line[at]
}

// window bounds what a rule looks at without consuming it, which keeps masking linear.
func window(line []byte, at, size int) []byte { return line[at:min(at+size, len(line))] }

// class is a set of bytes.
type class [256]bool

const (
	digits       = "0123456789"
	letters      = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = letters + digits
)

func classOf(members string) *class {
	c := new(class)
	for _, b := range []byte(members) {
		c[b] = true
	}
	return c
}

// skip returns the end of the run of members that starts at an offset.
func (c *class) skip(line []byte, at int) int {
	for at < len(line) && c[line[at]] {
		at++
	}
	return at
}

// next returns the first run of members at or after an offset. It is empty at the line's end.
func (c *class) next(line []byte, at int) (start, end int) {
	for at < len(line) && !c[line[at]] {
		at++
	}
	return at, c.skip(line, at)
}

// all reports whether text holds only members.
func (c *class) all(text []byte) bool { return c.skip(text, 0) == len(text) }
