package i18n

import (
	"nightjar/internal/logs"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/query"
)

var (
	datedColumn = New("Column %s has dates such as %q, which sort as text. iso_time(x, 'mdy' or 'dmy') puts them in order.",
		"列 %s 的日期形如 %q，会按文本排序。用 iso_time(x, 'mdy' 或 'dmy') 可按时间排序。")
	emptyColumn = New("Column %s is empty in every row.", "%s 列在每一行中都为空。")
	mixedColumn = New("Column %s is not a number in %s of its rows, as in %q: SQL sums such a text as the digits that start it, or 0, and sorts it last.",
		"%s 列有 %s 行不是数字，例如 %q：SQL 求和时按开头的数字或 0 计算，排序时排在最后。")
	cutResult = New("The result was cut after %s rows: there are more.", "结果在 %s 行之后被截断，后面还有更多。")
)

// Caveats says what a reader of a query's result must know. The analysis is nil if it read no file.
func Caveats(a *logs.Analysis, answer query.Answer) Text {
	const maxDoubts = 8
	var doubts []Text
	for _, doubt := range answer.Doubts {
		switch {
		case doubt.Dates:
			doubts = append(doubts, datedColumn.With(doubt.Column, doubt.Example))
		case doubt.Texts == 0:
			doubts = append(doubts, emptyColumn.With(doubt.Column))
		default:
			doubts = append(doubts, mixedColumn.With(doubt.Column, Number(doubt.Texts), doubt.Example))
		}
	}
	if a != nil {
		doubts = append(doubts, tableNotes(a)...)
	}
	if answer.Cut {
		return Lines(cutResult.With(Number(len(answer.Rows))), FirstLines(doubts, maxDoubts))
	}
	return FirstLines(doubts, maxDoubts)
}

// tableNotes are those that bear on a sum.
func tableNotes(a *logs.Analysis) (notes []Text) {
	for _, file := range a.Files {
		for _, n := range file.Notes {
			if n.Code == note.BrokenRecords || n.Code == note.TotalRow || n.Code == note.AssumedNumber {
				notes = append(notes, New("%s: %s.", "%s：%s。").With(file.Name, Note(n)))
			}
		}
	}
	return notes
}
