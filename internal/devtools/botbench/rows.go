package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/telegramtest"
)

const (
	question = "What is a nightjar?"
	answer   = "A bird that hunts moths at dusk."

	slowModel     = 2 * time.Second
	telegramLimit = 30
	// pause keeps samples apart, and within the bot's own pace of sending.
	pause = 50 * time.Millisecond
	// quiet is how long a bot is left alone before it counts as idle, or as done.
	quiet = 3 * time.Second
	// giveUp is how long a crowd waits for the next of its answers.
	giveUp = 30 * time.Second
)

type result struct{ label, value string }

var rows = map[string]func(*bot) []result{
	"idle":     (*bot).idle,
	"answer":   (*bot).answering,
	"stop":     (*bot).stopping,
	"replicas": (*bot).replicas,
	"burst":    (*bot).burst,
	"cost":     func(b *bot) []result { return b.cost(*chats) },
	"load":     func(b *bot) []result { return b.cost(10 * *chats) },
}

func (b *bot) idle() []result {
	defer b.start(0)()
	time.Sleep(quiet)
	return []result{{"Idle memory, after one answer", b.memory("VmRSS")}, {"Idle memory, less the pages of the binary", b.memory("RssAnon")}}
}

func (b *bot) answering() []result {
	defer b.start(*samples)()
	return b.latency("Message in to answer out", func(chat *telegramtest.Chat) time.Duration {
		sent := time.Now()
		chat.Say(question)
		chat.Await(answer)
		return time.Since(sent)
	})
}

func (b *bot) stopping() []result {
	defer b.start(*samples)()
	asked := make(chan modeltest.Request, 1)
	b.model.Handle(func(r modeltest.Request) modeltest.Reply {
		asked <- r
		return modeltest.Stall("")
	})
	return b.latency("/stop to the model call closed", func(chat *telegramtest.Chat) time.Duration {
		chat.Say(question)
		request := within(b, asked)
		time.Sleep(pause / 5)
		sent := time.Now()
		chat.Say("/stop")
		within(b, request.Closed)
		defer chat.Await("Stopped")
		return time.Since(sent)
	})
}

// replicas measures, with the default lease, what needs two processes.
func (b *bot) replicas() []result {
	if b.redis == nil {
		return nil
	}
	const stops = 50
	firstUser := b.users
	b.start(2 + stops)
	first := b.process
	asked := make(chan modeltest.Request, 1)
	stall := func(r modeltest.Request) modeltest.Reply {
		asked <- r
		return modeltest.Stall("")
	}
	// The first process alone takes these runs, and then leaves the polling to the second.
	b.model.Handle(stall)
	chats, requests := make([]*telegramtest.Chat, stops), make([]modeltest.Request, stops)
	for i := range chats {
		chats[i] = b.newChat()
		chats[i].Say(question)
		requests[i] = within(b, asked)
	}
	first.Signal(syscall.SIGTERM)
	b.telegram.AllowRefusals("terminated by other getUpdates")
	again := func() func() { // Another process, for the same users.
		defer func(next int64) { b.users = next }(b.users)
		b.users = firstUser
		return b.launch(2 + stops)
	}
	again()
	b.process.Await("role=poller")
	var slowest time.Duration
	for i, chat := range chats {
		time.Sleep(pause)
		sent := time.Now()
		chat.Say("/stop")
		within(b, requests[i].Closed)
		slowest = max(slowest, time.Since(sent))
	}
	first.Wait()

	b.model.Handle(stall)
	chat := b.newChat()
	chat.Say(question)
	within(b, asked)
	b.model.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Text(answer) })
	killed := time.Now()
	b.process.Kill()
	defer again()()
	chat.Await(answer)
	return []result{
		{fmt.Sprintf("/stop to a run on another replica, slowest of %d", stops), millis(slowest)},
		{"kill -9 to the run's answer from another process", fmt.Sprintf("%.2f s", time.Since(killed).Seconds())},
	}
}

func within[T modeltest.Request | struct{}](b *bot, c <-chan T) (value T) {
	select {
	case value = <-c:
	case <-time.After(giveUp):
		b.Fatalf("the model waited %s for the bot", giveUp)
	}
	return value
}

func (b *bot) latency(label string, sample func(*telegramtest.Chat) time.Duration) []result {
	defer b.profileCPU(1 + int((time.Duration(*samples) * pause).Seconds()))()
	times := make([]time.Duration, *samples)
	for i := range times {
		time.Sleep(pause)
		times[i] = sample(b.newChat())
	}
	slices.Sort(times)
	return []result{{label + ", median", millis(times[len(times)/2])}, {label + ", 95th percentile", millis(times[len(times)*95/100])}}
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func (b *bot) burst() []result {
	defer b.start(*chats)()
	time.Sleep(time.Second) // The first answer leaves Telegram's window.
	b.telegram.Limit(telegramLimit)
	took, answered := b.crowd(*chats)
	label := fmt.Sprintf("%d chats, %s model, %d sends a second: ", *chats, slowModel, telegramLimit)
	return []result{
		{label + "last answer", fmt.Sprintf("%.2f s", took.Seconds())},
		{label + "peak memory", b.memory("VmHWM")},
		{label + "answered", fmt.Sprint(answered)},
	}
}

func (b *bot) cost(n int) []result {
	defer b.start(n)()
	own, redis := b.cpu()
	took, answered := b.crowd(n)
	time.Sleep(quiet / 2) // What is written after an answer counts too.
	ownAfter, redisAfter := b.cpu()
	label := fmt.Sprintf("%d chats, %s model, no limit: ", n, slowModel)
	results := []result{
		{label + "CPU a message", millis((ownAfter - own) / time.Duration(n))},
		{label + "last answer", fmt.Sprintf("%.2f s", took.Seconds())},
		{label + "peak memory", b.memory("VmHWM")},
		{label + "answered", fmt.Sprint(answered)},
	}
	if b.redis != nil {
		results = append(results, result{label + "Redis's CPU a message", millis((redisAfter - redis) / time.Duration(n))})
	}
	return results
}

// crowd has n chats write at once to a slow model, and returns when the last
// answer that Telegram took arrived, and how many chats got one.
func (b *bot) crowd(n int) (took time.Duration, answered int) {
	defer b.profileCPU(2 + n/telegramLimit)()
	b.model.Handle(func(modeltest.Request) modeltest.Reply {
		time.Sleep(slowModel)
		return modeltest.Text(answer)
	})
	first, sent := b.users, time.Now()
	b.telegram.Batch(func() {
		for range n {
			b.newChat().Say(question)
		}
	})
	for answered < n && time.Since(sent) < took+giveUp {
		time.Sleep(250 * time.Millisecond) // The times come from Telegram's log.
		got, settled := map[int64]bool{}, time.Now().Add(-pause)
		for _, call := range b.telegram.Log() {
			if call.ChatID >= first && call.Refused == 0 && call.At.Before(settled) && call.Method == "sendMessage" && strings.Contains(call.Text, answer) {
				got[call.ChatID], took = true, call.At.Sub(sent)
			}
		}
		answered = len(got)
	}
	return took, answered
}
