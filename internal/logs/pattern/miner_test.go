package pattern

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func templates(t *testing.T, messages ...string) (all []string) {
	m := NewMiner()
	var s Splitter
	for _, message := range messages {
		m.Add(t.Context(), s.Signature([]byte(message)), []byte(message), 0, false)
	}
	for _, g := range m.Groups(t.Context()) {
		all = append(all, g.Template)
	}
	return all
}

func TestValuesAreGrouped(t *testing.T) {
	for want, messages := range map[string][]string{
		"job <*> took <*>":             {"job 7 took 12ms", "job a1f3 took 1.5 s"},
		"read <*> from <*>":            {"read /var/a.log from 10.0.0.1:80", `read C:\logs\b.log from example.cn`},
		"dial <*>":                     {"dial db.lan:5432", "dial ann@example.com", "dial https://example.com/a?b=c"},
		"lease for <*> given":          {"lease for 00:11:ab:e3:ff:01 given", "lease for fe:c0:00:00:00:aa given", "lease for fe80:0:fecd:1 given"},
		"closed, <*> sent":             {"closed, 7 bytes sent", "closed, 2048 bytes (2.0 KB) sent"},
		"drop blocks <*>":              {"drop blocks b1", "drop blocks b1 b2 b3"},
		"drawn, dimmed:<*>":            {"drawn, dimmed:true", "drawn, dimmed:false"},
		"login by user <*> from <*>":   {"login by user ann from 10.0.0.1", "login by user bob from 10.0.0.2"},
		"moved the <*> queue to disk":  {"moved the red queue to disk", "moved the blue queue to disk", "moved the grey queue to disk", "moved the pink queue to disk"},
		"GET /users/<*>/cart took <*>": {"GET /users/7/cart took 1ms", "GET /users/8/cart took 2ms"},
	} {
		if got := templates(t, messages...); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOutcomesStayApart(t *testing.T) {
	for format, outcomes := range map[string]string{
		"payment 7 for order 8 %s": "succeeded failed declined cancelled expired 成功 失败",
		"check 7 result=%s":        "good bad",
		"check 7 success: %s":      "true false",
		"link 7 connected=%s":      "true false",
		"served 7 status=%s":       "200 502 503",
		"job 7 raised a new %s":    "KeyError IOError TypeError ValueError",
		"GET /%s took 1ms":         "cart users search orders health",
	} {
		var messages []string
		for outcome := range strings.FieldsSeq(outcomes) {
			messages = append(messages, fmt.Sprintf(format, outcome))
		}
		if got := templates(t, messages...); len(got) != len(messages) {
			t.Errorf("%q gave %q", messages, got)
		}
	}
}

func TestManyNamesDoNotFillTheTable(t *testing.T) {
	var messages []string
	for i := range 2 * MaxShapes {
		name := strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(1e5+i))
		messages = append(messages, "greeted "+name+" at the door")
	}
	if got := templates(t, append(messages, "closing")...); !slices.Equal(got, []string{"greeted <*> at the door", "closing"}) {
		t.Errorf("got %.5q", got)
	}
}

func FuzzSignature(f *testing.F) {
	f.Add("GET /users/7?a=b took 1m30s status=503", "пользователь ann: 失败 at db.lan:80 (2 KB)")
	f.Fuzz(func(t *testing.T, earlier, message string) {
		var used, fresh Splitter
		used.Signature([]byte(earlier))
		if used.Signature([]byte(message)) != fresh.Signature([]byte(message)) || used.Measures != fresh.Measures {
			t.Error("a signature depends on the message before it")
		}
		if got := templates(t, earlier, message, earlier); len(got) > 2 {
			t.Errorf("two messages gave %q", got)
		}
	})
}

func TestLongMessagesReachTheCapSooner(t *testing.T) {
	miner, message, last := NewMiner(), []byte(strings.Repeat("x", maxMessage)), 0
	for i := range MaxShapes {
		last = miner.Add(t.Context(), uint64(i), append([]byte{'g' + byte(i%20), 'g' + byte(i/20%20), 'g' + byte(i/400%20)}, message...), 0, true)
	}
	if last > MaxShapes/2 || miner.shapes[last].text != Other {
		t.Errorf("the last message got shape %d", last)
	}
}
