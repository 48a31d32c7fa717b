package format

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
	slots
)

// slotOf says what a key stands for in the usual dialects. Where a record has
// several keys for one thing, the lowest rank wins.
func slotOf(key []byte) (_ slot, rank int) {
	var lower [24]byte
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
		"time_iso8601", "timegenerated", "timegenerated [utc]", "timecreated", "date and time", "startutc", "start_time", "created", "created_at":
		return timeSlot, 2
	case "level", "lvl", "severity", "levelname", "level_name", "loglevel", "log_level", "log.level", "@l", "@level",
		"severitytext", "severity_text", "error_severity":
		return levelSlot, 1
	case "priority", "s", "status", "detected_level":
		return levelSlot, 2
	case "msg", "message", "@message", "@m", "@mt", "textpayload", "short_message", "messagetemplate":
		return messageSlot, 1
	case "event", "log", "body", "text", "line", "content", "_raw", "eventname", "description":
		return messageSlot, 2
	case "error", "err", "error.message", "exception.message":
		return errorSlot, 1
	case "stack", "stacktrace", "stack_trace", "error.stack_trace", "exception.stacktrace", "exception", "exc_info", "traceback", "@x":
		return stackSlot, 1
	case "method", "request_method", "requestmethod", "http.method":
		return methodSlot, 1
	case "path", "uri", "url", "request_uri", "requestpath", "request", "route":
		return pathSlot, 1
	case "service", "service.name", "service_name", "servicename":
		return serviceSlot, 1
	case "container_name", "syslog_identifier":
		return serviceSlot, 2
	}
	return otherSlot, 0
}
