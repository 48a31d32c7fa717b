package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// inquiry is one that takes a query. Its rows are counted as its file is written.
type inquiry struct {
	file, content, sql string
	rows               []string
}

func failedPasswords(random *rand.Rand) inquiry {
	q := inquiry{file: "auth.log", sql: `SELECT regexp_extract(message, 'from (\S+)') AS address, count(*) FROM events WHERE message LIKE 'Failed password%' GROUP BY 1`}
	counts := map[string]int{}
	for n := range 500 {
		address, outcome := fmt.Sprint("203.0.113.", random.IntN(7)), "Accepted"
		if random.IntN(4) > 0 {
			outcome = "Failed"
			counts[address]++
		}
		q.content += fmt.Sprintf("Mar  1 10:%02d:%02d gate sshd[%d]: %s password for root from %s port %d ssh2\n", n/60, n%60, 900+n, outcome, address, 40000+n)
	}
	for address, count := range counts {
		q.rows = append(q.rows, fmt.Sprint(address, " | ", count))
	}
	return q
}

func uniqueUsers(random *rand.Rand) inquiry {
	q := inquiry{file: "shop.jsonl", sql: "SELECT count(DISTINCT user) FROM events"}
	users := map[int]bool{}
	for n := range 500 {
		user := random.IntN(400)
		users[user] = true
		q.content += fmt.Sprintf(`{"time":"2025-03-01T10:%02d:%02dZ","level":"info","msg":"signed in","username":"u%d"}`+"\n", n/60, n%60, user)
	}
	q.rows = []string{fmt.Sprint(len(users))}
	return q
}

func latencyByEndpoint(random *rand.Rand) inquiry {
	q := inquiry{file: "access.log", sql: "SELECT time_bucket(time, '1m'), route, percentile(duration_ms, 95) FROM events GROUP BY 1, 2"}
	taken := map[string][]int{}
	for n := range 900 {
		endpoint, millis := []string{"cart", "orders"}[random.IntN(2)], random.IntN(3000)
		row := fmt.Sprintf("2025-03-01 10:%02d:00 | /%s/:id", n/180, endpoint)
		taken[row] = append(taken[row], millis)
		q.content += fmt.Sprintf(`10.0.0.1 - - [01/Mar/2025:10:%02d:%02d +0000] "GET /%s/%d HTTP/1.1" 200 12 "-" "curl/8" %d.%03d`+"\n", n/180, n/3%60, endpoint, n, millis/1000, millis%1000)
	}
	for row, all := range taken {
		slices.Sort(all)
		q.rows = append(q.rows, fmt.Sprint(row, " | ", all[(len(all)*95+99)/100-1]))
	}
	return q
}

func timeByQuery(random *rand.Rand) inquiry {
	q := inquiry{file: "postgres.log", sql: "SELECT template, sum(duration_ms) FROM events GROUP BY pattern"}
	totals := map[string]int{}
	for n := range 300 {
		table, millis := []string{"orders", "stock", "users"}[random.IntN(3)], random.IntN(900)
		totals[table] += millis
		q.content += fmt.Sprintf("2025-03-01 10:%02d:%02d.000 UTC [7] LOG:  duration: %d.000 ms  statement: select * from %s where id = %d\n", n/60, n%60, millis, table, n)
	}
	for table, total := range totals {
		q.rows = append(q.rows, fmt.Sprintf("select * from %s where id = <*> | %d", table, total))
	}
	return q
}

func totalCost(random *rand.Rand) inquiry {
	q := inquiry{file: "costs.csv", content: "\ufeffTeam,Cost (USD)\r\n", sql: `SELECT round(100 * sum("Cost (USD)")) FROM data`}
	total := 0
	for range 200 {
		cents := 100_000 + random.IntN(800_000)
		total += cents
		q.content += fmt.Sprintf("web,\"%d,%03d.%02d\"\r\n", cents/100_000, cents/100%1000, cents%100)
	}
	q.rows = []string{fmt.Sprint(total)}
	return q
}

