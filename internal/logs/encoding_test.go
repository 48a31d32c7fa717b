package logs_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"nightjar/internal/logs"
	"nightjar/internal/logs/unpack"
)

func encoded(t tester, label, text string) string {
	encoding, err := htmlindex.Get(label)
	must(t, err)
	text, err = encoding.NewEncoder().String(text)
	must(t, err)
	return text
}

func readAs(t tester, label, content string) examined {
	named := source("app.log", content)
	must(t, named.Encoding.UnmarshalText([]byte(label)))
	return open(t, logs.Options{}, named)
}

func TestTextThatIsNotUTF8IsCountedUntilItsEncodingIsNamed(t *testing.T) {
	for label, word := range map[string]string{"GB2312": "连接超时", "latin1": "échec", "shift_jis": "表示できません", "cp1251": "ошибка"} {
		for _, text := range []string{
			joined("1740823205 INFO up", "1740823206 ERROR "+word, "1740823207 ERROR "+word),
			joined("time,level,message", "1740823206,error,"+word, "1740823207,error,"+word),
		} {
			content := gzipped(t, encoded(t, label, text))
			unnamed := analyze(t, content)
			equal(t, unnamed.Findings.Levels.Error, 2)
			mentions(t, digest(unnamed.Findings, 9000), "2 lines not in UTF-8, the first at line 2", "name the file's encoding")

			named := readAs(t, label, content)
			equal(t, everything(t, named), everything(t, analyze(t, text)))
			equal(t, notes(named.Findings.Files[0]), nil)
		}
	}
}

func TestAWrongEncodingIsNoted(t *testing.T) {
	log := readAs(t, "shift_jis", "ERROR caf\xe9\n")
	mentions(t, joined(notes(log.Findings.Files[0])...), "1 line not in shift_jis")
}

func TestUTF16IsReadByItsMarkOrByItsName(t *testing.T) {
	want := everything(t, analyze(t, hundred()))
	equal(t, everything(t, readAs(t, "utf-16le", encoded(t, "utf-16le", hundred()))), want)
	equal(t, everything(t, readAs(t, "gbk", encoded(t, "utf-16le", "\ufeff"+hundred()))), want)
}

func TestAnUnknownEncodingIsRefused(t *testing.T) {
	for _, label := range []string{"klingon", "iso-2022-kr"} { // The standard reads nothing in the second.
		err := new(unpack.Encoding).UnmarshalText([]byte(label))
		equal(t, err != nil && strings.Contains(err.Error(), "windows-1252"), true)
	}
}
