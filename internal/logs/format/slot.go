package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
)

// slot is what a field of a structured record says.
type slot uint8

const (
	otherSlot slot = iota
	timeSlot
	levelSlot
	messageSlot
	errorSlot
	stackSlot
	methodSlot
	pathSlot
	serviceSlot
	clientSlot
	userSlot
	traceSlot
	slots
)

// slotOf says what a key stands for in the usual dialects. Where a record has
// several keys for one thing, the lowest rank wins.
func slotOf(key []byte) (_ slot, rank int) {
	var lower [32]byte
	if len(key) > len(lower) {
		return otherSlot, 0
	}
	for i, c := range key {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(key)]) {
	case "time", "timestamp", "@timestamp", "ts", "@t", "__realtime_timestamp", "asctime", "datetime", "_time":
		return timeSlot, 1
	case "t", "date", "$date", "timemillis", "timeunixnano", "epochsecond", "eventtime", "event_time", "log_time", "time_local",
		"time_iso8601", "timegenerated", "timegenerated [utc]", "timecreated", "date and time", "startutc", "start_time", "created", "created_at",
		"edgestarttimestamp":
		return timeSlot, 2
	case "level", "lvl", "severity", "levelname", "level_name", "loglevel", "log_level", "log.level", "@l", "@level",
		"severitytext", "severity_text", "error_severity", "leveldisplayname":
		return levelSlot, 1
	case "priority", "s", "status", "detected_level", "severity_number", "severitynumber", "levelno", "syslog_severity":
		return levelSlot, 2
	case "msg", "message", "@message", "@m", "@mt", "textpayload", "short_message", "messagetemplate":
		return messageSlot, 1
	case "event", "log", "body", "text", "line", "content", "_raw", "eventname", "description":
		return messageSlot, 2
	case "error", "err", "error.message", "exception.message":
		return errorSlot, 1
	case "stack", "stacktrace", "stack_trace", "error.stack_trace", "exception.stacktrace", "exception", "exc_info", "traceback", "@x":
		return stackSlot, 1
	case "method", "request_method", "requestmethod", "http.method", "http.request.method", "http_method", "httpmethod", "clientrequestmethod":
		return methodSlot, 1
	case "path", "uri", "url", "request_uri", "requestpath", "request", "route", "url.path", "http.target", "http.url", "requesturl",
		"request_path", "clientrequesturi", "clientrequestpath", "x-envoy-origin-path", "x-envoy-original-path":
		return pathSlot, 1
	case "client", "client_ip", "clientip", "client.ip", "clienthost", "client_address":
		return clientSlot, 1
	case "remote_addr", "remoteaddr", "remote_ip", "remoteip", "remoteaddress", "clientaddr", "id.orig_h", "downstream_remote_address", "x-forwarded-for", "x_forwarded_for", "ip":
		return clientSlot, 2
	case "user", "username", "user_name", "user.name", "remote_user", "clientusername":
		return userSlot, 1
	case "trace_id", "traceid", "trace.id":
		return traceSlot, 1
	case "service", "service.name", "service_name", "servicename":
		return serviceSlot, 1
	case "container_name", "syslog_identifier":
		return serviceSlot, 2
	}
	return otherSlot, 0
}

// commonFields are the names by which a field is asked for, whatever a record calls it.
var commonFields = map[string]slot{"method": methodSlot, "path": pathSlot, "client": clientSlot, "user": userSlot, "trace_id": traceSlot}

// mayNameTime reports whether a key of no known dialect, such as "event_ts" or
// "logTimeMs", could hold the time of its record, and not a duration or a deadline.
func mayNameTime(key []byte) bool {
	name := bytes.ToLower(key)
	isTime := ascii.Contains(name, "time", "epoch", "date") || ascii.HasPrefix(name, "ts", "unix", "when", "millis", "logged", "occurred", "recorded") || ascii.HasSuffix(name, "_ts")
	_, isDuration := pattern.LatencyKey(key)
	return isTime && !isDuration && !ascii.Contains(name, "expir", "next", "due", "birth", "update", "modif", "uptime", "timeout", "runtime", "elapsed", "cpu")
}