func TestAQuestionTakesOneCallAfterTheAnalysis(t *testing.T) {
	w := embedded(t)
	w.serve()
	for _, ask := range []func(*rand.Rand) inquiry{failedPasswords, uniqueUsers, latencyByEndpoint, timeByQuery, totalCost} {
		q := ask(rand.New(rand.NewPCG(1, 2)))
		sql, _ := json.Marshal(q.sql)
		w.model.Script(
			modeltest.Tool("analyze_log", fmt.Sprintf(`{"path":%q}`, q.file)),
			modeltest.Tool("query", fmt.Sprintf(`{"sql":%s,"paths":[%q]}`, sql, q.file)),
			modeltest.Text("Counted in "+q.file))
		w.chat.Upload(q.file, []byte(q.content), "how many?")
		w.chat.Await("Counted in " + q.file)
		result := w.lastRequest().Last().Content
		w.has(result, fmt.Sprintf("\n%d row", len(q.rows)))
		followUp := w.converse("and the second one?", "As above.").Last().Content
		for _, row := range q.rows {
			w.has(result, "\n"+row+"\n")
			recalled, _ := json.Marshal(row)
			w.has(followUp, strings.Trim(string(recalled), `"`))
		}
	}
}

const chartCall = `{"title":"Events a minute","kind":"line","sql":"SELECT time_bucket(time, '1m'), level, count(*) FROM events GROUP BY 1, 2","paths":["api.log"]}`

func TestAChartArrivesAsAPhotoAndCanGoIntoAReport(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("chart", chartCall), modeltest.Text("Here it is."))
	w.chat.Upload("api.log", incident(), "show me a chart")
	w.chat.Await("Here it is.")
	photo := w.chat.Next()
	_, err := png.Decode(bytes.NewReader(photo.File))
	w.must(err)
	equal(w, "photo", photo.SentAs, "photo")
	equal(w, "caption", photo.Text, "Events a minute")

	const report = `{"title":"Pool","markdown":"See the chart.","charts":["events-a-minute.png"]`
	w.model.Script(modeltest.Tool("create_report", report+`,"mask_addresses":true}`), modeltest.Tool("create_report", report+"}"), modeltest.Text("Done."))
	w.chat.Say("put it in a report")
	w.has(html.UnescapeString(w.page(w.chat.Await("/r/"))), `<img src="data:image/png;base64,`+base64.StdEncoding.EncodeToString(photo.File))
	w.has(said(w.lastRequest()), "addresses cannot be hidden in a chart")
	w.chat.Say("/files")
	w.chat.Await("events-a-minute.png")
}

func TestAChartThatIsRefusedAsAPhotoArrivesAsAFile(t *testing.T) {
	w := embedded(t)
	w.failing("sendPhoto", &tg.Fault{Code: 400, Description: "Bad Request: not enough rights to send photos to the chat"})
	w.serve()
	w.model.Script(modeltest.Tool("chart", chartCall), modeltest.Text("Here it is."))
	w.chat.Upload("api.log", incident(), "show me a chart")
	file := w.chat.Await("Events a minute")
	equal(w, "file", file.SentAs+" "+file.FileName, "document events-a-minute.png")
}

func TestQueryPrintsRowsOrSaysWhatThereIs(t *testing.T) {
	w := embedded(t)
	w.must(os.WriteFile(filepath.Join(w.dir, "api.log"), incident(), 0o600))
	w.has(w.run(0, "query", "SELECT count(*) AS n, min(file) AS f, NULL AS n FROM events WHERE level = 'error'", "api.log", "--json"), `[{"n":60,"f":"api.log","n_":null}]`)
	w.has(w.run(0, "query", "SELECT 1 WHERE 0", "--json"), "[]")
	w.has(w.run(0, "query", "SELECT 6 * 7 AS answer, 'x'"), "answer  'x'\n42      x\n")
	w.has(w.run(1, "query", "SELECT lvl FROM events", "api.log"), "no such column: lvl", "events(file, line, time, level")
}

func TestTheToolsFitASmallModel(t *testing.T) {
	w := embedded(t)
	w.serve()
	if size := len(gjson.Get(w.converse("hello", "Hello.").Body, "tools").Raw); size == 0 || size > 14_000 {
		t.Errorf("the schemas take %d bytes", size)
	} else {
		t.Logf("the schemas take %d bytes", size)
	}
}

func TestAnInventedFigureIsComputedOrMarked(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(
		modeltest.Tool("analyze_log", analyzeCall),
		modeltest.Text("First, 9,999 checkouts failed between 03:15 and 04:00."),
		modeltest.Tool("query", `{"sql":"SELECT 60 * 1299 AS lost"}`),
		modeltest.Text("Second, 60 checkouts worth 77,940 failed until 04:00."))
	w.chat.Upload("api.log", incident(), "what broke? A checkout is worth 1299.")
	w.has(w.chat.Await("Second").Text, "60 checkouts worth 77,940 failed until 04:00 (unverified).")
	w.has(w.model.Requests()[2].Last().Content, "9,999", "03:15", "compute each figure with query")
	w.lacks(w.transcript(), "First")
	w.converse("how much again?", "77,940 in api.log.")
}
