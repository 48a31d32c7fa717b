package stamp

import (
	"time"
	"unicode/utf8"
)

// dateInAnyOrder reads a date in the given order, or else in one that makes it possible.
func (s *scanner) dateInAnyOrder(order Order) bool {
	dated := s.date(order)
	for other := DayFirst; dated && s.reorderable && !s.valid() && other <= MonthFirst; other++ {
		s.i, *s.minute, order = 0, minute{}, other
		dated = s.date(order)
	}
	s.order, s.days = order, days(s.year, s.month, s.day)
	return dated
}

// fullDate reads a date that can be nothing else, even with no time after it.
func (s *scanner) fullDate(order Order) bool {
	if len(s.b) < len("1/2/2006") || !starts[s.b[0]] || !s.dateInAnyOrder(order) {
		return false
	}
	return s.kind == Whole && !s.compact && !s.shortYear && s.valid() && !s.digit(s.i)
}

func (s *scanner) date(order Order) bool {
	s.kind = Whole
	if !s.digit(0) {
		s.weekday()
	}
	first, n := s.number(8)
	ok := true
	switch separator := s.at(s.i); {
	case n == 0:
		ok = s.monthThenDay()
	case n == 8, n == 6:
		s.year, s.month, s.day, s.compact = first/10000, first/100%100, first%100, true
	case separator >= utf8.RuneSelf:
		ok = s.dateInWords(first, n)
	case n <= 2 && separator != ':' && isLetter(s.at(s.i+1)):
		s.i++
		s.day = first
		ok = s.monthName() && s.yearAfter(separator)
	case (n <= 2 || n == 4) && (separator == '-' || separator == '/' || separator == '.'), n == 4 && separator == '_':
		ok = s.numericDate(first, n, order)
	case n == 4 && separator == ' ' && isLetter(s.at(s.i+1)): // 2025 Mar  4
		ok = s.numericDate(first, n, order)
	default:
		return false
	}
	if s.kind == NoYear {
		s.year = LeapYear
	} else if s.year < 100 {
		s.year, s.shortYear = 1970+(s.year+30)%100, true
	}
	return ok
}

// skipToTime passes what parts a date from the time of day.
func (s *scanner) skipToTime() {
	s.skip(',')
	switch s.at(s.i) {
	case ' ', 'T', '-', '_', ':', '\t', '|', ';', ']', '@':
		s.i++
	}
	if !s.digit(s.i) {
		s.skipAny("- ", "@ ", "| ", "at ", "[", " [", ":", " ")
		s.halfInWords()
	}
}

// dateInWords reads 2025年3月4日 and 3月4日, and a weekday after them.
func (s *scanner) dateInWords(first, firstDigits int) bool {
	s.month, s.kind = first, NoYear
	if firstDigits == 4 && s.skipAny("年", "년 ") {
		s.year, s.kind = first, Whole
		s.month, _ = s.number(2)
	}
	if !s.skipAny("月", "월 ") {
		return false
	}
	s.skip(' ')
	s.day, _ = s.number(2)
	hasDay := s.skipAny("日", "일")
	if s.skipAny(" 星期", "星期", " 周") {
		s.skipAny("一", "二", "三", "四", "五", "六", "日", "天")
	}
	return hasDay
}

// halfInWords reads the half of the day that Chinese, Japanese and Korean name before the hour.
func (s *scanner) halfInWords() {
	if s.skipAny("上午", "午前", "오전") {
		s.half = morning
	} else if s.skipAny("下午", "午後", "오후") {
		s.half = afternoon
	}
	if s.half != wholeDay {
		s.skip(' ')
	}
}

// trailingDate reads the date of "10:00:05 2025-03-01", if there is one.
func (s *scanner) trailingDate(order Order) {
	if s.at(s.i) != ' ' {
		return
	}
	after := scanner{b: s.b[s.i+1:], minute: new(minute)}
	if !after.fullDate(order) {
		return
	}
	end := s.i + 1 + after.i
	if after.skipToTime(); after.hourAndMinute() { // It starts a time of its own.
		return
	}
	s.i, *s.minute = end, *after.minute
}

