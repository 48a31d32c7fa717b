package markup_test

import (
	"flag"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"nightjar/bot/internal/markup"
	"nightjar/internal/testkit/telegramtest"
)

// TestMain seeds the property tests; -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func htmlOf(parts []markup.Part) (all []string) {
	for _, p := range parts {
		all = append(all, p.HTML)
	}
	return all
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"# Cause\n\nThe **pool** was *full*, ~~not~~ `a<b`.": "<b>Cause</b>\n\nThe <b>pool</b> was <i>full</i>, <s>not</s> <code>a&lt;b</code>.",
		"## A **bold** head":                      "<b>A bold head</b>",
		"one\ntwo\r\n\r\n---":                     "one\ntwo\n\n———",
		"- a\n  - b\n- c":                         "• a\n    • b\n• c",
		"404. missing\n500. broken":               "404. missing\n500. broken",
		"> a\n>> b":                               "<blockquote>a\n\nb</blockquote>",
		"```sh\n  a && b \\* <c>\n\n\t**d**\n```": "<pre><code class=\"language-sh\">  a &amp;&amp; b \\* &lt;c&gt;\n\n\t**d**</code></pre>",
		"```rm -rf \"x\"\nnever closed":           "<pre>rm -rf \"x\"\nnever closed</pre>",
		"[docs](https://example.com/a_(b)?c&d)":   `<a href="https://example.com/a_(b)?c&amp;d">docs</a>`,
		"![graph](http://example.com/g.png)":      `<a href="http://example.com/g.png">graph</a>`,
		`snake\_case \*star\*`:                    "snake_case *star*",
		"<div>\n<b>raw</b> &amp; &copy;\n</div>":  "&lt;div&gt;\n&lt;b&gt;raw&lt;/b&gt; &amp;amp; &amp;copy;\n&lt;/div&gt;",
		"user <*> paid <*>":                       "user &lt;*&gt; paid &lt;*&gt;",

		"| Level | n |\n|---|--:|\n| **error** | 1204 |\n| warn | 7 |":           "<pre>Level  n\n-----  ----\nerror  1204\nwarn   7</pre>",
		"| Run | Risk | Who |\n|-|-|-|\n| `ls -l` | | ops |\n| rm | high | 网关 |": "<b>Run: <code>ls -l</code></b>\nRisk: –\nWho: ops\n\n<b>Run: rm</b>\nRisk: high\nWho: 网关",
		"**/stop** ends it": "<b>/stop</b> ends it",
		"| Host | Finding |\n|-|-|\n| db | ran out of `conns` at ten past two |\n| 网关 | fine |": "<b>Host</b> · Finding\n<b>db</b> · ran out of <code>conns</code> at ten past two\n<b>网关</b> · fine",
	} {
		if diff := cmp.Diff([]string{want}, htmlOf(markup.Markdown(source))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", source, diff)
		}
	}
}

func TestTextThatOnlyLooksLikeMarkupArrivesAsWritten(t *testing.T) {
	for _, source := range []string{
		"__init__ and _private_ and MAX_POOL_SIZE",
		"see [app.log:40] and [app.log:40-44](the retry)",
		"[app.log:40]: timeout",
		"[x](javascript:alert(1)) [y](tg://user?id=1) [z](http://localhost:8080/r)",
		"2*3*4 took ~5ms, then 8~9ms in ~/logs",
		"ls /var/*/logs/* or src/**/a/**/b",
		"COUNT(*) or SUM(*) of *.log and b*.txt",
		`\\host\share matches \d+\.log`,
		"| a | b |\n|---|---|\n| x | y | a cell too many |",
	} {
		if diff := cmp.Diff([]markup.Part{{HTML: source, Plain: source}}, markup.Markdown(source)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", source, diff)
		}
	}
}

func TestEndlessNestingStaysAsWritten(t *testing.T) {
	parts := markup.Markdown(strings.Repeat(">", 100) + "deep")
	if want := strings.Repeat(">", 84) + "deep"; len(parts) != 1 || parts[0].Plain != want {
		t.Errorf("got %q, want %q", parts, want)
	}
}

func TestBlankInputGivesNoParts(t *testing.T) {
	for _, source := range []string{"", " \n\t\n", strings.Repeat(" ", 9000)} {
		if parts := append(markup.Markdown(source), markup.Text(source)...); parts != nil {
			t.Errorf("%.10q gave %q", source, parts)
		}
	}
}

