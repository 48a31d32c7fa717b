package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// square is a PNG that Telegram takes for a photo.
func square(side int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, side, side))) // It writes to memory.
	return encoded.Bytes()
}

// useImages sets up a model named brush, at a provider of its own.
func (w *world) useImages(traits modeltest.Traits) *modeltest.Server {
	provider := modeltest.New(w)
	provider.Key = "sk-another-made-up-key-for-pictures"
	provider.Offer("brush", traits)
	w.env["NIGHTJAR_IMAGE_MODEL"], w.env["NIGHTJAR_IMAGE_BASE_URL"], w.env["NIGHTJAR_IMAGE_API_KEY"] = "brush", provider.URL, provider.Key
	return provider
}

// draws has the model call generate_image and answer, and returns what the tool told it.
func (w *world) draws(arguments, question string, options ...tg.Option) string {
	w.Helper()
	w.model.Script(modeltest.Tool("generate_image", arguments), modeltest.Text("re: "+question))
	w.chat.Say(question, options...)
	w.chat.Await("re: " + question)
	return w.lastRequest().Last().Content
}

func TestAPictureIsMadeThenChangedAndSoIsTheUsers(t *testing.T) {
	onBoth(t, func(w *world) {
		provider, sketches := w.useImages(modeltest.Traits{GPTImage: true}), make(chan modeltest.Sketch, 3)
		provider.Draw(func(sketch modeltest.Sketch) modeltest.Reply {
			sketches <- sketch
			return modeltest.Picture(square(len(sketch.Prompt)), 100, 2000)
		})
		w.env["NIGHTJAR_PRICES"] = "brush=0/500"
		w.serve()

		w.draws(`{"prompt":"A poster","size":"1024x1536"}`, "make me a poster")
		poster, sketch := w.chat.AwaitFile("a-poster.png"), <-sketches
		equal(w, "the poster", poster.SentAs+" "+poster.Text, "photo a-poster.png")
		equal(w, "its bytes", string(poster.File), string(square(8)))
		equal(w, "the request", fmt.Sprintln(sketch.Prompt, sketch.Size, len(sketch.Original)), "A poster 1024x1536 0\n")

		w.draws(`{"prompt":"黑白","path":"a-poster.png"}`, "now in black and white")
		w.has(w.lastRequest().Body, "generate_image: made a-poster.png: A poster")
		equal(w, "the changed one", w.chat.AwaitFile("黑白.png").SentAs, "photo")
		equal(w, "what was changed", string((<-sketches).Original), string(poster.File))

		var mine bytes.Buffer
		w.must(jpeg.Encode(&mine, image.NewGray(image.Rect(0, 0, 9, 9)), nil))
		w.draws(`{"prompt":"A poster","path":"me.jpg"}`, "and of me", tg.Document("me.jpg", mine.Bytes()))
		w.chat.AwaitFile("a-poster (2).png")
		equal(w, "the user's picture", string((<-sketches).Original), mine.String())
		equal(w, "requests in a form that is refused", provider.Refused(), 1)

		w.chat.Say("/usage")
		w.has(w.chat.Await("Today").Text, "costing 3.00 USD")
		w.settle()
		w.has(w.run(0, "stats"), "brush")
	})
}

func TestGenerateImageIsOfferedOnlyWithAModel(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_TOOL_POLICY"] = "generate_image=ask"
	w.serve()
	equal(w, "offered", slices.Contains(w.converse("hello", "Hi.").Tools, "generate_image"), false)
}

func TestAPictureThatFailsSaysWhy(t *testing.T) {
	w := embedded(t)
	provider := w.useImages(modeltest.Traits{})
	provider.Draw(func(sketch modeltest.Sketch) modeltest.Reply {
		return map[string]modeltest.Reply{
			"unsafe": modeltest.Fail(400, `{"error":{"message":"Rejected by the safety system.","code":"moderation_blocked"}}`, 0),
			"key":    modeltest.Fail(401, `{"error":{"message":"Incorrect API key provided: `+provider.Key+`"}}`, 0),
			"route":  modeltest.Fail(404, "404 page not found", 0),
			"empty":  modeltest.Fail(200, `{"data":[]}`, 0),
			"text":   modeltest.Picture([]byte("sorry"), 1, 1),
			"link":   modeltest.PictureAt(provider.URL + "/picture.png"),
			"slow":   modeltest.Stall(""),
		}[sketch.Prompt]
	})
	w.env["NIGHTJAR_MODEL_TIMEOUT"] = "3s"
	w.serve()
	for prompt, want := range map[string]string{
		"unsafe": "Rejected by the safety system", "key": "NIGHTJAR_IMAGE_API_KEY", "route": "NIGHTJAR_IMAGE_BASE_URL", "empty": "held no picture",
		"text": "is no picture", "link": "NIGHTJAR_FETCH_PRIVATE", "slow": "sent nothing for 3s", "": "prompt is empty",
	} {
		result := w.draws(fmt.Sprintf(`{"prompt":%q}`, prompt), "draw <"+prompt+" >")
		w.has(result, "Error", want)
		w.lacks(result, provider.Key, "OPENAI")
	}
	w.has(w.draws(`{"prompt":"x","path":"a.log"}`, "change it", tg.Document("a.log", incident())), "only a PNG, JPEG or WebP")
	equal(w, "photos", w.telegram.Calls("sendPhoto"), 0)
}

