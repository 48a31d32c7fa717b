package pattern_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"nightjar/internal/logs/pattern"
)

func TestAMessageIsSignedAndMeasuredAlikeWhateverCameBefore(t *testing.T) {
	words := strings.Fields(`status took time rt duration_ms in ok failed true false db ab host.name Mar ms s GET HTTP/ 中文 / @ _ # # # # # #`)
	joints := []string{" ", " ", " ", "", "=", ":", ": ", ".", "-", `" `, "/", " /", "://", "\x00"}
	numbers := []string{"1", "20", "1c", "c1", "200", "404", "503", "999", "0.25", "1.1", "12ms", "1m30s", "s3Error", "a1-b", "10.0.0.1", "3bf98798cae97950"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	var signer pattern.Signer
	var splitter pattern.Splitter
	for range 30_000 {
		outline := ""
		for range 1 + random.IntN(6) {
			outline += pick(words) + pick(joints)
		}
		for range 6 {
			message := outline
			for strings.Contains(message, "#") {
				message = strings.Replace(message, "#", pick(numbers), 1)
			}
			signature, measures := signer.Sign([]byte(message))
			if signature != splitter.Signature([]byte(message)) || measures != splitter.Measures {
				t.Fatalf("%q is read otherwise after others like it: %+v, and alone %+v", message, measures, splitter.Measures)
			}
		}
	}
}
