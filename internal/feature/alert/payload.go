package alert

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"nightjar/agent"
)

const (
	// maxAlerts is how many of one payload are told apart. The rest are counted.
	maxAlerts = 5000
	// maxDetails is how much of one alert the model gets.
	maxDetails = 4000
)

// alert is one thing that a monitor reports.
type alert struct {
	// key is the same for each report of it, from its start to its end.
	key string
	// oneOff says that no end will be reported, so that the same words later on are news again.
	oneOff   bool
	resolved bool
	// isOnset says that the sender reports a change to firing, and is not repeating itself.
	isOnset bool
	// began and ended are zero where the sender does not say.
	began, ended time.Time

	name, severity, summary, where string
	// details is all that the sender said of it.
	details string
}

// payload is what one request reports.
type payload struct {
	alerts []alert
	// leftOut counts the alerts of the sender's group that it does not list.
	leftOut int
	group   string
}

// parse reads Alertmanager's, Grafana's and Uptime Kuma's payloads, and takes anything else as one alert.
func parse(body string) payload {
	if !json.Valid([]byte(body)) {
		return payload{alerts: []alert{fromText(body)}}
	}
	root := gjson.Parse(body)
	switch {
	case root.Get("alerts.0.labels").IsObject():
		return fromAlertmanager(root)
	case root.Get("heartbeat.monitorID").Exists():
		return payload{alerts: []alert{fromKuma(root)}}
	}
	return payload{alerts: []alert{fromJSON(root)}}
}

func fromAlertmanager(root gjson.Result) payload {
	p := payload{leftOut: max(0, int(root.Get("truncatedAlerts").Int())), group: digest(root.Get("groupKey").Str)}
	for _, entry := range root.Get("alerts").ForEach {
		if len(p.alerts) == maxAlerts {
			p.leftOut++
			continue
		}
		labels, notes := entry.Get("labels"), entry.Get("annotations")
		a := alert{
			resolved: entry.Get("status").Str == "resolved", began: entry.Get("startsAt").Time(), ended: entry.Get("endsAt").Time(),
			name:     first(labels, "alertname"),
			severity: first(labels, "severity"),
			summary:  first(notes, "summary", "description", "message"),
			where:    first(labels, "pod", "instance", "host", "service", "app", "job", "namespace"),
			details:  pairs(labels) + pairs(notes),
		}
		if values := entry.Get("values"); values.IsObject() { // Grafana's.
			a.details += "values: " + values.Get("@ugly").Raw
		}
		// A fingerprint is the same in each episode, and the start tells those apart.
		a.key = digest(cmp.Or(entry.Get("fingerprint").Str, pairs(labels)), a.began.UTC().Format(time.RFC3339))
		p.alerts = append(p.alerts, a)
	}
	return p
}

func fromKuma(root gjson.Result) alert {
	const up = 1
	beat := root.Get("heartbeat")
	at, _ := time.Parse(time.DateTime, beat.Get("time").Str) // It is in UTC. Without it, the alert's arrival counts.
	a := alert{
		key:      digest("kuma", beat.Get("monitorID").String(), root.Get("monitor.name").Str),
		resolved: beat.Get("status").Int() == up,
		name:     first(root, "monitor.name", "msg"),
		summary:  first(beat, "msg"),
		// The monitor's other fields hold the credentials that it checks with.
		details: pairs(root.Get(`{msg,"type":monitor.type,"url":monitor.url,"hostname":monitor.hostname,"description":monitor.description}`)),
	}
	if a.resolved {
		a.ended = at
	} else {
		a.began, a.isOnset = at, beat.Get("important").Bool()
	}
	return a
}

func fromJSON(root gjson.Result) alert {
	a := fromText(root.Get("@ugly").Raw)
	a.summary = first(root, "message", "msg", "text", "description", "summary", "body")
	// The last two are Sentry's.
	a.name = first(root, "title", "alertname", "alert", "name", "subject", "data.event.title", "data.description_title")
	if a.name == "" && a.summary != "" {
		a.name, a.summary, _ = strings.Cut(strings.TrimSpace(a.summary), "\n")
	} else if a.name == "" {
		a.summary = a.details
	}
	a.severity = first(root, "severity", "level")
	return a
}

func fromText(text string) alert {
	a := alert{key: digest(text), oneOff: true, details: text}
	a.name, a.summary, _ = strings.Cut(text, "\n")
	return a
}

// first returns the first of some paths that has a text.
func first(object gjson.Result, paths ...string) string {
	for _, path := range paths {
		if text := object.Get(path).Str; strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// pairs writes an object as "name: value" lines, in order of name.
func pairs(object gjson.Result) string {
	var text strings.Builder
	values := object.Map()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := values[name].String(); value != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, value)
		}
	}
	return text.String()
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

// tidy readies an alert for keeping. Each text is masked and only then cut, so that no secret survives by being split.
func (a alert) tidy(mask func(string) string) alert {
	clean := func(text string) string { return mask(agent.Clip(strings.TrimSpace(text), 4*maxDetails)) }
	oneLine := func(text string, limit int) string {
		return agent.Clip(strings.Join(strings.Fields(clean(text)), " "), limit)
	}
	a.name, a.severity, a.summary, a.where = oneLine(a.name, 120), oneLine(a.severity, 20), oneLine(a.summary, 200), oneLine(a.where, 60)
	size := len(a.details)
	if a.details = clean(a.details); len(a.details) > maxDetails {
		a.details = fmt.Sprintf("%s [cut here: it has %d bytes]", agent.Clip(a.details, maxDetails), size)
	}
	return a
}
