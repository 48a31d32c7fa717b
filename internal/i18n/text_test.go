package i18n

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"unicode"
)

// verbs lists a format's verbs by the argument that each takes.
func verbs(format string) (list []string) {
	next := 1
	for _, match := range regexp.MustCompile(`%%|%(?:\[(\d)\])?([.\d]*[a-z])`).FindAllStringSubmatch(format, -1) {
		if match[0] == "%%" {
			continue
		}
		if match[1] != "" {
			next, _ = strconv.Atoi(match[1])
		}
		list, next = append(list, strconv.Itoa(next)+match[2]), next+1
	}
	slices.Sort(list)
	return list
}

func TestEveryTextHasChineseWithTheSameArguments(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"*.go", "../report/*.go", "../report/*.html", "../web/*.go", "../web/*.html", "../web/explore/*", "../../bot/internal/notices/*.go"} {
		found, _ := filepath.Glob(pattern)
		paths = append(paths, found...)
	}
	count := 0
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range regexp.MustCompile(`(?:New\(\s*|\bt )"((?:[^"\\]|\\.)*)",?\s*"((?:[^"\\]|\\.)*)"[) }]`).FindAllStringSubmatch(string(source), -1) {
			count++
			if !slices.Equal(verbs(text[1]), verbs(text[2])) || !slices.ContainsFunc([]rune(text[2]), func(r rune) bool { return r > unicode.MaxASCII }) {
				t.Errorf("%q and %q do not match", text[1], text[2])
			}
		}
	}
	if count < 100 {
		t.Errorf("only %d texts were found", count)
	}
}
