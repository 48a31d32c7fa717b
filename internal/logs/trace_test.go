package logs_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
)

const javaTrace = `java.lang.IllegalStateException: not stored
	at shop.Orders.save(Orders.java:41)
	at shop.Web.post(Web.java:9)
	... 4 more
Caused by: java.net.ConnectException: refused
	at shop.Db.open(Db.java:7)
	... 6 more
`

const pythonTrace = `Traceback (most recent call last):
  File "job.py", line 9, in run
    load()
  File "job.py", line 3, in load
    cache["a"]
KeyError: 'a'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "job.py", line 11, in run
    raise Stop("gave up")
job.Stop: gave up
`

const goTrace = `panic: runtime error: index out of range [3] with length 2

goroutine 1 [running]:
main.pick(...)
	/src/main.go:12 +0x1d
main.main()
	/src/main.go:5 +0x25
exit status 2
`

const nodeTrace = `Error: query failed
    at run (/app/db.js:10:11)
    at async main (/app/index.js:3:3) {
  [cause]: TypeError: socket is undefined
      at connect (/app/net.js:4:9)
}
`

const dotnetTrace = `System.InvalidOperationException: Save failed
 ---> System.IO.IOException: Disk full
   at Shop.Disk.Write(Byte[] data) in /src/Disk.cs:line 8
   --- End of inner exception stack trace ---
   at Shop.Orders.Save() in /src/Orders.cs:line 21
`

