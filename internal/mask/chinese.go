package mask

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

// chineseKeys are the words for a password, a key and a token, simplified and traditional.
const chineseKeys = `(?:密码|密碼|口令|密钥|密鑰|秘钥|私钥|金鑰|令牌)`

var (
	chineseName = regexp.MustCompile(chineseKeys + `$`)
	// chinesePair matches a key and what leads to its value: 密码：…, "密码":"…" or 密码是…. Its group is the opening quote.
	chinesePair  = regexp.MustCompile(`^` + chineseKeys + quoteMark + `?[ \t]*(?:[是为為][ \t]*[:：]?|=>|[=:：])[ \t]*(` + quoteMark + `|“|「|【|)`)
	chinesePause = regexp.MustCompile(`^[，。；、）]`)
	closers      = map[string]string{"“": "”", "「": "」", "【": "】"}
	// keyLeads holds the first byte of each of the keys.
	keyLeads = classOf("\xe4\xe5\xe7\xe9")
)

// nextAfterChinese finds the value of a key with a Chinese name. Chinese text
// without quotes is prose, as in "密码：不能为空".
func nextAfterChinese(line []byte, from int) (start, end int) {
	for at := skipASCII(line, from); at < len(line); at++ {
		if !keyLeads[line[at]] {
			continue
		}
		quoteAt, start := group(chinesePair, line, at, 40)
		if start == 0 || isMasked(line, start) {
			continue
		}
		quote := line[quoteAt:start]
		if closer, paired := closers[string(quote)]; paired {
			quote = []byte(closer)
		}
		isProse := len(quote) == 0 && byteAt(line, start) >= utf8.RuneSelf
		head := line[start:password.end(line[:min(start+100, len(line))], start, quote)]
		if !isProse && len(bytes.TrimSpace(head)) > 0 && !blank.Match(head) {
			return start, password.end(line, start, quote)
		}
	}
	return 0, 0
}
