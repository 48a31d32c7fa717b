package diagnose

import (
	"bytes"
	"slices"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/pattern"
)

const (
	// maxClues bounds those of one job. Past it, the earliest that a passed step outlived go first.
	maxClues = 20_000
	maxSteps = 500
	// lastWords is how many lines before an exit are clues, whatever they say.
	lastWords = 3
	// longestName bounds the name of a test or a command, as it is compared.
	longestName = 200
)

// clue is a line of a job that may matter.
type clue struct {
	line int
	// place counts only the lines that say something.
	place     int
	cues      cue.Set
	mark      cue.Mark
	signature uint64
	// test is a place in course.tests, from 1, if the line is that test's output.
	test        int
	isFrame     bool
	isAssertion bool
	isLastWords bool
}

// milestone is a line that marks how a job went.
type milestone struct {
	line, place int
	name        string
}

func (m milestone) seen() bool { return m.line > 0 }

// course follows a job line by line.
type course struct {
	splitter pattern.Splitter
	lines    int
	places   int
	clues    []clue
	recent   []clue // the last lines that said something
	steps    []milestone
	// failingStep, exit and lastPass are of the first step that failed.
	failingStep, exit, lastPass milestone
	// last has the latest line with each mark.
	last        map[cue.Mark]milestone
	tests       testRuns
	failedTests []milestone
	stepLabel   []byte
	scriptEnd   int    // a line
	summing     []byte // the name of the tool whose last word is being read
}

func newCourse() *course { return &course{last: map[cue.Mark]milestone{}} }

func (c *course) read(number int, line []byte) {
	c.lines = number
	text, prefix := format.Shown(line)
	c.noteStepLabel(prefix)
	mark, name := cue.MarkOf(text)
	if mark == cue.ScriptShown {
		c.forgetScript()
	}
	if mark.IsForRunner() || !saysSomething(text) {
		return
	}
	c.places++
	mark = c.extendSummary(mark, text)
	if mark != cue.NoMark {
		c.reach(mark, milestone{number, c.places, string(name[:min(len(name), longestName)])})
	}
	found := clue{line: number, place: c.places, mark: mark, test: c.tests.current}
	switch mark {
	case cue.NoMark, cue.TestFailed, cue.ToolFailed, cue.Annotation:
		found.cues, found.isFrame, found.isAssertion = cue.Of(text), isFrame(text), isAssertion(text)
		if saysPassed := ascii.HasSuffix(bytes.TrimSpace(text), " OK", " ok"); !saysPassed {
			c.consider(found, text)
		}
	}
}

// forgetScript drops the clues since the last step began, if they only listed its script.
func (c *course) forgetScript() {
	step := c.last[cue.Step]
	if !step.seen() || step.line < c.scriptEnd {
		return
	}
	isListed := func(k clue) bool { return k.line > step.line }
	for len(c.clues) > 0 && isListed(c.clues[len(c.clues)-1]) {
		c.clues = c.clues[:len(c.clues)-1]
	}
	c.recent, c.scriptEnd = nil, c.lines
}

// extendSummary counts a line as part of a tool's last word if it follows that under the tool's name, as npm's advice does.
func (c *course) extendSummary(mark cue.Mark, text []byte) cue.Mark {
	if mark == cue.NoMark && len(c.summing) > 0 && bytes.HasPrefix(text, c.summing) {
		return cue.ToolFailed
	}
	c.summing = c.summing[:0]
	if name := text[:bytes.IndexByte(text, ' ')+1]; mark == cue.ToolFailed && ascii.HasPrefix(name, "npm ", "make: ", "yarn ") {
		c.summing = append(c.summing, name...)
	}
	return mark
}

// noteStepLabel takes a change in the job or the step that `gh run view --log` names as a new step.
func (c *course) noteStepLabel(prefix []byte) {
	label := prefix[:bytes.LastIndexByte(prefix, '\t')+1]
	if len(label) > 0 && !bytes.Equal(label, c.stepLabel) {
		c.stepLabel = append(c.stepLabel[:0], label...)
		c.pass(milestone{line: c.lines - 1, place: c.places})
	}
}

func (c *course) consider(found clue, text []byte) {
	isTelling := found.mark != cue.NoMark || found.cues.Has(cue.Trouble|cue.Doubt|cue.Location)
	if isTelling {
		found.signature = c.splitter.Signature(text)
		c.keep(found)
	}
	if found.mark == cue.NoMark && !found.isFrame && !found.cues.Has(cue.Success) {
		c.recent = append(c.recent[max(len(c.recent)-lastWords+1, 0):], found)
	}
}

func (c *course) keep(found clue) {
	if len(c.clues) == maxClues {
		if c.exit.seen() {
			return
		}
		// The first clues of a step and its last are worth more than those between.
		from := slices.IndexFunc(c.clues, func(k clue) bool { return k.line > c.lastPass.line })
		if isRoomBefore := from < 0 || from >= maxClues/4; isRoomBefore {
			c.clues = slices.Delete(c.clues, 0, maxClues/4)
		} else {
			c.clues = slices.Delete(c.clues, maxClues/2, maxClues*3/4)
		}
	}
	c.clues = append(c.clues, found)
}

