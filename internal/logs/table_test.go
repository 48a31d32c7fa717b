package logs_test

import (
	"fmt"
	"strings"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
)

// fields gives the values of some fields in each event, with bars between them.
func fields(t tester, log examined, names ...string) (events []string) {
	t.Helper()
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		var values []string
		for _, name := range names {
			values = append(values, e.Field(name).Text(200))
		}
		events = append(events, strings.Join(values, "|"))
	}
	return events
}

// gists gives each event as "time level source: message", with its duration if it has one.
func gists(t tester, log examined) (events []string) {
	t.Helper()
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		gist := fmt.Sprintf("%s %s %s: %s", e.Time.Format("2006-01-02T15:04:05.999"), e.Level, e.Source, e.Message())
		if millis, stated := e.Millis(); stated {
			gist += fmt.Sprintf(" (%g ms)", millis)
		}
		events = append(events, gist)
	}
	return events
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	const header = "time,level,message,status,duration_ms"
	table := func(header string, cells ...any) string {
		return fmt.Sprintf(header+"\n2025-03-01T10:00:05Z,info,paid,%s,%s\n2025-03-01T10:00:06Z,error,declined,%s,%s\n", cells...)
	}
	parted := func(separator, quick, slow string) string {
		return strings.NewReplacer(",", separator, "<quick>", quick, "<slow>", slow).Replace(table(header, "200", "<quick>", "402", "<slow>"))
	}
	clean := table(header, "200", "12.5", "402", "1250")
	for name, content := range map[string]string{
		"clean":                  clean,
		"tabs":                   parted("\t", "12.5", "1250"),
		"bars":                   parted("|", "12.5", "1250"),
		"spaces after commas":    parted(", ", "12.5", "1250"),
		"decimal comma":          parted(";", "12,5", "1250,0"),
		"thousands points":       parted(";", "12,5", "1.250"),
		"thousands spaces":       parted(";", "12,5", "1\u00a0250,00"),
		"thousands apostrophes":  parted(";", "12.5", "1'250"),
		"thousands commas":       parted(",", "12.5", `"1,250"`),
		"quoted decimal comma":   parted(",", `"12,5"`, `"1.250,0"`),
		"units":                  parted(";", "12,5 ms", "1,25 s"),
		"whole numbers as reals": table(header, "200.0", "12.5", "402.0", "1250.0"),
		"headers in words":       table("Time Stamp,Log Level,Message,Status Code,Duration (ms)", "200", "12.5", "402", "1250"),
		"headers in Chinese":     table("时间,级别,内容,状态码,耗时(ms)", "200", "12.5", "402", "1250"),
		"unknown headers":        table("Zeitpunkt,Stufe,message,status,duration_ms", "200", "12.5", "402", "1250"),
		"a stated separator":     "sep=:\n" + strings.NewReplacer(",", ":", "2025", `"2025`, "Z", `Z"`).Replace(clean),
		"empty rows and columns": strings.ReplaceAll(clean, "\n", ",,\r\n,,,,,,\r\n"),
		"an index column":        "," + strings.Replace(clean, "\n", "\n7,", 2),
		"a row of units":         table("time,level,message,status,duration\n,,,-,s", "200", "0.0125", "402", "1.25"),
		"wide digits":            parted(",", "１２．５", "１２５０"),
		"copied from Markdown":   "```csv\n" + clean + "```\n",
		"joined files":           clean + header + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			log := analyze(t, content)
			equal(t, gists(t, log), []string{"2025-03-01T10:00:05 info app.log: paid (12.5 ms)", "2025-03-01T10:00:06 error app.log: declined (1250 ms)"})
			equal(t, fields(t, log, "status"), []string{"200", "402"})
			equal(t, notes(log.Findings.Files[0]), nil)
			equal(t, log.Findings.IsLog(), true)
		})
	}
}

