package unpack

import (
	"bytes"
	"io"

	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
	"github.com/mikelolasagasti/xz"
)

// SniffSize is how much of a file tells what kind it is.
const SniffSize = 4096

// Some media types, as note.NotText gives them.
const (
	Presentation    = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
	LockedOffice    = "application/x-ooxml-encrypted"
	WindowsEventLog = "application/x-ms-evtx"
	SystemdJournal  = "application/x-systemd-journal"

	workbookKind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	wordKind     = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	compoundKind = "application/x-ole-storage"
	lz4Kind      = "application/x-lz4"
)

// otherKinds are those that the library does not know or only guesses at, by their first bytes.
var otherKinds = map[string]string{
	"\x04\x22\x4d\x18": lz4Kind, "ElfFile\x00": WindowsEventLog, "LPKSHHRH": SystemdJournal,
	"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": compoundKind,
}

func kindOf(head []byte) string {
	for mark, kind := range otherKinds {
		if bytes.HasPrefix(head, []byte(mark)) {
			return kind
		}
	}
	return mimetype.Detect(head).String()
}

// zstdInStep reads on its caller's goroutine, as the walker needs.
var zstdInStep = archives.Zstd{DecoderOptions: []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow)}}

type decompressor func(io.Reader) (io.ReadCloser, error)

var decompressors = map[string]decompressor{
	"application/gzip":    archives.Gz{}.OpenReader,
	"application/zstd":    zstdInStep.OpenReader,
	"application/x-bzip2": archives.Bz2{}.OpenReader,
	lz4Kind:               archives.Lz4{}.OpenReader,
	"application/x-xz": func(r io.Reader) (io.ReadCloser, error) {
		plain, err := xz.NewReader(r, MaxWindow)
		return io.NopCloser(plain), err
	},
}

// isBinary looks for control bytes throughout head. It passes a few strays,
// and the runs of NUL that a crash or a truncation leaves in a log.
func isBinary(head []byte) bool {
	runs, inRun := 0, false
	for _, c := range head {
		control := c < ' ' && bytes.IndexByte([]byte("\a\b\t\n\v\f\r\x1b"), c) < 0
		if control && !inRun {
			runs++
		}
		inRun = control
	}
	return runs > 2 && runs*30 > len(head)-bytes.Count(head, []byte{0})
}

// isNeverText is true of the kinds whose first bytes may pass for text.
func isNeverText(kind string) bool {
	return kind == "application/pdf" || kind == WindowsEventLog || kind == SystemdJournal || kind == "application/vnd.sqlite3"
}
