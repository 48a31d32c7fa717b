package tools_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"nightjar/agent"
	"nightjar/internal/logs/sqlbox"
	"nightjar/internal/mask"
)

func TestMain(m *testing.M) {
	sqlbox.ServeIfAsked()
	m.Run()
}

func sqlOver(sql string, paths ...string) string {
	arguments, _ := json.Marshal(map[string]any{"sql": sql, "paths": paths})
	return string(arguments)
}

func TestAQueryHasAColumnForEachField(t *testing.T) {
	d := newDesk(t)
	var log strings.Builder
	for n := range 300 {
		fmt.Fprintf(&log, `{"ts":"2025-03-01T10:00:%02d.%03dZ","level":"info","msg":"sold","file":"cart.go","zip":"0%d","took":"%ds","item":{"name":"a \"b\"","price":%d}}`+"\n", n/10, n%10, n%2, n%3, n)
	}
	d.attach("shop.log", log.String()+`{"ts":"2025-03-01T10:01:00Z","level":"info","msg":"sold","coupon":7}`)
	d.expect("analyze_log", `{"path":"shop.log"}`, `file_field, zip, took in ms, "item.name", "item.price"`)
	for sql, want := range map[string]string{
		`SELECT max("item.price"), min("item.name"), min(zip), sum(took), min(file_field) FROM events`: `299 | a "b" | 00 | 300000 | cart.go`,
		`SELECT count(*) FROM events WHERE level = 'INFO' AND time <= '2025-03-01 10:00:01'`:           "\n11\n",
		`SELECT sum(coupon) FROM events`:                      "\n7\n",
		`SELECT price FROM events`:                            "no such column: price\nevents(file, line",
		`SELECT "price" FROM events`:                          `"item.price"`,
		`SELECT count(client) FROM events`:                    "Column client is empty in every row.",
		`SELECT count(*) FROM events WHERE time > '10:00:30'`: "write '10:00:30' as '2025-03-01 10:00:30'",
		`SELECT a.line FROM events a, events b`:               "The first 1000 of over 1000 rows",
	} {
		d.expect("query", sqlOver(sql, "shop.log"), want)
	}
	d.expect("query", sqlOver("SELECT round(100.0 * 37 / 412, 1)"), "\n9\n")
}

func TestATimeIsNeverComparedAsTheWrongText(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", "2025-03-01 10:00:00.250 INFO a\n2025-03-01 10:00:30 INFO b\n2025-03-02 10:01:00 INFO c\n")
	const partial, form = "is only the start of one", "in that form"
	for test, want := range map[string]string{
		"time <= '2025-03-01 10:00'": partial, "time = '2025-03-01'": partial, "e.time > '2025-03-01'": partial, "'2025-03-01' >= time": partial,
		"time BETWEEN '2025-03-01' AND '2025-03-02'": partial, "time_bucket(time, '1m') = '2025-03-01 10:00'": partial,
		"time = '2025-03-01 10:00:00'": partial, "time IN ('2025-03-01')": partial,
		"time > '03/01/2025'": form, "time < '2025-3-2'": form, "time LIKE '10:00%'": form, "time > 1740823200": form,
		"time >= '2025-03-01 10:00:30.000'":            "as '2025-03-01 10:00:30'",
		"time >= '2025-03-01' AND time < '2025-03-02'": "\n2\n", "time LIKE '2025-03-01 10:00%'": "\n2\n", "time LIKE '% 10:01%'": "\n1\n",
		"date(time) = '2025-03-02'": "\n1\n", "time(time) < '10:01'": "\n2\n", "time <= '2025-03-01 10:00:30'": "\n2\n",
		"time_bucket(time, '1m') = '2025-03-01 10:00:00'": "\n2\n",
	} {
		d.expect("query", sqlOver("SELECT count(*) FROM events e WHERE "+test, "app.log"), want)
	}
}

