package mask

import (
	"bytes"
	"regexp"
)

var (
	wordBytes   = classOf(alphanumeric + "_-.")
	tokenBytes  = classOf(alphanumeric + "_-.~+/=%:|")
	base64Bytes = classOf(alphanumeric + "+/")
	letterBytes = classOf(letters)
	digitBytes  = classOf(digits)
	spaceBytes  = classOf(" \t\r")
)

// issued matches the keys that are known by their form, also after an escape such as \n or %20.
var issued = regexp.MustCompile(`^(?:[nt]|2[02]|3[dD])??(` +
	`eyJ[\w-]{6,}\.[\w-]{2,}(?:\.[\w-]+){0,3}` + // JWT
	`|(?:AKIA|ASIA)[A-Z0-9]{16}\b` + // AWS
	`|(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}` + // Google
	`|(?:gh[pousr]_|npm_|hf_|gsk_|whsec_|dop_v1_|shpat_|[sr]k_(?:live|test)_)[A-Za-z0-9]{16,}` +
	`|(?:github_pat_|glpat-|glsa_|xox[abeprs]-|xapp-|pypi-Ag|hv[sb]\.|sk-(?:proj|ant|or|svcacct)-)[\w-]{14,}` +
	`|sk-[\w-]*[A-Za-z0-9]{16}[\w-]*` +
	`|SG\.[\w-]{16,}\.[\w-]{16,})`)

// These match from the end of a word. Their group is the secret.
var (
	// Digits and a slash after the colon are a port and a path.
	urlPassword     = regexp.MustCompile(`^:(?:\\?/){2}[^\s:/"'\[]*:((?:\d*[^\s\d/"?#,][^\s"@]*?|\d+)(?:@[^\s/"@,?]*)*)@`)
	dsnPassword     = regexp.MustCompile(`^:([^\s"]+)@(?:tcp|unix)\(`)
	curlUser        = regexp.MustCompile(`^ ['"]?[a-zA-Z][\w.@-]*:([^\s'"]{4,})`)
	urlToken        = regexp.MustCompile(`^://([\w-]{20,})@`)
	encodedPassword = regexp.MustCompile(`(?i)^%2F%2F[\w.-]*%3A([^\s&"]+?)%40`)
	oraclePassword  = regexp.MustCompile(`^:(?:thin|oci):\w+/([^\s@]+)@`)
	mysqlPassword   = regexp.MustCompile(`^(?: +-\S+(?: +[^\s-]\S*)?)*? +-p['"]?([^\s'"]+)`)
	redisPassword   = regexp.MustCompile(`^(?: +-[hpn] +\S+)* +-a +['"]?([^\s'"]+)`)
	sshPassword     = regexp.MustCompile(`^ +-p *['"]?([^\s'"]+)`)
	sqlPassword     = regexp.MustCompile(`(?i)^ (?:WITH \w+ )?BY \\?['"]([^'"\\]+)`)
	botToken        = regexp.MustCompile(`^:(AA[\w-]{30,})`)
	webhook         = regexp.MustCompile(`^/(?:services|api/webhooks)/([\w/-]{20,})`)
)

// beforeKey matches what makes a secret's name of "key" or "code".
var beforeKey = regexp.MustCompile(`(?i)(?:api |access |secret |[?&])$`)

// isVerdict reports whether the word line[i:j] says that a test passed: "--- PASS: TestRounding".
func isVerdict(line []byte, i, j int) bool {
	opensLine := i == 0 || bytes.HasSuffix(line[:i], []byte("--- "))
	return opensLine && bytes.HasPrefix(line[j:], []byte(": ")) || bytes.HasPrefix(line[j:], []byte(": Test"))
}

// nextSecret looks at each word: it may be a secret, or announce one.
func nextSecret(line []byte, from int) (start, end int) {
	for i, j := wordBytes.next(line, from); i < j; i, j = wordBytes.next(line, j) {
		if j-i >= 20 {
			if start, end = group(issued, line, i, j-i); end > 0 {
				return start, end
			}
		}
		if isLabel := isMasked(line, i-1); isLabel {
			continue
		}
		if start, end = announced(line, i, j); end > start && !blank.Match(line[start:end]) {
			return start, end
		}
	}
	return 0, 0
}

