package diagnose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/logs/diagnose"
)

func chatter(n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("Fetching module %c%c", 'a'+i%26, 'a'+i/26%26))
	}
	return lines
}

var passingTests = []string{
	"=== RUN   TestRefund",
	"    refund_test.go:31: error: card declined, as it should be",
	"--- PASS: TestRefund (0.00s)",
}

func TestOnlyTheFailedTestIsSuspected(t *testing.T) {
	f := examine(t, verbatim("test.log", slices.Concat(passingTests, []string{
		"=== RUN   TestWeigh",
		"=== RUN   TestWeigh/light",
		"=== RUN   TestWeigh/heavy",
		"    weigh_test.go:12: Weigh(9) = 8, want 9",
		"--- FAIL: TestWeigh (0.00s)",
		"    --- PASS: TestWeigh/light (0.00s)",
		"    --- FAIL: TestWeigh/heavy (0.00s)",
		"FAIL",
	})...))
	equal(t, leads(t, f, "want 9").Line, 7)
	equal(t, f.Jobs[0].TestsFailed, 1)
	inOrder(t, digest(f), "failed test: [test.log:10] --- FAIL: TestWeigh/heavy")
	equal(t, slices.ContainsFunc(f.Suspects, func(s diagnose.Suspect) bool { return s.Line == 2 }), false)
}

func TestAGreenRunIsNoFailure(t *testing.T) {
	f := examine(t, verbatim("test.log", append(passingTests, "PASS", "ok  \tparcels\t0.01s")...))
	equal(t, f.Verdict, diagnose.NoFailure)
	equal(t, []int{len(f.Suspects), len(f.Traces), f.Levels.Failures()}, []int{0, 0, 0})
}

func TestACompilersErrorLeadsItsEchoes(t *testing.T) {
	for want, lines := range map[string][]string{
		"cannot find value": {
			"   Compiling parcels v0.3.0", "error[E0425]: cannot find value `weight` in this scope", " --> src/lib.rs:4:9",
			"error: could not compile `parcels` (lib) due to 1 previous error",
		},
		"undeclared": {"cc -c scale.c", "scale.c:9:3: error: 'tare' undeclared", "make: *** [Makefile:3: scale.o] Error 1"},
		"TS2304": {
			"> tsc", "src/a.ts(3,1): error TS2304: Cannot find name 'tare'.", "npm ERR! code ELIFECYCLE",
			"npm ERR! This is probably not a problem with npm.", "npm ERR! A complete log of this run can be found in:",
		},
	} {
		equal(t, leads(t, examine(t, verbatim("build.log", lines...)), want).Line, 2)
	}
}

func actionsRun(prefix string, ending ...string) *file {
	lines := slices.Concat(
		[]string{"##[group]Run ./fetch.sh", "./fetch.sh", "##[endgroup]", "error: mirror timed out, trying another"}, chatter(300),
		[]string{"##[group]Run make check", `make check || { echo "error: it failed"; exit 2; }`, "##[endgroup]"}, chatter(40),
		ending, []string{"Post job cleanup.", "warning: cannot remove the cache"},
	)
	for i := range lines {
		lines[i] = prefix + "2025-06-03T09:00:00.1234567Z " + lines[i]
	}
	return verbatim("run.log", lines...)
}

func TestARunnersFailingStepIsQuotedWithoutItsPrefixes(t *testing.T) {
	for _, prefix := range []string{"", "build\tUNKNOWN STEP\t"} {
		f := examine(t, actionsRun(prefix, "\x1b[31mlabel.txt differs from its golden file\x1b[0m", "10%\r50%\rcompared 3 files", "##[error]Process completed with exit code 2."))
		equal(t, leads(t, f, "differs").Message, "label.txt differs from its golden file")
		inOrder(t, digest(f), "step: [run.log:305] ##[group]Run make check", "exit code 2", "348| label.txt differs from its golden file\n349| compared 3 files\n350| ")
		lacks(t, digest(f), "1234567Z", "UNKNOWN STEP", "50%")
	}
}

func TestARunThatOutlivedItsErrorsPassed(t *testing.T) {
	equal(t, examine(t, actionsRun("", "compared 3 files")).Verdict, diagnose.NoFailure)
}

func TestOutputThatStatesNoOutcomeIsUnclear(t *testing.T) {
	f := examine(t, verbatim("out.txt", chatter(30)...))
	equal(t, f.Verdict, diagnose.Unclear)
	equal(t, f.Suspects, nil)
}

