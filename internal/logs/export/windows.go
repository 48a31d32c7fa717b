package export

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"regexp"
	"strings"
)

// windowsEvents finds the events that Event Viewer, wevtutil and PowerShell save as XML.
type windowsEvents struct{}

const (
	eventStart = "<Event "
	eventEnd   = "</Event>"
)

var windowsHead = regexp.MustCompile(`^\s*(<\?xml[^>]*>\s*)?<`)

func windowsEventsIn(head []byte) *Export {
	if !windowsHead.Match(head) || !bytes.Contains(head, []byte("<TimeCreated ")) || !bytes.Contains(head, []byte(eventStart)) {
		return nil
	}
	return &Export{Name: "Windows events", framing: windowsEvents{}}
}

// find takes all up to the next event's start, so that an event which lost its own start is seen as damage.
func (windowsEvents) find(w *window, from int) span {
	start := w.skip(from, isSpace)
	if !w.reaches(start) {
		return w.end()
	}
	next := w.index(start+1, eventStart)
	text := trimEnd(w.data[start:next])
	length := bytes.Index(text, []byte(eventEnd))
	switch {
	case bytes.HasPrefix(text, []byte(eventStart)) && length >= 0:
		return span{start: start, end: start + length + len(eventEnd), kind: Record}
	case windowsFrame.Match(text) && next < len(w.data) && next-from < maxRecord:
		return windowsEvents{}.find(w, next)
	case windowsFrame.Match(text):
		return w.end()
	}
	return span{start: start, end: start + len(text), kind: Broken}
}

var windowsFrame = regexp.MustCompile(`^(<\?xml[^>]*>|</?Events>|\s){1,20}$`)

type windowsEvent struct {
	System struct {
		Provider struct {
			Name string `xml:",attr"`
		}
		TimeCreated struct {
			SystemTime string `xml:",attr"`
		}
		EventID, Level, Keywords, Channel, Computer string
	}
	Data []struct {
		Name  string `xml:",attr"`
		Value string `xml:",chardata"`
	} `xml:"EventData>Data"`
	// Message is there only if the events were saved with their display text.
	Message string `xml:"RenderingInfo>Message"`
}

// auditFailure marks a refused logon or access. The Security log gives all its events level 0.
const auditFailure = "0x8010000000000000"

var windowsLevels = map[string]string{"0": "info", "1": "fatal", "2": "error", "3": "warn", "4": "info", "5": "debug"}

func (windowsEvents) write(o *object, p *Piece) bool {
	var event windowsEvent
	// Programs log control characters, which Windows saves as they are and XML forbids.
	text := bytes.Map(func(r rune) rune {
		if r < ' ' && !isSpace(byte(r)) {
			return ' '
		}
		return r
	}, p.record)
	if p.Kind != Record || xml.Unmarshal(text, &event) != nil {
		return false
	}
	system := event.System
	level := windowsLevels[system.Level]
	if system.Keywords == auditFailure {
		level = "warn"
	}
	var values []string
	for _, data := range event.Data {
		values = append(values, joinPresent("=", data.Name, cmp.Or(data.Value, "-")))
	}
	o.set("timestamp", system.TimeCreated.SystemTime)
	o.set("level", level)
	o.set("service", system.Provider.Name)
	o.set("message", joinPresent(": ", "Event_"+system.EventID, cmp.Or(event.Message, strings.Join(values, " "))))
	o.set("EventID", system.EventID)
	o.set("Channel", system.Channel)
	o.set("Computer", system.Computer)
	for _, data := range event.Data {
		if data.Name != "" {
			o.set(data.Name, data.Value)
		}
	}
	return true
}
