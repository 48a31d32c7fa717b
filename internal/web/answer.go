package web

import (
	"net/http"

	"nightjar/internal/i18n"
)

// answer is what the sender of a file is told.
type answer struct {
	status int
	text   i18n.Text
}

// unusable is the status of a file that arrived whole, but is of no use.
const unusable = http.StatusUnprocessableEntity

var (
	received = answer{http.StatusCreated, i18n.New("Received %s (%s). The answer comes in the chat.", "已收到 %s（%s）。回答会发到聊天中。")}
	repeated = answer{http.StatusOK, i18n.New("%s had arrived already. The answer comes in the chat.", "%s 之前已收到。回答会发到聊天中。")}

	linkDead    = answer{http.StatusNotFound, i18n.New("This link has expired. Send /upload in the chat for a new one.", "此链接已过期。请在聊天中发送 /upload 获取新链接。")}
	linkFull    = answer{http.StatusNotFound, i18n.New("This link has taken its %d files. Send /upload in the chat for a new one.", "此链接已收满 %d 个文件。请在聊天中发送 /upload 获取新链接。")}
	notAFile    = answer{http.StatusBadRequest, i18n.New("That was not a file as it stands on disk. Send one like this:\ncurl -T app.log %s", "收到的不是原样的文件。请这样发送：\ncurl -T app.log %s")}
	cutShort    = answer{http.StatusBadRequest, i18n.New("%s was cut short, and was not kept. Send it again.", "%s 没有传完，未保存。请重新发送。")}
	tooLarge    = answer{http.StatusRequestEntityTooLarge, i18n.New("The limit is %s. Compress the file, or cut out the hours that matter.", "文件上限为 %s。请压缩，或截取相关时段。")}
	empty       = answer{unusable, i18n.New("%s is empty, so there is nothing to read.", "%s 是空的，没有可读的内容。")}
	unreadable  = answer{unusable, i18n.New("The file was not stored: %s.", "文件未保存：%s。")}
	notTaken    = answer{http.StatusConflict, i18n.New("The file was not taken: the chat's queue is full, the conversation was deleted, or your access has ended.", "文件未被接收：聊天的队列已满、对话已删除，或你的访问权限已终止。")}
	storageDown = answer{http.StatusServiceUnavailable, i18n.New("The file was not stored: Nightjar's storage is unavailable or full. Try again shortly.", "文件未保存：Nightjar 的存储不可用或已满。请稍后再试。")}
	restNotRead = answer{text: i18n.New("No file after that one was read.", "其后的文件均未读取。")}
)

func (a answer) with(args ...any) answer { return answer{a.status, a.text.With(args...)} }

func (a answer) and(next answer) answer {
	return answer{max(a.status, next.status), i18n.Lines(a.text, next.text)}
}

func (a answer) refuses() bool { return a.status >= http.StatusBadRequest }
