package quote

import (
	"bytes"
	"regexp"

	"nightjar/internal/logs/ascii"
)

var (
	// frame matches the start of a frame of Java, .NET, Node, Python or PHP.
	frame = regexp.MustCompile(`^(?:\s+at |\s+File "|#\d+ )`)
	// arguments matches the "connect(host, " of "connect(host, password)".
	arguments = regexp.MustCompile(`\w\([^()]*, `)
	// insertion matches the start of a statement whose rows do stand below their names.
	insertion = regexp.MustCompile(`(?i)^\s*insert `)
	// path matches "shop/token". Its group is the first part.
	path = regexp.MustCompile(`^([a-z0-9_.-]+)(?:/[\w.-]+)+$`)
)

// isLineOfCode is true of what traces and compilers show of a program, and of an indented "api_key,".
func isLineOfCode(r row) bool {
	first := r.text(0)
	isAlone := len(r.filled()) == 1 && len(first) > 0
	if isAlone && (r.line[0] == ' ' || r.line[0] == '\t') || frame.Match(r.line) {
		return true
	}
	switch string(r.separator) {
	case ";": // char *password;
		return isAlone && !isOneWord(first)
	case "|", "│": // 12 | return checkPassword(user);
		return ascii.IsDigits(bytes.TrimLeft(first, "> "))
	case ",":
		isCall := arguments.Match(r.line) && !insertion.Match(r.line)
		hasBareComma := bytes.Count(r.line, r.separator) > bytes.Count(r.line, []byte(", "))
		return !hasBareComma && (isCall || ascii.Contains(r.line, " = "))
	}
	return false
}

// isPath tells a package in a row of test results from a column called "user/password".
func isPath(text []byte) bool {
	parts := path.FindSubmatch(text)
	return parts != nil && !isCommonName(parts[1]) && !ascii.HasPrefix(text, "pin/", "password/")
}
