package query

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"nightjar/internal/logs/sqlbox"
	"nightjar/internal/logs/stamp"
)

// timeColumn is a column of dates or times. To SQLite those are texts, and compare as such.
type timeColumn struct {
	name string
	// example is one of its values.
	example string
}

// comparison sets a column against a constant. The operator is in lower case, with the column on its left.
type comparison struct {
	operator, value string
	// ofBucket is true if the column is cut to a step first, and so has no decimals.
	ofBucket bool
}

// reference is an expression for the column's name, however it is quoted.
func (c timeColumn) reference() string {
	name := regexp.QuoteMeta(c.name)
	return `(?:\w+\.)?(?:"` + name + `"|\[` + name + `]|` + "`" + name + "`|" + name + `)`
}

// comparisons finds the likes of time >= '03:15', '03:15' < max(time) and time BETWEEN '03:15' AND '04:00'.
func (c timeColumn) comparisons(statement string) (all []comparison) {
	const constant, operator = `('[^']*'|\d[\d.]*)`, `([<>=!]=?|<>)`
	column := `(?:(?:min|max)\(\s*` + c.reference() + `\s*\)|time_bucket\(\s*` + c.reference() + `\s*,[^)]*\)|` + c.reference() + `)`
	find := func(expression string) [][]string {
		return regexp.MustCompile(`(?i)(?:^|[\s(,])`+expression).FindAllStringSubmatch(statement, -1)
	}
	isBucket := func(test string) bool { return strings.Contains(strings.ToLower(test), "time_bucket(") }
	for _, found := range find(column + `\s*(?:not\s+)?(?:` + operator + `|(like|in))[\s(]*` + constant) {
		all = append(all, comparison{strings.ToLower(found[1] + found[2]), found[3], isBucket(found[0])})
	}
	for _, found := range find(column + `\s+(?:not\s+)?between\s*` + constant + `\s*and\s*` + constant) {
		all = append(all, comparison{operator: ">=", value: found[1]}, comparison{operator: "<=", value: found[2]})
	}
	for _, found := range find(constant + `\s*` + operator + `\s*` + column + `(?:$|[\s),;])`) {
		all = append(all, comparison{strings.NewReplacer("<", ">", ">", "<").Replace(found[2]), found[1], isBucket(found[0])})
	}
	return all
}

var anyDigit = regexp.MustCompile(`\d`)

// shapeOf is "0000-00-00" for a date. It leaves out what follows the seconds.
func shapeOf(text string) string {
	return anyDigit.ReplaceAllString(text[:min(len(text), len(time.DateTime))], "0")
}

// isInOrder reports whether the column's texts sort as their times do.
func (c timeColumn) isInOrder() bool {
	shape := strings.Replace(shapeOf(c.example), "T", " ", 1)
	return strings.HasPrefix(shapeOf(time.DateTime), shape) || strings.HasPrefix(shapeOf("15:04:05.000000000"), shape)
}

// fits reports whether a constant is written as the column's values are, or as their start.
func (c timeColumn) fits(test comparison) bool {
	text, isText := strings.CutPrefix(strings.TrimSuffix(test.value, "'"), "'")
	if wildcard := strings.IndexAny(text, "%_"); test.operator == "like" && wildcard >= 0 {
		text = text[:wildcard]
	}
	return isText && strings.HasPrefix(shapeOf(c.example), shapeOf(text))
}

// isPartial reports whether a constant names a whole day, hour or minute, where that changes the result.
// As a text it comes before all of that period's times, which is right only for >= and <.
func (c timeColumn) isPartial(test comparison) bool {
	text := strings.Trim(test.value, "'")
	lacksDecimals := test.operator == "=" && !test.ofBucket && strings.Contains(c.example, ".") && !strings.Contains(text, ".")
	isShort := len(text) < len(shapeOf(c.example)) || lacksDecimals
	return isShort && text != "" && test.operator != ">=" && test.operator != "<" && test.operator != "like"
}

