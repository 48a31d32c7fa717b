package telegramtest

import (
	"slices"
	"strings"
)

// edit serves editMessageText and editMessageReplyMarkup. Both remove the buttons unless given some.
func (s *Server) edit(r *request) (string, *Fault) {
	room, refusal := s.destination(r)
	if refusal != nil {
		return "", refusal
	}
	id := int(r.number("message_id"))
	p := room.post(id)
	switch {
	case !room.has(id):
		return "", badRequest("message to edit not found")
	case p == nil:
		return "", badRequest("message can't be edited")
	}
	old, m := *p.now(), *p.now()
	if m.Buttons, refusal = parseButtons(r.params["reply_markup"]); refusal != nil {
		return "", refusal
	}
	if r.method == "editMessageText" {
		text, refusal := parseMessage(r.params["text"], r.params["parse_mode"])
		switch {
		case m.File != nil:
			return "", badRequest("there is no text in the message to edit")
		case refusal == tooLong:
			return "", badRequest("MESSAGE_TOO_LONG")
		case refusal != nil:
			return "", refusal
		}
		m.Text, m.Raw, m.Links, m.Entities = text.Text, text.Raw, text.Links, text.Entities
	}
	sameText := m.Text == old.Text && (m.Entities+old.Entities == 0 || strings.TrimSpace(m.Raw) == strings.TrimSpace(old.Raw))
	if sameText && slices.Equal(m.Buttons, old.Buttons) {
		refusal = badRequest("message is not modified: specified new message content and reply markup are exactly the same " +
			"as a current content and reply markup of the message")
		refusal.expected = m.progress() // A process that resumes a run cannot know what it shows.
		return "", refusal
	}
	m.Edits++
	if sameText {
		*p.now() = m
	} else {
		p.versions = append(p.versions, m)
	}
	return "{" + s.describeSent(room, m) + "}", nil
}

func (s *Server) deleteMessage(r *request) (string, *Fault) {
	room, refusal := s.destination(r)
	if refusal != nil {
		return "", refusal
	}
	id := int(r.number("message_id"))
	if !room.has(id) {
		return "", badRequest("message to delete not found")
	}
	if p := room.post(id); p != nil {
		p.now().Deleted = true
	}
	delete(room.received, id)
	return "true", nil
}
