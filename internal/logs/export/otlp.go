package export

import "github.com/tidwall/gjson"

// otlp reads OpenTelemetry's logs, as its collector saves them:
//
//	{"timeUnixNano": "1740823205000000000", "severityNumber": 13, "body": {"stringValue": "disk low"}}
var otlp = &dialect{
	name: "OTLP",
	holds: func(record []byte) bool {
		r := gjson.ParseBytes(record)
		return otlpTime(r).Exists() && (r.Get("body").IsObject() || r.Get("severityNumber").Exists())
	},
	write: func(o *object, record []byte) {
		r := gjson.ParseBytes(record)
		o.copy("timestamp", otlpTime(r))
		o.set("level", otlpLevel(r))
		o.line(r.Get("body.stringValue").Str)
		o.attributes(r.Get("body.kvlistValue.values"))
		o.attributes(r.Get("attributes"))
		o.set("trace_id", r.Get("traceId").Str)
		o.set("span_id", r.Get("spanId").Str)
	},
	sharedKey: "resource",
	share:     func(o *object, resource []byte) { o.attributes(gjson.GetBytes(resource, "attributes")) },
}

func otlpTime(record gjson.Result) gjson.Result {
	if when := record.Get("timeUnixNano"); when.Int() != 0 {
		return when
	}
	return record.Get("observedTimeUnixNano")
}

// otlpLevel prefers the number, whose scale is fixed: four steps to a level, from 1.
func otlpLevel(record gjson.Result) string {
	levels := [...]string{"trace", "debug", "info", "warn", "error", "fatal"}
	if n := int(record.Get("severityNumber").Int()); n >= 1 && n <= 4*len(levels) {
		return levels[(n-1)/4]
	}
	return record.Get("severityText").Str
}

// attributes writes a list such as [{"key": "port", "value": {"intValue": "80"}}] as fields.
func (o *object) attributes(list gjson.Result) {
	for _, attribute := range list.ForEach {
		o.copy(attribute.Get("key").Str, attribute.Get("value.*"))
	}
}
