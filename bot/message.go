package bot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/internal/feature/alert"
)

const (
	// splitLength is the shortest text that a client may have cut from a longer one.
	splitLength = 2048
	maxQuoted   = 4000
	unreadVoice = "a voice note"
)

// piece is one message, as part of a run's input.
type piece struct {
	ID   int    `json:"id"`
	Text string `json:"text,omitempty"`
	// Words are the sender's own, unless they are part of a paste. Only they can steer the bot.
	Words   string         `json:"words,omitempty"`
	Uploads []agent.Upload `json:"uploads,omitempty"`
	// File names the message's own file, as against one that it replies to.
	File  string `json:"file,omitempty"`
	Album string `json:"album,omitempty"`
	// Waits says that more of the same is likely to follow.
	Waits bool `json:"waits,omitempty"`
	// Sent is by Telegram's clock, in seconds.
	Sent int       `json:"sent"`
	Seen time.Time `json:"seen"`
}

// parsedMessage is all that the bot makes of a message.
type parsedMessage struct {
	piece
	// addressed says that it mentions the bot, or replies to it.
	addressed bool
	// unread names what it holds that cannot be read.
	unread string
}

var (
	mentionPattern = regexp.MustCompile(`(^|[^\w@/])@(\w+)[,:]? ?`)
	// ownLink is one that the bot gave out. It is a credential, so the model must not get it back.
	ownLink = regexp.MustCompile(`https?://\S+(?:(?:/[rud]/|\?start=)[A-Z2-7]{26}|X-Amz-Signature=)\S*|` + alert.TokenPrefix + `\w+`)
)

func (b *Bot) parse(message *models.Message) parsedMessage {
	parsed := parsedMessage{piece: piece{ID: message.ID, Album: message.MediaGroupID, Sent: message.Date, Seen: time.Now()}}
	text := textOf(message)
	long := units(text) >= splitLength
	parsed.Waits = long || parsed.Album != "" || message.ForwardOrigin != nil

	if message.ForwardOrigin != nil {
		parsed.Text = strings.TrimSpace(fmt.Sprintf("[Forwarded from %q]\n%s", authorOf(message.ForwardOrigin), ownLink.ReplaceAllString(text, "[link]")))
	} else {
		parsed.Text = strings.TrimSpace(mentionPattern.ReplaceAllStringFunc(text, func(match string) string {
			parts := mentionPattern.FindStringSubmatch(match)
			if !strings.EqualFold(parts[2], b.username) {
				return match
			}
			parsed.addressed = true
			return parts[1]
		}))
		if !long {
			parsed.Words = parsed.Text
		}
	}

	for _, entity := range slices.Concat(message.Entities, message.CaptionEntities) {
		if entity.URL != "" { // The text has only its label.
			parsed.Text += "\n[Link: " + entity.URL + "]"
		}
	}

	upload, found := b.fileOf(message)
	switch {
	case found:
		parsed.Uploads, parsed.File = []agent.Upload{upload}, upload.Name
	case message.Voice != nil || message.Audio != nil:
		parsed.unread = unreadVoice
	case message.Text == "" && message.RichMessage == nil || text == "":
		parsed.unread = "a video, sticker or other such message"
	}
	b.parseReply(message, &parsed)
	return parsed
}

// parseReply adds the text and the file that a message replies to.
func (b *Bot) parseReply(message *models.Message, parsed *parsedMessage) {
	earlier, author := message.ReplyToMessage, "someone"
	switch external := message.ExternalReply; {
	case external != nil:
		earlier = &models.Message{ID: external.MessageID, Document: external.Document, Photo: external.Photo, Voice: external.Voice}
		author = authorOf(&external.Origin)
	case earlier == nil || earlier.ForumTopicCreated != nil: // All in a topic "replies" to its creation.
		return
	case earlier.From != nil && earlier.From.ID == b.telegram.ID():
		earlier, author, parsed.addressed = &models.Message{Text: textOf(earlier)}, "the assistant", true
	case earlier.From != nil:
		author = nameOf(*earlier.From)
	}
	quoted := textOf(earlier)
	if message.Quote != nil {
		quoted = message.Quote.Text
	}
	if quoted != "" && (parsed.unread == "" || parsed.Text != "") {
		parsed.Text = strings.TrimSpace(fmt.Sprintf("%s\n[In reply to %q, who wrote:]\n%s", parsed.Text, author, agent.Clip(ownLink.ReplaceAllString(quoted, "[link]"), maxQuoted)))
	}
	if upload, found := b.fileOf(earlier); found {
		parsed.Uploads = append(parsed.Uploads, upload)
	}
}

