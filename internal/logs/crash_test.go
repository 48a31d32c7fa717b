package logs_test

import (
	"testing"

	"nightjar/internal/logs"
)

var crashes = []struct {
	name, text             string
	level                  logs.Level
	language, cause, frame string
}{
	{"Rust", `
thread 'main' (311) panicked at src/main.rs:9:5:
Error: sizes differ
  left: 2
 right: 3
stack backtrace:
   0: core::panicking::panic_fmt
             at /rustc/5980/library/core/src/panicking.rs:80:14
note: Some details are omitted, run with ` + "`RUST_BACKTRACE=full`" + ` for a verbose backtrace.
`, logs.Fatal, "rust", "panicked: Error: sizes differ", "src/main.rs:9:5"},
	{"older Rust", "thread 'main' panicked at 'queue is full', src/main.rs:9:5\nnote: run with `RUST_BACKTRACE=1` environment variable\n",
		logs.Fatal, "rust", "panicked: queue is full", "src/main.rs:9:5"},
	{"Ruby", `/app/job.rb:5:in 'Object#run': no total (ArgumentError)
	from /app/job.rb:10:in '<main>'
/app/cart.rb:1:in 'Integer#/': divided by 0 (ZeroDivisionError)
	from /app/job.rb:3:in 'Object#run'
`, logs.Error, "ruby", "divided by 0 (ZeroDivisionError)", "/app/cart.rb:1:in 'Integer#/'"},
	{"Ruby, showing its source", "job.rb:1:in `<main>': undefined method `frist' (NoMethodError)\n\nlist.frist\n    ^^^^^^\nDid you mean?  first\n",
		logs.Error, "ruby", "undefined method `frist' (NoMethodError)", "job.rb:1:in `<main>'"},
	{"PHP", `PHP Fatal error:  Uncaught DivisionByZeroError: Division by zero in /app/a.php:2
Stack trace:
#0 /app/a.php(2): intdiv()
#1 {main}

Next App\Full: cart is full in /app/a.php:4
Stack trace:
#0 [internal function]: App\{closure}()
#1 {main}
  thrown in /app/a.php on line 4
`, logs.Fatal, "php", "DivisionByZeroError: Division by zero", "/app/a.php:2"},
	{"Laravel", `[2025-03-01 10:00:01] production.ERROR: no cart {"exception":"[object] (QueryException(code: 2002): no cart at /app/Db.php:760)
[stacktrace]
#0 /app/Db.php(720): run()
#1 {main}

[previous exception] [object] (PDOException(code: 2002): refused at /app/Connector.php:70)
[stacktrace]
#0 /app/Connector.php(70): PDO->__construct()
#1 {main}
"}
`, logs.Error, "php", "PDOException(code: 2002): refused", "/app/Connector.php:70"},
}

func TestACrashAfterAnInfoLineIsAnEventOfItsOwn(t *testing.T) {
	for _, want := range crashes {
		for name, wrap := range wrappers {
			t.Run(want.name+" "+name, func(t *testing.T) {
				log := analyze(t, wrapped("2025-03-01 10:00:00 INFO before\n"+want.text+"2025-03-01 10:00:02 INFO after\n", wrap))
				events, traces := eventsOf(t, log), log.Findings.Traces
				if len(events) != 3 || len(traces) != 1 {
					t.Fatalf("want three events and a trace: %q", outline(t, log))
				}
				equal(t, events[1].Level, want.level)
				equal(t, []string{traces[0].Language, traces[0].Cause, traces[0].Frame}, []string{want.language, want.cause, want.frame})
			})
		}
	}
}

func TestEachCrashOfALoopIsCounted(t *testing.T) {
	for _, crash := range crashes {
		equal(t, analyze(t, crash.text+crash.text).Findings.Traces[0].Count, 2)
	}
}

func TestATraceInOneRecordKeepsItsCause(t *testing.T) {
	for _, content := range []string{
		"Mar  1 10:00:06 web shop[4]: ERROR failed#012java.io.IOException: closed#012#011at shop.Db.save(Db.java:7)",
		joined(`{"type": "server", "timestamp": "2025-03-01T10:00:05,100Z", "level": "ERROR", "message": "failed" , `,
			`"stacktrace": ["shop.SaveException: no",`, `"at shop.Web.post(Web.java:4) ~[a.jar:1]",`,
			`"Caused by: java.io.IOException: closed",`, `"at shop.Db.save(Db.java:7) ~[a.jar:1]"] }`),
	} {
		a := analyze(t, content).Findings
		equal(t, a.Events, 1)
		equal(t, a.Traces[0].Cause, "java.io.IOException: closed")
	}
}
