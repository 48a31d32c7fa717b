package stamp

import (
	"strings"
	"time"

	"nightjar/internal/logs/ascii"
)

// zones has the abbreviations that mean one offset, here in minutes.
var zones = map[string]int{
	"UTC": 0, "GMT": 0, "WET": 0, "WEST": 60, "BST": 60, "CET": 60, "CEST": 120, "EET": 120, "EEST": 180,
	"WAT": 60, "SAST": 120, "MSK": 180, "IDT": 180, "PKT": 300, "ICT": 420, "WIB": 420,
	"SGT": 480, "HKT": 480, "PHT": 480, "MYT": 480, "PRC": 480, "AWST": 480, "JST": 540, "KST": 540,
	"ACST": 570, "ACDT": 630, "AEST": 600, "AEDT": 660, "NZST": 720, "NZDT": 780,
	"BRT": -180, "ADT": -180, "EDT": -240, "EST": -300, "CDT": -300, "MDT": -360, "MST": -420, "PDT": -420, "PST": -480,
	"AKDT": -480, "AKST": -540, "HST": -600,
}

func (s *scanner) zone() {
	if s.skip('Z') {
		s.zoned = true
		return
	}
	if c := s.at(s.i + 1); c <= '9' {
		s.numericZone(false)
	}
	if s.at(s.i) != ' ' {
		return
	}
	end := s.i + 1
	for s.at(end)-'A' < 26 {
		end++
	}
	if n := end - s.i - 1; n < 3 || n > 4 || isLetter(s.at(end)) || s.b[end-1] != 'T' && n == 4 {
		return
	}
	name := s.b[s.i+1 : end]
	if minutes, known := zones[string(name)]; known {
		s.i = end
		if !s.zoned {
			s.offset, s.zoned = minutes*60, true
			s.numericZone(minutes == 0) // As in GMT+0200 and UTC+8.
		}
	} else if isVague := string(name) == "CST" || string(name) == "IST" || string(name) == "AST"; isVague {
		s.i, s.vague = end, !s.zoned
	}
}

// numericZone reads an offset. Its hours need no padding if it is joined to the name of UTC.
func (s *scanner) numericZone(afterUTC bool) {
	start := s.i
	spaced := s.skip(' ')
	if sign := s.at(s.i); sign == '+' || sign == '-' {
		s.i++
		hours, n := s.number(2)
		if s.digit(s.i + 1) {
			s.skip(':')
		}
		minutes, m := s.number(2)
		hasHours := n == 2 || n == 1 && afterUTC && !spaced
		hasMinutes := m == 2 || m == 0 && (!spaced || s.at(s.i) == ' ' || s.i == len(s.b))
		if hasHours && hasMinutes && hours <= 14 && minutes%15 == 0 && minutes < 60 && !s.digit(s.i) {
			s.offset, s.zoned = hours*3600+minutes*60, true
			if sign == '-' {
				s.offset = -s.offset
			}
			return
		}
	}
	s.i = start
}

// place is the last zone that was looked up by its name. Its location is nil if there is no such zone.
type place struct {
	name     string
	location *time.Location
}

// mayNamePlace quickly rules out most of what follows a time.
func (s *scanner) mayNamePlace() bool {
	before, first, second := s.at(s.i), s.at(s.i+1), s.at(s.i+2)
	return (before == ' ' || before == '[') && first-'A' < 26 && (second >= 'a' || second == 'S') && strings.IndexByte("ACEIPU", first) >= 0
}

// placeZone reads " Asia/Shanghai", and the "[Europe/Berlin]" that Java puts after an offset.
func (s *scanner) placeZone(last *place) {
	start := s.i + 1
	if !ascii.HasPrefix(s.b[start:], "Africa/", "America/", "Antarctica/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/", "Etc/", "US/", "Canada/") {
		return
	}
	end := start
	for c := s.at(end); ascii.IsAlphanumeric(c) || c == '/' || c == '_' || c == '-' || c == '+'; c = s.at(end) {
		end++
	}
	if name := s.b[start:end]; string(name) != last.name {
		last.name = string(name)
		last.location, _ = time.LoadLocation(last.name)
	}
	if last.location == nil || s.kind != Whole {
		return
	}
	if s.at(s.i) == '[' && s.at(end) == ']' {
		end++
	}
	s.i = end
	if !s.zoned {
		_, s.offset = time.Date(s.year, time.Month(s.month), s.day, 0, 0, s.seconds, 0, last.location).Zone()
		s.zoned = true
	}
}
