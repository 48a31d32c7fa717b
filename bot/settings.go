package bot

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"time"

	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/usage"
	"nightjar/internal/i18n"
)

func (in incoming) timezone(argument string) {
	user, _ := people.Get(in.tx, idText(in.user))
	foot := notices.HowToZone
	if argument != "" {
		zone, found := findZone(argument)
		if !found {
			in.say(i18n.Lines(notices.UnknownZone, notices.HowToZone))
			return
		}
		user.Zone, foot = zone, i18n.Text{}
		people.Put(in.tx, idText(in.user), user, 0)
	}
	zone := in.input().Location()
	in.say(i18n.Lines(notices.Zone.With(zone, notices.Instant(time.Now().In(zone))), foot))
}

var (
	wordStart     = regexp.MustCompile(`(?:^|[/_-])[a-z]`)
	offsetPattern = regexp.MustCompile(`(?i)^(?:UTC|GMT)?_?([+-])0?(\d\d?)(?::00)?$`)
)

// findZone reads a zone as it is typed on a phone: "europe/berlin", "New York" or "UTC+8".
func findZone(text string) (name string, found bool) {
	text = strings.Join(strings.Fields(text), "_")
	titled := wordStart.ReplaceAllStringFunc(strings.ToLower(text), strings.ToUpper)
	names := []string{titled, text, strings.ToUpper(text)}
	for _, area := range []string{"Europe", "America", "Asia", "Australia", "Africa", "Pacific"} {
		names = append(names, area+"/"+titled)
	}
	if match := offsetPattern.FindStringSubmatch(text); match != nil { // These names count the other way.
		names = []string{"Etc/GMT" + map[string]string{"+": "-", "-": "+"}[match[1]] + match[2]}
	}
	for _, name := range names {
		if zone, err := time.LoadLocation(name); err == nil && zone != time.Local {
			return name, true
		}
	}
	return "", false
}

func (in incoming) model(name string) {
	switch models := in.config.Models; {
	case len(models) == 0:
		in.say(notices.NoModel)
	case name == "":
		chat, _ := chats.Get(in.tx, in.home)
		current := models[max(0, slices.Index(models, chat.Model))]
		var rows [][]outbox.Button
		for _, other := range slices.DeleteFunc(slices.Clone(models), func(m string) bool { return m == current }) {
			rows = append(rows, row(in.button(i18n.Verbatim(other), verbModel, modelID(other))))
		}
		in.say(notices.Model.With(current), rows...)
	case !in.manages():
		in.say(notices.OwnerOnly)
	default:
		in.say(in.setModel(modelID(name)))
	}
}

// modelID is short enough for a button, which a name may not be.
func modelID(name string) string {
	return fmt.Sprint(crc32.ChecksumIEEE([]byte(strings.ToLower(name))))
}

func (in incoming) setModel(id string) i18n.Text {
	i := slices.IndexFunc(in.config.Models, func(name string) bool { return modelID(name) == id })
	if i < 0 {
		return notices.UnknownModel
	}
	chat, _ := chats.Get(in.tx, in.home)
	chat.Model = in.config.Models[i]
	chats.Put(in.tx, in.home, chat, 0)
	return notices.Model.With(chat.Model)
}

func (t tapping) chooseModel(id string) { t.becomes(t.setModel(id)) }

func (in incoming) usage(string) {
	meter, user := in.config.Meter, idText(in.user)
	lines := []i18n.Text{
		notices.Usage(notices.Today, meter.Total(in.tx, user, 1), meter.Currency),
		notices.Usage(notices.LastDays.With(usage.Days), meter.Total(in.tx, user, usage.Days), meter.Currency),
	}
	if meter.DailyCap > 0 {
		lines = append(lines, notices.DailyCap.With(i18n.Number(meter.DailyCap)))
	}
	in.say(i18n.Lines(lines...))
}
