// Package agent holds Nightjar's objects and the loop that turns a question
// into an answer. It does no I/O of its own: the model and the tools are ports,
// and the caller stores each step.
package agent

import (
	"slices"
	"time"
)

// Session is the context of one conversation. The fields that grow are stored
// as lists beside the record, like the queue behind its active run, and so are
// left out of its JSON.
type Session struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	ActiveRun string `json:"active_run"`
	// Summary stands for the messages that compaction took out of history.
	Summary string `json:"summary,omitempty"`
	// Grants are the calls that need no approval in this session.
	Grants []Grant `json:"grants,omitempty"`

	// Messages is the history: user and assistant text, alternating.
	Messages []Message `json:"-"`
	// Digest says, a line each, what tools found or failed to do.
	Digest      []string     `json:"-"`
	Attachments []Attachment `json:"-"`
	Artifacts   []Artifact   `json:"-"`
	// Seen is what tools have read and the model was sent, in this run and earlier ones.
	Seen []Seen `json:"-"`
	// Memories are what the user asked to have kept, in any session of the chat.
	Memories []string `json:"-"`
}

// Grant lets one user's runs call a tool, on one target if the tool has such.
type Grant struct {
	User   string `json:"user"`
	Tool   string `json:"tool"`
	Target string `json:"target,omitempty"`
}

// With returns the session with all that a step adds to it.
func (s Session) With(step Step) Session {
	s.Attachments = slices.Concat(s.Attachments, step.Attachments())
	if result := step.Result; result != nil {
		s.Artifacts = slices.Concat(s.Artifacts, result.Artifacts)
	}
	if seen := step.Seen(); !seen.Empty() {
		s.Seen = append(slices.Clip(s.Seen), seen)
	}
	return s
}

// Role says who wrote a Message.
type Role string

// The roles that a message can have.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// Message is text for the model. It is the only kind of text that history holds.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
}

// Notice is text for the user about the machinery, such as "Queued, 2 ahead".
// The model never sees one.
type Notice string

// File is what attachments and artifacts have in common.
type File struct {
	ID        string `json:"id"`
	SessionID string `json:"session_id"`
	// Name is what the user and the model call the file. It is no part of Ref.
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      int64  `json:"size"`
	// Ref locates the content in storage. It is never a link.
	Ref     string    `json:"ref"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
}

// Expired reports whether the file's retention has run out.
func (f File) Expired() bool { return !time.Now().Before(f.Expires) }

// Attachment is a file that the user brought, or a tool fetched. It never changes.
type Attachment struct {
	File
	OriginalName string `json:"original_name"`
	Summary      string `json:"summary"`
	// Key is that of the upload.
	Key string `json:"key,omitempty"`
	// TextSize is the size of the text that was extracted from it, as from a PDF.
	TextSize int64 `json:"text_size,omitempty"`
	// Pull is set if it came from a log source.
	Pull *Pull `json:"pull,omitempty"`
}

// Picture reports whether the attachment is of a type that models can look at.
func (a Attachment) Picture() bool {
	return slices.Contains([]string{"image/jpeg", "image/png", "image/webp", "image/gif"}, a.MediaType)
}

// ArtifactKind says what an Artifact is for.
type ArtifactKind string

// The kinds of artifact.
const (
	KindReport ArtifactKind = "report"
	KindFile   ArtifactKind = "file"
	// The rest are shown in the chat, where those above are linked if they can be.
	KindPicture  ArtifactKind = "picture"
	KindVideo    ArtifactKind = "video"
	KindAudio    ArtifactKind = "audio"
	KindDocument ArtifactKind = "document"
)

// Artifact is a file that the agent made. A later artifact of the same name is
// a new version, and leaves the earlier one as it was.
type Artifact struct {
	File
	RunID string       `json:"run_id"`
	Kind  ArtifactKind `json:"kind"`
	// Title is a report's, or a picture's caption.
	Title string `json:"title,omitempty"`
	// TextSize is as an attachment's.
	TextSize int64 `json:"text_size,omitempty"`
}

// LatestVersions keeps the last artifact of each name, in order of first appearance.
func LatestVersions(all []Artifact) []Artifact {
	var latest []Artifact
	position := map[string]int{}
	for _, a := range all {
		if i, seen := position[a.Name]; seen {
			latest[i] = a
			continue
		}
		position[a.Name] = len(latest)
		latest = append(latest, a)
	}
	return latest
}
