package quote

import (
	"bytes"
	"math"
	"regexp"

	"nightjar/internal/logs/ascii"
)

// list is a table of one column, whose heading names a secret.
type list struct {
	name string
	// opensText says that the heading is the text's first line, so that a blank line does not end it.
	opensText bool
	// maxWords is how many a row may have. The plainer it is that this is a table, the more.
	maxWords int
	rows     int
}

const fewWords, anyWords = 5, math.MaxInt

// listEnd matches what a database's client or Markdown puts below the rows.
var listEnd = regexp.MustCompile("^(?:\\(\\d+ rows?\\)|```)$")

// openList starts a list if the whole line is a secret's name, and not one more item of something else.
func (t *tables) openList(line []byte, hasClock bool) {
	text := row{line: line, cells: []cell{{0, len(line)}}}.text(0)
	name, isPhrase := secretNamedBy(t.mask, text)
	if name == "" || t.list != nil || t.aligned != nil || hasClock {
		return
	}
	if isCommandOrCode := vagueWords.hasAll(wordsOf(text)) || bytes.ContainsAny(text, ":/$#") || call.Match(text); isCommandOrCode {
		return
	}
	above := bytes.TrimSpace(t.above.text)
	isIntroduced := len(above) == 0 || t.above.apart || ascii.HasSuffix(above, ":", "：", ";") || ascii.HasPrefix(above, "```")
	goesOnFromAbove := isPhrase || isOneWord(above) || ascii.HasSuffix(above, ",", "[", "(")
	if goesOnFromAbove && !isIntroduced {
		return
	}
	t.list = &list{name: name, opensText: t.above.text == nil, maxWords: 1}
	tellsOfWork := ascii.HasSuffix(bytes.Fields(text)[0], "ing") || stampWords.hasAny(wordsOf(text)) // "Creating secret", "INFO Read the secret"
	switch {
	case t.list.opensText && isOneWord(text):
		t.list.maxWords = anyWords
	case t.list.opensText && !tellsOfWork:
		t.list.maxWords = fewWords
	}
}

func isOneWord(text []byte) bool { return len(text) > 0 && !bytes.ContainsAny(text, " \t") }

// inList returns the secrets of a line if it is a row of the list, and otherwise ends that.
func (t *tables) inList(line []byte) []Secret {
	if t.list == nil {
		return nil
	}
	text := bytes.TrimSpace(line)
	isQuoted := ascii.HasPrefix(text, `"`) && ascii.HasSuffix(text, `"`)
	mayBeRow := isQuoted || bytes.Count(text, []byte(" ")) < t.list.maxWords
	if !mayBeRow || holdsClock(text) || isEvent(text) || listEnd.Match(text) {
		t.list = nil
		return nil
	}
	t.list.rows++
	return cell{0, len(line)}.secretsOf(t.mask, line, t.list.name)
}
