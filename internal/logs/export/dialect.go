package export

import "nightjar/internal/logs/format"

// dialect is the shape in which one service saves a record as JSON.
type dialect struct {
	// name is what reports call it.
	name string
	// holds reports whether an object or an array, which may lack its end, is such a record.
	holds func(record []byte) bool
	// write writes the fields of a whole item from a list of them, under keys that JSON Lines use.
	write func(o *object, record []byte)
	// sharedKey, if set, is that of an object in the envelope which describes the
	// records after it. Share writes the fields that it gives them.
	sharedKey string
	share     func(o *object, shared []byte)
}

// plain has records that need no rewriting.
var plain = &dialect{name: "JSON export", holds: format.IsRecord, write: (*object).merge}

func dialectOf(record []byte) *dialect {
	for _, d := range []*dialect{loki, labelledLines, otlp, kubernetes, elastic, cloudWatch, insights, gcloud, plain} {
		if len(record) > 0 && d.holds(record) {
			return d
		}
	}
	return nil
}
