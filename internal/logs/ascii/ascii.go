// Package ascii tests the bytes of a line without decoding or copying them.
package ascii

import "bytes"

// IsLetter reports whether c is one of a to z, in either case.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsAlphanumeric reports whether c is a letter or a digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsDigits reports whether word is made of digits, and is not empty.
func IsDigits(word []byte) bool {
	for _, c := range word {
		if !IsDigit(c) {
			return false
		}
	}
	return len(word) > 0
}

// IsCapitals reports whether word is made of capitals and digits, and is not empty.
func IsCapitals(word []byte) bool {
	for _, c := range word {
		if c-'A' >= 26 && !IsDigit(c) {
			return false
		}
	}
	return len(word) > 0
}

// Number reads a few digits.
func Number(digits []byte) (n int) {
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}

// SkipSpaces returns the first place from i on that holds no space or tab.
func SkipSpaces(text []byte, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return i
}

// TrimIndent returns text without the spaces and tabs that start it.
func TrimIndent(text []byte) []byte { return text[SkipSpaces(text, 0):] }

// HasPrefix reports whether text starts with any of the prefixes, none of which is empty.
func HasPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

// HasSuffix reports whether text ends with any of the suffixes, none of which is empty.
func HasSuffix(text []byte, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if len(text) >= len(suffix) && text[len(text)-1] == suffix[len(suffix)-1] && string(text[len(text)-len(suffix):]) == suffix {
			return true
		}
	}
	return false
}

// Contains reports whether text holds any of the parts.
func Contains(text []byte, parts ...string) bool {
	for _, part := range parts {
		if bytes.Contains(text, []byte(part)) {
			return true
		}
	}
	return false
}
