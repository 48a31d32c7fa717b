package cue_test

import (
	"testing"

	"nightjar/internal/logs/cue"
)

func TestAMessageSoundsLikeWhatItSays(t *testing.T) {
	for message, want := range map[string]cue.Set{
		"could not open the file":                  cue.Failure,
		"KeyError: 'zip'":                          cue.Failure | cue.Label,
		"dial tcp: connection refused":             cue.Failure | cue.Unreachable,
		"write: No space left on device":           cue.Failure | cue.Grave,
		"main.go:14: fine":                         cue.Location,
		"db.example.com:5432 answered":             0,
		"compiled src/error.c and test_failed_one": 0,
		"done with 0 errors":                       0,
		"Failures: 0, error=nil":                   0,
		"Server started. Send SIGTERM to end it":   cue.Start,
		"checkpoint starting: time":                cue.Chore,
		"pool size changed from 50 to 5":           cue.Change,
	} {
		if got := cue.Of([]byte(message)); got != want {
			t.Errorf("%q has cues %b, want %b", message, got, want)
		}
	}
}

func TestALineMarksTheCourseOfAJob(t *testing.T) {
	for _, c := range []struct {
		line string
		mark cue.Mark
		name string
	}{
		{"$ make test", cue.Step, "make test"},
		{"+ left-pad 1.3.0", cue.NoMark, ""},
		{"+ requests==2.32.3", cue.NoMark, ""},
		{"+ ./release.sh --tag 1.3.0", cue.Step, "./release.sh --tag 1.3.0"},
		{"    + quoted in a diff", cue.NoMark, ""},
		{`The command "make test" exited with 2.`, cue.StepFailed, "make test"},
		{`The command "make test" exited with 0.`, cue.StepPassed, "make test"},
		{"ERROR: Job failed: exit code 1", cue.JobFailed, ""},
		{"Finished: SUCCESS", cue.JobPassed, ""},
		{"    --- FAIL: TestA/b (0.00s)", cue.TestFailed, "TestA/b"},
		{"test scale::tare ... FAILED", cue.TestFailed, "scale::tare"},
		{"tests/test_a.py::test_b FAILED [ 50%]", cue.TestFailed, "tests/test_a.py::test_b"},
		{"[info] - weighs a parcel *** FAILED ***", cue.TestFailed, "weighs a parcel"},
		{"2/9 Test #2: scale ......***Failed    0.01 sec", cue.TestFailed, "scale"},
		{"  Failed Parcels.Weighs [12 ms]", cue.TestFailed, "Parcels.Weighs"},
		{`1) App\ScaleTest::testTare`, cue.TestFailed, `App\ScaleTest::testTare`},
		{"web1 : ok=4 changed=1 unreachable=0 failed=1", cue.ToolFailed, ""},
		{"web1 : ok=4 changed=1 unreachable=0 failed=0", cue.ToolPassed, ""},
		{"[INFO] BUILD FAILURE", cue.ToolFailed, ""},
		{"===== 3 passed in 0.2s =====", cue.ToolPassed, ""},
		{"the build failed last week", cue.NoMark, ""},
	} {
		if mark, name := cue.MarkOf([]byte(c.line)); mark != c.mark || string(name) != c.name {
			t.Errorf("%q is mark %d of %q, want %d of %q", c.line, mark, name, c.mark, c.name)
		}
	}
}
