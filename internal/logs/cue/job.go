package cue

import (
	"regexp"

	"nightjar/internal/logs/ascii"
)

// Mark is what a line says of the course of a job: a build, a test run, a deploy or a script.
type Mark uint8

// The marks.
const (
	NoMark Mark = iota
	// Step begins a command: "$ make test".
	Step
	// StepPassed and StepFailed are a runner's word on a command.
	StepPassed
	StepFailed
	// JobPassed and JobFailed are a runner's word on the whole.
	JobPassed
	JobFailed
	// ToolPassed and ToolFailed are a tool's word on its own work: "BUILD FAILURE". A script may go on after it.
	ToolPassed
	ToolFailed
	// Annotation is an error that a tool or an action reports to its runner: "##[error]".
	Annotation
	// Cleanup begins what a runner does after the last step, whatever its outcome.
	Cleanup
	// TestBegan, TestPassed and TestFailed are about one test.
	TestBegan
	TestPassed
	TestFailed
	// ScriptShown ends a runner's listing of the script that a step is about to run.
	ScriptShown
	// Bookkeeping is meant for the runner, not for a reader.
	Bookkeeping
)

// ShowsRunner reports whether only a job's runner writes such a line.
func (m Mark) ShowsRunner() bool {
	switch m {
	case StepPassed, StepFailed, JobPassed, JobFailed, Annotation, Cleanup, ScriptShown, Bookkeeping:
		return true
	}
	return false
}

// ShowsTool reports whether only a build tool or a test run writes such a line. A service ticks things off too: "✓ Ready".
func (m Mark) ShowsTool() bool {
	return m == ToolPassed || m == ToolFailed || m == TestBegan || m == TestFailed
}

// IsForRunner reports whether a reader has no use for such a line.
func (m Mark) IsForRunner() bool { return m == ScriptShown || m == Bookkeeping }

// rule gives a mark to the lines that its expression matches. A group in that names the test or the command.
type rule struct {
	mark Mark
	// hints spare most lines the expression: it can match only a line that holds one.
	hints      []string
	expression *regexp.Regexp
}

func starts(mark Mark, expression string, hints ...string) rule {
	return rule{mark, hints, regexp.MustCompile(`^(?:` + expression + `)`)}
}

// leading has the rules whose hints start the line, once its indent is off.
var leading = []rule{
	starts(ScriptShown, `.`, "##[endgroup]"),
	starts(Bookkeeping, `.`, "travis_", "##[debug]", "::endgroup::", "section_start:", "section_end:", "[Pipeline] }", "[Pipeline] //"),
	// A package manager lists what it added as a shell does its commands.
	starts(NoMark, `\+ \S+(?: |@|==)\d+\.\d+\S*(?: \(.*\))?$`, "+ "),
	starts(Step, `(?:\$|\+|##\[group\]Run|##\[section\]Starting:|Step \d+/\d+ :|#\d+ \[[\w -]*\d+/\d+\]|TASK) (\S.*)`, "$ ", "+ ", "##[", "Step ", "#", "TASK ["),
	starts(Cleanup, `Post job cleanup|Cleaning up (?:orphan processes|project directory)|Running after_script|store build cache`, "store build", "Post job", "Cleaning up", "Running after"),
	starts(StepPassed, `The command "(.*)" exited with 0\.`, "The command"),
	starts(StepFailed, `The command ["'](.*)["'] (?:(?:failed and )?exited with|returned a non-zero code:) [1-9]`, "The command"),
	starts(StepFailed, `##\[error\](?:Process completed with exit code|.*(?:failed with exit|exited with) code|The (?:operation was canceled|job .*exceeded))`, "##[error]"),
	starts(Annotation, `.`, "##[error]"),
	starts(StepFailed, `ERROR: script returned exit code|Build step .* marked build as failure|Exited with code (?:exit status )?[1-9]`, "ERROR: script", "Build step", "Exited with"),
	starts(StepFailed, `No output has been received in|The job exceeded the maximum`, "No output has", "The job exceeded"),
	starts(JobPassed, `Done\. Your build exited with 0|Finished: SUCCESS|Job succeeded`, "Done. ", "Finished: ", "Job succ"),
	starts(JobFailed, `Done\. Your build exited with|Your build has been stopped|Finished: (?:FAILURE|UNSTABLE|ABORTED)|ERROR: Job failed`, "Done. ", "Your build", "Finished: ", "ERROR: Job"),
	starts(TestBegan, `=== (?:RUN|CONT|NAME) +(\S+)`, "=== "),
	starts(TestPassed, `--- (?:PASS|SKIP): (\S+)`, "--- "),
	starts(TestPassed, `✓|✔|√|PASS |ok \d`, "✓", "✔", "√", "PASS ", "ok "),
	starts(TestFailed, `--- FAIL: (\S+)`, "--- FAIL"),
	starts(ToolFailed, `FAIL(?:\t.*)?$|FAILED \((?:failures|errors)=|FAILED TESTS?(?: SUMMARY)?:?$|FAILURES!|FAILURE: Build failed|ninja: build stopped`, "FAIL", "ninja: "),
	starts(TestFailed, `(?:FAILED|FAIL:?|not ok \d+(?: -)?|rspec|[✗✘✕]) +(\S.*)|● (\S.* › .*)|_{3,} (\S.*\S) _{3,}$`, "FAIL", "not ok ", "rspec ./", "✗", "✘", "✕", "● ", "___"),
	starts(TestFailed, `\[FAIL\] (\S.*)|Failed (\S+) \[[\d< ]+m?s\]|\d+\) ([\w\\]+::\w+)`, "[FAIL] ", "Failed ", "1) ", "2) ", "3) "),
	starts(TestFailed, `test (\S+) \.\.\. FAILED`, "test "),
	starts(TestPassed, `test (\S+) \.\.\. ok`, "test "),
	starts(ToolFailed, `g?make(?:\[\d+\])?: \*\*\* .*Error \d|npm (?:ERR!|error) (?:code ELIFECYCLE|Exit status|errno \d|Test failed|Failed at|Lifecycle script)`, "make", "gmake", "npm "),
	starts(ToolFailed, `error Command failed with exit code|error: could not compile|error: aborting due to|test result: FAILED|ERROR: failed to (?:solve|build)`, "error", "test result", "ERROR: failed"),
	starts(ToolFailed, `=+ .*[1-9]\d* (?:failed|errors?)\b.* in \d|Test(?:s| Suites): +[1-9]\d* failed|ELIFECYCLE`, "=", "Test", "ELIFECYCLE"),
	starts(ToolPassed, `=+ \d+ passed.* in \d|test result: ok|ok  \t|PASS$|Tests: +\d+ passed|Successfully built `, "=", "test result", "ok  \t", "PASS", "Tests:", "Successfully built"),
	// unittest follows its count with a bare "OK", or else with "FAILED", which overrules it.
	starts(ToolPassed, `Ran [1-9]\d* tests? in \d|Successfully installed |Finished .* target\(s\) in \d`, "Ran ", "Successfully installed", "Finished "),
}