func TestATablesDatesAreComparedAsDatesOrNotAtAll(t *testing.T) {
	d := newDesk(t)
	d.attach("bills.csv", "Due,Paid on,Sent,cost\n12/31/2024,2.1.2025 09:30,2024-12-01T08:00:00Z,1\n03/01/2025,13.3.2025 17:00,2025-02-01T08:00:00Z,20\n11/05/2025,,2025-02-01T12:00:00Z,300\n")
	const convert = "use iso_time(Due, 'mdy')"
	for sql, want := range map[string]string{
		"SELECT sum(cost) FROM data WHERE Due >= '03/01/2025'":                       convert,
		"SELECT sum(cost) FROM data WHERE due BETWEEN '2025-01-01' AND '2025-12-31'": convert,
		"SELECT sum(cost) FROM data WHERE Due = '2025-03-01'":                        convert,
		"SELECT max(Due) FROM data":                                                  convert,
		"SELECT cost FROM data ORDER BY Due DESC LIMIT 1":                            convert,
		"SELECT strftime('%m', Due), sum(cost) FROM data GROUP BY 1":                 convert,
		`SELECT min("Paid on") FROM data`:                                            `use iso_time("Paid on", 'mdy')`,
		"SELECT Due, cost FROM data ORDER BY 1":                                      `Column Due has dates such as "12/31/2024", which sort as text`,
		"SELECT sum(cost) FROM data WHERE Due = '03/01/2025'":                        "\n20\n",
		"SELECT sum(cost) FROM data WHERE iso_time(Due, 'mdy') >= '2025-03-01'":      "\n320\n",
		"SELECT max(iso_time(Due, 'dmy')) FROM data":                                 `"12/31/2024" is not a date in the order 'dmy'`,
		`SELECT max(iso_time("Paid on", 'dmy')) FROM data`:                           "\n2025-03-13 17:00:00\n",
		"SELECT sum(cost) FROM data WHERE Sent > '2025-02-01 10:00:00'":              "Sent is a text such as '2024-12-01T08:00:00Z'",
		"SELECT sum(cost) FROM data WHERE Sent <= '2025-02-01'":                      "is only the start of one",
		"SELECT sum(cost) FROM data WHERE Sent > '2025-02-01T10:00:00'":              "\n300\n",
	} {
		d.expect("query", sqlOver(sql, "bills.csv"), want)
	}
	d.attach("shifts.csv", "begins,ends\n10:00,18:00\n9:00,08:30\n")
	for test, want := range map[string]string{
		"begins > '09:30'": "such as '9:00'", "iso_time(begins, 'mdy') > '09:30'": "\n1\n", "ends > '9:30'": "in that form", "ends > '09:30'": "\n1\n",
	} {
		d.expect("query", sqlOver("SELECT count(*) FROM data WHERE "+test, "shifts.csv"), want)
	}
}

func TestAComparisonThatWouldQuietlyMissIsRefused(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", `{"ts":"2025-03-01T10:00:00Z","level":"WARNING","msg":"sent 9 rows","cached":true}`+"\n"+
		`{"ts":"2025-03-01T10:00:01Z","level":"INFO","msg":"sent 1000 rows","cached":false}`+"\n")
	const rows, cast = `regexp_extract(message, 'sent (\d+)')`, "write CAST(regexp_extract("
	for sql, want := range map[string]string{
		"SELECT count(*) FROM events WHERE level = 'WARNING'":                            "level is never 'WARNING'",
		"SELECT count(*) FROM events WHERE level IN ('error', 'warning')":                "'warn'",
		"SELECT count(*) FROM events WHERE level IN ('ERROR', 'warn')":                   "\n1\n",
		"SELECT count(*) FROM (SELECT 'high' AS level FROM events) WHERE level = 'high'": "\n2\n",
		"SELECT count(*) FROM events WHERE cached = true":                                "compare lower(cached) with 'true'",
		"SELECT count(*) FROM events WHERE lower(cached) = 'true'":                       "\n1\n",
		"SELECT count(*) FROM events WHERE raw NOT LIKE '%cached=true!%'":                "\n2\n",
		"SELECT count(*) FROM events WHERE " + rows + " > 100":                           cast,
		"SELECT max(" + rows + ") FROM events":                                           cast,
		"SELECT " + rows + " AS n FROM events ORDER BY n DESC":                           cast,
		"SELECT " + rows + " AS n FROM events WHERE n = 9":                               cast,
		"SELECT " + rows + " AS n FROM events WHERE n = '9'":                             "\n9\n",
		"SELECT 1 * " + rows + " AS n FROM events WHERE n > 100":                         "\n1000\n",
		"SELECT CAST(" + rows + " AS REAL) AS n FROM events ORDER BY n DESC LIMIT 1":     "\n1000\n",
		"SELECT sum(" + rows + ") FROM events":                                           "\n1009\n",
	} {
		d.expect("query", sqlOver(sql, "app.log"), want)
	}
}

func TestLevelsAreCountedAlikeHoweverTheyAreAskedFor(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", outage())
	for sql, want := range map[string]string{
		"SELECT level, count(*) FROM events GROUP BY 1":                                                "error | 150\ninfo | 449\nwarn | 1\n",
		"SELECT level, count(line) FROM events GROUP BY 1":                                             "error | 150\ninfo | 449\nwarn | 1\n",
		"SELECT DISTINCT level FROM events WHERE level <> 'INFO' ORDER BY 1 DESC":                      "warn\nerror\n",
		"SELECT level, count(*) FROM events GROUP BY 1 UNION ALL SELECT 'last', max(line) FROM events": "warn | 1\nlast | 600\n",
	} {
		d.expect("query", sqlOver(sql, "app.log"), want)
	}
}

func TestRoutesFoldIDs(t *testing.T) {
	d := newDesk(t)
	var log strings.Builder
	for _, path := range []string{"/v2/orders/41", "/v2/orders/ord-1042?x=1", "/v2/orders/3f2c1a9e-77b1-4c5e-9d20-5a1be0c4d7aa", "/oauth2/404.html"} {
		fmt.Fprintf(&log, `10.0.0.1 - - [01/Mar/2025:10:00:05 +0000] "GET %s HTTP/1.1" 200 12 "-" "curl/8"`+"\n", path)
	}
	d.attach("access.log", log.String())
	d.expect("query", sqlOver("SELECT route, count(*) FROM events WHERE status = '200' GROUP BY 1", "access.log"), "/oauth2/404.html | 1\n/v2/orders/:id | 3\n")
}

