package export

import (
	"github.com/tidwall/gjson"

	"nightjar/internal/logs/stamp"
)

// loki reads the replies of Loki's API:
//
//	{"stream": {"app": "shop"}, "values": [["1740823205000000000", "disk low"]]}
var loki = &dialect{
	name: "Loki",
	holds: func(record []byte) bool {
		when := gjson.GetBytes(record, "0")
		_, n := stamp.Epoch([]byte(when.Str))
		return record[0] == '[' && n == len("1740823205000000000")
	},
	write: func(o *object, record []byte) {
		entry := gjson.ParseBytes(record)
		o.copy("timestamp", entry.Get("0"))
		o.line(entry.Get("1").Str)
		o.labels(entry.Get("2.structuredMetadata"))
	},
	sharedKey: "stream",
	share:     func(o *object, labels []byte) { o.labels(gjson.ParseBytes(labels)) },
}

// labelledLines reads what logcli and Grafana's Explore save:
//
//	{"labels": {"app": "shop"}, "line": "disk low", "timestamp": "2025-03-01T10:00:05Z"}
var labelledLines = &dialect{
	name: "Loki",
	holds: func(record []byte) bool {
		entry := gjson.ParseBytes(record)
		others := 0
		for key := range entry.ForEach {
			switch key.Str {
			case "line", "timestamp", "date", "labels", "fields":
			default:
				others++
			}
		}
		return others == 0 && entry.Get("line").Type == gjson.String && entry.Get("timestamp").Exists()
	},
	write: func(o *object, record []byte) {
		entry := gjson.ParseBytes(record)
		o.copy("timestamp", entry.Get("timestamp"))
		o.line(entry.Get("line").Str)
		o.labels(firstOf(entry, "labels", "fields"))
	},
}

// labels writes Loki's labels as fields. A level among them is often a shipper's
// guess, so it is put a step down, where it gives way to the line's own.
func (o *object) labels(labels gjson.Result) {
	if !labels.IsObject() {
		return
	}
	for _, name := range []string{"service", "service_name", "app", "container", "unit", "job"} {
		if service := labels.Get(name).Str; service != "" && service != "unknown_service" {
			o.set("service", service)
			break
		}
	}
	for key, value := range labels.ForEach {
		if key.Str != "level" && key.Str != "detected_level" && key.Str != "service" {
			o.copy(key.Str, value)
		}
	}
	if level := firstOf(labels, "level", "detected_level"); level.Exists() {
		o.members([]byte(`"labels":{"level":` + level.Raw + "}"))
	}
}