func (s *scanner) numericDate(first, firstDigits int, order Order) bool {
	separator := s.b[s.i]
	s.i++
	if firstDigits == 4 && s.monthName() {
		s.year = first
		s.skip(separator)
		s.skip(' ')
		s.day, _ = s.number(2)
		return true
	}
	second, _ := s.number(2)
	third, thirdDigits := 0, 0
	if s.skip(separator) {
		third, thirdDigits = s.number(4)
	}
	if isAddress := s.at(s.i) == '.' && s.digit(s.i+1); isAddress {
		return false
	}
	s.reorderable = firstDigits <= 2
	switch {
	case firstDigits == 4, firstDigits == 2 && thirdDigits == 2 && order == Usual:
		s.year, s.month, s.day, s.ambiguous = first, second, third, firstDigits == 2
		return thirdDigits <= 2
	case thirdDigits == 0:
		s.kind = NoYear
	}
	s.year, s.month, s.day = third, first, second
	s.ambiguous = first <= 12 && second <= 12 && first != second
	if order == DayFirst || order == Usual && thirdDigits == 4 && separator != '/' {
		s.month, s.day = second, first
	}
	return thirdDigits%2 == 0
}

func (s *scanner) weekday() {
	switch string(s.b[:3]) {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		s.i = 3
		s.skipAny("day", "sday", "nesday", "rsday", "urday")
		s.skip(',')
		s.skip(' ')
	}
}

func (s *scanner) monthName() bool {
	name := [3]byte{s.at(s.i) | 0x20, s.at(s.i+1) | 0x20, s.at(s.i+2) | 0x20}
	s.month = months[name[1]%32+name[2]%32]
	if s.month == 0 || string(name[:]) != monthNames[s.month*3-3:s.month*3] {
		return false
	}
	full := time.Month(s.month).String()
	if end := s.i + len(full); end <= len(s.b) && string(s.b[s.i:end]) == full {
		s.i = end
	} else {
		s.i += 3
	}
	s.named = true
	return true
}

const monthNames = "janfebmaraprmayjunjulaugsepoctnovdec"

// months finds a month by the sum of its second and third letters, which differs for all twelve.
var months = func() (table [64]int) {
	for m := range 12 {
		table[monthNames[m*3+1]%32+monthNames[m*3+2]%32] = m + 1
	}
	return table
}()

func (s *scanner) monthThenDay() bool {
	if !s.monthName() || !s.skip(' ') {
		return false
	}
	s.skip(' ')
	s.day, _ = s.number(2)
	if isLetter(s.at(s.i)) {
		s.skipAny("st", "nd", "rd", "th")
	}
	s.skip(',')
	return s.yearAfter(' ')
}

// yearAfter reads the year that may follow a day and a month's name.
func (s *scanner) yearAfter(separator byte) bool {
	start := s.i
	if !s.skip(separator) {
		s.kind = NoYear
		return true
	}
	year, n := s.number(4)
	if s.year = year; n != 4 && (n != 2 || separator == ' ') {
		s.i, s.kind = start, NoYear
	}
	return true
}

// trailingYear reads the year of "Mon Jan  2 15:04:05 2006", if there is one,
// and reports whether the date is still possible.
func (s *scanner) trailingYear() bool {
	start := s.i
	if s.skip(' ') {
		if year, n := s.number(5); n == 4 && year >= 1970 && year < 2100 && !isLetter(s.at(s.i)) && s.at(s.i) != '-' {
			s.year, s.kind, s.days = year, Whole, days(year, s.month, s.day)
			s.zone()
			return s.valid()
		}
	}
	s.i = start
	return true
}

func (s *scanner) valid() bool {
	if s.year < 1970 || s.year > 2200 || s.month < 1 || s.month > 12 || s.day < 1 {
		return false
	}
	return s.day <= 28 || days(s.year, s.month, s.day) < days(s.year, s.month+1, 1)
}

// days counts from 1 January 1970. Years start in March, which puts leap days last.
func days(year, month, day int) int64 {
	if month < 3 {
		year, month = year-1, month+12
	}
	return int64(365*year + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 719469)
}
