package mask

import (
	"bytes"
	"regexp"
)

// kind is what the key of a key-value pair says about its value.
type kind int

const (
	ordinary kind = iota
	password      // any value is a secret
	token         // also a parser's word, a count or a handle
	opaque        // only a long value is a secret
	header        // a scheme, then the secret
	cookie        // a list of pairs
)

// endings lists the keys by their last letter, in lower case and without separators.
var endings = func() (table [256][]ending) {
	for kind, names := range map[kind][]string{
		password: {
			"password", "passwd", "passphrase", "pwd", "secret", "apikey", "accesskey", "secretkey", "privatekey",
			"accountkey", "signingkey", "encryptionkey", "masterkey", "licensekey", "subscriptionkey", "appkey", "authkey",
			"secretkeybase", "clientkeydata", "requirepass", "dbpass",
			"password1", "password2", "passwordconfirmation", "passwordhash", "jsessionid", "phpsessid",
		},
		token:  {"token", "credential", "credentials", "pass"},
		opaque: {"auth", "sig", "signature"},
		header: {"authorization"},
		cookie: {"cookie"},
	} {
		for _, name := range names {
			table[name[len(name)-1]] = append(table[name[len(name)-1]], ending{name, kind})
		}
	}
	return table
}()

// keyTails has the last two bytes that a key can have, in lower case. It rules out most words at once.
var keyTails = func() *[256]class {
	table := new([256]class)
	for last, all := range endings {
		for _, e := range all {
			for _, before := range []byte{e.name[len(e.name)-2], '_', '-', '.'} {
				table[before|lowerCase][last] = true
			}
		}
	}
	return table
}()

type ending struct {
	name string
	kind kind
}

const lowerCase = 0x20

// kindOf judges a word by its end, as in DB_PASSWORD, clientSecret or x-api-key.
func kindOf(word []byte) kind {
	last := len(word) - 1
	if last < 1 || !keyTails[word[last-1]|lowerCase][word[last]|lowerCase] {
		return ordinary
	}
	for _, e := range endings[word[last]|lowerCase] {
		i, n := len(word), len(e.name)
		for ; i > 0 && n > 0; i-- {
			if b := word[i-1]; b|lowerCase == e.name[n-1] {
				n--
			} else if b != '_' && b != '-' && b != '.' {
				break
			}
		}
		// A short name must not be the tail of a longer one, as in "bypass" and "OLDPWD".
		if n == 0 && (len(e.name) > 4 || !letterBytes[byteAt(word, i-1)] || word[i] < 'a' && word[i-1] >= 'a') {
			return e.kind
		}
	}
	if bytes.HasSuffix(word, []byte("_KEY")) { // In lower case it is more often the key of a row or a cache.
		return opaque
	}
	return ordinary
}

const (
	// quoteMark is a quote as it is, or as CSV, JSON, nginx, a URL or HTML escapes it.
	quoteMark = `(?:""|\\*["']|\\+(?:u00|x)2[27]|%22|&quot;)`
	// absence is a word or a mask that stands where there is no value.
	absence = `true|false|yes|no|on|off|null|nil|none|undefined|empty|missing|required|expired|invalid|valid|` +
		`redacted|filtered|masked|hidden|[*x•?|>=-]+|…`
	colour = `(?:\\+u001b\[[\d;]*m)*`
)

