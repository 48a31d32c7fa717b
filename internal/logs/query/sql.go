package query

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/sqlbox"
)

// The limits of a statement.
const (
	MaxRows       = 100_000
	maxMemory     = 256 << 20
	maxDisk       = 4 << 30
	baseTime      = 15 * time.Second
	timePerEvent  = 50 * time.Microsecond
	maxRareFields = 3
	// maxListing is the room for the tables and columns in an error.
	maxListing = 3000
)

// Statement is one SELECT.
type Statement struct {
	SQL string
	// Files, if any, are the only files, folders or archives of the log that it reads.
	Files   []string
	MaxRows int
}

// Answer is the result of a statement.
type Answer struct {
	sqlbox.Result
	// Doubts are the columns that did not hold what the statement may have taken them to.
	Doubts []Doubt
}

// Doubt is a column that was empty throughout, one of numbers with some texts in it, or one of dates that do not sort.
type Doubt struct {
	Column string
	Texts  int
	// Example is the first of those texts.
	Example string
	Dates   bool
}

// SQL runs a statement over a log's events and tables. With no analysis there are none.
// A fault of the statement is a sqlbox.Error, which says what there is to read.
func SQL(ctx context.Context, log logs.Log, statement Statement) (Answer, error) {
	if log.Analysis == nil {
		log.Analysis = new(logs.Analysis)
	}
	for _, name := range statement.Files {
		if err := (logs.Filter{File: name}).Check(log.Analysis); err != nil {
			return Answer{}, err
		}
	}
	db := newDatabase(log, statement.Files)
	for rare := 0; ; rare++ {
		if err := db.checkComparisons(statement.SQL); err != nil {
			return Answer{}, err
		}
		answer, err := db.run(ctx, statement)
		fault, isFault := errors.AsType[sqlbox.Error](err)
		if !isFault {
			return answer, err
		}
		if name := unknownColumn(fault); name != "" && rare < maxRareFields && db.findField(ctx, name) {
			continue
		}
		if len(db.tables) == 0 && !strings.HasPrefix(string(fault), "no such table") {
			return Answer{}, fault
		}
		return Answer{}, fmt.Errorf("%w\n%s", fault, db.describe(maxListing))
	}
}

func (db *database) run(ctx context.Context, statement Statement) (Answer, error) {
	s := sqlbox.Statement{SQL: statement.SQL, Limits: sqlbox.Limits{
		Rows: statement.MaxRows, Memory: maxMemory, Disk: maxDisk, Time: baseTime + timePerEvent*time.Duration(db.log.Analysis.Events),
	}}
	for _, t := range db.tables {
		s.Tables = append(s.Tables, t.schema())
	}
	db.doubts, db.dated, db.summed = nil, nil, summedColumns(statement.SQL)
	result, err := sqlbox.Run(ctx, s, db.supply)
	if err != nil {
		return Answer{}, err
	}
	unsorted, err := db.checkDates(statement.SQL)
	return Answer{result, append(db.doubts, unsorted...)}, err
}

// sum matches the likes of sum(cost) and AVG(d."Cost (EUR)").
var sum = regexp.MustCompile(`(?i)\b(?:sum|total|avg)\(\s*(?:\w+\.)?(?:"([^"]+)"|\[([^]]+)]|([\pL\pN_]+))\s*[-+*/)]`)

func summedColumns(statement string) map[string]bool {
	names := map[string]bool{}
	for _, name := range sum.FindAllStringSubmatch(statement, -1) {
		names[strings.ToLower(name[1]+name[2]+name[3])] = true
	}
	return names
}

// noSuchColumn matches SQLite's complaint, with or without a table's name or quotes around the column's.
var noSuchColumn = regexp.MustCompile(`^no such column: (?:"([^"]+)"|(?:\w+\.)?(\S+))`)

func unknownColumn(fault sqlbox.Error) string {
	if name := noSuchColumn.FindStringSubmatch(string(fault)); name != nil {
		return name[1] + name[2]
	}
	return ""
}
