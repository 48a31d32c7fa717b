package telegramtest

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg" // for isPhoto
	_ "image/png"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	maxText     = 4096 // code points, after parsing
	maxCaption  = 1024
	maxRawText  = 32768 // bytes
	maxDownload = 20 << 20
	maxUpload   = 50 << 20

	firstSentID = 1_000_000 // keeps the bot's message ids apart from the users'
)

func (s *Server) sendMessage(r *request) (string, *Fault) {
	m, refusal := parseMessage(r.params["text"], r.params["parse_mode"])
	if refusal != nil {
		return "", refusal
	}
	return s.deliver(r, m)
}

// sendFile sends a "document", a "photo", a "video" or an "audio".
func (s *Server) sendFile(r *request, kind string) (string, *Fault) {
	field, attached := strings.CutPrefix(r.params[kind], "attach://")
	if !attached {
		field = kind
	}
	file, sent := r.uploads[field]
	m, refusal := parseText(r.params["caption"], r.params["parse_mode"])
	switch {
	case !sent:
		return "", badRequest("there is no " + kind + " in the request")
	case len(file.data) == 0:
		return "", badRequest("file must be non-empty")
	case len(file.data) > maxUpload:
		return "", &Fault{Code: http.StatusRequestEntityTooLarge, Description: "Request Entity Too Large"}
	case refusal != nil:
		return "", refusal
	case utf8.RuneCountInString(m.Text) > maxCaption:
		return "", badRequest("message caption is too long")
	case kind == "photo" && !isPhoto(file.data):
		return "", badRequest("IMAGE_PROCESS_FAILED")
	}
	m.FileName, m.File, m.SentAs = file.name, file.data, kind
	return s.deliver(r, m)
}

func isPhoto(data []byte) bool {
	const maxBytes, maxSides, maxRatio = 10 << 20, 10_000, 20
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil && len(data) <= maxBytes && size.Width+size.Height <= maxSides && max(size.Width, size.Height) <= maxRatio*min(size.Width, size.Height)
}

// deliver checks what all sends have in common, and puts the message in its chat.
func (s *Server) deliver(r *request, m Message) (string, *Fault) {
	room, refusal := s.destination(r)
	if refusal != nil {
		return "", refusal
	}
	if m.Buttons, refusal = parseButtons(r.params["reply_markup"]); refusal != nil {
		return "", refusal
	}
	if raw := r.params["reply_parameters"]; raw != "" {
		reply := gjson.Parse(raw)
		switch id := reply.Get("message_id").Int(); {
		case !reply.IsObject():
			return "", badRequest("object expected as reply parameters")
		case room.has(int(id)):
			m.ReplyTo = int(id)
		case id > 0 && !reply.Get("allow_sending_without_reply").Bool():
			return "", badRequest("message to be replied not found")
		}
	}
	m.ID, m.ThreadID, m.Silent = firstSentID+len(room.posts), r.threadID(), r.params["disable_notification"] == "true"
	if draft := room.liveDraft; draft != nil && strings.HasPrefix(m.Text, draft.Text) {
		room.liveDraft = nil
	}
	room.posts = append(room.posts, &post{versions: []Message{m}})
	return "{" + s.describeSent(room, m) + "}", nil
}

// describeSent returns the JSON fields of a message of the bot's.
func (s *Server) describeSent(room *room, m Message) string {
	fields := envelope(room, m.ID, time.Now().Unix(), s.me(), m.ThreadID)
	if m.File == nil {
		return fields + optional("text", m.Text)
	}
	document := &file{id: fmt.Sprintf("sent_%d_%d", room.id, m.ID), name: m.FileName, data: m.File, size: len(m.File)}
	s.files[document.id] = document
	return fields + document.json() + optional("caption", m.Text)
}

func (s *Server) destination(r *request) (*room, *Fault) {
	room, thread := s.rooms[r.number("chat_id")], r.threadID()
	switch {
	case r.params["chat_id"] == "":
		return nil, badRequest("chat_id is empty")
	case room == nil:
		return nil, badRequest("chat not found")
	case room.closed != nil:
		return nil, room.closed
	case room.id > 0 && len(room.received)+len(room.posts) == 0:
		return nil, forbidden("bot can't initiate conversation with a user")
	case thread == General || thread != 0 && !room.topics[thread]:
		return nil, badRequest("message thread not found")
	}
	return room, nil
}

var actions = []string{
	"typing", "upload_photo", "record_video", "upload_video", "record_voice", "upload_voice",
	"upload_document", "choose_sticker", "find_location", "record_video_note", "upload_video_note",
}

func (s *Server) sendChatAction(r *request) (string, *Fault) {
	room, refusal := s.destination(r)
	if refusal != nil {
		return "", refusal
	}
	if !slices.Contains(actions, r.params["action"]) {
		return "", badRequest("wrong parameter action in request")
	}
	room.actions++
	return "true", nil
}

var (
	commandName  = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)
	languageCode = regexp.MustCompile(`^([a-z]{2})?$`)
)

// AwaitCommands waits for the bot to set its menu for a language ("" is the default one), in any scope.
// It returns a line "name: description" for each command.
func (s *Server) AwaitCommands(language string) (menu []string) {
	s.t.Helper()
	s.await(&s.changed, fmt.Sprintf("the commands for language %q", language), func() bool {
		menu = s.commands[language]
		return menu != nil
	})
	return menu
}

func (s *Server) setMyCommands(r *request) (string, *Fault) {
	commands := gjson.Parse(r.params["commands"]).Array()
	switch {
	case len(commands) > 100:
		return "", badRequest("BOT_COMMANDS_TOO_MUCH")
	case !languageCode.MatchString(r.params["language_code"]):
		return "", badRequest("invalid language code specified")
	}
	var menu []string
	for _, c := range commands {
		name, description := strings.TrimPrefix(c.Get("command").Str, "/"), c.Get("description").Str
		if !commandName.MatchString(name) {
			return "", badRequest("BOT_COMMAND_INVALID")
		}
		if n := utf8.RuneCountInString(description); n == 0 || n > 256 {
			return "", badRequest("BOT_COMMAND_DESCRIPTION_INVALID")
		}
		menu = append(menu, name+": "+description)
	}
	s.commands[r.params["language_code"]] = menu
	return "true", nil
}
