package export

import "github.com/tidwall/gjson"

// elastic reads the hits of Elasticsearch and OpenSearch:
//
//	{"_index": "logs", "_source": {"@timestamp": "2025-03-01T10:00:05Z", "message": "disk low"}}
var elastic = &dialect{
	name: "Elasticsearch hits",
	holds: func(record []byte) bool {
		hit := gjson.ParseBytes(record)
		return hit.Get("_source").IsObject() || hit.Get("_index").Exists() && hit.Get("fields").IsObject()
	},
	write: func(o *object, record []byte) {
		hit := gjson.ParseBytes(record)
		if source := hit.Get("_source"); source.IsObject() {
			o.merge([]byte(source.Raw))
		} else {
			for name, values := range hit.Get("fields").ForEach { // Kibana asks for these, which are all lists.
				o.copy(name.Str, values.Get("0"))
			}
		}
		o.copy("_index", hit.Get("_index"))
	},
}