var (
	// separator matches what lies between a key and its value, which may be in a field named
	// "value". Its group is the opening quote, with what Python or Rust puts before one.
	separator = regexp.MustCompile(`^` + colour + `(?:` + quoteMark + `?,? ?` + quoteMark + `?[Vv]alue(?:": ?\{ ?"stringValue)?)?(?:` + quoteMark + `\]?)?` +
		`(?:[ \t]*(?:[=-]>|:[=-]|[=:：])[ \t]*|%3[dDaA]|\\+u003d|(?: \w+="[^"]*")*>|, ?| )` + colour + `((?:[\[bu]|Some\()?` + quoteMark + `|\[?)`)
	scheme   = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*[ ])`)
	nextPair = regexp.MustCompile(`^[&;,](?:$|[\s"']|[\w.-]+[=:])`)
	// fieldEnd matches what follows a whole value, as opposed to the first word of a sentence.
	fieldEnd = regexp.MustCompile(`^(?:\s*$|[)}]| +#|[,;] ?[\w.-]+[=:]| [\w.-]+=)`)
	// blank matches values that hide nothing: words for absence, masks and variables.
	blank = regexp.MustCompile(`^(?i:` + absence + `|string|str|%[sv]|\$[{(].*|(?-i:\$[A-Z_]+)|\{\{.*|\{\w*\}?|<[^>]*>?.?|` + opening + `.*)$`)
	// code matches a name in a program, or an object as Java prints it.
	code = regexp.MustCompile(`^(?:[A-Za-z_]+(?:\.[A-Za-z_$]+)+(?:@[0-9a-f]+)?$|[A-Za-z_][\w.]*[({\[])`)
)

// afterKey returns the bounds of separator's group. It spares the expression the commonest case, a sentence: "token expired for".
func afterKey(line []byte, j int) (quoteAt, start int) {
	const reach = 200
	if head := window(line, j, reach); byteAt(head, 0) == ' ' {
		end := generatedBytes.skip(head, 1)
		isWord := end > 1 && byteAt(head, end) == ' '
		if isWord && head[1]|lowerCase != 'v' { // It may be "value".
			return j + 1, j + 1
		}
	}
	return group(separator, line, j, reach)
}

// value returns the bounds of the secret that the key line[i:j] names, if it does.
func (k kind) value(line []byte, i, j int) (start, end int) {
	quoteAt, start := afterKey(line, j)
	if start == 0 {
		return 0, 0
	}
	between, quote := line[j:quoteAt], line[quoteAt:start]
	quote = bytes.TrimLeft(quote, "[buSome(")
	mark := bytes.TrimSpace(between)
	flag, listed := line[i] == '-', bytes.HasSuffix(mark, []byte(","))
	namesElement := bytes.HasSuffix(line[:max(i-1, 0)], []byte("ame=")) // <Data Name='Password'>
	element := bytes.HasSuffix(between, []byte(">")) && (len(mark) == 1 || mark[len(mark)-2] == '"' || namesElement)
	switch {
	case isMasked(line, quoteAt), byteAt(line, start) == ':', flag && byteAt(line, start) == '-',
		element && !namesElement && byteAt(line, i-1) != '<' && byteAt(line, i-1) != ':', listed && (len(mark) == 1 || len(quote) == 0),
		string(quote) == `""` && afterEmpty[byteAt(line, start)]:
		return 0, 0
	case len(mark) == 0 && !flag && (k != password || len(quote) == 0 || line[quoteAt] == '['): // Prose, unless as in SQL.
		if k == password || k == token {
			return generated(line, start)
		}
		return 0, 0
	case k == header:
		_, after := group(scheme, line, start, 24)
		start = max(start, after)
	}
	if element {
		quote = []byte("<")
	}

	// The value is judged by its head, so that no long stretch is read again for each key in it.
	end = k.end(line[:min(start+100, len(line))], start, quote)
	value := line[start:end]
	quoted := len(quote) > 0
	loose := !quoted && !flag && bytes.HasSuffix(between, []byte(" "))
	switch {
	case len(value) == 0, blank.Match(value), k == token && len(value) < 6, k == opaque && len(value) < 16:
	case k == header && (len(value) < 6 || isProse(value)):
	case listed && !flag && isProse(value): // The next name in a list of columns.
	case k == cookie && bytes.IndexByte(value, '=') < 0:
	case (k != password || loose) && !quoted && code.Match(value):
	case value[0] == '/' && bytes.EqualFold(line[i:j], []byte("pwd")): // The working directory.
	case loose && isProse(value) && (k != password || !fieldEnd.Match(window(line, end, 40))):
	case loose && line[start-1] == '[': // A citation, or the next field of a header.
	case !quoted && value[0] == '{':
	case !quoted && string(between) == "= " && bytes.IndexByte(value, '=') > 0: // The next pair, after an empty value.
	default:
		return start, k.end(line, start, quote)
	}
	return 0, 0
}

var (
	afterEmpty     = classOf("\x00\r ,;)]}\"")
	generatedBytes = classOf(alphanumeric + "_-")
)

// generated returns the word at an offset if it is too long and mixed to be prose or a name.
func generated(line []byte, start int) (_, end int) {
	word := window(line, start, 24)
	if len(word) < 24 || !generatedBytes.all(word) || !bytes.ContainsAny(word, digits) {
		return 0, 0
	}
	return start, header.end(line, start, nil)
}

// end returns where the value that starts at an offset ends.
func (k kind) end(line []byte, start int, quote []byte) int {
	switch {
	case k == header:
		return trimEnd(line, start, tokenBytes.skip(line, start))
	case len(quote) > 0:
		return closing(line, start, quote)
	case k == cookie:
		return start + len(bytes.TrimRight(line[start:closing(line, start, []byte(`"`))], "\\ \r"))
	}
	return trimEnd(line, start, bareEnd(line, start))
}

// closing returns where a quoted value ends: at its quote, unless that is escaped, or with the line.
func closing(line []byte, at int, quote []byte) int {
	for ; at < len(line) && !bytes.HasPrefix(line[at:], quote); at++ {
		if line[at] == '\\' {
			at++
		}
	}
	return min(at, len(line))
}

// bareEnd returns where an unquoted value ends: at a space or a quote, or where the next pair starts.
func bareEnd(line []byte, at int) int {
	for ; at < len(line); at++ {
		switch line[at] {
		case ' ', '\t', '\r', '"', '\'', '`':
			return at
		case '\\':
			if next := byteAt(line, at+1); next == 'n' || next == '"' {
				return at
			}
		case "，"[0], "。"[0]:
			if chinesePause.Match(window(line, at, 3)) {
				return at
			}
		case '&', ';', ',':
			if nextPair.Match(window(line, at, 40)) {
				return at
			}
		}
	}
	return at
}

// trimEnd leaves out the punctuation that closes a sentence or a structure.
func trimEnd(line []byte, start, end int) int {
	return start + len(bytes.TrimRight(line[start:end], ".:)]}"))
}

var proseBytes = classOf("abcdefghijklmnopqrstuvwxyz-_'")

// isProse reports whether text could be a word of a sentence.
func isProse(text []byte) bool {
	return len(text) < 20 && letterBytes[text[0]] && (proseBytes.all(text[1:]) || letterBytes.all(text) && bytes.Equal(text, bytes.ToUpper(text)))
}
