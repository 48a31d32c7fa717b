package pattern

import "bytes"

// Measures are the numbers that a message gives about a request.
type Measures struct {
	// Millis is how long it took, if Timed.
	Millis float64
	Timed  bool
	// Status is its HTTP status code, or 0.
	Status uint16
}

// mayBeMeasure has the first letters of the keys below, to pass over most words at once.
var mayBeMeasure = func() (table [256]bool) {
	for _, c := range "cdehilrstCDEHILRST" {
		table[c] = true
	}
	return table
}()

// measure takes note of the number at the start of rest if key says what it
// is. It reports whether that number is an outcome: a server's failure.
func (m *Measures) measure(key, rest []byte, length int) bool {
	if length == 3 && m.Status == 0 && IsStatusKey(key) {
		m.Status = Status(rest[:3])
		return m.Status >= 500
	}
	if !m.Timed {
		if unit, ok := LatencyKey(key); ok {
			m.Millis, m.Timed = Millis(rest, unit)
		}
	}
	return false
}

// IsStatusKey reports whether a field of this name holds an HTTP status code.
func IsStatusKey(key []byte) bool {
	if len(key) < 4 {
		return false
	}
	var room lowered
	switch string(room.of(key)) {
	case "status", "status_code", "statuscode", "http_status", "http.status", "http.status_code", "response_code", "sc-status", "downstreamstatus":
		return true
	}
	return false
}

// Status reads an HTTP status code, and returns 0 for anything else.
func Status(b []byte) uint16 {
	if len(b) != 3 || b[0]-'1' > 4 || b[1]-'0' > 9 || b[2]-'0' > 9 {
		return 0
	}
	return uint16(b[0]-'0')*100 + uint16(b[1]-'0')*10 + uint16(b[2]-'0')
}

// LatencyKey reports whether a field of this name holds the time that something
// took. The unit, in milliseconds, is 0 if only the value can tell it.
func LatencyKey(key []byte) (unit float64, ok bool) {
	if !mayBeMeasure[key[0]] {
		return 0, false
	}
	var room lowered
	name := room.of(key)
	if cut := bytes.LastIndexByte(name, '_'); cut > 0 && unitOf(name[cut+1:]) > 0 {
		name, unit = name[:cut], unitOf(name[cut+1:])
	} else if n := len(name) - 2; n > 0 && name[n] == 'm' && name[n+1] == 's' {
		name, unit = name[:n], 1
	}
	switch string(name) {
	case "request_time", "rt": // nginx counts in seconds.
		if unit == 0 {
			unit = 1000
		}
	case "responsetime", "time-taken": // Pino and IIS count in milliseconds.
		unit = 1
	case "duration", "dur", "latency", "elapsed", "took", "response_time", "time", "in", "cost":
	default:
		return 0, false
	}
	return unit, true
}

// Millis reads the duration at the start of b, such as "1.5s", "20 ms" or
// "1m30s". A bare number counts in unit, and is refused if that is 0.
func Millis(b []byte, unit float64) (float64, bool) {
	total, found := 0.0, false
	for len(b) > 0 && classes[b[0]] == digit {
		number, scale, i := 0.0, 0.0, 0
		for ; i < min(len(b), 30) && (classes[b[i]] == digit || scale == 0 && (b[i] == '.' || groupsThousands(b[i:]))); i++ {
			if b[i] == '.' {
				scale = 1
			} else if b[i] != ',' {
				number, scale = number*10+float64(b[i]-'0'), scale*10
			}
		}
		number /= max(scale, 1)
		start := i
		if start < len(b) && b[start] == ' ' {
			start++
		}
		end := start
		for end < len(b) && classes[b[end]]&(letter|wide) != 0 {
			end++
		}
		written := unitOf(b[start:end])
		if written == 0 {
			if found {
				break
			}
			return number * unit, unit > 0
		}
		total, found, b = total+number*written, true, b[end:]
	}
	return total, found
}

func groupsThousands(b []byte) bool {
	return b[0] == ',' && len(b)-len(bytes.TrimLeft(b[1:], "0123456789")) == len(",000")
}

// unitOf returns the milliseconds in a unit of time, or 0.
func unitOf(name []byte) float64 {
	switch string(name) {
	case "ns", "nanos":
		return 1e-6
	case "us", "µs", "μs", "micros":
		return 1e-3
	case "ms", "msec", "millis", "milliseconds":
		return 1
	case "s", "sec", "secs", "second", "seconds":
		return 1e3
	case "m", "min":
		return 60e3
	case "h":
		return 3600e3
	}
	return 0
}
