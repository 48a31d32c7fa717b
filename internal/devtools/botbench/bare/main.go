// Command bare is the benchmark's baseline: a bot that passes each message to the
// model and its answer back, and stores nothing.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/agent/openai"
)

func main() {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 32
	model := openai.New(openai.Config{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: os.Getenv("OPENAI_MODEL")})
	stops := map[string]context.CancelFunc{}
	log.Print("msg=serving")
	for offset := int64(0); ; {
		for _, update := range call("getUpdates", url.Values{"offset": {fmt.Sprint(offset)}, "timeout": {"25"}}).Array() {
			offset = update.Get("update_id").Int() + 1
			chat, text := update.Get("message.chat.id").String(), update.Get("message.text").Str
			if stop, running := stops[chat]; running && text == "/stop" {
				stop()
				continue
			}
			ctx, stop := context.WithCancel(context.Background())
			stops[chat] = stop
			go func() {
				reply, _ := model.Stream(ctx, agent.Request{Messages: []agent.Message{{Role: agent.RoleUser, Content: text}}}, func(string) {})
				call("sendMessage", url.Values{"chat_id": {chat}, "text": {cmp.Or(reply.Text, "Stopped.")}})
			}()
		}
	}
}

// call returns a method's result, waiting for as long as Telegram asks it to.
func call(method string, params url.Values) gjson.Result {
	for {
		response, err := http.PostForm(os.Getenv("TELEGRAM_API_URL")+"/bot"+os.Getenv("TELEGRAM_BOT_TOKEN")+"/"+method, params)
		if err != nil {
			log.Fatal(method, " failed")
		}
		body, _ := io.ReadAll(response.Body) // A cut reply has no result.
		_ = response.Body.Close()
		wait := gjson.GetBytes(body, "parameters.retry_after").Int()
		if wait == 0 {
			return gjson.GetBytes(body, "result")
		}
		time.Sleep(time.Duration(wait) * time.Second)
	}
}
