package logs

import (
	"regexp"
	"testing"
)

func TestASearchFindsWhatAnExpressionDoes(t *testing.T) {
	lines := []string{"", "Timeout after 30 ms", "job FAILED", "Ошибка связи", "连接超时", "ΟΔΟΣ οδος", "status=503", "a"}
	for _, text := range []string{"timeout", "(?i)timeout|failed", `(after|status=) ?\d+`, "ошибка", "(?i)ОШИБКА", "超时", "οδοσ", "fail|^a$", "(ms)?$", "(job )*FAIL"} {
		for expression, f := range map[string]Filter{text: {Text: text, Regex: true}, "(?i)" + regexp.QuoteMeta(text): {Text: text}} {
			find, err := f.expression()
			if err != nil {
				t.Fatal(err)
			}
			for _, line := range lines {
				if got, want := find.Index([]byte(line)), append(regexp.MustCompile(expression).FindStringIndex(line), -1)[0]; got != want {
					t.Errorf("%q is at %d of %q, want %d", expression, got, line, want)
				}
			}
		}
	}
}
