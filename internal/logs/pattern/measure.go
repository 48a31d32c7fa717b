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

// Units of time, in milliseconds.
const (
	Nanosecond  = 1e-6
	Microsecond = 1e-3
	Millisecond = 1
	Second      = 1e3
)

// mayBeMeasure has the first letters of the keys below, to pass over most words at once.
var mayBeMeasure = func() (table [256]bool) {
	for _, c := range "cdehilrstCDEHILRST" {
		table[c] = true
	}
	return table
}()

// measureKey is what a word says of the number after it. Its zero value says nothing.
type measureKey struct {
	unit                float64
	isStatus, isLatency bool
	// maySeconds marks OpenStack's "status: 200 len: 1893 time: 0.2477829".
	maySeconds bool
}

func measureKeyOf(word []byte, separator byte) measureKey {
	if IsStatusKey(word) {
		return measureKey{isStatus: true}
	}
	unit, isLatency := LatencyKey(word)
	return measureKey{unit: unit, isLatency: isLatency, maySeconds: string(word) == "time" && separator == ':'}
}

// take notes the word at the start of rest, if it is the first status or the first duration.
func (m *Measures) take(key measureKey, rest []byte, length int) {
	switch {
	case key.isStatus && m.Status == 0:
		m.Status = Status(rest[:length])
	case key.isLatency && !m.Timed:
		if key.maySeconds && m.Status != 0 && isSmallDecimal(rest[:length]) {
			key.unit = Second
		}
		m.Millis, m.Timed = Millis(rest, key.unit)
	}
}

// isFailure reports whether the status is a server's failure. That is an outcome, and no value.
func (m Measures) isFailure() bool { return m.Status >= 500 }

// isSmallDecimal is true of 0.25, and of neither a whole number nor an epoch.
func isSmallDecimal(word []byte) bool {
	point := bytes.IndexByte(word, '.')
	return point > 0 && point <= len("99999") && bytes.LastIndexByte(word, '.') == point
}

// IsStatusKey reports whether a field of this name holds an HTTP status code.
func IsStatusKey(key []byte) bool {
	if len(key) < 4 {
		return false
	}
	var room lowered
	switch string(room.of(key)) {
	case "status", "status_code", "statuscode", "http_status", "http.status", "http.status_code", "response_code", "sc-status", "downstreamstatus",
		"edgeresponsestatus", "elb_status_code", "http.response.status_code", "http_status_code", "httpstatus", "response_status", "responsecode", "responsestatus":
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
		name, unit = name[:n], Millisecond
	}
	switch string(name) {
	case "request_time", "rt": // nginx counts in seconds.
		if unit == 0 {
			unit = Second
		}
	case "responsetime", "time-taken", "elapsedmilliseconds": // Pino, IIS and ASP.NET
		unit = Millisecond
	case "duration", "dur", "latency", "elapsed", "took", "response_time", "time", "in", "cost", "request_duration", "time_taken":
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
		return Nanosecond
	case "us", "µs", "μs", "micros":
		return Microsecond
	case "ms", "msec", "msecs", "millis", "milliseconds":
		return Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return Second
	case "m", "min":
		return 60 * Second
	case "h":
		return 3600 * Second
	}
	return 0
}