func TestAPictureThatComesAsALinkIsFetchedWithoutTheKey(t *testing.T) {
	w := embedded(t)
	host := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		equal(w, "the key", request.Header.Get("Authorization"), "")
		_, _ = out.Write(square(5))
	}))
	defer host.Close()
	w.useImages(modeltest.Traits{}).Draw(func(modeltest.Sketch) modeltest.Reply { return modeltest.PictureAt(host.URL + "/1") })
	w.env["NIGHTJAR_FETCH_PRIVATE"] = "true"
	w.serve()
	w.draws(`{"prompt":"owl"}`, "an owl")
	equal(w, "the photo", string(w.chat.AwaitFile("owl.png").File), string(square(5)))
}

func TestTheDailyCapStopsARunOfPictures(t *testing.T) {
	w := chinese(t)
	w.useImages(modeltest.Traits{}).Draw(func(modeltest.Sketch) modeltest.Reply { return modeltest.Picture(square(5), 0, 0) })
	w.env["NIGHTJAR_DAILY_TOKENS"] = "7000"
	w.serve()
	var calls []string
	for i := range 5 {
		calls = append(calls, fmt.Sprintf(`{"index":%d,"id":"c%[1]d","function":{"name":"generate_image","arguments":"{\"prompt\":\"owl\"}"}}`, i))
	}
	w.model.Script(modeltest.Raw(`data: {"choices":[{"delta":{"tool_calls":[` + strings.Join(calls, ",") + `]},"finish_reason":"tool_calls"}]}` + "\n\n"))
	w.chat.Say("五只猫头鹰")
	w.isChinese(w.chat.Await("已达上限").Text)
	w.chat.AwaitFile("owl (2).png")
	w.chat.Say("/usage")
	w.has(w.chat.Await("每日上限").Text, "输入 0 tokens，输出 8,000")
	equal(w, "photos", w.telegram.Calls("sendPhoto"), 2)
}

func TestTranscriptsAreCountedAndCapped(t *testing.T) {
	for usage, want := range map[string]string{
		`{"type":"tokens","input_tokens":70,"output_tokens":12}`: "70 tokens in, 12 out",
		`{"type":"duration","seconds":90}`:                       "1,500 tokens in, 0 out",
		`null`:                                                   "11 tokens in, 0 out",
	} {
		t.Run(want, func(t *testing.T) {
			w := embedded(t)
			w.env["NIGHTJAR_TRANSCRIBE_MODEL"], w.env["NIGHTJAR_DAILY_TOKENS"] = "ears", "10"
			w.model.Offer("ears", modeltest.Traits{SpeechUsage: usage})
			w.model.Transcribe(func(modeltest.Recording) string { return "hello there" })
			w.serve()
			for range 2 {
				w.chat.Say("", tg.Voice([]byte("OggS")))
				w.chat.Await("you have used your 10 tokens")
			}
			w.chat.Say("/usage")
			w.has(w.chat.Await("Today").Text, "Today (UTC): "+want)
		})
	}
}

func TestDoctorAsksAboutTheImageModelAndDrawsNothing(t *testing.T) {
	w := embedded(t)
	provider := w.useImages(modeltest.Traits{}) // It would refuse to draw, which fails the test.
	w.model.Handle(pings)
	delete(w.env, "NIGHTJAR_PUBLIC_URL")
	w.has(finding(w.run(0, "doctor"), "images"), "ok  ", "lists brush", "No picture was made")
	w.env["NIGHTJAR_IMAGE_MODEL"] = "brsh"
	w.has(finding(w.run(0, "doctor"), "images"), "warn", "does not list brsh")

	provider.AllowRefusals()
	w.env["NIGHTJAR_IMAGE_BASE_URL"] += "/other"
	w.has(finding(w.run(0, "doctor"), "images"), "warn", "gives no list of models")
	delete(w.env, "NIGHTJAR_IMAGE_API_KEY")
	w.has(finding(w.run(1, "doctor"), "images"), "FAIL", "NIGHTJAR_IMAGE_API_KEY")
}
