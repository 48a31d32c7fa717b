package e2e

import (
	"fmt"
	"os"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

// readsWord sends a sample, has the model read it and answer, and returns the bot's message.
func (w *world) readsWord(name, answer string) string {
	w.Helper()
	content, err := os.ReadFile("../internal/logs/testdata/word/" + name)
	w.must(err)
	w.model.Script(modeltest.Tool("read_file", fmt.Sprintf(`{"path":%q}`, name)), modeltest.Text(answer))
	w.chat.Upload(name, content, "?")
	return w.chat.Next().Text
}

func TestAWordDocumentIsReadMaskedAndCited(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		answer := w.readsWord("libreoffice.docx", `It says "Cordon the node" [libreoffice.docx:5].`)
		w.has(answer, "Cordon the node")
		w.lacks(answer, "unverified", "not read")
		w.has(w.lastRequest().Last().Content, "4: ## Steps", "16: | Host | User | Password |", "18: | db1 | ann | [secret:")
		w.lacks(w.lastRequest().Body, "madeupvalue", "otherthing", "madeupkey12")
	})
}

func TestAnOldOrLockedWordFileIsSaidToBeThat(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.has(w.readsWord("old.doc", "Sorry."), "old.doc", "an old Word document (.doc); save it as .docx")
	w.has(w.readsWord("locked.docx", "Sorry."), "locked.docx", "locked with a password")
}

func TestAnOldOrLockedWordFileIsSaidToBeThatInChinese(t *testing.T) {
	w := chinese(t)
	w.serve()
	w.isChinese(w.readsWord("old.doc", "抱歉。"), "旧版 Word 文档")
	w.isChinese(w.readsWord("locked.docx", "抱歉。"), "带密码的 Office 文件")
}
