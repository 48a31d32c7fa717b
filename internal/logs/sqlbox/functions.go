package sqlbox

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"

	"nightjar/internal/logs"
	"nightjar/internal/logs/match"
	"nightjar/internal/logs/stamp"
)

func registerFunctions() error {
	known := expressions{}
	return errors.Join(
		sqlite.RegisterFunction("regexp", scalar(known.matches)),
		sqlite.RegisterFunction("regexp_extract", scalar(known.extract)),
		sqlite.RegisterFunction("time_bucket", scalar(new(lastBucket).of)),
		sqlite.RegisterFunction("iso_time", scalar(isoTime)),
		sqlite.RegisterFunction("percentile", &sqlite.FunctionImpl{NArgs: 2, MakeAggregate: newPercentile}),
	)
}

// scalar makes a function of two texts, which is NULL if either is.
func scalar(f func(first, second string) (driver.Value, error)) *sqlite.FunctionImpl {
	return &sqlite.FunctionImpl{NArgs: 2, Deterministic: true, Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		if args[0] == nil || args[1] == nil {
			return nil, nil
		}
		return f(valueOf(args[0]).String(), valueOf(args[1]).String())
	}}
}

// expressions are those that a statement has used, compiled.
type expressions map[string]*match.Expression

func (known expressions) compile(text string) (*match.Expression, error) {
	const maxKnown = 100
	if compiled := known[text]; compiled != nil {
		return compiled, nil
	} else if len(known) == maxKnown {
		clear(known)
	}
	compiled, err := match.Compile(text)
	known[text] = compiled
	return compiled, err
}

// matches is SQL's "text REGEXP expression".
func (known expressions) matches(expression, text string) (driver.Value, error) {
	compiled, err := known.compile(expression)
	if err != nil {
		return nil, err
	}
	return compiled.Matches([]byte(text)), nil
}

// extract returns the first group of the first match, or all of it if there is no group.
func (known expressions) extract(text, expression string) (driver.Value, error) {
	compiled, err := known.compile(expression)
	if err != nil {
		return nil, err
	}
	groups := compiled.Groups([]byte(text))
	if groups == nil {
		return nil, nil
	}
	return string(groups[min(1, len(groups)-1)]), nil
}

var step = regexp.MustCompile(`^(\d{1,6}) ?(s|sec|second|m|min|minute|h|hour|d|day|w|week)s?$`)

// lastBucket spares the work for each further event of one second.
type lastBucket struct {
	second, width string
	start         driver.Value
}

func (last *lastBucket) of(when, width string) (_ driver.Value, err error) {
	if second := when[:min(len(when), len(time.DateTime))]; last.start == nil || second != last.second || width != last.width {
		last.second, last.width = second, width
		last.start, err = timeBucket(when, width)
	}
	return last.start, err
}

// timeBucket returns the start of the step, such as '5m', in which a time falls. Weeks start on Monday.
func timeBucket(when, width string) (driver.Value, error) {
	length, err := parseStep(width)
	if err != nil {
		return nil, err
	}
	t, isTime := ParseTime(when)
	if !isTime {
		return nil, fmt.Errorf("time_bucket: %.40q is not a time such as 2025-03-01 10:00:05; iso_time(x, 'mdy' or 'dmy') gives one", when)
	}
	return t.Truncate(length).Format(time.DateTime), nil
}

func parseStep(width string) (time.Duration, error) {
	if length, err := time.ParseDuration(width); err == nil && length >= time.Second {
		return length, nil
	}
	units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
	if parts := step.FindStringSubmatch(width); parts != nil && !strings.HasSuffix(width, "ms") {
		if count, _ := strconv.Atoi(parts[1]); count > 0 {
			return time.Duration(count) * units[parts[2][0]], nil
		}
	}
	return 0, fmt.Errorf("time_bucket(time, step): %.40q is not a step such as '30s', '5m', '1h' or '1d'", width)
}

// ParseTime reads a date, with or without a time, as its clock shows it: the result is in UTC, whatever zone it names.
func ParseTime(text string) (t time.Time, ok bool) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range [...]string{time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if len(text) >= len(layout) {
			t, err := time.Parse(layout, text[:len(layout)])
			return t, err == nil
		}
	}
	return t, false
}

// ReadDate reads a text that is a date, a time of day or both, in any usual form. A bare number is none.
func ReadDate(text string, order stamp.Order) (_ stamp.Stamp, ok bool) {
	text = strings.TrimSpace(text)
	for _, lacking := range []string{"", " 00:00:00", ":00"} {
		reader := stamp.Reader{Order: order}
		if date, length := reader.Scan([]byte(text + lacking)); length == len(text+lacking) {
			isClock := date.Kind == stamp.NoDate && strings.Contains(text, ":")
			return date, isClock || date.Kind == stamp.Whole && !logs.IsNumber(text)
		}
	}
	return stamp.Stamp{}, false
}

// isoTime writes a date so that it sorts, in UTC if it names a zone. One that is impossible in the given order is an error.
func isoTime(text, orderName string) (driver.Value, error) {
	order, isOrder := map[string]stamp.Order{"dmy": stamp.DayFirst, "mdy": stamp.MonthFirst}[strings.ToLower(orderName)]
	if !isOrder {
		return nil, errors.New("iso_time(x, order): the order is 'mdy' or 'dmy'")
	} else if logs.IsFiller(text) {
		return nil, nil
	}
	date, isDate := ReadDate(text, order)
	if !isDate || date.Order != order {
		return nil, fmt.Errorf("iso_time: %.40q is not a date in the order '%s'", text, orderName)
	}
	layout := time.DateTime
	if date.Kind == stamp.NoDate {
		layout = time.TimeOnly
	} else if !strings.Contains(text, ":") {
		layout = time.DateOnly
	}
	return time.Unix(0, date.Nanos).UTC().Format(layout), nil
}

// percentile is exact, by nearest rank as in the analysis. It holds each distinct value once.
type percentile struct {
	counts  map[float64]int
	total   int
	percent float64
}

func newPercentile(sqlite.FunctionContext) (sqlite.AggregateFunction, error) {
	return &percentile{counts: map[float64]int{}}, nil
}

func (p *percentile) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	return p.add(args, 1)
}

func (p *percentile) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	return p.add(args, -1)
}

func (p *percentile) add(args []driver.Value, times int) error {
	percent, isNumber := valueOf(args[1]).Number()
	if isFraction := percent > 0 && percent < 1; !isNumber || isFraction || percent < 0 || percent > 100 {
		return errors.New("percentile(x, p): p is 0, or from 1 to 100, such as 95")
	}
	if args[0] == nil {
		return nil
	}
	value := valueOf(args[0])
	if logs.IsNumber(value.Text) {
		value = OfNumber(value.Text)
	}
	x, isNumber := value.Number()
	if !isNumber {
		return fmt.Errorf("percentile: %.40q is not a number", value.String())
	}
	p.percent, p.total = percent, p.total+times
	p.counts[x] += times
	if p.counts[x] == 0 {
		delete(p.counts, x)
	}
	return nil
}

func (p *percentile) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	const slack = 1e-6 // 99.9 × 1000 is not exact.
	reached := 0
	for _, x := range slices.Sorted(maps.Keys(p.counts)) {
		reached += p.counts[x]
		if float64(reached)*100 >= p.percent*float64(p.total)-slack {
			return x, nil
		}
	}
	return nil, nil
}

func (p *percentile) Final(*sqlite.FunctionContext) {}