func TestAnyTableWithAHeaderHasItsColumns(t *testing.T) {
	log := analyze(t, joined("Costs", "day;Team name;cost;cost;;ip", "2025-03-01;web;1.204,50;3;a;10.100.200.123", "2025-03-02;db;7,25;4;b;10.100.200.124"))
	equal(t, log.Findings.Files[0].Columns, []string{"day", "Team name", "cost", "cost 4", "column 5", "ip"})
	equal(t, fields(t, log, "Team name", "cost", "cost 4", "ip"), []string{"web|1204.50|3|10.100.200.123", "db|7.25|4|10.100.200.124"})
	equal(t, log.Findings.IsLog(), false)

	equal(t, fields(t, analyze(t, joined("name,team", "ann,web", "bo,db")), "team"), []string{"web", "db"})
	orders := analyze(t, joined("order,created_at,status", "1,2025-03-01 10:00:05,paid", "2,2025-03-01 10:00:06,open"))
	equal(t, orders.Findings.IsLog(), false)
}

func TestLinesWithCommasAreNoTable(t *testing.T) {
	for _, content := range []string{
		joined("2025-03-01 10:00:05,120 INFO up", "2025-03-01 10:00:06,130 WARN disk low"),
		joined("INFO,api,started", "ERROR,db,stopped"),
		joined("ERROR: no route, 3", "ERROR: no disk, 4"),
		joined("Well, it broke again.", "Yes, I saw."),
		joined("user=ann,tries=3", "user=bo,tries=4"),
		joined("ann,3,web", "bo,4,db"),
		joined("web,eu,up", "db,eu,down"),
	} {
		log := analyze(t, content)
		equal(t, fmt.Sprint(content, log.Findings.Files[0].Columns, log.Findings.Events), fmt.Sprint(content, []string{}, 2))
	}
}

func TestANumberThatCouldBeTwoIsNamed(t *testing.T) {
	log := analyze(t, joined("time;message;duration_ms", "1740823205;paid;900", "1740823206;paid;1.250", "1740823207;paid;2.250"))
	equal(t, log.Findings.Latency.Max, 2250)
	equal(t, notes(log.Findings.Files[0]), []string{
		"the decimal mark is not certain: 1.250 at line 3 was read as 1250; to be sure, save the numbers without thousands marks"})

	settled := analyze(t, joined("time;message;duration_ms;load", "1740823205;paid;900;0.75", "1740823206;paid;1.250;1"))
	equal(t, fields(t, settled, "duration_ms"), []string{"900", "1.250"})
	equal(t, notes(settled.Findings.Files[0]), nil)
}

func TestAZoneInAHeaderIsUsed(t *testing.T) {
	log := open(t, logs.Options{Zone: tokyo}, source("app.log", joined("Day,Time (UTC),Message", "2025-03-01,10:00:05,up")))
	equal(t, gists(t, log), []string{"2025-03-01T19:00:05 unknown app.log: up"})
	equal(t, notes(log.Findings.Files[0]), nil)
}

func TestQuotesInCellsAreReadAsTheyWereMeant(t *testing.T) {
	for written, want := range map[string]string{
		`"a, ""b"""`: `a, "b"`, `"orders" is missing`: `"orders" is missing`, `a 5" disk`: `a 5" disk`, `"said "no" twice"`: `said "no" twice`, "a, b,c": "a,b,c",
	} {
		log := analyze(t, joined("time,level,message", "1740823205,info,"+written, `1740823206,warn,"next"`))
		equal(t, gists(t, log), []string{"2025-03-01T10:00:05 info app.log: " + want, "2025-03-01T10:00:06 warn app.log: next"})
		equal(t, notes(log.Findings.Files[0]), nil)
	}
}

func TestAnUnclosedQuoteHidesNoLaterRow(t *testing.T) {
	for _, separator := range []string{",", "\t"} {
		var content strings.Builder
		content.WriteString("time,level,message\n")
		for i := range 10_000 {
			row := "info,served"
			if i == 5000 {
				row = `warn,"cut in the mid`
			} else if i >= 9000 {
				row = `error,no space for a 5"`
			}
			fmt.Fprintf(&content, "%d,%s\n", 1740823205+i, row)
		}
		log := analyze(t, strings.ReplaceAll(content.String(), ",", separator))
		equal(t, log.Findings.Levels, logs.Levels{Info: 8999, Warn: 1, Error: 1000})
		equal(t, notes(log.Findings.Files[0]), []string{"1 record cut short or malformed, the first at line 5,002; the others are not affected"})
		equal(t, search(t, log, logs.Filter{Text: "in the mid"}, query.Page{Limit: 1}).Matches[0].Line, 5002)
	}
}

