package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

// Each fault strikes while this many chats have two messages each under way.
const faultChats = 10

var numberPattern = regexp.MustCompile(`message (\d+)`)

// fault does its damage, and returns what undoes it once the messages are answered.
type fault struct {
	name string
	// cutsSends says that it can fall between a send and the record of it.
	cutsSends bool
	strike    func() (mend func())
}

// TestNothingIsLostToFaults has each kind of fault once. NIGHTJAR_TEST_FAULTS sets how many in all.
func TestNothingIsLostToFaults(t *testing.T) {
	w := servers(t)
	sentinel := servertest.StartSentinel(t)
	w.env["REDIS_URL"], w.env["NIGHTJAR_LEASE"], w.env["NIGHTJAR_LOG_LEVEL"] = sentinel.URL, "2s", "info"
	w.env["TELEGRAM_ALLOWED_USERS"] = "1,2,3,4,5,6,7,8,9,10"
	// A fault in mid-send repeats an edit as it does an answer, and Telegram refuses an edit that changes nothing.
	w.telegram.AllowRefusals("terminated by other getUpdates", "not modified")
	replicas, random := []*servertest.Process{w.replica(), w.replica()}, mathrand.New(mathrand.NewPCG(4, 4))
	faults := w.faults(sentinel, replicas, random)
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("NIGHTJAR_TEST_FAULTS"), strconv.Itoa(len(faults))))

	// Each message takes a tool call. Each answer has a mark of its own, which shows
	// whether a repeat is one answer sent twice or a run that ended twice.
	asked := make(chan struct{}, 1000)
	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		asked <- struct{}{}
		if request.Last().Role == "user" {
			return modeltest.Tool("list_files", `{}`)
		}
		numbers := numberPattern.FindAllString(said(request), -1)
		return modeltest.Text(fmt.Sprintf("Answer to %s, mark %s", numbers[len(numbers)-1], rand.Text()))
	})

	var cuts []time.Time
	for round := range rounds {
		for len(asked) > 0 {
			<-asked
		}
		for user := range int64(faultChats) {
			w.telegram.Chat(user + 1).Say(fmt.Sprint("message ", 2*round))
			w.telegram.Chat(user+1).Upload("notes.txt", []byte("text"), fmt.Sprint("message ", 2*round+1))
		}
		for range 1 + random.IntN(3*faultChats) {
			<-asked
		}
		f := faults[round%len(faults)]
		if t.Log("round", round, f.name); f.cutsSends {
			cuts = append(cuts, time.Now())
		}
		mend := f.strike()
		for user := range int64(faultChats) {
			w.telegram.Chat(user + 1).Await(fmt.Sprintf("Answer to message %d,", 2*round+1))
		}
		mend()
	}

	repeats := 0
	for user := range int64(faultChats) {
		repeats += w.audit(user+1, 2*rounds, cuts)
	}
	t.Logf("%d messages, %d faults, %d answers repeated", 2*rounds*faultChats, rounds, repeats)
}

func (w *world) faults(sentinel *servertest.Sentinel, replicas []*servertest.Process, random *mathrand.Rand) []fault {
	// sender picks the replica that sends, which is the worst to lose, three times in four.
	sender := func() int {
		since := func(i int) string {
			all := regexp.MustCompile(`time=(\S+) .*role=sender`).FindAllStringSubmatch("time=0 role=sender\n"+replicas[i].Output(), -1)
			return all[len(all)-1][1]
		}
		if (since(0) > since(1)) == (random.IntN(4) > 0) {
			return 0
		}
		return 1
	}
	refuse := func(fault telegramtest.Fault, methods string) func() {
		var calls atomic.Int32
		w.telegram.Intercept(func(call telegramtest.Call) *telegramtest.Fault {
			if strings.Contains(methods, call.Method) && calls.Add(1)%3 == 1 && calls.Load() < 15 {
				return &fault
			}
			return nil
		})
		return func() { w.telegram.Intercept(nil) }
	}
	return []fault{
		{"kill -9", true, func() func() {
			i := sender()
			replicas[i].Kill()
			return func() { replicas[i] = w.replica() }
		}},
		{"SIGSTOP", true, func() func() {
			frozen := replicas[sender()]
			frozen.Freeze()
			return frozen.Thaw
		}},
		{"Redis restart", true, func() func() {
			skip := len(sentinel.Replica.Output())
			sentinel.Primary.Restart()
			return func() { sentinel.Replica.AwaitSync(skip) }
		}},
		{"Sentinel failover", true, func() func() {
			sentinel.FailOver()
			return func() {}
		}},
		{"dropped connections", false, func() func() {
			sentinel.Primary.CLI("CLIENT", "KILL", "TYPE", "normal")
			sentinel.Primary.CLI("CLIENT", "KILL", "TYPE", "pubsub")
			return refuse(telegramtest.Fault{Reset: true}, "sendMessage getUpdates")
		}},
		{"429", false, func() func() {
			return refuse(telegramtest.Fault{Code: 429, Description: "Too Many Requests", RetryAfter: 1}, "sendMessage")
		}},
	}
}

// audit checks that a chat had each answer, in order, and counts the repeats. One
// is allowed for each fault that cuts sends: the same answer, sent around that time.
func (w *world) audit(chat int64, messages int, cuts []time.Time) (repeats int) {
	var answers []telegramtest.Entry
	used := map[time.Time]bool{}
	for _, call := range w.telegram.Log() {
		isNotice := strings.HasPrefix(call.Text, "Queued") || strings.HasPrefix(call.Text, "<i>") // or a line of progress
		if call.Method != "sendMessage" || call.ChatID != chat || call.Failed || isNotice {
			continue
		}
		number := numberPattern.FindStringSubmatch(call.Text)
		if number == nil {
			w.Fatalf("chat %d got %q", chat, call.Text)
		}
		switch n, _ := strconv.Atoi(number[1]); {
		case n == len(answers):
			answers = append(answers, call)
		case n > len(answers) || call.Text != answers[n].Text:
			w.Fatalf("chat %d got %q after %d answers", chat, call.Text, len(answers))
		default:
			var cause time.Time
			for _, cut := range cuts {
				if cut.Before(call.At) && (cause.IsZero() || cut.Sub(answers[n].At).Abs() < cause.Sub(answers[n].At).Abs()) {
					cause = cut
				}
			}
			if repeats++; cause.IsZero() || used[cause] || answers[n].At.Before(cause.Add(-time.Second)) {
				w.Errorf("chat %d got %q again, with no fault in mid-send to explain it", chat, call.Text)
			}
			used[cause] = true
		}
	}
	equal(w, fmt.Sprint("answers in chat ", chat), len(answers), messages)
	return repeats
}
