package export

import (
	"net/url"
	"path"

	"github.com/tidwall/gjson"
)

// gcloud reads the entries of Google Cloud Logging:
//
//	{"logName": "projects/p/logs/stderr", "resource": {…}, "severity": "WARNING", "textPayload": "disk low", "timestamp": "…"}
var gcloud = &dialect{
	name: "Cloud Logging",
	holds: func(record []byte) bool {
		entry := gjson.ParseBytes(record)
		return entry.Get("timestamp").Exists() && firstOf(entry, "logName", "insertId").Exists()
	},
	write: func(o *object, record []byte) {
		entry := gjson.ParseBytes(record)
		o.copy("timestamp", entry.Get("timestamp"))
		o.set("service", gcloudService(entry))
		if payload := entry.Get("jsonPayload"); payload.IsObject() {
			o.merge([]byte(payload.Raw))
		}
		if audit := entry.Get("protoPayload"); audit.IsObject() {
			o.set("msg", joinPresent(": ", audit.Get("methodName").Str, audit.Get("status.message").Str))
		}
		if request := entry.Get("httpRequest"); request.IsObject() {
			if address, err := url.Parse(request.Get("requestUrl").Str); err == nil {
				o.set("path", address.EscapedPath())
			}
			o.copy("method", request.Get("requestMethod"))
			o.copy("client", request.Get("remoteIp"))
		}
		o.merge(record)
	},
}

func gcloudService(entry gjson.Result) string {
	if name := firstOf(entry.Get("resource.labels"), "container_name", "service_name", "function_name", "job_name", "module_id"); name.Exists() {
		return name.Str
	}
	_, log := path.Split(entry.Get("logName").Str)
	name, _ := url.PathUnescape(log) // With no name, the file's is used.
	return name
}
