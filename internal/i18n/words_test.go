package i18n

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/internal/logs"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/unpack"
)

func expect(t *testing.T, got Text, en, zh string) {
	t.Helper()
	if got != New(en, zh) {
		t.Errorf("got %q and %q, want %q and %q", got.en, got.zh, en, zh)
	}
}

func TestADurationTakesTheUnitsThatTell(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0 ms", 250 * time.Microsecond: "0.25 ms", 999_600 * time.Microsecond: "1 s", 1234 * time.Millisecond: "1.23 s",
		time.Minute: "1 min", 90 * time.Second: "1 min 30 s", 3661 * time.Second: "1 h 1 min", 60 * time.Hour: "2.5 days",
	} {
		if got := Duration(d).String(); got != want {
			t.Errorf("%s is %q, want %q", d, got, want)
		}
	}
	expect(t, Duration(90*time.Second), "1 min 30 s", "1 分 30 秒")
}

func TestSomeIsNeverRoundedToNone(t *testing.T) {
	if got := strings.Join([]string{Rate(0), Rate(0.004), Rate(1234.56), Share(1, 1e6), Share(1, 3)}, " "); got != "0 <0.1 1,234.6 <0.1% 33.3%" {
		t.Error(got)
	}
}

func TestTheReasonForAGapIsTranslatedFromItsCode(t *testing.T) {
	err := Explain(&unpack.SourceError{Name: "a.gz", Err: note.Note{Code: note.Damaged, Count: 1200, Detail: "unexpected EOF"}})
	if !errors.Is(err, note.ErrDamaged) || err.Error() != "read a.gz: damaged, read only to line 1,200: unexpected EOF" {
		t.Errorf("got %v", err)
	}
	expect(t, Shortfalls([]agent.Shortfall{{Kind: agent.ShortfallBlocked, Reading: Blocked("a.gz", 1200, err)}}),
		"a.gz was read only in part (1,200 lines): damaged, read only to line 1,200: unexpected EOF.",
		"a.gz 只读取了一部分（1,200 行）：文件已损坏，只读到第 1,200 行：unexpected EOF。")
}

func TestAGapWithNoCodeKeepsItsWords(t *testing.T) {
	expect(t, Shortfalls([]agent.Shortfall{{Kind: agent.ShortfallBlocked, Reading: agent.Reading{File: "a", Gap: "100% gone"}}}),
		"a was not read: 100% gone.", "a 没有读取：100% gone。")
}

func TestAFailureIsToldFromItsCodeAndDetail(t *testing.T) {
	expect(t, Failure(agent.FailWith(agent.CodeRunTimeout, "it ran past %s.", "10m")), "it ran past 10m", "超过了时间上限（10m）")
	expect(t, Failure(agent.Failf("novel", "it broke")), "it broke", "出错了（it broke）")
}

func TestNamesOfOursAreTranslatedAndOthersAreKept(t *testing.T) {
	expect(t, Levels(logs.Levels{Error: 2, Info: 1200}), "2 error, 1,200 info", "2 条错误，1,200 条信息")
	expect(t, List(Source("gate"), Source(logs.OtherServices)), "gate, (other sources)", "gate，（其他来源）")
	expect(t, Format("logfmt in container output"), "logfmt in container output", "容器输出（内含 logfmt）")
}

func TestEveryFormatThatIsNamedInWordsIsTranslated(t *testing.T) {
	products := []string{"AWS Lambda", "GitHub Actions", "JSON Lines", "Elasticsearch JSON", "PostgreSQL csvlog"}
	for _, f := range format.All() {
		isPhrase := strings.Contains(f.Name, " ") && !slices.Contains(products, f.Name)
		if isPhrase && Format(f.Name).zh == f.Name {
			t.Errorf("%q has no Chinese", f.Name)
		}
	}
}

func TestEveryCodeOfAFailedRunOrUploadHasChinese(t *testing.T) {
	source, err := os.ReadFile("../../agent/failure.go")
	if err != nil {
		t.Fatal(err)
	}
	ofRuns := regexp.MustCompile(`(?s)a run fails.*?\n\)`).Find(source)
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(ofRuns, -1)
	obstacles := regexp.MustCompile(`\tObstacle\w+ += "(\w+)"`).FindAllSubmatch(source, -1)
	if len(codes) == 0 || len(obstacles) == 0 {
		t.Fatal("the codes were not found")
	}
	for _, code := range codes {
		if chineseCauses[agent.Code(code[1])] == "" {
			t.Errorf("%s has no Chinese", code[1])
		}
	}
	for _, code := range obstacles {
		if chineseObstacle(agent.Obstacle{Code: string(code[1])}) == "" {
			t.Errorf("%s has no Chinese", code[1])
		}
	}
}

func TestTheEnginesMarksInAQuoteAreTranslated(t *testing.T) {
	expect(t, Quoted(quote.Cut(strings.Repeat("a", 1203), 3)), "aaa… [1,200 bytes cut]", "aaa…［已截去 1,200 字节］")
	expect(t, Lines(Quoted(quote.LeftOut(1)), Quoted(quote.LeftOut(2000))), quote.LeftOut(1)+"\n"+quote.LeftOut(2000), "… 省略 1 行\n… 省略 2,000 行")
	if got := Chinese.Clip(12, pattern.Other); !strings.HasPrefix(got, "（其他消息") {
		t.Error(got)
	}
}

func TestATextThatIsCutTwiceCountsAllThatIsGone(t *testing.T) {
	whole := strings.Repeat("长a", 900)
	for _, limit := range []int{0, 7, 100, 101, 500} {
		if got, want := English.Clip(limit, quote.Cut(whole, 100)), quote.Cut(whole, min(limit, 100)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
