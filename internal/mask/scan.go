package mask

import (
	"bytes"
	"encoding/binary"
)

// A finder returns the bounds of the first value at or after an offset, and an end of 0 if there is none.
type finder func(line []byte, from int) (start, end int)

func literal(value []byte) finder {
	return func(line []byte, from int) (start, end int) {
		for {
			at := bytes.Index(line[from:], value)
			if at < 0 {
				return 0, 0
			}
			start = from + at
			from = start + len(value)
			if !isMasked(line, start-1) {
				return start, from
			}
		}
	}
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

// skipASCII passes ASCII eight bytes at a time. It stops at or before the first other byte.
func skipASCII(line []byte, at int) int {
	const highBits = 0x8080808080808080
	for at+8 <= len(line) && binary.LittleEndian.Uint64(line[at:])&highBits == 0 {
		at += 8
	}
	return at
}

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