func TestSplitting(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	const pre, end = `<pre><code class="language-go">`, "</code></pre>"
	for name, c := range map[string]struct {
		source string
		want   []string
	}{
		"a full message is whole": {x(4096), []string{x(4096)}},
		"emoji count twice":       {strings.Repeat("😀", 2049), []string{strings.Repeat("😀", 2048), "😀"}},
		"between paragraphs":      {x(3000) + "\n\na\n" + x(2000), []string{x(3000), "a\n" + x(2000)}},
		"a line that fits":        {"a\n" + x(4096) + "\nb", []string{"a", x(4096), "b"}},
		"a line that cannot fit":  {"a\n" + x(5000), []string{"a\n" + x(4094), x(906)}},
		"between sentences":       {x(3000) + ". a " + x(2000), []string{x(3000) + ".", "a " + x(2000)}},
		"code is reopened":        {"```go\n" + x(3000) + "\n\t" + x(3000), []string{pre + x(3000) + end, pre + "\t" + x(3000) + end}},
		"code that fits is whole": {x(3000) + "\n```go\na\n\n" + x(2000), []string{x(3000), pre + "a\n\n" + x(2000) + end}},
		"a hundred entities":      {strings.Repeat("`a`\n", 101), []string{strings.Repeat("\n<code>a</code>", 100)[1:], "<code>a</code>"}},
	} {
		if diff := cmp.Diff(c.want, htmlOf(markup.Markdown(c.source))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// hostile draws text made of markup and noise, often repeated until it needs several parts.
var hostile = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringN(0, 6, -1), rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", " ", "    ", "\t", "\r", "*", "**", "_", "~~", "`", "\n```", "\n```go\n", "# ", "> ", "\n- ", "\n7. ",
		"|", "\n|-|-|\n", "\n| a | b |", "\n---\n", "\\", "<", "<b>", "</pre>", "&", "&lt;", "&#", "[", "]", "](", ")", "!",
		"[a](https://example.com/" + strings.Repeat(`&"`, 200) + ")", "[b](http://b.example)", "word", "词。", "😀", "\xff", "\x00",
	}))
	var text strings.Builder
	for _, pieces := range rapid.SliceOfN(rapid.SliceOfN(piece, 1, 12), 1, 6).Draw(t, "pieces") {
		text.WriteString(strings.Repeat(strings.Join(pieces, ""), rapid.SampledFrom([]int{1, 1, 1, 2, 150, 700}).Draw(t, "times")))
	}
	return text.String()
})

// accepted returns the parts as Telegram would read them.
func accepted(t *rapid.T, parts []markup.Part) (messages []telegramtest.Message) {
	for _, part := range parts {
		m, err := telegramtest.Parse(part.HTML, "HTML")
		if err != nil {
			t.Fatalf("%v: %q", err, part.HTML)
		}
		if length := len(utf16.Encode([]rune(part.Plain))); m.Entities > 100 || length > 4096 {
			t.Fatalf("%d entities and %d units: %q", m.Entities, length, part.HTML)
		}
		if plain, err := telegramtest.Parse(part.Plain, ""); err != nil || plain.Text != m.Text {
			t.Fatalf("plain is %q (%v), but the HTML reads %q", plain.Text, err, m.Text)
		}
		messages = append(messages, m)
	}
	return messages
}

func TestAnyMarkdownGivesValidPartsThatLoseNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := hostile.Draw(t, "source")
		// Counted rather than compared, as a table's records reorder and repeat its header.
		missing := map[rune]int{}
		for _, r := range source {
			missing[r]++
		}
		for _, m := range accepted(t, markup.Markdown(source)) {
			kept := m.Text + strings.Join(m.Links, "")
			for _, code := range strings.Split(m.Raw, `<code class="language-`)[1:] {
				kept += code[:strings.IndexByte(code, '"')]
			}
			for _, r := range kept {
				missing[r]--
			}
		}
		for r, n := range missing {
			if n > 0 && !unicode.IsSpace(r) && !strings.ContainsRune("*_~`#>-+=|:\\[]()!\uFFFD", r) {
				t.Fatalf("lost %d of %q", n, r)
			}
		}
	})
}

