package diagnose

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/note"
)

const (
	// maxJobs bounds those that are quoted, and maxCourses those that are followed.
	maxJobs    = 5
	maxCourses = 200
	maxTests   = 20
)

// Job is how a build, a test run, a deploy or a script went.
type Job struct {
	File    string  `json:"file"`
	Outcome Verdict `json:"outcome"`
	// Step began the command that failed, and Exit says how that, or the job, ended.
	Step *logs.Example `json:"step,omitempty"`
	Exit *logs.Example `json:"exit,omitempty"`
	// Tests has the first lines that name a failed test, of TestsFailed in all.
	Tests       []logs.Example `json:"tests,omitempty"`
	TestsFailed int            `json:"tests_failed,omitempty"`
	// Excerpt has the lines around the suspects and before the exit, in order.
	Excerpt []ExcerptLine `json:"excerpt,omitempty"`
}

// jobFiles names the files that are read as a job's output. Text with no times is, unless it
// repeats itself as a service does, or stands among services' logs.
func jobFiles(a *logs.Analysis) map[string]bool {
	isRepetitive := a.Events > 1000 && a.Events > 20*len(a.Patterns)
	isAllUntimed := a.First.IsZero() && !isRepetitive
	names := map[string]bool{}
	for _, f := range a.Files {
		isLoneText := len(a.Files) == 1 && !f.Log
		isJob := f.Job || isAllUntimed || isLoneText
		if isJob && f.Events > 0 && len(names) < maxCourses {
			names[f.Name] = true
		}
	}
	return names
}

// eachLine calls read with the lines of the named files. Damage was noted when they were first read.
func eachLine(ctx context.Context, log logs.Log, files map[string]bool, read func(file string, number int, text []byte)) error {
	for _, source := range log.Sources {
		if !holdsAny(source, files) {
			continue
		}
		err := logs.Lines(ctx, source, log.Options, func(file string, number int, text []byte) bool {
			if files[file] {
				read(file, number, text)
			}
			return true
		})
		if err != nil && !isNoted(err) {
			return err
		}
	}
	return nil
}

func isNoted(err error) bool {
	return errors.Is(err, note.ErrDamaged) || errors.Is(err, note.ErrNotText)
}

func holdsAny(source logs.Source, files map[string]bool) bool {
	for name := range files {
		if name == source.Name || strings.HasPrefix(name, source.Name+"/") {
			return true
		}
	}
	return false
}

// examineJobs reads the jobs once to rank their lines, and once more to quote them. Failed jobs come first.
func examineJobs(ctx context.Context, log logs.Log, files map[string]bool) (jobs []Job, suspects []Suspect, err error) {
	courses := map[string]*course{}
	for name := range files {
		courses[name] = newCourse()
	}
	if err := eachLine(ctx, log, files, func(file string, number int, text []byte) { courses[file].read(number, text) }); err != nil {
		return nil, nil, err
	}
	plans, quoted := map[string]*plan{}, map[string]bool{}
	for _, job := range gravestFirst(log.Analysis, courses) {
		if len(jobs) < maxJobs {
			plans[job.File], quoted[job.File] = newPlan(courses[job.File], job.Outcome, log.Options.Mask), true
		}
		jobs = append(jobs, job)
	}
	if err := eachLine(ctx, log, quoted, func(file string, number int, text []byte) { plans[file].read(number, text) }); err != nil {
		return nil, nil, err
	}
	for i := range jobs[:len(plans)] {
		suspects = append(suspects, plans[jobs[i].File].fill(&jobs[i])...)
	}
	return jobs, suspects, nil
}

func gravestFirst(a *logs.Analysis, courses map[string]*course) (jobs []Job) {
	for _, outcome := range []Verdict{Failure, Unclear, NoFailure} {
		for _, f := range a.Files {
			if c := courses[f.Name]; c != nil && outcomeOf(f, c) == outcome {
				jobs = append(jobs, Job{File: f.Name, Outcome: outcome})
			}
		}
	}
	return jobs
}

// outcomeOf finds none in a table of data, whatever its last rows say.
func outcomeOf(f logs.Coverage, c *course) Verdict {
	if isData := len(f.Columns) > 0 && !f.Log; isData {
		return Unclear
	}
	return c.outcome()
}

// ending returns the line that says how the job ended, if any does.
func (c *course) ending(outcome Verdict) milestone {
	if outcome == NoFailure {
		return cmp.Or(c.last[cue.JobPassed], c.last[cue.ToolPassed])
	}
	return cmp.Or(c.exit, c.last[cue.ToolFailed])
}

