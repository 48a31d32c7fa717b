package unpack

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs/quote"
)

// tableHeading matches a first line of column names, such as `user,"api key"`. Its group is their separator.
var tableHeading = regexp.MustCompile(`^"?[\w@][\w.-]*(?: \w+)?"?(?:([,;\t])"?[\w@][\w.-]*(?: [\w()]+)*"?)+[\r\n]`)

// maskColumns masks the cells of a table that only their column's name marks as secrets.
// It must be done as the file is read, since no later step sees a row with its heading.
func maskColumns(mask quote.Masker, text *bufio.Reader) *bufio.Reader {
	head, _ := text.Peek(SniffSize) // The next read meets the error again.
	heading := tableHeading.FindSubmatch(head)
	if mask == nil || heading == nil {
		return text
	}
	t := table{mask: mask, separator: heading[1][0], atCellStart: true}
	unquoted := strings.ReplaceAll(strings.TrimSpace(string(heading[0])), `"`, "")
	t.names = strings.Split(unquoted, string(t.separator))
	for _, name := range t.names {
		t.secret = append(t.secret, mask.NamesSecret(name))
	}
	if !slices.Contains(t.secret, true) {
		return text
	}
	t.column = len(t.names) // The heading is in no column.
	return bufio.NewReaderSize(rewritten(text, t.rewrite), headSize)
}

// table follows the cells of a table through its bytes.
type table struct {
	mask      quote.Masker
	separator byte
	names     []string
	secret    []bool // by column

	column      int
	inQuote     bool
	atCellStart bool
	held        []byte // of a secret cell, up to the end of its line
}

func (t *table) rewrite(out *bytes.Buffer, part []byte, last bool) {
	for _, c := range part {
		t.take(out, c)
	}
	if last {
		t.release(out)
	}
}

func (t *table) take(out *bytes.Buffer, c byte) {
	endsLine := c == '\n' || c == '\r'
	endsCell := c == t.separator && !t.inQuote
	togglesQuote := c == '"' && (t.inQuote || t.atCellStart) // A quote in the middle of a bare cell is text.
	if togglesQuote {
		t.inQuote = !t.inQuote
	}
	t.atCellStart = endsLine || endsCell || togglesQuote

	if endsLine || endsCell || len(t.held) == MaxLine {
		t.release(out)
	}
	inSecretCell := t.column < len(t.secret) && t.secret[t.column]
	if inSecretCell && !endsLine && !endsCell {
		t.held = append(t.held, c)
		return
	}
	out.WriteByte(c)
	if endsCell {
		t.column++
	} else if endsLine && !t.inQuote {
		t.column = 0
	}
}

// release writes the held cell, masked within any quotes around it.
func (t *table) release(out *bytes.Buffer) {
	if len(t.held) == 0 {
		return
	}
	value := bytes.Trim(t.held, `" `)
	masked := quote.Hide(value, t.mask.FieldSecrets(t.names[t.column], value))
	out.Write(bytes.Replace(t.held, value, masked, 1))
	t.held = t.held[:0]
}
