package logs_test

import "testing"

func TestRunnerPrefixesAreNotPartOfMessages(t *testing.T) {
	for name, prefix := range map[string]string{"downloaded": "", "gh run view": "unit (linux)\tRun tests\t"} {
		t.Run(name, func(t *testing.T) {
			log := analyze(t, joined(
				prefix+"\ufeff2025-03-01T10:00:05.1234567Z ##[group]Run make",
				prefix+"2025-03-01T10:00:06.0000000Z ^[[31mlinking^[[0m went wrong",
				prefix+"2025-03-01T10:00:06.5000000Z     because of this",
			))
			equal(t, outline(t, log), []string{
				"1+1 2025-03-01T10:00:05.1234567 unknown ##[group]Run make",
				"2+2 2025-03-01T10:00:06 unknown linking went wrong",
			})
		})
	}
}

func TestBareCROverwritesAPlainLineOnly(t *testing.T) {
	log := analyze(t, joined(
		"fetching 10%\rfetching 60%\r\x1b[0Kall fetched\r",
		"2025-03-01 10:00:00 ERROR bad header\rHost",
	))
	equal(t, outline(t, log), []string{
		"1+1 - unknown all fetched",
		"2+1 2025-03-01T10:00:00 error bad header Host",
	})
}

func TestADateAmongPlainLinesTakesNoneOfThem(t *testing.T) {
	log := analyze(t, joined("cloning", "checking out", "installing", "$ date", "Sat Mar  1 10:00:00 UTC 2025", "compiling", "no such file"))
	equal(t, log.Findings.Events, 7)
}

func TestOutputOfAGoTestIsNoTrace(t *testing.T) {
	log := analyze(t, joined("=== RUN   TestSum", "    sum_test.go:14: added 3 rows", "--- PASS: TestSum (0.00s)"))
	equal(t, len(log.Findings.Traces), 0)
	equal(t, log.Findings.Levels.Failures(), 0)
}