// inner has the rules whose hints may stand anywhere.
var inner = []rule{
	starts(StepFailed, `.*" (?:failed and )?exited with [1-9]\d*(?: during \w*)? ?\.$`, " exited with "),
	starts(ToolFailed, `.{0,40}\bBUILD FAIL(?:URE|ED)`, "BUILD "),
	starts(ToolPassed, `.{0,40}\bBUILD SUCCE(?:SS|EDED)`, "BUILD "),
	starts(TestFailed, `(?:\[ERROR\] +)?(\S+) .*<<< (?:FAILURE|ERROR)!|(\S.* > .*|\S+::\S+) FAILED\b`, " FAILED", "<<< "),
	starts(TestFailed, `(?:\[info\] )?- (\S.*) \*\*\* FAILED \*\*\*|\d+/\d+ Test +#\d+: (\S+) \.+\*\*\*Failed`, "***"),
	starts(ToolFailed, `\S+ +: ok=\d+ .*(?:unreachable|failed)=[1-9]`, ": ok="),
	starts(ToolPassed, `\S+ +: ok=\d+ `, ": ok="),
	starts(ToolFailed, `[1-9]\d* failed\b.* in [\d.]+s|\d+ passed, .*[1-9]\d* errors? in [\d.]+s`, " failed", " passed, "),
	starts(ToolPassed, `\d+ passed\b.* in [\d.]+s|\d+ examples?, 0 failures(?:, \d+ pending)?$`, " passed", ", 0 failures"),
	starts(TestPassed, `(\S.* > .*|\S+::\S+) PASSED\b`, " PASSED"),
}

// leadingBy lists the leading rules by the first byte of their hints.
var leadingBy = func() (table [256][]*rule) {
	for i, r := range leading {
		var listed [256]bool
		for _, hint := range r.hints {
			if !listed[hint[0]] {
				listed[hint[0]] = true
				table[hint[0]] = append(table[hint[0]], &leading[i])
			}
		}
	}
	return table
}()

// MarkOf returns a line's mark, and the test or the command that the line names, if any.
func MarkOf(line []byte) (Mark, []byte) {
	isIndented := ascii.SkipSpaces(line, 0) > 0
	line = ascii.TrimIndent(line[:min(len(line), 4*reach)])
	if len(line) == 0 {
		return NoMark, nil
	}
	for _, r := range leadingBy[line[0]] {
		if isQuoted := isIndented && r.mark == Step; isQuoted || !ascii.HasPrefix(line, r.hints...) {
			continue
		}
		if name, found := r.match(line); found {
			return r.mark, name
		}
	}
	for _, r := range inner {
		if !ascii.Contains(line, r.hints...) {
			continue
		}
		if name, found := r.match(line); found {
			return r.mark, name
		}
	}
	return NoMark, nil
}

func (r *rule) match(line []byte) (name []byte, found bool) {
	groups := r.expression.FindSubmatch(line)
	if groups == nil {
		return nil, false
	}
	for _, group := range groups[1:] {
		if len(group) > 0 {
			return group, true
		}
	}
	return nil, true
}
