// Package stamp recognises the times that logs carry, without being told their layout.
package stamp

import "nightjar/internal/logs/ascii"

// Kind says how much of a time was written.
type Kind uint8

// The kinds of stamp, from the least complete to the most.
const (
	None   Kind = iota
	NoDate      // a time of day, read as on 1 January 1970
	NoYear      // read as in LeapYear
	Whole
)

// LeapYear stands in for a missing year, so that 29 February can be read.
const LeapYear = 2000

// Stamp is a time as it was written.
type Stamp struct {
	// Nanos counts from 1970 in UTC if Zoned, and else on the writer's clock.
	Nanos int64
	Kind  Kind
	Zoned bool
	Doubts
}

// Doubts are what a stamp left open. They are apart so that a stamp fits in registers.
type Doubts struct {
	// Ambiguous marks a date such as 01/02/2024, whose order had to be assumed.
	Ambiguous bool
	// Order is the order in which the date was read.
	Order Order
	// VagueZone marks a time whose zone has a name that several share, such as CST.
	VagueZone bool
}

// Order is the order of the parts of an all-digit date that does not start with a four-digit year.
type Order uint8

// With Usual, a date is read as month first if it has slashes and ends in a
// four-digit year or has no year, as day first if it has dots or dashes and
// such a year, and as year first if it is three pairs of digits.
const (
	Usual Order = iota
	DayFirst
	MonthFirst
)

// Reader reads the times of one log. Its zero value is ready.
type Reader struct {
	// Order is tried first. A date that is impossible in it is read in another.
	Order Order
	// Most times share their date, hour and minute with the one before, so the
	// text of those is remembered with what was made of it.
	prefix []byte
	minute minute
	place  place
}

// Scan reads the time at the start of b, and returns its length, or 0 if there is none.
func (r *Reader) Scan(b []byte) (Stamp, int) {
	if len(b) < 7 || !starts[b[0]] {
		return Stamp{}, 0
	}
	var s scanner
	s.b, s.i, s.minute = b, len(r.prefix), &r.minute
	if isKnown := s.i > 0 && s.i < len(b) && string(b[:s.i]) == string(r.prefix) && (s.packed || !s.digit(s.i)); !isKnown {
		s.i, s.minute = 0, new(minute)
		if !s.upToMinute(r.Order) {
			return Epoch(b)
		}
		if r.prefix = r.prefix[:0]; s.twoDigits {
			r.prefix, r.minute = append(r.prefix, b[:s.i]...), *s.minute
		}
	} else if mayBeCompleted := s.kind != Whole; mayBeCompleted {
		s.minute = new(r.minute)
	}
	if !s.second() {
		return Epoch(b)
	}
	s.zone()
	if s.kind == NoDate {
		s.trailingDate(r.Order)
	}
	if s.kind == NoYear && s.named && !s.trailingYear() || s.digit(s.i) {
		return Stamp{}, 0
	}
	if s.mayNamePlace() {
		s.placeZone(&r.place)
	}
	return s.stamp(), s.i
}

// Date reads a date with a four-digit year at the start of b, as its midnight. It returns its length, or 0.
func (r *Reader) Date(b []byte) (Stamp, int) {
	s := scanner{b: b, minute: new(minute)}
	if !s.fullDate(r.Order) {
		return Stamp{}, 0
	}
	return s.stamp(), s.i
}

func (s *scanner) stamp() Stamp {
	nanos := (s.days*86400+int64(s.seconds-s.offset))*1e9 + int64(s.nanos)
	return Stamp{nanos, s.kind, s.zoned, Doubts{s.ambiguous, s.order, s.vague}}
}

// starts has the bytes with which a time can start.
var starts = func() (table [256]bool) {
	for _, c := range "0123456789ADFJMNOSTWadfjmnos" {
		table[c] = true
	}
	return table
}()

func (s *scanner) upToMinute(order Order) bool {
	switch {
	case s.dateInAnyOrder(order):
		s.skipToTime()
	case s.digit(0):
		s.i, *s.minute = 0, minute{kind: NoDate, year: 1970, month: 1, day: 1, order: order}
	default:
		return false
	}
	return s.valid() && s.hourAndMinute()
}

// Epoch reads a count of seconds, milliseconds, microseconds or nanoseconds
// since 1970, with or without a fraction. To tell one from any other number,
// it must fall between September 2001 and 2039.
func Epoch(b []byte) (Stamp, int) {
	if len(b) < 10 || b[0] != '1' && b[0] != '2' {
		return Stamp{}, 0
	}
	s := scanner{b: b}
	seconds, n := s.number(10)
	if n < 10 || seconds < 1e9 || seconds >= 22e8 {
		return Stamp{}, 0
	}
	nanos, n := s.fraction()
	if n%3 != 0 || n > 9 {
		return Stamp{}, 0
	}
	if s.at(s.i) == '.' && s.digit(s.i+1) {
		s.i++
		more, _ := s.fraction()
		nanos += more / powers[n]
	}
	if c := s.at(s.i); isLetter(c) || c == '_' || c == '-' {
		return Stamp{}, 0
	}
	return Stamp{Nanos: int64(seconds)*1e9 + int64(nanos), Kind: Whole, Zoned: true}, s.i
}