func TestAnyTextGivesValidPartsThatLoseNothing(t *testing.T) {
	dense := func(s string) string { return strings.Join(strings.Fields(s), "") }
	rapid.Check(t, func(t *rapid.T) {
		source := hostile.Draw(t, "source")
		var got strings.Builder
		for _, m := range accepted(t, markup.Text(source)) {
			got.WriteString(m.Text)
		}
		if want := dense(strings.ToValidUTF8(source, "\uFFFD")); dense(got.String()) != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestEveryLineOfCodeThatFitsArrivesWholeAndUnaltered(t *testing.T) {
	piece := rapid.SampledFrom([]string{" ", "\t", "a", "词", "😀", "*", "_", "`", "\\", "<b>", "&amp;", "|", "# ", "[a](http://a.example)"})
	line := rapid.Custom(func(t *rapid.T) string {
		text := strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces"), "")
		return strings.Repeat(text, rapid.SampledFrom([]int{1, 1, 20, 45}).Draw(t, "times")) + ";"
	})
	rapid.Check(t, func(t *rapid.T) {
		code := slices.Repeat(rapid.SliceOfN(line, 1, 10).Draw(t, "lines"), rapid.SampledFrom([]int{1, 30}).Draw(t, "copies"))
		around := rapid.SampledFrom([][2]string{{"", ""}, {"> ", "> "}, {"- x\n\n  ", "  "}, {"1. x\n   ", "   "}}).Draw(t, "around")
		source := around[0] + "```sh\n" + around[1] + strings.Join(code, "\n"+around[1]) + "\n" + around[1] + "```"
		var got []string
		for _, m := range accepted(t, markup.Markdown(source)) {
			if _, block, found := strings.Cut(m.Raw, `<pre><code class="language-sh">`); found {
				block, _, _ = strings.Cut(block, "</code></pre>")
				got = append(got, strings.Split(html.UnescapeString(block), "\n")...)
			}
		}
		if diff := cmp.Diff(code, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestPreview(t *testing.T) {
	const pre, end = `<pre><code class="language-sh">`, "</code></pre>"
	line := strings.Repeat("x", 999) + "\n"
	for source, want := range map[string]string{
		" \n":                        "",
		"```s":                       "",
		"The **":                     "The",
		"The **pool ":                "The <b>pool</b>",
		"The **pool*":                "The <b>pool</b>",
		"The **pool** and `":         "The <b>pool</b> and",
		"Set **`a<b**":               "Set <b><code>a&lt;b**</code></b>",
		"See [the docs](https://exa": "See the docs",
		"```sh\necho `a **b":         pre + "echo `a **b" + end,
		"```sh\nls\n``":              pre + "ls" + end,
		"```sh\n" + strings.Repeat(line, 9) + "ls": "…\n" + pre + strings.Repeat(line, 3) + "ls" + end,
		strings.Repeat("词", 5000):                  "…\n" + strings.Repeat("词", 1266),
	} {
		if got := markup.Preview(source).HTML; got != want {
			t.Errorf("%.40q:\n got %.80q\nwant %.80q", source, got, want)
		}
	}
}

func TestAnyBeginningGivesAValidPreviewThatShowsItsEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := hostile.Draw(t, "source")
		source = source[:rapid.IntRange(0, len(source)).Draw(t, "written")]
		if part := markup.Preview(source); part != (markup.Part{}) {
			accepted(t, []markup.Part{part})
		}
		if m := accepted(t, []markup.Part{markup.Preview(source + "\n\nthe end")})[0]; !strings.HasSuffix(m.Text, "end") {
			t.Fatalf("the end is missing from %q", m.Text)
		}
	})
}

func ExampleMarkdown() {
	fmt.Println(markup.Markdown("**Cause:** pool_size < 5 [app.log:40]")[0].HTML)
	// Output: <b>Cause:</b> pool_size &lt; 5 [app.log:40]
}

func TestBoldNeedsNoSpacesInChinese(t *testing.T) {
	if got := markup.Markdown("**原因：**连接池太小，见**“配置”**一节")[0].HTML; got != "<b>原因：</b>连接池太小，见<b>“配置”</b>一节" {
		t.Error(got)
	}
}
