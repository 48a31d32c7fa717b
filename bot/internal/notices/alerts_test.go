package notices

import (
	"strings"
	"testing"
	"time"

	"nightjar/bot/internal/markup"
	"nightjar/internal/feature/alert"
	"nightjar/internal/i18n"
)

func TestTheFullestCardFitsOneMessageInEachLanguage(t *testing.T) {
	long := func(n int) string { return strings.Repeat("<", n) }
	many, soon := alert.Tally{Firing: 12_000, Resolved: 3400}, time.Now().Add(time.Hour)
	card := alert.Card{Others: many, LeftOut: 7, Deferred: soon}
	for range 6 {
		card.Groups = append(card.Groups, alert.Group{
			Name: long(120), Severity: long(20), Summary: long(200), Places: []string{long(60), long(60), long(60)}, Tally: many, Began: soon, MutedUntil: soon,
		})
	}
	for language, total := range map[i18n.Language]string{i18n.English: "107,800 alerts: 84,000 firing, 23,800 resolved", i18n.Chinese: "107,800 条告警"} {
		text := Alerts(card, time.UTC).In(language)
		if parts := len(markup.Text(text)); parts != 1 || !strings.HasPrefix(text, total) || strings.Contains(text, "%!") {
			t.Errorf("it takes %d messages:\n%s", parts, text)
		}
	}
}