var traces = []struct{ text, language, cause, frame string }{
	{javaTrace, "java", "java.net.ConnectException: refused", "shop.Db.open(Db.java:7)"},
	{pythonTrace, "python", "KeyError: 'a'", `File "job.py", line 3, in load`},
	{goTrace, "go", "panic: runtime error: index out of range [3] with length 2", "/src/main.go:12"},
	{nodeTrace, "node", "TypeError: socket is undefined", "connect (/app/net.js:4:9)"},
	{dotnetTrace, "dotnet", "System.IO.IOException: Disk full", "Shop.Disk.Write(Byte[] data) in /src/Disk.cs:line 8"},
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// wrappers put a line as a container's runtime does.
var wrappers = map[string]func(line string) string{
	"bare": func(line string) string { return line },
	"docker": func(line string) string {
		return `{"log":` + jsonString(line+"\n") + `,"stream":"stderr","time":"2025-03-01T10:00:00.123456789Z"}`
	},
	"CRI":     func(line string) string { return "2025-03-01T10:00:00.123456789Z stderr F " + line },
	"compose": func(line string) string { return "web-1  | " + line },
	"kubectl": func(line string) string { return "[pod/web-5d9/app] 2025-03-01T10:00:00.123456789Z " + line },
}

func wrapped(content string, wrap func(string) string) (out string) {
	for line := range strings.Lines(content) {
		out += wrap(strings.TrimSuffix(line, "\n")) + "\n"
	}
	return out
}

func TestTheRootCauseIsPickedOut(t *testing.T) {
	for _, want := range traces {
		contents := map[string]string{"field": fmt.Sprintf(
			`{"level":"info","msg":"a"}`+"\n"+`{"level":"error","msg":"b","stack":%s}`+"\n"+`{"level":"info","msg":"c"}`, jsonString(want.text))}
		for name, wrap := range wrappers {
			contents[name] = wrapped("2025-03-01 10:00:00 WARN before\n"+want.text+"2025-03-01 10:00:01 INFO after\n", wrap)
		}
		for name, content := range contents {
			t.Run(want.language+" "+name, func(t *testing.T) {
				a := analyze(t, content).Findings
				events := 2
				if name == "field" || want.language == "go" { // Nothing announces a panic.
					events = 3
				}
				if a.Events != events || len(a.Traces) != 1 {
					t.Fatalf("want one trace:\n%s", digest(a, 3000))
				}
				got, lines := a.Traces[0], strings.Split(content, "\n")
				equal(t, []string{got.Language, got.Cause, got.Frame}, []string{want.language, want.cause, want.frame})
				mentions(t, lines[got.CauseLine-1], want.cause)
				mentions(t, lines[got.FrameLine-1], want.frame[len(want.frame)-7:])
			})
		}
	}
}

func TestAnUncaughtErrorIsNotPartOfTheLineBefore(t *testing.T) {
	for _, text := range []string{`Exception in thread "main" ` + javaTrace, pythonTrace, nodeTrace, "Unhandled exception. " + dotnetTrace} {
		equal(t, analyze(t, "2025-03-01 10:00:00 INFO before\n"+text).Findings.Levels, logs.Levels{Info: 1, Error: 1})
	}
}

func TestATracebackWithoutItsHeadKeepsItsCause(t *testing.T) {
	_, rest, _ := strings.Cut(pythonTrace, "\n")
	a := analyze(t, rest).Findings
	equal(t, a.Events, 1)
	equal(t, a.Traces[0].Cause, "KeyError: 'a'")
}

func TestALongTraceKeepsItsMatchAndItsCause(t *testing.T) {
	frames := strings.Repeat("\tat shop.Deep.call(Deep.java:1)\n", 3000)
	log := analyze(t, "java.lang.Error: outer\n"+frames+"\tat shop.Odd.one(Odd.java:2)\n"+frames+"Caused by: java.io.IOException: inner\n"+frames)
	match := search(t, log, logs.Filter{Text: "Odd.java"}, query.Page{Limit: 1}).Matches[0]
	equal(t, match.Lines, 9003)
	mentions(t, fmt.Sprint(match.Text), "{3002 1 \tat shop.Odd.one", "{6003 1 ", "IOException: inner", "lines left out")
}

func TestATraceStaysWholeWhenAnotherContainerInterruptsIt(t *testing.T) {
	log := analyze(t, joined(
		"api-1 | ERROR failed", "db-1  | INFO saved", "api-1 | Traceback (most recent call last):", "job-1 | ERROR lost",
		`api-1 |   File "a.py", line 1, in f`, "job-1 | java.io.IOException: closed", "api-1 | KeyError: 'id'", "job-1 | \tat a.B.c(B.java:1)", "db-1  | INFO saved",
	))
	equal(t, outline(t, log), []string{"1+7 - error failed", "2+1 - info saved", "4+5 - error lost", "9+1 - info saved"})
	traces := log.Findings.Traces
	equal(t, []string{traces[0].Cause, traces[1].Cause}, []string{"KeyError: 'id'", "java.io.IOException: closed"})
	found := search(t, log, logs.Filter{Text: "IOException"}, query.Page{Limit: 1})
	equal(t, found.Total, 1)
	equal(t, found.Matches[0].Text[2], logs.Line{6, 1, "job-1 | java.io.IOException: closed"})
}

func TestInterleavingChangesNoContainersEvents(t *testing.T) {
	own := strings.Split(strings.Repeat("INFO up\nERROR failed\n"+strings.TrimSpace(javaTrace)+"\n", 3), "\n")
	want := analyze(t, "a-1 | "+strings.Join(own, "\na-1 | ")).Findings
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var lines []string
		for next := [2]int{}; next[0]+next[1] < 2*len(own); {
			if i := random.IntN(2); next[i] < len(own) {
				lines, next[i] = append(lines, fmt.Sprintf("a-%d | %s", i, own[next[i]])), next[i]+1
			}
		}
		log := analyze(t, joined(lines...))
		checkAccounts(t, joined(lines...))
		equal(t, []int{log.Findings.Events, log.Findings.Traces[0].Count}, []int{2 * want.Events, 2 * want.Traces[0].Count})
	}
}

func TestTheCauseOfAnExceptionGroupIsItsFirstMember(t *testing.T) {
	a := analyze(t, joined(
		"INFO:     started", "  + Exception Group Traceback (most recent call last):", `  |   File "a.py", line 1, in run`, "  |     await tasks",
		"  | ExceptionGroup: unhandled errors (1 sub-exception)", "  +-+---------------- 1 ----------------",
		"    | Traceback (most recent call last):", `    |   File "b.py", line 2, in get`, "    | KeyError: 'id'", "    +------------------------------------",
	)).Findings
	equal(t, a.Levels, logs.Levels{Info: 1, Error: 1})
	equal(t, []string{a.Traces[0].Cause, a.Traces[0].Frame}, []string{"KeyError: 'id'", `File "b.py", line 2, in get`})
}
