package markup_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nightjar/bot/internal/markup"
)

func plainOf(source string) string {
	var texts []string
	for _, part := range markup.Markdown(source) {
		texts = append(texts, part.Plain)
	}
	return strings.Join(texts, "\n")
}

func TestLaTeXBecomesText(t *testing.T) {
	for source, want := range map[string]string{
		`So $E = mc^2$, for any $m$ and \(f(x)\).`:                     "So E = mc², for any m and f(x).",
		`错误率为$\frac{3}{40} = 7.5\%$，即 \( p \)。`:                        "错误率为3/40 = 7.5%，即 p。",
		`**$a * b * c$** is $$2^{10}$$ or \[ 1024 \]`:                  "a * b * c is 2¹⁰ or 1024",
		`It costs $5, so $n \times 2$ cost \$10.`:                      "It costs $5, so n × 2 cost $10.",
		"Then:\n$$\na^2\n- b\n=\nc\n$$\nDone.":                         "Then:\n\na² - b = c\n\nDone.",
		"1. Divide:\n   \\[\n   \\frac{a}{b}\n   + 1\n   \\]\n2. Stop": "1. Divide:\na/b + 1\n2. Stop",
		"> $$\n> \\pi r^2\n> $$":                                       "π r²",
		`$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$`:           "a = 1\nb = 2",
		"| n | cost |\n|-|-|\n| $10^3$ | $5 |":                         "n    cost\n---  ----\n10³  $5",
		"$$\n\\pi\n\n- a list":                                         "$$\n\\pi\n\n• a list",
		`\[ERROR\] and \[1\] and \[app.log:40\]`:                       "[ERROR] and [1] and [app.log:40]",
		"`$x^2$` and $5 for `$y`":                                      "$x^2$ and $5 for $y",
		"```latex\n$$\\frac{a}{b}$$\n```":                              `$$\frac{a}{b}$$`,
	} {
		if got := plainOf(source); got != want {
			t.Errorf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestDollarsAndBackslashesThatAreNoLaTeXStay(t *testing.T) {
	for _, source := range []string{
		"$5 and $10", "$5-$10, or $5/$10", "from 5$ to 10$", "US$5 or CA$7", "$1,200 ($100 a month)", "一个$5，另一个10$。", "$5, or in $", "$$ or $$$",
		"$HOME/$USER and $PATH:$HOME", "$a$b", "${a}_${b}", "$(date)-$(id)", "$x-${y}", "echo $$ and kill $$", "$? is 1, $# is 2", "$1,$2", "$i/$@",
		"$remote_addr - $remote_user [$time_local]", "DO $$ BEGIN x = 1; END $$", "Outer$1$2.run", "$2b$12$abc", "^a$ or ^b$",
		`s/\(a\)/b/`, `\(foo\)`, `\(\d+\)`, `\(.*\)`, `\\host\c$ and \\host\d$`, `$HOME\bin and $TEMP\log`, `$env:TEMP\log\$name`,
	} {
		if got := plainOf(source); got != source {
			t.Errorf("%q became %q", source, got)
		}
	}
}

func TestBrokenLaTeXCostsNoTextAroundIt(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"$", "$$", `\(`, `\)`, `\[`, `\]`, "\n", "\n\n", "\n> ", "\n- ", "\n\t", " ", "{", "}", "^", "_", "&", `\\`, `\`, "x", "2", "率",
		`\frac`, `\sqrt[`, `\text{`, `\begin{cases}`, `\end`, `\left`, `\pi`,
	})
	rapid.Check(t, func(t *rapid.T) {
		source := "Before.\n" + strings.Join(rapid.SliceOfN(pieces, 5, 40).Draw(t, "pieces"), "") + " after."
		if got := plainOf(source); !strings.HasPrefix(got, "Before.") || !strings.HasSuffix(got, "after.") {
			t.Fatalf("%q became %q", source, got)
		}
	})
}

func BenchmarkUnclosedFormulas(b *testing.B) {
	source := strings.Repeat("$$ a\n", 5000) + strings.Repeat("\\(\n", 5000) + strings.Repeat(`$\frac{`, 5000)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		markup.Markdown(source)
	}
}
