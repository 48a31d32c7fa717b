package telegramtest

import (
	"fmt"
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
	return s.deliver(r, m, `"text":`+quote(m.Text))
}

func (s *Server) sendDocument(r *request) (string, *Fault) {
	field, attached := strings.CutPrefix(r.params["document"], "attach://")
	if !attached {
		field = "document"
	}
	file, sent := r.uploads[field]
	m, refusal := parseText(r.params["caption"], r.params["parse_mode"])
	switch {
	case !sent:
		return "", badRequest("there is no document in the request")
	case len(file.data) == 0:
		return "", badRequest("file must be non-empty")
	case len(file.data) > maxUpload:
		return "", &Fault{Code: http.StatusRequestEntityTooLarge, Description: "Request Entity Too Large"}
	case refusal != nil:
		return "", refusal
	case utf8.RuneCountInString(m.Text) > maxCaption:
		return "", badRequest("message caption is too long")
	}
	m.FileName, m.File = file.name, file.data
	return s.deliver(r, m, fmt.Sprintf(`"document":{"file_id":"sent","file_unique_id":"sent","file_name":%s}`, quote(file.name)))
}

// deliver checks what all sends have in common, and puts the message in its chat.
func (s *Server) deliver(r *request, m Message, fields string) (string, *Fault) {
	room, refusal := s.destination(r)
	if refusal != nil {
		return "", refusal
	}
	if refusal := checkMarkup(r.params["reply_markup"]); refusal != nil {
		return "", refusal
	}
	if raw := r.params["reply_parameters"]; raw != "" {
		reply := gjson.Parse(raw)
		switch id := reply.Get("message_id").Int(); {
		case !reply.IsObject():
			return "", badRequest("object expected as reply parameters")
		case room.messages[id]:
			m.ReplyTo = int(id)
		case id > 0 && !reply.Get("allow_sending_without_reply").Bool():
			return "", badRequest("message to be replied not found")
		}
	}
	m.ThreadID = int(r.number("message_thread_id"))
	id := int64(firstSentID + len(room.sent))
	room.messages[id] = true
	room.sent = append(room.sent, m)
	return fmt.Sprintf(`{"message_id":%d,"date":%d,"from":%s,"chat":%s,%s}`, id, time.Now().Unix(), s.me(), room.json(), fields), nil
}

func (s *Server) destination(r *request) (*room, *Fault) {
	room, thread := s.rooms[r.number("chat_id")], r.number("message_thread_id")
	switch {
	case r.params["chat_id"] == "":
		return nil, badRequest("chat_id is empty")
	case room == nil:
		return nil, badRequest("chat not found")
	case room.id > 0 && len(room.messages) == 0:
		return nil, &Fault{Code: http.StatusForbidden, Description: "Forbidden: bot can't initiate conversation with a user"}
	case thread != 0 && !room.topics[thread]:
		return nil, badRequest("message thread not found")
	}
	return room, nil
}

func checkMarkup(raw string) *Fault {
	markup := gjson.Parse(raw)
	keyboard := markup.Get("inline_keyboard")
	if raw != "" && !markup.IsObject() {
		return badRequest("object expected as reply markup")
	}
	if keyboard.Exists() && !keyboard.IsArray() {
		return badRequest(`field "inline_keyboard" must be of type Array`)
	}
	for _, button := range keyboard.Get("@flatten").Array() {
		if url := button.Get("url").Str; url != "" && !linkable(url) {
			return badRequest("inline keyboard button URL '" + url + "' is invalid: Wrong HTTP URL")
		}
		if len(button.Get("callback_data").Str) > 64 {
			return badRequest("BUTTON_DATA_INVALID")
		}
	}
	return nil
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

var commandName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func setMyCommands(r *request) (string, *Fault) {
	commands := gjson.Parse(r.params["commands"]).Array()
	if len(commands) > 100 {
		return "", badRequest("BOT_COMMANDS_TOO_MUCH")
	}
	for _, c := range commands {
		if !commandName.MatchString(strings.TrimPrefix(c.Get("command").Str, "/")) {
			return "", badRequest("BOT_COMMAND_INVALID")
		}
		if n := utf8.RuneCountInString(c.Get("description").Str); n == 0 || n > 256 {
			return "", badRequest("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	return "true", nil
}

func (s *Server) getFile(r *request) (string, *Fault) {
	id := r.params["file_id"]
	data, ok := s.files[id]
	switch {
	case !ok:
		return "", badRequest("invalid file_id")
	case len(data) > maxDownload:
		return "", badRequest("file is too big")
	}
	return fmt.Sprintf(`{"file_id":%q,"file_unique_id":"unique_%[1]s","file_path":"documents/%[1]s","file_size":%[2]d}`, id, len(data)), nil
}

func (s *Server) download(w http.ResponseWriter, r *request) *Fault {
	id, isPath := strings.CutPrefix(r.filePath, "documents/")
	s.mu.Lock()
	data, ok := s.files[id]
	s.mu.Unlock()
	if !isPath || !ok || len(data) > maxDownload {
		return notFound
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	_, _ = w.Write(data)
	return nil
}
