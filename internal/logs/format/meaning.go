package format

import (
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// Meaning is what a record's key says of its value.
type Meaning uint8

// The meanings.
const (
	MeansNothing Meaning = iota
	MeansTime
	MeansLevel
	MeansMessage
	MeansPath
	MeansStatus
	MeansDuration
	MeansOther // another thing that is read from records, such as a service
)

// MeaningOf says how the value of a key, which is not empty, is read.
func MeaningOf(key string) Meaning {
	slot, _ := slotOf([]byte(key))
	_, isDuration := pattern.LatencyKey([]byte(key))
	switch {
	case pattern.IsStatusKey([]byte(key)): // Orders and tickets have a status too, so it shows no level.
		return MeansStatus
	case slot == timeSlot:
		return MeansTime
	case slot == levelSlot:
		return MeansLevel
	case slot == messageSlot:
		return MeansMessage
	case slot == pathSlot:
		return MeansPath
	case isDuration:
		return MeansDuration
	case slot != otherSlot:
		return MeansOther
	}
	return MeansNothing
}

// IsRecord reports whether the JSON object that starts text has a time, and a message, a level or a path.
func IsRecord(text []byte) bool {
	r := record{times: new(stamp.Reader)}
	r.object(text, 0)
	return r.values[timeSlot] != nil && (r.values[messageSlot] != nil || r.level != Unknown || r.values[pathSlot] != nil)
}

// Member is a key of a JSON object, and the inside of its string.
type Member struct{ Key, Value []byte }

// ParseMembers is ParseBody for an object of strings whose writer kept its members, which spares taking it apart again.
func (p *Parser) ParseMembers(object []byte, members []Member, l *Line) {
	r := record{text: object, times: &p.times}
	for _, m := range members {
		r.offer(m.Key, m.Value, 0, true)
	}
	l.Message = object
	p.takeRecord(&r, object, l)
	l.Format = JSON
	p.signIfFirst(l)
}