// rank weighs each clue, and returns them likeliest first. Only their lines are known.
func (c *course) rank() []Suspect {
	if !c.exit.seen() {
		c.markLastWords()
	}
	counts := map[uint64]int{}
	for _, k := range c.clues {
		counts[k.signature]++
	}
	var ranked []Suspect
	seen := map[uint64]int{}
	troubleAt := math.MinInt / 2
	distances, firstTest := c.distances(), c.firstFailedTest()
	for i, k := range c.clues {
		if c.isOfPassedTest(k) {
			continue
		}
		s := Suspect{Example: logs.Example{Sighting: logs.Sighting{Line: k.line}}}
		weighWords(&s, k)
		c.weighPlace(&s, k, distances[i])
		if (k.mark == cue.TestFailed || k.cues.Has(cue.Label)) && !s.Has(Echo) {
			const calm = 30 // lines
			s.weighIf(k.place-troubleAt > calm, OpensTrouble)
			troubleAt = k.place
		}
		s.weighIf(k.line == firstTest.line, FirstFailedTest)
		if k.signature != 0 {
			// The first of a kind is held against it only if the kind is very common.
			commonness := degreeIf(k.mark != cue.TestFailed, math.Log10(float64(counts[k.signature])))
			s.weighBy((math.Log2(float64(1+seen[k.signature]))+commonness)/4, Repeated)
			seen[k.signature]++
		}
		ranked = append(ranked, s)
	}
	slices.SortStableFunc(ranked, byScore)
	return ranked
}

// isOfPassedTest also holds if the runner named other tests as failed and not this one, unless it crashed.
func (c *course) isOfPassedTest(k clue) bool {
	outcome := c.tests.outcome(k.test)
	isUnnamed := k.test != 0 && outcome == Unclear && len(c.failedTests) > 0
	return outcome == NoFailure || isUnnamed && !k.cues.Has(cue.Grave)
}

// firstFailedTest returns that of the step that failed, if it has one.
func (c *course) firstFailedTest() milestone {
	for _, test := range leafTests(c.failedTests) {
		if test.line > c.lastPass.line {
			return test
		}
	}
	return milestone{}
}

// distances counts, for each clue, the calm lines from it to the exit. So the first of many errors is as near as the last.
func (c *course) distances() []int {
	// troubledLine is what a line that is a clue counts for.
	const troubledLine = 0.1
	end := cmp.Or(c.exit.place, c.places)
	distances, between := make([]int, len(c.clues)), 0.0
	for i, k := range slices.Backward(c.clues) {
		if k.place <= end {
			distances[i] = end - k.place - int(between*(1-troubledLine))
			between++
		}
	}
	return distances
}

func weighWords(s *Suspect, k clue) {
	isAnnounced := k.cues.Has(cue.Label) || k.mark == cue.Annotation
	if k.mark == cue.TestFailed {
		s.weigh(FailedTest)
	} else {
		s.weighIf(isAnnounced, Announced)
		s.weighIf(isAnnounced || k.cues.Has(cue.Failure), FailureWords)
	}
	s.weighIf(k.cues.Has(cue.Doubt) && !k.cues.Has(cue.Failure), DoubtWords)
	s.weighIf(k.cues.Has(cue.Grave), GraveWords)
	s.weighIf(k.cues.Has(cue.Location), Located)
	s.weighIf(k.cues.Has(cue.Warning) && !isAnnounced, OnlyWarns)
	s.weighIf(k.isFrame, StackFrame)
	s.weighIf(k.mark == cue.ToolFailed || k.mark != cue.TestFailed && k.cues.Has(cue.Echo), Echo)
}

func (c *course) weighPlace(s *Suspect, k clue, distance int) {
	// nearLines is the distance from the exit at which nearness counts half.
	const nearLines = 40
	end := cmp.Or(c.exit.place, c.places)
	s.weighIf(c.tests.outcome(k.test) == Failure && k.isAssertion, InFailedTest)
	s.weighIf(k.isLastWords, LastWords)
	switch {
	case k.place > end:
		s.weigh(AfterExit)
	case k.line < c.lastPass.line:
		s.weigh(Outlived)
	default:
		if c.failingStep.seen() {
			s.weighIf(k.line > c.failingStep.line, InFailingStep)
		} else {
			s.Score += weights[InFailingStep] // With no steps, all of it is the one that failed.
		}
		s.weighBy(nearLines/float64(nearLines+distance), NearExit)
	}
}
