package alert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"nightjar/agent"
)

const (
	// leadTime is how long before an alert its logs are wanted: a rule waits before it fires, and a cause comes before that.
	leadTime = 30 * time.Minute
	// briefBytes is about how much of the question the alerts' own words may take.
	briefBytes = 8000
	maxNames   = 20
)

// brief is what a run is told of its alerts.
type brief struct {
	Firing int `json:"alerts_firing"`
	// Names counts them, for as many names as there is room.
	Names    map[string]int `json:"by_name"`
	Began    string         `json:"first_began"`
	LogsFrom string         `json:"pull_logs_from"`
	Samples  []sample       `json:"examples"`
}

// question returns the input of a run about some cards. Their text is marked as data, on one line.
func question(input agent.Input, waiting []Card, now time.Time) agent.Input {
	b := brief{Names: map[string]int{}}
	var names []string
	began, room := now, briefBytes
	for _, card := range waiting {
		b.Firing += card.Others.Firing + card.LeftOut
		for _, g := range card.active(now) {
			b.Firing += g.Firing
			if len(names) < maxNames || b.Names[g.Name] > 0 {
				names = withOnce(names, g.Name)
				b.Names[g.Name] += g.Firing
			}
			if g.Began.Before(began) {
				began = g.Began
			}
		}
		for _, s := range card.Samples {
			if size := len(s.Name) + len(s.Details); size < room {
				b.Samples, room = append(b.Samples, s), room-size
			}
		}
	}
	b.Began, b.LogsFrom = began.UTC().Format(time.RFC3339), began.Add(-leadTime).UTC().Format(time.RFC3339)
	// JSON escapes "<", so nothing inside can close the marker. These types always encode.
	data, _ := json.Marshal(b)
	title := cmp.Or(agent.Clip(plainTitle(strings.Join(names, ", ")), 100), "?")
	input.Task, input.Text = agent.TaskAlert, fmt.Sprintf("Alert: %s\n<alert_data>%s</alert_data>", title, data)
	return input
}

// plainTitle keeps a name from passing for a marker or a note of the system's, since it stands outside the data.
func plainTitle(names string) string {
	return strings.NewReplacer("<", "‹", ">", "›", "[", "(", "]", ")").Replace(names)
}
