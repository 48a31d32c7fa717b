package match

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func pick(random *rand.Rand, most int, parts ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String()
}

func TestItAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		source := pick(random, 6, "a", "k", "Б", "超", ".", `\d`, `\w`, `\s`, "[^a]", `\x{fffd}`, "*", "+?", "?", "{2}", "|", "(", ")", "^", "$", `\b`, `\B`, "(?i)", "(?m)", "(?s)")
		want, err := regexp.Compile(source)
		if err != nil {
			continue
		}
		got, _ := Compile(source)
		for range 10 {
			text := []byte(pick(random, 6, "a", "A", "K", "\u212a", "б", "Б", "超", "7", " ", "\n", "\xff"))
			if got.Matches(text) != want.Match(text) {
				t.Fatalf("%q in %q: want %t", source, text, want.Match(text))
			}
		}
	}
}

func TestAWordIsFoundInAnyCaseAsTheStandardLibraryFindsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	plain := []string{"a", "A", "z", "Z", "k", "S", "@", "[", "`", "{", "7"}
	for range 5_000 {
		source := "(?i)" + regexp.QuoteMeta(pick(random, 3, plain...))
		want := regexp.MustCompile(source)
		got, _ := Compile(source)
		for range 10 {
			text := []byte(pick(random, 30, append(plain, "\u212a", "\u017f", "超", "\xc1", "\xda", "\xe1")...))
			if got.Matches(text) != want.Match(text) {
				t.Fatalf("%q in %q: want %t", source, text, want.Match(text))
			}
		}
	}
}

func TestAnExpressionWithTooManyStatesIsStillMatched(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	expression, _ := Compile("a.{30}$")
	for range 300 {
		text := strings.Repeat("b", 31) + pick(random, 200, "a", "b")
		if want := text[len(text)-31] == 'a'; expression.Matches([]byte(text)) != want {
			t.Fatalf("%q: want %t", text, want)
		}
	}
}