// announced returns the value that the word line[i:j] introduces, if any.
func announced(line []byte, i, j int) (start, end int) {
	const reach = 300
	word := line[i:j]
	switch string(word) {
	case "Bearer", "bearer", "BEARER", "Basic":
		if start = spaceBytes.skip(line, j); start == j {
			break
		}
		if end = header.end(line, start, nil); end-start >= 8 && !isProse(line[start:end]) {
			return start, end
		}
	case "-u", "--user":
		return group(curlUser, line, j, reach)
	case "mysql", "mysqldump", "mysqladmin", "mariadb":
		return group(mysqlPassword, line, j, reach)
	case "redis-cli":
		return group(redisPassword, line, j, reach)
	case "sshpass":
		return group(sshPassword, line, j, reach)
	case "IDENTIFIED", "identified":
		return group(sqlPassword, line, j, reach)
	case "oracle":
		return group(oraclePassword, line, j, reach)
	case "3A", "3a":
		return group(encodedPassword, line, j, reach)
	case "key", "Key", "code":
		if beforeKey.Match(line[max(i-8, 0):i]) {
			return opaque.value(line, i, j)
		}
	case "PASS":
		if isVerdict(line, i, j) {
			return 0, 0
		}
	case "hooks.slack.com", "discord.com":
		return group(webhook, line, j, reach)
	case "KEY-----":
		if bytes.HasSuffix(line[:i], []byte("PRIVATE ")) {
			return inlineKey(line, j)
		}
	}
	if kind := kindOf(word); kind != ordinary {
		if start, end = kind.value(line, i, j); end > 0 {
			return start, end
		}
	}
	if byteAt(line, j) != ':' {
		return 0, 0
	}
	switch ahead := window(line, j, reach); {
	case bytes.HasPrefix(ahead, []byte(":AA")) && digitBytes[line[j-1]]:
		return group(botToken, line, j, reach)
	case bytes.IndexByte(ahead, '@') < 0:
	case ahead[1] == '/' || ahead[1] == '\\':
		if start, end = group(urlToken, line, j, reach); end > 0 {
			return start, end
		}
		return group(urlPassword, line, j, reach)
	case bytes.Contains(ahead, []byte("@tcp(")) || bytes.Contains(ahead, []byte("@unix(")):
		return group(dsnPassword, line, j, reach)
	}
	return 0, 0
}

// group returns the bounds of an expression's group, matched within size bytes from an offset.
func group(expression *regexp.Regexp, line []byte, at, size int) (start, end int) {
	if match := expression.FindSubmatchIndex(window(line, at, size)); match != nil {
		return at + match[2], at + match[3]
	}
	return 0, 0
}

var inlineKeyBytes = classOf(alphanumeric + `+/=\ `)

// inlineKey returns the body of a private key that follows its header on the same line, as in JSON.
func inlineKey(line []byte, at int) (start, end int) {
	if end = inlineKeyBytes.skip(line, at); end-at < 16 || bytes.HasSuffix(line[:at], []byte("END PRIVATE KEY-----")) {
		return 0, 0
	}
	return at, at + len(bytes.TrimRight(line[at:end], `\ `))
}

var marginBytes = classOf(" \t\r\"',+>#\\")

// nextKeyBody finds the lines of a private key by their shape, since its header may be out of
// sight: base64 that fills a line, or that ends one and has the width of PEM or OpenSSH.
func nextKeyBody(line []byte, from int) (start, end int) {
	end = len(line)
	for end > from && marginBytes[line[end-1]] && line[end-1] != '+' {
		end--
	}
	if bytes.HasSuffix(line[from:end], []byte(`"}`)) { // as a container's JSON log ends
		end -= 2
	}
	end = from + len(bytes.TrimSuffix(line[from:end], []byte(`\n`)))
	start = from + len(bytes.TrimRight(line[from:end], "="))
	padded := start < end
	for start > from && base64Bytes[line[start-1]] {
		start--
	}
	body, alone := line[start:end], marginBytes.all(line[:start])
	if len(body) < 8 || !alone && len(body) < 64 {
		return 0, 0
	}
	var upper, lower int
	for _, b := range body {
		if 'A' <= b && b <= 'Z' {
			upper++
		} else if 'a' <= b && b <= 'z' {
			lower++
		}
	}
	rarer, wide := min(upper, lower), len(body) == 64 || len(body) == 70
	switch {
	case wide && 10*rarer >= len(body) && (alone || !bytes.ContainsAny(line[start-1:start], "-_.=")):
	case alone && padded && len(body)%4 == 0 && rarer > 0:
	case alone && len(body) >= 40 && 10*rarer >= len(body) && bytes.ContainsAny(body, digits) && 10*bytes.Count(body, []byte("/")) < len(body):
	case alone && len(body) >= 16 && 5*rarer >= len(body) && (len(body) >= 40 || !letterBytes.all(body)):
	default:
		return 0, 0
	}
	return start, end
}