func TestTablesKeepTheirHeadersAndCanBeJoined(t *testing.T) {
	d := newDesk(t)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, file := range [][2]string{
		{"Q1 costs.csv", "team;path;Cost (EUR)\r\nweb;/a?b=1;1.234,50\r\ndb;/b;10,25\r\nweb;/c;\r\nweb;/d;5\r\ndb;/e;1\r\ndb;/f;-\r\n"},
		{"teams.tsv", "team\tfloor\nweb\t1\ndb\t2\n"},
	} {
		member, _ := w.Create(file[0])
		fmt.Fprint(member, file[1])
	}
	w.Close()
	d.attach("all.zip", archive.String())
	d.expect("query", sqlOver(`SELECT sum("Cost (EUR)"), min(path), max(line) FROM data`, "all.zip"), "1250.75 | /a?b=1 | 7")
	d.attach("bills.csv", "team,due\nweb,\"$1,200.50\"\ndb,7\n")
	d.expect("query", sqlOver(`SELECT SUM(Due) FROM data`, "bills.csv"), `due is not a number in 1 of its rows, as in "$1,200.50"`)
	d.expect("query", sqlOver(`SELECT floor, count(*) FROM q1_costs JOIN teams USING (team) GROUP BY 1`, "all.zip"), "1 | 3\n2 | 3\n")
	d.expect("query", sqlOver(`SELECT * FROM data`, "all.zip/teams.tsv"), "team | floor\nweb | 1\n")
	d.expect("query", sqlOver(`SELECT * FROM costs`, "all.zip"), `data(team, path, "Cost (EUR)", file, line) is all.zip/Q1 costs.csv`, "teams(team, floor")
	d.expect("query", sqlOver(`SELECT 1`, "all.zip/other.csv"), `there is no file "all.zip/other.csv"`)
}

func TestNoExpressionUncoversASecret(t *testing.T) {
	d := newDesk(t)
	d.reader.Mask = mask.New().Masker([]byte("key"))
	d.attach("app.log", "2025-03-01T10:00:00Z ERROR login failed password=hunter2pass user=ann\n\tusing postgres://app:hunter2pass@db/shop\n"+
		`{"time":"2025-03-01T10:00:01Z","msg":"opened postgres:\/\/app:hunter2pass@db","db":{"password":"hunter2pass"},"conf":{"url":"x://u:hunter2pass@h"}}`+"\n")
	d.attach("users.csv", "name,password,note\nann,hunter2pass,token=hunter2pass\nbob,hunter2pass,fine\n")
	for _, c := range [][2]string{
		{"app.log", `SELECT raw || message || template || ifnull(password, '') || ifnull("db.password", '') || ifnull("conf.url", '') || ifnull(conf, '') AS x FROM events`},
		{"users.csv", `SELECT password || note AS x FROM data UNION ALL SELECT raw || message || password || note FROM events`},
	} {
		d.expect("query", sqlOver("SELECT sum(x LIKE '%hunter%'), min(x LIKE '%[secret:%') FROM ("+c[1]+")", c[0]), "\n0 | 1\n")
	}
}

func TestRowsWithTheirLinesCanBeCited(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", outage())
	d.attach("other.log", outage())
	for arguments, want := range map[string][]agent.Span{
		sqlOver("SELECT min(line), count(*) FROM events WHERE level = 'error'", "app.log"):                     {{File: "app.log", From: 302, To: 302}},
		sqlOver("SELECT file, line FROM events WHERE level = 'warn' LIMIT 1 OFFSET 1", "app.log", "other.log"): {{File: "other.log", From: 40, To: 40}},
		sqlOver("SELECT line FROM events WHERE level = 'warn'", "app.log", "other.log"):                        nil,
		sqlOver("SELECT 9999 AS line", "app.log"):                                                              nil,
	} {
		if result := d.useLogTool("query", arguments); result.Status != agent.ToolOK || !slices.Equal(result.Seen.Lines, want) {
			t.Errorf("%s: %+v", arguments, result)
		}
	}
}

func TestASavedResultHasNoFormulas(t *testing.T) {
	d := newDesk(t)
	d.expect("query", `{"sql":"SELECT '=1+1' AS \"@a\", -5 AS b, ' -x' AS c, '订单, \"1\"' AS d, NULL AS e","save_as":"out"}`, `Saved as "out.csv"`)
	if got, want := d.lastArtifact(), "\ufeff'@a,b,c,d,e\n'=1+1,-5,' -x,\"订单, \"\"1\"\"\",\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACountIgnoresNoArgument(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", outage())
	d.expect("count_log", `{"path":"app.log","by":"region","bucket":"5m"}`, "Error", "GROUP BY time_bucket(time, '5m'), region")
	d.expect("count_log", `{"path":"app.log","by":"ip"}`, "Error", `has the field "ip"`, "region")
	d.expect("count_log", `{"path":"app.log","measure":"size"}`, "Error", `a number in the field "size"`)
	d.expect("count_log", `{"path":"app.log","offset":9}`, "past the last row")
}
