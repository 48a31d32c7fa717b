package logs_test

import (
	"fmt"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
)

func TestOneRequestReadsAsAStoryAcrossFiles(t *testing.T) {
	log := open(t, logs.Options{},
		source("notes.txt", "r7 was reported by a customer\n"),
		source("front.log", joined("2025-03-01T10:00:01Z INFO got r7", "2025-03-01T10:00:02Z INFO got r8", "2025-03-01T10:00:05Z ERROR gave up on r7")),
		source("back.jsonl", joined(
			`{"time":"2025-03-01T10:00:02Z","level":"info","service":"stock","msg":"looking up r7"}`,
			`{"time":"2025-03-01T10:00:04Z","level":"error","service":"stock","msg":"no shelf for r7"}`)),
	)
	want := []string{"front.log:1 front.log", "back.jsonl:1 stock", "back.jsonl:2 stock", "front.log:3 front.log", "notes.txt:1 notes.txt"}
	for limit := 1; limit <= len(want); limit++ {
		var got []string
		for offset := 0; offset <= len(want); offset += limit {
			for _, m := range search(t, log, logs.Filter{Text: "r7"}, query.Page{Offset: offset, Limit: limit, Context: 1}).Matches {
				got = append(got, fmt.Sprintf("%s:%d %s", m.File, m.Line, m.Source))
			}
		}
		equal(t, got, want)
	}
	first := search(t, log, logs.Filter{Text: "r7"}, query.Page{Limit: 1, Context: 1}).Matches[0]
	equal(t, first.After, []logs.Line{{Number: 2, Lines: 1, Text: "2025-03-01T10:00:02Z INFO got r8"}})
}

func TestAComparisonOfRunsShowsChangedValues(t *testing.T) {
	log := open(t, logs.Options{},
		source("pass.log", joined("added 3 packages in 480ms", "workers: 4", "├── left-trim@2.0.0", "└── pad-right@6.1.0", "commit 9f2c41d7")),
		source("fail.log", joined("added 3 packages in 1s", "workers: 8", "├── left-trim@2.0.0", "└── pad-right@7.0.0", "commit 03be77a1")),
	)
	c, err := query.Compare(t.Context(), log.Log, logs.Filter{File: "pass.log"}, logs.Filter{File: "fail.log"})
	must(t, err)
	var got []string
	for _, r := range c.Revisions {
		if r.Before != nil {
			got = append(got, r.Before.Message+" → "+r.After.Message)
		}
	}
	equal(t, got, []string{"└── pad-right@6.1.0 → └── pad-right@7.0.0", "workers: 4 → workers: 8"})
}