var powers = [...]int{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// minute is a time as far as its minute.
type minute struct {
	days                   int64
	year, month, day       int
	start                  int // in seconds of the day
	kind                   Kind
	order                  Order
	separator              byte // between hour and minute
	compact, packed        bool // the date is digits only; so is the time of day
	named, twoDigits       bool // the month has a name; the minute is padded
	ambiguous, reorderable bool
	shortYear              bool
	half                   half // of the day, if it is named before the hour
}

type scanner struct {
	b []byte
	i int
	*minute
	seconds       int // of the day
	nanos, offset int
	zoned, vague  bool
}

func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.b)) {
		return s.b[i]
	}
	return 0
}

func (s *scanner) digit(i int) bool { return s.at(i)-'0' < 10 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func (s *scanner) skip(c byte) bool {
	if s.at(s.i) != c {
		return false
	}
	s.i++
	return true
}

// skipAny passes the first of the texts that comes next.
func (s *scanner) skipAny(texts ...string) bool {
	for _, text := range texts {
		if ascii.HasPrefix(s.b[s.i:], text) {
			s.i += len(text)
			return true
		}
	}
	return false
}

// number reads up to limit digits, and says how many there were.
func (s *scanner) number(limit int) (value, n int) {
	b, i := s.b, s.i
	for ; n < limit && uint(i) < uint(len(b)) && b[i]-'0' < 10; i, n = i+1, n+1 {
		value = value*10 + int(b[i]-'0')
	}
	s.i = i
	return value, n
}

// fraction reads all digits as the decimals of a second.
func (s *scanner) fraction() (nanos, n int) {
	nanos, n = s.number(9)
	nanos *= powers[9-n]
	for ; s.digit(s.i); n++ {
		s.i++
	}
	return nanos, n
}

// inWords is the separator of a time such as 10时00分05秒.
const inWords = 0xff

func (s *scanner) hourAndMinute() bool {
	hour, n := s.number(2)
	s.separator, s.packed = s.at(s.i), s.compact && n == 2 && s.digit(s.i)
	isLooselyParted := s.kind == Whole && (s.separator == '.' || s.separator == '-' || s.separator == '_')
	switch {
	case n == 0:
		return false
	case s.packed:
	case s.separator == ':', isLooselyParted:
		s.i++
	case s.kind != NoDate && s.skipAny("时", "時", "点"):
		s.separator = inWords
	default:
		return false
	}
	minute, n := s.number(2)
	s.start, s.twoDigits = s.half.of(hour*3600+minute*60), n == 2
	return n > 0 && hour < 24 && minute < 60
}

// second reads the rest of a time of day. The less date there was, the stricter it is.
func (s *scanner) second() bool {
	second, n := 0, 0
	if s.packed || s.digit(s.i+1) && s.skip(s.separator) || s.separator == inWords && s.skipAny("分") {
		second, n = s.number(2)
	}
	switch {
	case second > 60, (s.packed || s.kind == NoDate) && (n != 2 || !s.twoDigits):
		return false
	case n == 0 && (s.kind != Whole || s.separator != ':' || !s.twoDigits):
		return false
	}
	s.subsecond()
	if s.separator == inWords {
		s.skipAny("秒")
	}
	s.seconds = s.meridiem().of(s.start) + second
	return s.kind != NoDate || s.at(s.i) != ':' || !s.digit(s.i+1) // Not a hardware address.
}

// half is a half of the day, on a twelve-hour clock.
type half uint8

const (
	wholeDay half = iota
	morning
	afternoon
)

// of returns the seconds since midnight.
func (h half) of(seconds int) int {
	const twelveHours = 12 * 3600
	if h == wholeDay {
		return seconds
	}
	return seconds%twelveHours + int(h-morning)*twelveHours
}

// meridiem reads AM or PM, which Java parts from the time with a narrow space.
func (s *scanner) meridiem() half {
	const narrowSpace = "\u202f"
	at := s.i
	if s.at(at) == ' ' {
		at++
	} else if s.at(at) == narrowSpace[0] && ascii.HasPrefix(s.b[at:], narrowSpace) {
		at += len(narrowSpace)
	}
	if s.at(at+1)|0x20 != 'm' || isLetter(s.at(at+2)) {
		return wholeDay
	}
	switch s.at(at) | 0x20 {
	case 'a':
		s.i = at + len("AM")
		return morning
	case 'p':
		s.i = at + len("PM")
		return afternoon
	}
	return wholeDay
}

func (s *scanner) subsecond() {
	switch c := s.at(s.i); {
	case s.packed && s.digit(s.i) && s.digit(s.i+2) && !s.digit(s.i+3):
		s.nanos, _ = s.fraction()
	case !s.digit(s.i + 1):
	case c == '.' || c == ',':
		s.i++
		s.nanos, _ = s.fraction()
	case c == ':' && s.kind != NoDate: // A count of milliseconds, not always padded.
		s.i++
		var n int
		if s.nanos, n = s.fraction(); n < 3 {
			s.nanos /= powers[3-n]
		}
	}
}

// Glog reads the "0102 15:04:05.000000" of glog and klog, or the same with a year.
func (r *Reader) Glog(b []byte) (Stamp, int) {
	if len(b) < 13 || b[4] != ' ' {
		return r.Scan(b)
	}
	var dashed [24]byte
	n := copy(dashed[3:], b[2:])
	dashed[0], dashed[1], dashed[2] = b[0], b[1], '-'
	t, n := r.Scan(dashed[:3+n])
	if t.Ambiguous = false; n == 0 || t.Order != Usual {
		return Stamp{}, 0
	}
	return t, n - 1
}