func TestNoOneRunTakesTheWholeDigest(t *testing.T) {
	var noisy []string
	for i := range 3000 {
		noisy = append(noisy, fmt.Sprintf("a.c:%d:1: error: %s is undeclared", i, strings.Repeat("x", 80)))
	}
	text := digest(examine(t,
		verbatim("noisy.log", append(noisy, "make: *** [all] Error 1")...),
		verbatim("quiet.log", "linking", "ld: cannot find -lscale", "make: *** [all] Error 1"),
	))
	inOrder(t, text, "Lines of noisy.log", "Lines of quiet.log", "2| ld: cannot find -lscale")
	if len(text) >= 9000 {
		t.Errorf("the digest has %d bytes", len(text))
	}
}

func TestARunThatWasCutOffIsNotCalledAPass(t *testing.T) {
	equal(t, examine(t, verbatim("run.log", append([]string{"Successfully built parcels", "$ make check"}, chatter(100)...)...)).Verdict, diagnose.Unclear)
}

func TestAToolsLastWordOverrulesWhatItsTestsPrinted(t *testing.T) {
	for ending, want := range map[string]diagnose.Verdict{
		"Ran 2 tests in 0.004s\n\nOK":                  diagnose.NoFailure,
		"Ran 2 tests in 0.004s\n\nFAILED (failures=1)": diagnose.Failure,
		"5 passed, 1 warning in 0.12s":                 diagnose.NoFailure,
		"1 failed, 4 passed in 0.12s":                  diagnose.Failure,
		"4 passed, 1 error in 0.12s":                   diagnose.Failure,
		"7 examples, 0 failures":                       diagnose.NoFailure,
		"Successfully installed scale-1.2":             diagnose.NoFailure,
	} {
		if f := examine(t, verbatim("run.log", "ValueError: no tare, as the test intends", ending)); f.Verdict != want {
			t.Errorf("want %s after %q:\n%s", want, ending, digest(f))
		}
	}
}

func TestAScriptThatWentOnAfterItsTestsIsNotCalledAPass(t *testing.T) {
	const passed = "ok  \tparcels\t0.01s"
	f := examine(t, verbatim("deploy.log", passed, "uploading", "scp: /srv/parcels: Permission denied"))
	equal(t, f.Verdict, diagnose.Unclear)
	inOrder(t, digest(f), "a guess", "Permission denied")
	equal(t, examine(t, verbatim("deploy.log", passed, "+ scp parcels depot:")).Verdict, diagnose.Unclear)
	equal(t, examine(t, verbatim("deploy.log", passed, "warning: cannot save the cache")).Verdict, diagnose.NoFailure)
}

func TestAFailedCommandIsNotTakenForADocument(t *testing.T) {
	f := examine(t, verbatim("install.log", "Reading package lists...", "E: Unable to locate package scale"))
	leads(t, f, "Unable to locate")
	lacks(t, digest(f), "does not look like a log")
}

func TestAServiceThatBeganWithABuildIsNoJob(t *testing.T) {
	for _, opening := range []string{" ✓ Ready in 2s", "Successfully built parcels"} {
		log := busy("app.log").every(second, "09:40:00", "09:45:00", "ERROR scale did not answer")
		log.entries = append(log.entries, entry{text: opening})
		f := examine(t, log)
		equal(t, leads(t, f, "scale did not answer").Count, 301)
		equal(t, f.Jobs, nil)
	}
}

func TestATableOfDataIsNoFailedRun(t *testing.T) {
	f := examine(t, verbatim("parcels.csv", "parcel,city,remark", "1,Oslo,left at the door", "2,Bern,delivery FAILED"))
	equal(t, f.Verdict, diagnose.Unclear)
}

func TestAnEmptyLogIsNotCalledHealthy(t *testing.T) {
	inOrder(t, digest(examine(t, named("app.log"))), "Unclear: there is no event")
}

func TestWhatATestGotIsKeptAsLongAsWhatItWanted(t *testing.T) {
	f := examine(t, verbatim("test.log", "FAIL scale.test.js", "  at work", "  - 9 kg", "  + 8 kg", "  at rest", "Tests: 1 failed"))
	worth := map[string]int{}
	for _, line := range f.Jobs[0].Excerpt {
		worth[strings.TrimSpace(line.Text)] = line.Worth
	}
	equal(t, worth["+ 8 kg"] >= worth["- 9 kg"] && worth["- 9 kg"] > 0, true)
}
