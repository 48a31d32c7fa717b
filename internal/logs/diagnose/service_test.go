package diagnose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/report"
)

const second, minute = time.Second, time.Minute

func TestTheFirstToFailLeadsItsLouderCallers(t *testing.T) {
	f := examine(t,
		busy("gateway.log").every(second, "09:33:00", "09:43:00", "ERROR upstream answered 502 for parcel %d"),
		busy("parcels.log").every(2*second, "09:32:20", "09:43:00", "ERROR cannot store parcel %d: dial tcp 10.1.0.4:5432: connection refused"),
		named("postgresql.log").every(5*minute, "09:00:00", "10:00:00", "INFO checkpoint starting").
			at("09:26:00", "WARN index is bloated").at("09:29:00", "WARN odd escape in a literal").
			every(9*second, "09:31:00", "09:31:18", "ERROR could not extend file %d: No space left on device").
			at("09:32:10", "FATAL could not write the journal").at("09:32:15", "INFO database system is shut down").
			at("09:43:05", "INFO database system is ready to accept connections"),
	)
	first := leads(t, f, "No space left")
	equal(t, []bool{first.Has(diagnose.FirstToFail), first.Has(diagnose.Named)}, []bool{true, true})
	equal(t, story(f), []string{
		"09:31:00 postgresql.log failed", "09:32:10 postgresql.log failed", "09:32:15 postgresql.log stopped",
		"09:32:20 parcels.log failed", "09:33:00 gateway.log failed",
		"09:43:00 parcels.log calmed", "09:43:00 gateway.log calmed", "09:43:05 postgresql.log restarted",
	})
	for _, text := range []string{digest(f), report.Summary(f).String(), page(t, f)} {
		inOrder(t, text, "a guess", "No space left", "could not write the journal")
	}
	lacks(t, report.Summary(f).String(), "bloated", "odd escape")
}

func TestAStrayDoesNotDateTheFailure(t *testing.T) {
	const text = "ERROR scale did not answer for parcel %d"
	f := examine(t, busy("app.log").at("09:10:00", text).every(second, "09:45:00", "09:50:00", text))
	first := leads(t, f, "scale did not answer")
	equal(t, []time.Time{first.Time, f.Onset.Time}, []time.Time{clock("09:45:00"), clock("09:45:00")})
	equal(t, []int{first.Count, first.Earlier}, []int{301, 1})
}

func TestTheGravestBurstComesFirstEverywhere(t *testing.T) {
	log := busy("app.log").every(second, "09:50:00", "09:53:59", "ERROR ledger is gone")
	for _, at := range []string{"09:05", "09:12", "09:19", "09:26", "09:33", "09:40"} {
		for range 12 {
			log.every(second, at+":00", at+":29", "WARN queue is long")
		}
	}
	f := examine(t, log)
	inOrder(t, digest(f), "Bursts and silences:\n- 09:50:00 to 09:54:00: 240 errors where 0 are usual", "360 warnings")
	inOrder(t, page(t, f), "Burst of 240 errors", "Burst of 360 warnings")
}

func TestWarningsThatFillHalfALogAreNotUsual(t *testing.T) {
	f := examine(t, busy("app.log").every(second, "09:25:00", "10:00:00", "WARN peer moved to another address").
		every(4*second, "09:26:00", "10:00:00", "ERROR cannot reach the scheduler"))
	equal(t, leads(t, f, "peer moved").Time, clock("09:25:00"))
	for _, b := range f.Bursts {
		equal(t, b.Usual, 0)
	}
}

func TestALogWithNoLevelsShowsWhoIsBehindItsFailures(t *testing.T) {
	log := verbatim("auth.log")
	add := func(at time.Time, text string) {
		log.entries = append(log.entries, entry{at, at.Format(time.Stamp) + " gate sshd[411]: " + text})
	}
	for i := range 400 {
		at := clock("09:00:00").Add(time.Duration(i) * 9 * second)
		add(at, fmt.Sprintf("Connection closed by 192.0.2.%d", i%200))
		if address := [...]string{"203.0.113.9", "203.0.113.9", "203.0.113.9", "198.51.100.4"}[i%4]; i >= 300 {
			add(at, fmt.Sprintf("Failed password for root from %s port %d ssh2", address, 40000+i))
		}
		if i%40 == 0 {
			add(at, "error: Received disconnect from 192.0.2.7")
		}
	}
	add(clock("09:50:00"), "Accepted password for mira from 192.0.2.80 port 50022 ssh2")
	f := examine(t, log)
	first := leads(t, f, "Failed password")
	equal(t, first.Values, []diagnose.Values{{After: "from", Distinct: 2, Top: []diagnose.Value{{"203.0.113.9", 75}, {"198.51.100.4", 25}}}})
	inOrder(t, digest(f), "year and zone guessed", "sshd", "203.0.113.9 ×75", "went well", "Accepted password for mira")
	inOrder(t, page(t, f), "year and zone guessed", "203.0.113.9 ×75")
}

