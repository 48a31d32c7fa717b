package format

import (
	"bytes"
	"regexp"
)

// runnerLine matches what only a CI runner writes: a time to seven decimals that
// is followed by a command to the runner, or that follows a job and a step.
var runnerLine = regexp.MustCompile(`(?m)\d\.\d{7}Z ##\[|^[^\t\n]+\t[^\t\n]+\t\x{feff}?[\d-]{10}T[\d:]{8}\.\d{7}Z `)

func isRunners(head []byte) bool {
	mayBe := bytes.Contains(head, []byte("Z ##[")) || bytes.Contains(head, []byte("\t2"))
	return mayBe && runnerLine.Match(head)
}

// unwrapRunner reads a line of GitHub Actions or Azure Pipelines, before which
// `gh run view --log` puts the job and the step:
//
//	test (ubuntu)	Run tests	2025-03-01T10:00:05.1234567Z text
func (p *Parser) unwrapRunner(text []byte, l *Line) []byte {
	if body, found := p.cutRunnerTime(text, l); found {
		return body
	}
	job, rest, _ := bytes.Cut(text, []byte("\t"))
	_, rest, _ = bytes.Cut(rest, []byte("\t"))
	body, found := p.cutRunnerTime(bytes.TrimPrefix(rest, []byte("\ufeff")), l)
	if !found {
		return text
	}
	l.Stream = job
	return body
}

func (p *Parser) cutRunnerTime(text []byte, l *Line) (body []byte, found bool) {
	when, body, _ := bytes.Cut(text, []byte(" "))
	if len(when) != len("2025-03-01T10:00:05.1234567Z") {
		return nil, false
	}
	t, n := p.outerTimes.Scan(when)
	if n != len(when) {
		return nil, false
	}
	l.Time, l.Wrapper = t, Runner
	return body, true
}

// runnerPrefix matches what a runner, or Jenkins with timestamps, puts before a line.
var runnerPrefix = regexp.MustCompile(`^(?:[^\t]+\t[^\t]+\t\x{feff}?)?[\d-]{10}T[\d:]{8}\.\d{7}Z ?|^\[[\d-]{10}T[\d:]{8}\.\d{3}Z\] ?`)

// Shown returns what a job wrote on a cleaned line, as its terminal showed it, and what its runner put before that.
func Shown(line []byte) (text, prefix []byte) {
	const reach = 300
	if head := line[:min(len(line), reach)]; bytes.Contains(head, []byte("Z ")) || bytes.Contains(head, []byte("Z]")) || bytes.HasSuffix(head, []byte("Z")) {
		prefix = runnerPrefix.Find(head)
	}
	return lastWritten(line[len(prefix):]), prefix
}

// lastWritten returns what a terminal shows of a line in which bare CRs made
// later text overwrite earlier, as a progress bar's do.
func lastWritten(text []byte) []byte {
	text = bytes.TrimRight(text, "\r ")
	return text[bytes.LastIndexByte(text, '\r')+1:]
}
