package export

import (
	"regexp"

	"github.com/tidwall/gjson"
)

// cloudWatch reads "aws logs filter-log-events" and "get-log-events":
//
//	{"logStreamName": "ecs/shop/0a1b…", "timestamp": 1740823205000, "message": "disk low", "ingestionTime": …}
var cloudWatch = &dialect{
	name: "CloudWatch",
	holds: func(record []byte) bool {
		event := gjson.ParseBytes(record)
		return event.Get("timestamp").Type == gjson.Number && firstOf(event, "logStreamName", "ingestionTime").Exists()
	},
	write: func(o *object, record []byte) {
		event := gjson.ParseBytes(record)
		stream := event.Get("logStreamName").Str
		o.copy("timestamp", event.Get("timestamp"))
		o.line(event.Get("message").Str)
		o.set("service", instanceOfStream.ReplaceAllString(stream, ""))
		for key, value := range event.ForEach {
			if key.Str != "timestamp" && key.Str != "message" {
				o.copy(key.Str, value)
			}
		}
	},
}

// instanceOfStream matches the id of a task at the end of a stream's name, or all of a Lambda's name.
var instanceOfStream = regexp.MustCompile(`/[0-9a-f-]{32,36}$|^\d{4}/\d\d/\d\d/.*`)

// insights reads "aws logs get-query-results":
//
//	[{"field": "@timestamp", "value": "2025-03-01 10:00:05.000"}, {"field": "@message", "value": "disk low"}]
var insights = &dialect{
	name: "CloudWatch",
	holds: func(record []byte) bool {
		return record[0] == '[' && gjson.GetBytes(record, `#(field=="@timestamp").value`).Exists()
	},
	write: func(o *object, record []byte) {
		for _, field := range gjson.ParseBytes(record).ForEach {
			switch name, value := field.Get("field").Str, field.Get("value").Str; name {
			case "@timestamp":
				o.set(name, value+"Z")
			case "@message":
				o.line(value)
			default:
				o.set(name, value)
			}
		}
	},
}
