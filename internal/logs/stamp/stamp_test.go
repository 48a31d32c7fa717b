package stamp

import (
	"flag"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The flag -rapid.seed=0 tries other inputs.
func init() { _ = flag.Set("rapid.seed", "1") }

var layouts = []string{
	time.RFC3339, time.RFC3339Nano, time.DateTime, time.ANSIC, time.RFC1123Z, time.RubyDate,
	"2006-01-02 15:04:05,000", "2006/01/02 15:04:05.000000", "2006-01-02 15:04:05 -0700", "02/Jan/2006:15:04:05 -0700",
	"20060102 150405", "20060102T150405Z0700", "20060102150405", "2006-01-02-15.04.05.000000", "02.01.2006 15:04:05",
	"1/2/2006 3:04:05 PM", "Jan 2, 2006 3:04:05 PM", "02-Jan-2006 15:04:05.000", "2 January 2006 15:04:05", "06/01/02 15:04:05",
}

func TestTimesReadAsTheStandardLibraryReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-44, 56).Draw(t, "quarters")*900)
		at := time.Unix(rapid.Int64Range(1e9, 2e9).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).In(zone)
		step := time.Duration(rapid.Int64Range(0, 90e9).Draw(t, "step"))
		for _, layout := range layouts {
			var r Reader
			for _, text := range []string{at.Format(layout), at.Add(step).Format(layout)} {
				want, err := time.Parse(layout, text)
				if got, n := r.Scan([]byte(text + " INFO")); err != nil || n != len(text) || got.Nanos != want.UnixNano() || got.Kind != Whole {
					t.Fatalf("%q: read %d bytes as %v (%v)", text, n, time.Unix(0, got.Nanos).UTC(), err)
				}
			}
		}
	})
}

func TestATimeIsReadInEverySpelling(t *testing.T) {
	want := time.Date(2025, 3, 4, 14, 0, 5, 0, time.UTC)
	for _, text := range []string{
		"2025年03月04日 14:00:05", "2025年3月4日14时00分05秒", "2025年3月4日 星期二 下午2:00:05", "2025/3/4 下午 2:00:05", "2025년 3월 4일 오후 2:00:05",
		"4-Mar-2025::14:00:05", "2025-03-04|14:00:05", "2025-03-04 | 14:00:05", "2025_03_04_14_00_05", "2025-03-04] [14:00:05", "2025 Mar  4 14:00:05",
		"Tuesday, March 4, 2025 at 2:00:05 PM", "March 4th 2025, 14:00:05.000", "Mar 4, 2025, 2:00:05\u202fPM", "3/4/2025 2:00:05pm",
		"14:00:05 2025-03-04", "14:00:05.000 UTC Tue Mar 4 2025", "2025-03-04  9:00:05 EST", "2025-03-04 22:00:05 UTC+8", "2025-03-04 19:30:05 GMT+5:30",
		"04-Mar-2025 22:00:05 Asia/Shanghai", "2025-03-04 11:00:05 America/Argentina/Buenos_Aires", "2025-03-04T15:00:05+01:00[Europe/Berlin]",
	} {
		if got, n := new(Reader).Scan([]byte(text + " up")); n != len(text) || got.Nanos != want.UnixNano() || got.Kind != Whole {
			t.Errorf("%q: read %d bytes as %v", text, n, time.Unix(0, got.Nanos).UTC())
		}
	}
}

func TestPartialTimesSayWhatTheyLack(t *testing.T) {
	for text, want := range map[string]Kind{
		"Feb 29 10:00:05": NoYear, "03-17 10:00:05.811": NoYear, "10.30 10:00:05": NoYear, "10:00:05.123": NoDate,
		"2025-02-30 10:00:05": None, "2025-03-01 25:00:00": None, "10:11:22:33:44:55": None, "192.168.10.20": None,
		"1234567": None, "9700000000": None, "17000000001": None, "1700000000abc": None, "May contain nuts": None,
		"3月4日 10:00:05": NoYear, "10:00:05 1.2.10": NoDate, "10:00:05 20250304": NoDate, "10:00:05 2025-03-04 10:00:04": NoDate,
	} {
		if got, _ := new(Reader).Scan([]byte(text)); got.Kind != want {
			t.Errorf("%q: kind %d, want %d", text, got.Kind, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	at := time.Date(2025, 3, 1, 10, 0, 5, 123e6, time.UTC)
	for _, layout := range append(layouts, time.Stamp, time.TimeOnly, "2006年1月2日 下午3时04分05秒", "15:04:05 Monday, Jan 2 2006 Asia/Tokyo", "0102 15:04:05.000000") {
		f.Add([]byte(at.Format(layout)), []byte(at.Add(time.Second).Format(layout)))
	}
	f.Fuzz(func(t *testing.T, earlier, text []byte) {
		var used Reader
		used.Scan(earlier)
		got, n := used.Scan(text)
		if want, length := new(Reader).Scan(text); got != want || n != length || n > len(text) || (n == 0) != (got.Kind == None) {
			t.Fatalf("%+v in %d bytes, but a new reader gives %+v in %d", got, n, want, length)
		}
		if _, n := used.Glog(text); n > len(text) {
			t.Fatalf("Glog read %d bytes", n)
		}
	})
}
