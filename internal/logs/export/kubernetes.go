package export

import (
	"strings"

	"github.com/tidwall/gjson"
)

// kubernetes reads "kubectl get events -o json", in either version of the API:
//
//	{"kind": "Event", "lastTimestamp": "2025-03-01T10:00:05Z", "type": "Warning", "reason": "BackOff", "message": "…"}
var kubernetes = &dialect{
	name: "Kubernetes events",
	holds: func(record []byte) bool {
		event := gjson.ParseBytes(record)
		isEvent := event.Get("kind").Str == "Event" || firstOf(event, "involvedObject", "regarding").IsObject()
		return isEvent && event.Get("reason").Exists() // The audit log's events have none.
	},
	write: func(o *object, record []byte) {
		event := gjson.ParseBytes(record)
		o.copy("timestamp", firstOf(event, "series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime", "metadata.creationTimestamp"))
		o.set("level", strings.Replace(event.Get("type").Str, "Normal", "info", 1))
		o.set("msg", joinPresent(": ", event.Get("reason").Str, firstOf(event, "message", "note").Str))
		about := firstOf(event, "involvedObject", "regarding")
		o.set("service", joinPresent("/", strings.ToLower(about.Get("kind").Str), about.Get("name").Str))
		o.merge(record)
	},
}

// joinPresent joins two texts, either of which may be empty.
func joinPresent(separator, a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + separator + b
}
