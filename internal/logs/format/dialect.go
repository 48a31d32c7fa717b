package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
)

// fields is the text of a record. Its keys show which program wrote it, and so
// what its bare numbers mean.
type fields []byte

// has reports whether the record has any of the keys, as JSON or logfmt writes them.
func (f fields) has(keys ...string) bool {
	for _, key := range keys {
		for rest, found := []byte(f), true; found; {
			var before []byte
			before, rest, found = bytes.Cut(rest, []byte(key))
			startsKey := len(before) == 0 || ascii.HasSuffix(before, `"`, " ")
			if found && startsKey && ascii.HasPrefix(rest, `":`, `" :`, "=") {
				return true
			}
		}
	}
	return false
}

// levelOf reads a level that is a number. Programs count in opposite directions,
// so it is Unknown unless its key or the keys beside it show the scale.
func (f fields) levelOf(key []byte, n int) Level {
	switch name := string(bytes.ToLower(key)); {
	case name == "severity_number", name == "severitynumber": // OpenTelemetry
		return levelInSteps(n+3, 4)
	case name == "levelno": // Python
		return levelInSteps(n+10, 10)
	case name == "syslog_severity", string(key) == "PRIORITY":
		return levelOfSyslog(n)
	case n >= 100 && f.has("channel", "logName"): // Monolog, Cloud Logging
		return levelInSteps(min(n, 500)+100, 100)
	case n >= 10 && n%10 == 0 && name == "level" && f.has("msg", "hostname", "pid"): // Pino, Bunyan
		return levelInSteps(n, 10)
	case f.has("reqId") && f.has("remoteAddr"): // Nextcloud, ownCloud
		return levelInSteps(n+2, 1)
	case f.has("short_message", "facility", "syslog_facility"): // GELF, and syslog as fields
		return levelOfSyslog(n)
	case name == "level" && f.has("ProviderName", "EventID", "EventId"): // Windows
		return levelOfWindows(n)
	}
	return Unknown
}

// durationUnit is that of a bare "duration", or 0 if it is not known.
func (f fields) durationUnit() float64 {
	switch {
	case f.has("DownstreamStatus"), f.has("ecs", "ecs.version"): // Traefik, Elastic Common Schema
		return pattern.Nanosecond
	case f.has("resp_headers"), f.has("id.orig_h"): // Caddy, Zeek
		return pattern.Second
	case ascii.Contains(f, `"http.log.`): // Caddy's logger
		return pattern.Second
	case f.has("response_code", "response_flags"), f.has("controller") && f.has("action"): // Envoy, Lograge
		return pattern.Millisecond
	}
	return 0
}
