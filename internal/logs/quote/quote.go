// Package quote makes a log's text fit to show: masked, printable and cut.
package quote

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Printable returns text with U+FFFD in place of bad bytes and of the
// characters that steer a terminal or reorder a line. Tabs and newlines stay.
func Printable[T string | []byte](text T) string {
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) {
		return string(text)
	}
	return strings.Map(func(r rune) rune {
		steers := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		if steers && r != '\t' && r != '\n' {
			return utf8.RuneError
		}
		return r
	}, string(text))
}

// Cut returns text in printable form, cut visibly if it is over limit bytes.
func Cut[T string | []byte](text T, limit int) string {
	if len(text) <= limit {
		return Printable(text)
	}
	end := RuneStart(text, limit)
	return marked(Printable(text[:end]), len(text)-end)
}

func marked(kept string, cut int) string {
	return fmt.Sprintf("%s… [%s bytes cut]", kept, humanize.Comma(int64(cut)))
}

// CutMark matches what Cut leaves, as in "a long line… [1,200 bytes cut]". Its group is the count.
var CutMark = regexp.MustCompile(`… \[([\d,]+) bytes cut\]`)

// Recut is Cut for a text that may have been cut before. Its mark counts all that is gone.
func Recut(text string, limit int) string {
	start := strings.LastIndex(text, "… [")
	mark := CutMark.FindStringSubmatch(text[max(start, 0):])
	if mark == nil || !strings.HasSuffix(text, mark[0]) {
		return Cut(text, limit)
	}
	earlier, _ := strconv.Atoi(strings.ReplaceAll(mark[1], ",", "")) // Only a log's own words can be out of range.
	end := RuneStart(text[:start], limit)
	return marked(Printable(text[:end]), earlier+start-end)
}

// Shorten ends text with an ellipsis if it is over limit characters.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// RuneStart returns the start of the character at an offset, or the end of the text.
func RuneStart[T string | []byte](text T, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for i := at; i > max(at-utf8.UTFMax, -1); i-- {
		if utf8.RuneStart(text[i]) {
			return i
		}
	}
	return at
}

// LeftOut is the mark that stands for some lines of an excerpt.
func LeftOut(lines int) string {
	return fmt.Sprintf("… %s left out", english.Plural(lines, "line", ""))
}

// Abridge is Shorten, but leaves out the middle: a wrapped error gives its root cause last.
func Abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const gap = " … "
	third := max(limit-len(gap), 0) / 3
	return text[:RuneStart(text, third)] + gap + text[RuneStart(text, len(text)-2*third):]
}