func TestANumberThatIsNoneCostsOnlyItself(t *testing.T) {
	log := analyze(t, `{"time":1740823205,"ratio":-Infinity,"duration_ms":NaN,"level":"warn","msg":"got: NaN"}`)
	equal(t, gists(t, log), []string{"2025-03-01T10:00:05 warn app.log: got: NaN"})
}

func TestARowOfSumsIsNotCountedTwice(t *testing.T) {
	log := analyze(t, joined("item,cost", "total,3", "disk,4", "Total:,7", ","))
	equal(t, fields(t, log, "cost"), []string{"3", "4"})
	equal(t, notes(log.Findings.Files[0]), []string{"line 4 was taken for the table's total, and is not counted as a row"})
}

func TestAStatusMayBeWrittenAsAReal(t *testing.T) {
	equal(t, analyze(t, `{"time":1740823205,"path":"/cart","status":503.0}`).Findings.Levels, logs.Levels{Error: 1})
}

func TestALineFromAWebPageHasItsSpacesBack(t *testing.T) {
	equal(t, gists(t, analyze(t, "1740823205\u00a0WARN\u00a0disk\u00a0low")), []string{"2025-03-01T10:00:05 warn app.log: disk low"})
}

func TestWhatConsolesSaveAsCSVIsRead(t *testing.T) {
	for name, content := range map[string]string{
		"Event Viewer": joined("Level,Date and Time,Source,Event ID,Task Category", `Warning,3/1/2025 10:00:05 AM,disk,7,None,"disk low`, `on C:"`),
		"PowerShell":   joined("#TYPE System.Diagnostics.Eventing.Reader.EventLogRecord", `"TimeCreated","Id","LevelDisplayName","Message"`, `"3/1/2025 10:00:05 AM","7","Warning","disk low"`),
		"Kibana":       joined(`"@timestamp","log.level",message`, `"Mar 1, 2025 @ 10:00:05.000",warn,"disk low"`),
		"Grafana":      joined("\ufeffDate,labels,Time,Line,tsNs,id", `2025-03-01T10:00:05.000Z,"{""job"":""a""}",1740823205000,"level=warn msg=""disk low""",1740823205000000000,a1`),
		"Splunk":       joined(`"_raw","_time",host`, `"WARN disk low","2025-03-01T11:00:05.000+0100",web`),
		"Datadog":      joined("Date,Host,Status,Content", `"2025-03-01T10:00:05.000Z","web","warn","disk low"`),
		"Azure":        joined("TimeGenerated [UTC],Level,Message", `"3/1/2025, 10:00:05.000 AM",Warning,disk low`),
	} {
		equal(t, name+joined(gists(t, analyze(t, content))...), name+"2025-03-01T10:00:05 warn app.log: disk low\n")
	}
}

func TestTitlesAreNoEventsButAnErrorIsNoTitle(t *testing.T) {
	table := joined("time,level,message", "1740823205,info,up")
	log := analyze(t, "Payments, March,\nSaved 2025-03-02 09:00,,\n,,\n"+table)
	equal(t, outline(t, log), []string{"5+1 2025-03-01T10:00:05 info up"})
	equal(t, notes(log.Findings.Files[0]), []string{"2 lines above the table's header taken for its title, and not counted as rows"})
	equal(t, analyze(t, "ERROR: the export failed\n"+table).Findings.Levels.Error, 1)
}

func TestATableWhoseTimesCannotBeReadSaysSo(t *testing.T) {
	log := analyze(t, joined("time,level,message", "45730.4167,error,unpaid", "45730.4168,info,paid"))
	equal(t, notes(log.Findings.Files[0]), []string{"2 events with no readable time: counted, but not on the timeline"})
}
