package i18n

import (
	"cmp"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"nightjar/internal/logs/unpack"
)

var (
	presentation = New("a PowerPoint presentation", "PowerPoint 演示文稿")
	program      = New("a program or a core dump", "程序或核心转储")
)

// kinds names files by their media type or its first half, with how to get text out of them.
var kinds = map[string]Text{
	"image":                         New("a picture", "图片"),
	"audio":                         New("a sound recording", "音频"),
	"video":                         New("a video", "视频"),
	"application/pdf":               New("a PDF document", "PDF 文档"),
	"application/msword":            New("an old Word document (.doc); save it as .docx or PDF", "旧版 Word 文档（.doc）；请另存为 .docx 或 PDF"),
	unpack.LockedOffice:             New("an Office file that is locked with a password; save a copy without one", "带密码的 Office 文件；请去掉密码后另存一份"),
	"application/vnd.ms-powerpoint": presentation,
	unpack.Presentation:             presentation,
	"application/x-executable":      program,
	"application/x-sharedlib":       program,
	"application/x-coredump":        program,
	"application/x-mach-binary":     program,
	"application/vnd.microsoft.portable-executable": program,
	"application/vnd.ms-excel":                      New("an old Excel workbook; save it as .xlsx or CSV", "旧版 Excel 工作簿；请另存为 .xlsx 或 CSV"),
	"application/x-ole-storage": New("an old Office file, or one with a password; save it as .docx or .xlsx, without one",
		"旧版或带密码的 Office 文件；请去掉密码并另存为 .docx 或 .xlsx"),
	"application/vnd.oasis.opendocument.text":        New("an OpenDocument text; save it as .docx or PDF", "OpenDocument 文档；请另存为 .docx 或 PDF"),
	"application/vnd.oasis.opendocument.spreadsheet": New("an OpenDocument spreadsheet; save it as .xlsx or CSV", "OpenDocument 表格；请另存为 .xlsx 或 CSV"),
	"application/vnd.sqlite3":                        New("an SQLite database; export a table as CSV", "SQLite 数据库；请把表导出为 CSV"),
	"application/vnd.apache.parquet":                 New("a Parquet table; export it as CSV", "Parquet 表；请导出为 CSV"),
	"application/vnd.tcpdump.pcap":                   New("a packet capture; print it with tcpdump -r", "抓包文件；请用 tcpdump -r 输出为文本"),
	unpack.WindowsEventLog:                           New("a Windows event log; save it as XML in Event Viewer", "Windows 事件日志；请在事件查看器中另存为 XML"),
	unpack.SystemdJournal:                            New("a systemd journal; print it with journalctl -o json --file", "systemd 日志文件；请用 journalctl -o json --file 输出为文本"),
}

// notText says in plain words what a file is.
func notText(mediaType string) Text {
	family, _, _ := strings.Cut(mediaType, "/")
	kind := cmp.Or(kinds[mediaType], kinds[family])
	if known := mimetype.Lookup(mediaType); kind == (Text{}) && known != nil && known.Extension() != "" {
		kind = New("a %s file", "%s 文件").With(known.Extension())
	}
	return New("not text but %s", "不是文本，而是%s").With(cmp.Or(kind, New("binary data", "二进制数据")))
}