// fileOf returns a message's file, if it has one that can be read.
func (b *Bot) fileOf(m *models.Message) (agent.Upload, bool) {
	hears := b.config.Runner.Transcribe != nil
	switch {
	case m.Document != nil && m.Animation == nil:
		d := m.Document
		return agent.Upload{Source: d.FileID, Key: d.FileUniqueID + d.FileName, Name: cmp.Or(d.FileName, "file"), Size: d.FileSize}, true
	case len(m.Photo) > 0:
		p := m.Photo[len(m.Photo)-1] // The largest.
		return agent.Upload{Source: p.FileID, Key: p.FileUniqueID, Name: fmt.Sprintf("photo-%d.jpg", m.ID), Size: int64(p.FileSize)}, true
	case m.Voice != nil && hears:
		return agent.Upload{Kind: agent.UploadVoice, Source: m.Voice.FileID, Name: "voice.ogg", Size: m.Voice.FileSize}, true
	case m.Audio != nil && hears:
		return agent.Upload{Kind: agent.UploadVoice, Source: m.Audio.FileID, Name: cmp.Or(m.Audio.FileName, "audio.mp3"), Size: m.Audio.FileSize}, true
	}
	return agent.Upload{}, false
}

// isService reports whether Telegram, and no person, wrote a message.
func isService(m *models.Message) bool {
	return m.PinnedMessage != nil || m.ForumTopicCreated != nil || m.ForumTopicEdited != nil || m.ForumTopicClosed != nil ||
		m.ForumTopicReopened != nil || m.MessageAutoDeleteTimerChanged != nil || m.WriteAccessAllowed != nil || m.ChatBackgroundSet != nil
}

func authorOf(o *models.MessageOrigin) string {
	switch {
	case o.MessageOriginUser != nil:
		return nameOf(o.MessageOriginUser.SenderUser)
	case o.MessageOriginHiddenUser != nil:
		return o.MessageOriginHiddenUser.SenderUserName
	case o.MessageOriginChat != nil:
		return o.MessageOriginChat.SenderChat.Title
	case o.MessageOriginChannel != nil:
		return o.MessageOriginChannel.Chat.Title
	}
	return "someone"
}

func textOf(m *models.Message) string {
	if m.RichMessage == nil {
		return cmp.Or(m.Text, m.Caption)
	}
	encoded, _ := json.Marshal(m.RichMessage) // If it fails, the message counts as unread.
	return strings.TrimSpace(flatten(gjson.ParseBytes(encoded)))
}

// flatten returns the text of a rich message or a part of one: a line a block,
// and table cells apart. Going by keys, it reads all of the many types alike.
func flatten(node gjson.Result, separators ...string) string {
	var parts []string
	separators = append(separators, "")
	switch {
	case node.IsArray():
		for _, item := range node.Array() {
			parts = append(parts, flatten(item, separators[1:]...))
		}
		return strings.Join(parts, separators[0])
	case node.IsObject():
		for _, part := range []string{
			flatten(node.Get("summary")), flatten(node.Get("text")), node.Get("expression").Str, node.Get("alternative_text").Str,
			flatten(node.Get("blocks"), "\n"), flatten(node.Get("items"), "\n"), flatten(node.Get("cells"), "\n", " | "), flatten(node.Get("caption")),
		} {
			if part != "" {
				parts = append(parts, part)
			}
		}
		return strings.Join(parts, "\n")
	}
	return node.Str
}