func TestStatusesAndDurationsSayWhatTheyAreOf(t *testing.T) {
	f := examine(t,
		named("front.log").every(second, "09:00:00", "09:00:19", "INFO GET /a status=200 duration=40ms").at("09:00:30", "ERROR GET /a status=500 duration=40ms").
			every(second, "09:01:00", "09:01:09", "INFO built image in 19s"),
		named("back.log").at("09:00:30", "ERROR GET /a status=500"),
		named("builder.log").every(second, "09:00:00", "09:00:09", "INFO built image in 19s"),
		named("setup.log").at("09:00:00", "INFO added 4 packages in 480ms"),
	)
	text := digest(f)
	inOrder(t, text, "front.log: ", "500 ×1; Latency in ms: p50 40", "(21 requests)")
	inOrder(t, text, "builder.log: ", "Duration in ms of “built image in")
	lacks(t, text, "500 ×2", "p50 480")
}

func TestADeadlockIsAFindingAtAnyLevel(t *testing.T) {
	f := examine(t, busy("db.log").at("09:20:00", "INFO deadlock detected between two transactions"))
	equal(t, f.Verdict, diagnose.Unclear)
	inOrder(t, digest(f), "if anything failed (a guess):", "deadlock detected")
}

func TestAFileThatIsWholeHoursOffIsPointedOut(t *testing.T) {
	files := []*file{
		verbatim("store.log", "2025-06-03 11:29:57 INFO saved 40 keys", "2025-06-03 11:29:58 INFO received SIGTERM, shutting down"),
		named("web.log").every(second, "09:20:00", "09:29:58", "INFO sent page %d").every(second, "09:30:00", "09:31:00", "ERROR page %d failed"),
	}
	f := examine(t, files...)
	equal(t, f.Skews, []diagnose.Skew{{File: "store.log", Hours: 2}})
	inOrder(t, digest(f), "store.log names no zone, and seems to be 2 h ahead", "Verdict")
	inOrder(t, page(t, f), "store.log names no zone", "Found by the log engine")

	f = examineWith(t, logs.Options{Zones: map[string]*time.Location{"store.log": time.FixedZone("", 2*60*60)}}, files...)
	equal(t, f.Skews, nil)
	leads(t, f, "received SIGTERM")

	f = examineWith(t, logs.Options{Zone: time.FixedZone("", 7*60*60)}, files...)
	equal(t, f.Skews, []diagnose.Skew{{File: "store.log", Hours: -5}})
}

func TestARestartWithANewVersionIsAChange(t *testing.T) {
	f := examine(t, busy("app.log").at("09:00:00", "INFO started version=3.1.0").at("09:39:50", "INFO started version=3.2.0").
		every(second, "09:40:00", "10:00:00", "ERROR no tariff for parcel %d"))
	inOrder(t, report.Summary(f).String(), "09:39:50 restarts (a change)", "version=3.2.0", "09:40:00 fails")
	lacks(t, report.Summary(f).String(), "version=3.1.0")
}

func TestAQuietLineJustBeforeIsSuspected(t *testing.T) {
	f := examine(t, busy("app.log").at("09:39:50", "INFO tariff table now has 0 rows").every(second, "09:40:00", "09:45:00", "ERROR no tariff for parcel %d"))
	inOrder(t, report.Summary(f).String(), "no tariff", "tariff table now has 0 rows")
	equal(t, f.Suspects[1].Has(diagnose.NewBefore), true)
}

