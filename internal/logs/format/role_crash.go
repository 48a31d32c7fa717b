package format

import (
	"bytes"
	"regexp"

	"nightjar/internal/logs/ascii"
)

var (
	// rubyFrame matches "from app.rb:4:in 'Cart#sum'" and "rack (3.0.8) lib/rack/head.rb:15:in `call'".
	rubyFrame = regexp.MustCompile("^(?:from |[\\w-]+ \\([\\w.]+\\) )?\\S+:\\d+:in [`'][^'`]*'$")
	// railsException matches "ActiveRecord::RecordNotFound (no such cart):".
	railsException = regexp.MustCompile(`^(?:[A-Z]\w*(?:::[A-Z]\w*)+|(?:[A-Z]\w*)?(?:Error|Exception)) \(`)
)

// IsRubyFrame reports whether text, which has no indent, is a call in a Ruby backtrace.
func IsRubyFrame(text []byte) bool {
	return ascii.Contains(text, ":in ") && rubyFrame.Match(WithoutTags(text))
}

// IsRubyCrash recognises "app.rb:4:in 'Integer#/': divided by 0 (ZeroDivisionError)".
func IsRubyCrash(text []byte) bool {
	space := bytes.IndexByte(text, ' ')
	return space > 0 && ascii.HasSuffix(text[:space], ":in") && ascii.HasPrefix(text[space:], " `", " '") && ascii.Contains(text[space:], "': ")
}

// IsPHPFrame recognises "#0 /app/a.php(9): total()" and "#1 {main}".
func IsPHPFrame(text []byte) bool {
	if !ascii.HasPrefix(text, "#") {
		return false
	}
	number, call, _ := bytes.Cut(text[1:], []byte(" "))
	return ascii.IsDigits(number) && (ascii.HasPrefix(call, "{main}", "[internal function]: ") || ascii.Contains(call, ".php(", ".phtml(", ".inc("))
}

// IsRustPanic recognises "thread 'main' panicked at src/main.rs:9:5:", with or without the thread's number.
func IsRustPanic(text []byte) bool {
	return ascii.HasPrefix(text, "thread '") && ascii.Contains(text, " panicked at ", " has overflowed its stack")
}
