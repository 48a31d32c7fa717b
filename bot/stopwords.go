package bot

import "regexp"

const (
	// Either kind of phrase may follow an exclamation, as in "oops, stop".
	exclamations = `(?:(?:oops|whoops|sorry|oh|ah|ugh|please|ok|okay|no|wait|hold on|my bad)[,.!\s]+` +
		`|(?:哎呀?|啊|糟了|糟糕|抱歉|不好意思|对不起|等等|等一下)[,!，！。\s]*)*`

	stopWords = `(?:(?:stop|cancel|abort|halt)(?:\s+(?:it|that|this|now|please|stop))*` +
		`|(?:请|先|快)*(?:停+|停止|停下来?|暂停|取消)(?:一下|下)?吧?)`

	// "wrong file", "I sent the wrong log", "发错文件了", "文件传错了".
	wrongFileWords = `(?:(?:(?:that|this|it)(?:['’]?s| is| was) |(?:i )?(?:sent|uploaded|attached)(?: you)? )?(?:the )?wrong (?:log ?file|file|log|upload|attachment)s?` +
		`|我?(?:刚[才刚]?)?(?:(?:上传|传|发)错了?(?:文件|日志)?了?|(?:文件|日志)(?:上传|传|发)?错了))`

	// breakMarks end a phrase. A mark that joins words, as in "stop.sh" or "stop-words", does not.
	breakMarks = `$|[\r\n,;!…，。；！、～—–\p{So}]|[.~-]+(?:$|[^\w/.:-])|\.\.`
	blanks     = `[\t\p{Zs}]*`
)

var (
	// stopPattern takes "stop?" and "stop: why", but not "stop:8080".
	stopPattern = regexp.MustCompile(`(?i)^(\s*` + exclamations + stopWords + `)` + blanks + `(?:` + breakMarks + `|[?？：]|[.:~-]+(?:$|[^\w/.:-]))`)
	// wrongFilePattern takes neither "wrong file?", which asks, nor "wrong file: expected CSV", which quotes.
	wrongFilePattern = regexp.MustCompile(`(?i)^(\s*` + exclamations + wrongFileWords + `(?:[,，\s]*(?:sorry|抱歉|不好意思|` + stopWords + `))*)` +
		blanks + `(?:` + breakMarks + `)`)
	// aboutWrongFile finds a remark that would make no sense as a question.
	aboutWrongFile = regexp.MustCompile(`(?i)\b(?:wrong|incorrect) (?:file|log|one|upload|attachment)|[传发]错|文件错`)
	// cancelPattern tells the stop phrases that people also use of a reminder.
	cancelPattern = regexp.MustCompile(`(?i)cancel|取消`)
	// afterBreak finds the first word.
	afterBreak = regexp.MustCompile(`(?s)[\pL\pN].*`)
)

// cutPhrase returns the words after a phrase that opens a text, or else the text.
func cutPhrase(phrase *regexp.Regexp, text string) (rest string, found bool) {
	match := phrase.FindStringSubmatch(text)
	if match == nil {
		return text, false
	}
	return afterBreak.FindString(text[len(match[1]):]), true
}

// parseStop reports whether a text opens with a stop phrase or with "wrong file". It returns what is said besides the stop.
func parseStop(text string) (rest string, ok bool) {
	if wrongFilePattern.MatchString(text) {
		return text, true
	}
	return cutPhrase(stopPattern, text)
}

// questionIn returns what could be asked of the words that came with a stop: "use db.log" of "wrong file, use db.log".
func questionIn(rest string) string {
	question, _ := cutPhrase(wrongFilePattern, rest)
	if aboutWrongFile.MatchString(question) {
		return ""
	}
	return question
}