func TestExceptionsUnderOneMessageAreFailuresApart(t *testing.T) {
	log, want := busy("app.log"), map[string]time.Time{}
	for at, cause := range map[string]string{"09:10": "KeyError: 'zip'", "09:30": "ZeroDivisionError: division by zero", "09:50": "OSError: label printer gone"} {
		log.every(2*second, at+":00", at+":58", "ERROR request failed\nTraceback (most recent call last):\n  File \"app.py\", line 9, in ship\n    step()\n"+cause)
		want[cause] = clock(at + ":00")
	}
	got := map[string]time.Time{}
	for _, s := range examine(t, log).Suspects {
		got[s.Message] = s.Time
	}
	equal(t, got, want)
}

func TestALongRecordIsQuotedByItsMessage(t *testing.T) {
	record := fmt.Sprintf(`{"labels":%q,"time":"2025-06-03T09:00:00Z","level":"error","msg":"ledger refused the write"}`, strings.Repeat("zone-a ", 400))
	f := examine(t, verbatim("app.jsonl", record))
	inOrder(t, digest(f), "[app.jsonl:1]", "ledger refused the write")
	lacks(t, digest(f), "zone-a")
	inOrder(t, page(t, f), "a guess", "ledger refused the write")
	equal(t, logs.Gist([]byte(record), 600), "… ledger refused the write")
}

func TestAHealthyServiceWithItsEverydayErrorsIsNoFailure(t *testing.T) {
	f := examine(t, busy("app.log").every(second, "09:00:01", "09:00:08", "ERROR cannot reach the registry, retrying").
		every(4*minute, "09:02:00", "09:58:00", "ERROR address of parcel %d is invalid").
		every(30*second, "09:00:00", "10:00:00", "WARN parcel %d is heavy").at("09:31:07", "ERROR client went away"))
	equal(t, f.Verdict, diagnose.NoFailure)
	equal(t, f.Suspects, nil)
	inOrder(t, digest(f), "No failure found", "Errors:", "client went away")
}

func TestAServiceThatCrashedLeadsThoseThatNameIt(t *testing.T) {
	f := examine(t,
		busy("gateway.log").every(second, "09:40:02", "10:00:00", "ERROR no server available for http://pricing:8080"),
		named("pricing.log").every(2*second, "09:00:00", "09:39:58", "INFO priced parcel %d").at("09:40:00", "FATAL licence file is unreadable"),
	)
	equal(t, leads(t, f, "licence file").Has(diagnose.EndsLog), true)
}

func TestAServiceThatFellSilentIsSuspected(t *testing.T) {
	f := examine(t,
		busy("gateway.log").every(second, "09:40:02", "10:00:00", "ERROR no server available for http://pricing:8080"),
		named("pricing.log").every(2*second, "09:00:00", "09:39:58", "INFO priced parcel %d"),
	)
	inOrder(t, strings.Join(story(f), "\n"), "09:39:58 pricing.log went_silent", "09:40:02 gateway.log failed")
	inOrder(t, report.Summary(f).String(), "[pricing.log:1200]")
}

func TestWhatWasNotReadIsNotCalledHealthy(t *testing.T) {
	f := examine(t, busy("app.log"), verbatim("core", strings.Repeat("\x01a\x02b", 200)))
	equal(t, f.Verdict, diagnose.Unclear)
}

func TestPatternsAreRankedByTheTimeThatTheyTook(t *testing.T) {
	f := examine(t, named("db.log").every(second, "09:00:00", "09:00:59", "INFO looked up a parcel duration=50ms").
		every(second, "09:00:10", "09:00:11", "INFO summed the ledger duration=4s"))
	inOrder(t, report.Summary(f).String(), "Most time spent", "8 s in 2 events: summed the ledger", "3 s in 60 events: looked up")
}

func TestAnErrorThatGrowsButStaysSeldomIsEveryday(t *testing.T) {
	const text = "ERROR parcel %d was sent twice"
	f := examine(t, busy("app.log").every(8*minute, "09:02:00", "09:30:00", text).every(25*second, "09:35:00", "10:00:00", text))
	equal(t, f.Verdict, diagnose.NoFailure)
}

func TestALineThatWasAlsoWrittenToStandardErrorIsOneSuspect(t *testing.T) {
	const why = "host not found in upstream \"scale\" in /etc/nginx/nginx.conf:41"
	f := examine(t, busy("app.log"), verbatim("proxy.log", "2025/03/01 10:20:00 [emerg] 1#1: "+why, "nginx: [emerg] "+why))
	copies := slices.DeleteFunc(f.Suspects, func(s diagnose.Suspect) bool { return !strings.Contains(s.Message, why) })
	equal(t, len(copies), 1)
}
