package i18n

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

var (
	// notProse is all of a page that a reader does not see as a sentence.
	notProse = regexp.MustCompile(`(?s)<style.*?</style>|<script.*?</script>|<pre.*?</pre>|<code.*?</code>|<[^>]*>|&\w+;|Nightjar|p9[59]`)
	action   = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
)

func TestNoPageHasWordsThatLackATranslation(t *testing.T) {
	for _, folder := range []string{"../report", "../web", "../web/explore"} {
		paths, _ := filepath.Glob(folder + "/*.html")
		if len(paths) == 0 {
			t.Errorf("%s has no page", folder)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			prose := notProse.ReplaceAllString(action.ReplaceAllString(string(source), ""), " ")
			if strings.ContainsFunc(prose, unicode.IsLetter) {
				t.Errorf("%s has words in one language: %s", path, strings.Join(strings.Fields(prose), " "))
			}
		}
	}
}
