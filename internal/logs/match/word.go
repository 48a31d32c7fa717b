package match

import (
	"bytes"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// word is what most searches are for: plain ASCII text, in any case. It is kept in lower case.
type word []byte

// wordOf returns nil for any other expression.
func wordOf(tree *syntax.Regexp) word {
	isWide := func(r rune) bool { return r >= utf8.RuneSelf }
	if tree.Op != syntax.OpLiteral || tree.Flags&syntax.FoldCase == 0 || slices.ContainsFunc(tree.Rune, isWide) {
		return nil
	}
	return word(strings.ToLower(string(tree.Rune)))
}

// wideLetters are the Kelvin sign and the long s, which are cases of k and s.
var wideLetters = [...][]byte{[]byte("\u212a"), []byte("\u017f")}

// in is undecided for a text with one of the wideLetters. It keeps the text's lower case in scratch.
func (w word) in(text []byte, scratch *[]byte) (matches, decided bool) {
	*scratch = slices.Grow((*scratch)[:0], len(text))[:len(text)]
	isASCII := lower(*scratch, text)
	if bytes.Contains(*scratch, w) {
		return true, true
	}
	return false, isASCII || !bytes.Contains(text, wideLetters[0]) && !bytes.Contains(text, wideLetters[1])
}

// lower copies a text to room of its length with its ASCII capitals made small, eight bytes at a time.
func lower(to, text []byte) (isASCII bool) {
	const each, highBits, caseBit = 0x0101010101010101, 0x8080808080808080, 0x20
	var seen uint64
	for ; len(text) >= 8 && len(to) >= 8; text, to = text[8:], to[8:] {
		eight := binary.LittleEndian.Uint64(text)
		// Each sum carries into the high bit of the bytes that have reached its letter.
		fromA := eight&^highBits + (0x80-'A')*each
		pastZ := eight&^highBits + (0x80-'Z'-1)*each
		capitals := fromA &^ pastZ &^ eight & highBits
		binary.LittleEndian.PutUint64(to, eight|capitals>>2)
		seen |= eight
	}
	for i, c := range text {
		seen |= uint64(c)
		if 'A' <= c && c <= 'Z' {
			c |= caseBit
		}
		to[i] = c
	}
	return seen&highBits == 0
}