// check refuses a comparison of a column that is in order, if it would quietly select the wrong rows.
func (c timeColumn) check(test comparison) error {
	name := asWritten(c.name)
	switch {
	case !c.fits(test):
		return sqlbox.Error(fmt.Sprintf("%s is a text such as '%s': write %s in that form", name, c.example, test.value))
	case c.isPartial(test):
		return sqlbox.Error(fmt.Sprintf("%[1]s is a text such as '%[2]s', and %[3]s is only the start of one: "+
			"give a period as %[1]s >= its start AND %[1]s < the start of the next", name, c.example, test.value))
	}
	return nil
}

var timeAlias = regexp.MustCompile(`(?i)\bas\s+time\b`)

// checkTimes checks the comparisons of the events' own time.
func (db *database) checkTimes(statement string) error {
	a := db.log.Analysis
	if !readsEvents.MatchString(statement) || a.First.IsZero() {
		return nil
	}
	column := timeColumn{"time", timeText(a.First)}
	for _, test := range column.comparisons(statement) {
		t, err := db.log.ParseTime(strings.Trim(test.value, "'"))
		isMiswritten := !column.fits(test) || strings.HasSuffix(test.value, ".000'")
		switch {
		case isMiswritten && err == nil:
			return sqlbox.Error(fmt.Sprintf("time is a text in %s, with its date: write %s as '%s', and any other time likewise", a.Zone, test.value, timeText(t)))
		case timeAlias.MatchString(statement): // It may be another column.
		default:
			if err := column.check(test); err != nil {
				return err
			}
		}
	}
	return nil
}

// isDate is true of a text that is a date or a time, and nothing else.
func isDate(text string) bool {
	_, isRead := sqlbox.ReadDate(text, stamp.Usual)
	isVersion := strings.Contains(text, ".") && len(text) < len("01.03.25")
	return isRead && !isVersion
}

// checkDates checks what a statement did with the other columns that proved to hold dates.
// It returns a doubt for each that is out of order, and that was neither misused nor converted.
func (db *database) checkDates(statement string) (doubts []Doubt, _ error) {
	for _, c := range db.dated {
		for _, test := range c.comparisons(statement) {
			if !c.isInOrder() && !c.isFoundBy(test) {
				return nil, c.outOfOrder()
			} else if err := c.check(test); c.isInOrder() && err != nil {
				return nil, err
			}
		}
		uses := func(before, after string) bool {
			return regexp.MustCompile(`(?i)` + before + `\s*` + c.reference() + `\s*` + after).MatchString(statement)
		}
		switch {
		case c.isInOrder():
		case uses(`\b(?:min|max|date|datetime|time|julianday|unixepoch)\(`, `[,)]`), uses(`\bstrftime\('[^']*',`, `[,)]`),
			uses(`\border\s+by\s`, `(?:$|[,;)]|(?:asc|desc|limit)\b)`), uses(`[\s(]`, `(?:<[^>]|>|between\b)`):
			return nil, c.outOfOrder()
		case !uses(`\biso_time\(`, `,`):
			doubts = append(doubts, Doubt{Column: c.name, Example: c.example, Dates: true})
		}
	}
	return doubts, nil
}

var isoStart = regexp.MustCompile(`^'\d{4}-`)

// isFoundBy reports whether a test asks for a text as the column has it, which needs no order.
func (c timeColumn) isFoundBy(test comparison) bool {
	isOrdering := strings.ContainsAny(test.operator, "<>") && len(strings.Trim(test.operator, "=")) == 1
	return !isOrdering && (c.fits(test) || !isoStart.MatchString(test.value))
}

func (c timeColumn) outOfOrder() error {
	return sqlbox.Error(fmt.Sprintf("%[1]s has dates or times such as '%[2]s', which as texts compare wrongly: use iso_time(%[1]s, 'mdy'), "+
		"or 'dmy' if the day comes before the month, and write them as '2025-12-31' and '09:30:00'", asWritten(c.name), c.example))
}
