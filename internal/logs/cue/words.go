package cue

import (
	"bytes"
	"strings"
)

// vocabulary has the words and the pairs of words that are cues, in lower case.
var vocabulary = index(map[Set]string{
	Failure: `error, errors, err, errored, fail, fails, failed, failing, failure, failures, fatal, exception, traceback,
		denied, refused, rejected, forbidden, unauthorized, abort, aborted, aborting, crash, crashed, abnormally, illegal,
		unable, cannot, can't, couldn't, could not, can not, not found, no such, not exist, not permitted, not allowed,
		not defined, not ok, not accessible, exceeded, exhausted, unhealthy, unresolved, undefined, assertion, broken, alert`,
	Doubt: `timeout, invalid, missing, unexpected, unexpectedly, expected, mismatch, mismatched, unknown, unsupported, incompatible,
		unrecognized, incorrect, bad, wrong, conflict, expired, retry, retrying, lost, dropped, dropping, problem, problems,
		violation, violations, offenses, vulnerabilities, required, must, does not, did not, is not, was not, doesn't, didn't,
		not be, too long, too large, actual, got, want, differ, differs, diff`,
	Failure | Grave: `panic, panicked, segfault, segmentation fault, sigsegv, sigabrt, core dumped, of memory, outofmemoryerror,
		java.lang.outofmemoryerror, oom, oom-kill, oom-killer, oomkilled, killed process, no space, disk full, quota exceeded,
		deadlock, corrupt, corrupted, corruption, many connections, many clients, many open, stack overflow, read-only file`,
	Failure | Unreachable: `connection refused, econnrefused, connection reset, econnreset, etimedout, timed out, unreachable,
		unavailable, no route, bad gateway, gateway timeout, deadline exceeded, deadlineexceeded, no live, no healthy,
		no server, no servers, is down, went down, broken pipe, timeout after, connection timeout, read timeout, i/o timeout`,
	Warning: `warn, warning, warnings, deprecated, deprecation, deprecationwarning`,
	Success: `accepted, succeeded, success, successful, successfully, passed, granted`,
	Start:   `started, starting, restarted, restarting, booting, listening on, listening at, ready to, ready for`,
	Stop:    `shutting down, shut down, shutdown, stopping, stopped, exiting, exited, terminating, terminated, killed, sigterm, sigkill, to exit`,
	Change: `deploy started, deploy finished, deploy of, deployed, deploying, deployment, rollout, rolling out, rolled back, upgraded, upgrading, migration, migrating, rolling back,
		reload, reloaded, reloading, reconfiguring, sighup, changed, resized, switched, switching, failover, promoted,
		config updated, configuration updated, config change, feature flag, flag enabled, flag disabled`,
	Recovery: `recovered, reconnected, restored, resumed, is back, is up, back online, healthy again`,
	Echo: `exit code, exit status, exited with, exiting with, with code, non-zero, recipe for, build failed, compilation failed,
		tests failed, run failed, command failed, check failed, task failed, errored, summary, total time, errors found,
		errors generated, cancelling, canceling`,
	Chore: `checkpoint, restartpoint, job, task, session, request, cron, vacuum, autovacuum, gc, compaction, saving, transaction,
		thread, scan, query, batch, sync, backup`,
})

// entry is what a word says alone, and whether it may say more with the next.
type entry struct {
	cues      Set
	opensPair bool
}

func index(lists map[Set]string) map[string]entry {
	all := map[string]entry{}
	for cues, list := range lists {
		for item := range strings.SplitSeq(list, ",") {
			item = strings.TrimSpace(item)
			all[item] = entry{all[item].cues | cues, all[item].opensPair}
			if first, _, isPair := strings.Cut(item, " "); isPair {
				all[first] = entry{all[first].cues, true}
			}
		}
	}
	return all
}

// longestWord is longer than any in the vocabulary.
const longestWord = 32

// phrase holds the last word of a message, in lower case, with room for the next.
type phrase struct {
	text      [2*longestWord + 1]byte
	length    int
	opensPair bool
}

// add returns the cues of a word, alone and with the one before it.
func (p *phrase) add(word []byte) (alone, paired Set) {
	if len(word) > longestWord {
		p.length, p.opensPair = 0, false
		return 0, 0
	}
	pair := append(p.text[:p.length], ' ')
	for _, c := range word {
		if c-'A' < 26 {
			c |= 0x20
		}
		pair = append(pair, c)
	}
	lowered := pair[p.length+1:]
	known := vocabulary[string(lowered)]
	if p.opensPair {
		paired = vocabulary[string(pair)].cues
	}
	p.length, p.opensPair = copy(p.text[:], lowered), known.opensPair
	return known.cues, paired
}

// endsInNone reports whether the next word is denied, as in "0 errors" and "without failure".
func (p *phrase) endsInNone() bool {
	switch string(p.text[:p.length]) {
	case "0", "no", "zero", "without":
		return true
	}
	return false
}

func isLabel(word []byte) bool {
	for _, label := range [...]string{"error", "fatal", "fail", "failed", "failure", "failures", "panic", "exception"} {
		if len(word) == len(label) && bytes.EqualFold(word, []byte(label)) {
			return true
		}
	}
	return false
}