func (c *course) reach(mark cue.Mark, at milestone) {
	switch mark {
	case cue.Step:
		c.steps = append(c.steps[max(len(c.steps)-maxSteps+1, 0):], at)
	case cue.StepPassed:
		c.pass(at)
	case cue.StepFailed, cue.JobFailed:
		c.fail(at)
	case cue.Cleanup:
		// An action that fails says so in an annotation, and states no exit.
		const longestAnnotation = 10 // lines
		if last := c.last[cue.Annotation]; last.seen() && at.place-last.place <= longestAnnotation && c.last[cue.Step].line < last.line {
			c.fail(last)
		}
	case cue.TestBegan:
		c.tests.begin(at.name)
	case cue.TestPassed:
		c.tests.end(at.name, NoFailure)
	case cue.TestFailed:
		c.tests.end(at.name, Failure)
		if at.name != "" && len(c.failedTests) < maxClues {
			c.failedTests = append(c.failedTests, at)
		}
	case cue.ToolPassed, cue.ToolFailed:
		c.tests.current = 0
	}
	c.last[mark] = at
}

func (c *course) pass(at milestone) {
	if !c.exit.seen() {
		c.lastPass = at
	}
}

func (c *course) fail(at milestone) {
	if c.exit.seen() {
		return
	}
	c.exit, c.failingStep = at, c.stepNamed(at.name)
	c.markLastWords()
}

// stepNamed returns the last step with that command, or else the last of all.
func (c *course) stepNamed(command string) milestone {
	if len(c.steps) == 0 {
		return milestone{}
	}
	for _, step := range slices.Backward(c.steps) {
		if step.name == command {
			return step
		}
	}
	return c.steps[len(c.steps)-1]
}

func (c *course) markLastWords() {
	for _, said := range c.recent {
		i, isClue := slices.BinarySearchFunc(c.clues, said.line, func(k clue, line int) int { return k.line - line })
		if !isClue {
			c.clues = slices.Insert(c.clues, i, said)
		}
		c.clues[i].isLastWords = true
	}
}

// outcome goes by the runner's word if there is one, then by the tools', and last by how the output ends.
func (c *course) outcome() Verdict {
	saw := func(mark cue.Mark) bool { return c.last[mark].seen() }
	switch {
	case saw(cue.JobPassed) && !saw(cue.JobFailed):
		return NoFailure
	case c.exit.seen():
		return Failure
	case saw(cue.Cleanup):
		return NoFailure
	case saw(cue.ToolFailed), saw(cue.TestFailed), c.endsInFailure():
		return Failure
	case c.endsInSuccess():
		return NoFailure
	}
	return Unclear
}

// endsInSuccess reports whether a tool's word of success is the last thing of note.
// If much follows, or another step, the log may have been cut off.
func (c *course) endsInSuccess() bool {
	const reach = 40
	passed := c.last[cue.ToolPassed]
	isLaterTrouble := func(k clue) bool {
		return k.line > passed.line && k.cues.Has(cue.Trouble) && !k.cues.Has(cue.Warning)
	}
	wentOn := c.places-passed.place > reach || c.last[cue.Step].line > passed.line
	return passed.seen() && !wentOn && !slices.ContainsFunc(c.clues, isLaterTrouble)
}

// endsInFailure reports whether a failure is announced in the last lines, with no word of success after it.
func (c *course) endsInFailure() bool {
	const reach = 15
	since := max(c.places-reach, c.last[cue.ToolPassed].place, c.last[cue.TestPassed].place)
	return slices.ContainsFunc(c.clues, func(k clue) bool {
		sumsUpFailure := k.cues.Has(cue.Echo) && k.cues.Has(cue.Failure)
		return k.place > since && (k.cues.Has(cue.Label|cue.Grave) || sumsUpFailure)
	})
}

// saysSomething reports whether a line has more than spaces, rules and dots.
func saysSomething(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return ascii.IsAlphanumeric(c) || c >= 0xe3 })
}

// isFrame recognises a line of a stack trace that only says where a call was made.
func isFrame(text []byte) bool {
	isIndented := ascii.SkipSpaces(text, 0) > 0
	text = ascii.TrimIndent(text)
	isNumbered := len(text) > 1 && text[0] == '#' && (ascii.IsDigit(text[1]) || text[1] == ' ') && bytes.Contains(text, []byte("/"))
	return isNumbered || isIndented && ascii.HasPrefix(text, "at ", `File "`, "from /", "/") || ascii.Contains(text, ":in `", "\tat ")
}

// isAssertion recognises a test's own complaint, which is indented and starts with its place.
func isAssertion(text []byte) bool {
	indent := ascii.SkipSpaces(text, 0)
	place, _, _ := bytes.Cut(text[indent:], []byte(" "))
	return indent > 0 && cue.Of(place).Has(cue.Location)
}

// testRuns tells which test wrote a line, where the runner says when each begins.
type testRuns struct {
	// current is a place in outcomes, from 1, or 0 between tests.
	current  int
	outcomes []Verdict
	running  map[string]int
}

func (t *testRuns) begin(name string) {
	const maxRuns = 1_000_000
	if t.running == nil || len(t.running) > maxClues {
		t.running = map[string]int{}
	}
	if t.running[name] == 0 && len(t.outcomes) < maxRuns {
		t.outcomes = append(t.outcomes, Unclear)
		t.running[name] = len(t.outcomes)
	}
	t.current = t.running[name]
}

func (t *testRuns) end(name string, outcome Verdict) {
	if run := t.running[name]; run > 0 {
		t.outcomes[run-1] = outcome
		delete(t.running, name)
	}
	t.current = 0
}

func (t *testRuns) outcome(run int) Verdict {
	if run == 0 {
		return Unclear
	}
	return t.outcomes[run-1]
}
