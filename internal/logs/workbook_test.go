package logs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/note"
)

// workbook has the shared texts "When" and "disk low", and the styles 1 (date and minute), 2 (date), 3 (time) and 4 (money).
func workbook(t tester, sheets ...member) string {
	parts := []member{
		{"xl/sharedStrings.xml", `<sst><si><t>When</t></si><si><r><t xml:space="preserve">disk </t></r><r><t>low</t></r><rPh><t>x</t></rPh></si></sst>`},
		{"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode="[Red]0.00&quot; days&quot;"/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="165"/></cellXfs></styleSheet>`},
	}
	names, links := "", `<Relationship Id="s" Type="x/sharedStrings" Target="sharedStrings.xml"/><Relationship Id="t" Type="x/styles" Target="/xl/styles.xml"/>`
	for i, sheet := range sheets {
		names += fmt.Sprintf(`<sheet name="%s" r:id="r%d"/>`, sheet.name, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="worksheets/%[1]d.xml"/>`, i)
		parts = append(parts, member{fmt.Sprintf("xl/worksheets/%d.xml", i), "<worksheet><sheetData>" + sheet.content + "</sheetData></worksheet>"})
	}
	return zipped(t, append(parts,
		member{"xl/workbook.xml", "<workbook><sheets>" + names + "</sheets></workbook>"},
		member{"xl/_rels/workbook.xml.rels", "<Relationships>" + links + "</Relationships>"})...)
}

func textCells(texts ...string) (cells string) {
	for _, text := range texts {
		cells += `<c t="inlineStr"><is><t>` + text + "</t></is></c>"
	}
	return cells
}

var sheetOfEvents = `<row r="1">` + textCells("Saved from the console") + `</row>` +
	`<row r="3"><c t="s"><v>0</v></c>` + textCells("Level", "Message", "Duration (ms)", "Paid") + `</row>` +
	`<row r="4"><c s="1"><v>45717.416725960648</v></c>` + textCells("warn") + `<c t="s"><v>1</v></c><c s="4"><f>1+2</f><v>58.069999999999993</v></c><c t="b"><v>1</v></c></row>` +
	`<row r="7"><c r="A7" s="1"><v>45718</v></c><c r="C7" t="str"><v>a, "b"</v></c></row>`

func TestASheetGivesWhatItsCellsHold(t *testing.T) {
	log := open(t, logs.Options{}, source("a.xlsx", workbook(t, member{"Log", sheetOfEvents})))
	equal(t, gists(t, log), []string{"2025-03-01T10:00:05.123 warn a.xlsx: disk low (58.07 ms)", `2025-03-02T00:00:00 unknown a.xlsx: a, "b"`})
	equal(t, fields(t, log, "Paid"), []string{"true", ""})
	equal(t, eventsOf(t, log)[1].Line, 7)
}

func TestEachSheetIsAFile(t *testing.T) {
	split := "<row>" + textCells("Date", "Time", "Text") + `</row><row><c s="2"><v>45717</v></c><c s="3"><v>0.5</v></c>` + textCells("noon") + "</row>"
	log := open(t, logs.Options{}, source("a", workbook(t, member{"Bad", split + "<row><c <"}, member{"Good", split})))
	equal(t, coverage(log), []string{"a/Bad damaged 2", "a/Good read 2"})
	equal(t, gists(t, log)[1], "2025-03-01T12:00:00 unknown a/Good: noon")
}

func TestAWorkbookIsWithinTheLimits(t *testing.T) {
	for _, rows := range []string{strings.Repeat("<row/>", 50_000), strings.Repeat(`<row><c r="XFD1"/></row>`, 100)} {
		_, err := logs.Analyze(t.Context(), []logs.Source{source("a", workbook(t, member{"S", rows}))}, logs.Options{MaxUnpacked: 100_000})
		equal(t, errors.Is(err, note.ErrLimit), true)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(sheetOfEvents)
	f.Fuzz(func(t *testing.T, rows string) { checkAccounts(t, workbook(t, member{"S", rows})) })
}
