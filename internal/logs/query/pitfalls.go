package query

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/sqlbox"
)

// checkComparisons refuses those that SQLite would answer with a wrong number and no complaint.
func (db *database) checkComparisons(statement string) error {
	return cmp.Or(db.checkTimes(statement), db.checkLevels(statement), db.checkTruths(statement), checkExtracts(statement))
}

var readsEvents = regexp.MustCompile(`(?i)\bevents\b`)

const textLiteral = `'(?:[^']|'')*'`

var (
	literal = regexp.MustCompile(textLiteral)
	// levelTest matches the likes of level = 'warn', and level NOT IN ('info', 'debug').
	levelTest  = regexp.MustCompile(`(?i)(?:^|[\s(,])(?:\w+\.)?level\s*(?:(?:[=!]?=|<>)\s*'\w+'|(?:not\s+)?in\s*\([\s,'\w]*\))`)
	levelAlias = regexp.MustCompile(`(?i)\bas\s+level\b`)
	// truthTest matches the likes of cached = true.
	truthTest = regexp.MustCompile(`(?i)(?:"([^"]+)"|([\pL\pN_]+))\s*(?:[=!]?=|<>|\sis\s+(?:not\s)?)\s*(true|false)\b`)
)

// checkLevels refuses a level by the log's own name for it, such as 'WARNING', which no event has.
func (db *database) checkLevels(statement string) error {
	mayBeAnother := levelAlias.MatchString(statement) ||
		slices.ContainsFunc(db.tables, func(t *table) bool { return t.file != "" && t.has("level") })
	if mayBeAnother || !readsEvents.MatchString(statement) {
		return nil
	}
	var levels []string
	for level := range logs.Fatal + 1 {
		levels = append(levels, "'"+level.String()+"'")
	}
	for _, test := range levelTest.FindAllString(statement, -1) {
		for _, written := range literal.FindAllString(test, -1) {
			if !slices.Contains(levels, strings.ToLower(written)) {
				return sqlbox.Error(fmt.Sprintf("level is never %s: whatever the log calls it, it is one of %s", written, strings.Join(levels, ", ")))
			}
		}
	}
	return nil
}

// checkTruths refuses to compare a column of text with TRUE or FALSE, which are 1 and 0.
func (db *database) checkTruths(statement string) error {
	for _, test := range truthTest.FindAllStringSubmatch(literal.ReplaceAllString(statement, "''"), -1) {
		name := test[1] + test[2]
		isText := func(c column) bool { return c.Type == sqlbox.Text && strings.EqualFold(c.Name, name) }
		if slices.ContainsFunc(db.tables, func(t *table) bool { return slices.ContainsFunc(t.columns, isText) }) {
			return sqlbox.Error(fmt.Sprintf("%[1]s is a text: compare lower(%[1]s) with '%s', in quotes", asWritten(name), strings.ToLower(test[3])))
		}
	}
	return nil
}

var (
	// extract matches a call of regexp_extract on a column, with the operator before it and the name after it, if any.
	extract = regexp.MustCompile(`(?i)([-+*/]\s*)?(regexp_extract\([^(),']+,\s*(` + textLiteral + `)\s*\))(?:\s+as\s+(\w+)\s*(?:,|from\b))?`)
	// numberGroup matches an expression whose first group is a number of any length.
	numberGroup = regexp.MustCompile(`^[^(]*\((?:\\d|\[(?:\\d|0-9)\.?])\+\)`)
)

// checkExtracts refuses to take the text that regexp_extract gives for a number. Any text is above any number, and '9' above '10'.
func checkExtracts(statement string) error {
	for _, found := range extract.FindAllStringSubmatch(statement, -1) {
		operator, call, expression, alias := found[1], found[2], found[3], found[4]
		if operator != "" {
			continue
		}
		value := regexp.QuoteMeta(call)
		if alias != "" {
			value = `(?:` + value + `|` + alias + `)`
		}
		misuse := `(?:where|and|or|not|when|having|\()\s*\b` + value + `\s*(?:[<>=!]=?|<>|between)\s*-?\d`
		if numberGroup.MatchString(expression) {
			misuse += `|\b(?:min|max)\(\s*` + value + `\s*\)|\border\s+by\s+` + value + `\s*(?:$|[,;)]|(?:asc|desc|limit)\b)`
		}
		if isMisused, _ := regexp.MatchString(`(?i)`+misuse, statement); isMisused {
			return sqlbox.Error(fmt.Sprintf("regexp_extract gives a text: to compare it as a number, write CAST(%s AS REAL)", call))
		}
	}
	return nil
}
