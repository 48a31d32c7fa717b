package logs_test

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
	"github.com/ulikunitz/xz"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/note"
)

// sevenZipped returns an archive that 7-Zip made: by default (solid), with
// -m0=copy -mhc=off (stored) or with -p (locked).
func sevenZipped(t tester, name string) string {
	content, err := os.ReadFile("testdata/" + name + ".7z")
	must(t, err)
	return string(content)
}

// sevenZipWith returns an archive that has only an index.
func sevenZipWith(index string) string {
	start := binary.LittleEndian.AppendUint64(make([]byte, 8), uint64(len(index)))
	start = binary.LittleEndian.AppendUint32(start, crc32.ChecksumIEEE([]byte(index)))
	return "7z\xbc\xaf\x27\x1c\x00\x04" + checksum(string(start)) + string(start) + index
}

func checksum(text string) string {
	return string(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(text))))
}

// rarred writes version 5 of the format, with its members stored.
func rarred(members ...member) string {
	number := func(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }
	block := func(fields string) string { return checksum(number(len(fields))+fields) + number(len(fields)) + fields }
	out := "Rar!\x1a\x07\x01\x00" + block("\x01\x00\x00")
	for _, m := range members {
		size := number(len(m.content))
		out += block("\x02\x02"+size+"\x04"+size+"\x20"+checksum(m.content)+"\x00\x00"+number(len(m.name))+m.name) + m.content
	}
	return out + block("\x05\x00\x00")
}

func zippedAs(t tester, like zip.FileHeader, members ...member) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, m := range members {
		header := like
		header.Name = m.name
		file, err := w.CreateHeader(&header)
		must(t, err)
		_, err = io.WriteString(file, m.content)
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func gaps(log examined) string { return i18n.Gaps(log.Log.Analysis).String() }

func TestSevenZipAndRarAreArchivesLikeAnyOther(t *testing.T) {
	rar := rarred(member{"app.log", hundred()}, member{"Thumbs.db", "x"}, member{"b.7z", sevenZipped(t, "solid")})
	log := open(t, logs.Options{}, source("a", rar))
	equal(t, coverage(log), []string{"a/app.log read 100", "a/b.7z/empty.log empty 0", "a/b.7z/app.log read 2", "a/b.7z/old/db.log read 1"})

	_, err := logs.Analyze(t.Context(), []logs.Source{source("a", gzipped(t, rar))}, logs.Options{MaxUnpacked: 2000})
	equal(t, errors.Is(err, note.ErrLimit), true)
}

func TestAChangedByteInAnArchiveIsNoticed(t *testing.T) {
	for _, packed := range []string{sevenZipped(t, "stored"), rarred(member{"app.log", "INFO up\nERROR down\n"}, member{"old/db.log", "WARN low\n"})} {
		log := open(t, logs.Options{}, source("a", strings.Replace(packed, "down", "dawn", 1)))
		equal(t, coverage(log), []string{"a/app.log damaged 2", "a/old/db.log read 1"})
	}
}

func TestASevenZipThatClaimsBillionsOfMembersIsRefused(t *testing.T) {
	const billions = "\xf0\xff\xff\xff\xf0"
	for _, index := range []string{"\x01\x05" + billions, "\x01\x04\x07\x0b" + billions, "\x17\x06\x00" + billions} {
		_, err := logs.Analyze(t.Context(), []logs.Source{source("a", sevenZipWith(index))}, logs.Options{})
		mentions(t, fmt.Sprint(i18n.Explain(err)), "more than 10,000 members")
	}
}

func TestAZipThatLostItsEndGivesWhatItHolds(t *testing.T) {
	inner := zipped(t, member{"first.log", "INFO inner\n"})
	for _, method := range []uint16{zip.Deflate, zip.Store} {
		whole := zippedAs(t, zip.FileHeader{Method: method}, member{"first.log", hundred()}, member{"old/", ""}, member{"b.zip", inner}, member{"last.log", hundred()})
		index := strings.LastIndex(whole, "first.log") - 46

		log := open(t, logs.Options{}, source("a", whole[:index+10]))
		equal(t, coverage(log), []string{"a/first.log read 100", "a/b.zip/first.log read 1", "a/last.log read 100", "a damaged 0"})
		mentions(t, gaps(log), "a: the zip has lost its end")

		log = open(t, logs.Options{}, source("a", whole[:index-200]))
		equal(t, coverage(log)[:2], []string{"a/first.log read 100", "a/b.zip/first.log read 1"})
		mentions(t, gaps(log), "a/last.log: damaged, read only to line")
		equal(t, log.Findings.Files[2].Lines > 20, true)
	}
}

// xzWithDictionary changes the size that a stream's only block asks for, to a power of two.
func xzWithDictionary(t tester, content string, power byte) string {
	var out strings.Builder
	w, err := xz.NewWriter(&out)
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, err, w.Close())
	const block, sum = 12, 20
	header := []byte(out.String()[block:sum])
	header[4] = 2 * (power - 12)
	return out.String()[:block] + string(header) + checksum(string(header)) + out.String()[sum+4:]
}

func TestAFileThatIsNotReadSaysWhyInPlainWords(t *testing.T) {
	equal(t, analyze(t, xzWithDictionary(t, hundred(), 27)).Findings.Lines, 100)

	const tooWide = "past a limit: it was packed with a dictionary or window of more than 128 MiB"
	wideZstd := []byte(compressed(t, archives.Zstd{EncoderOptions: []zstd.EOption{zstd.WithEncoderConcurrency(1)}}, strings.Repeat(hundred(), 100)))
	wideZstd[5] = (30 - 10) << 3
	for want, contents := range map[string][]string{
		tooWide:               {xzWithDictionary(t, hundred(), 28), string(wideZstd), sevenZipWith("\x01\x04\x07\x0b\x01\x00\x01\x21\x21\x01\x28")},
		"it needs a password": {sevenZipped(t, "locked"), zippedAs(t, zip.FileHeader{Flags: 1}, member{"b", hundred()})},
		"not read: not text but a PowerPoint presentation": {
			zipped(t, member{"[Content_Types].xml", "<Types/>"}, member{"ppt/presentation.xml", "<p/>"}),
			zippedAs(t, zip.FileHeader{}, member{"media/a", hundred()}, member{"ppt/presentation.xml", "<p/>"})},
		"not read: not text but a Windows event log; save it as XML": {"ElfFile\x00\x01"},
		"not read: not text but a systemd journal; print it with":    {"LPKSHHRH\x00"},
		"not read: not text but a .woff2 file":                       {"wOF2" + strings.Repeat("\x00\x01\x00\x00a", 20)},
	} {
		for _, content := range contents {
			log := analyze(t, content)
			mentions(t, gaps(log), ": "+want)
			equal(t, log.Findings.Files[0].State, "skipped")
			equal(t, strings.Count(digest(log.Findings, 9000), "not read") <= 1, true)
		}
	}
}

func FuzzArchives(f *testing.F) {
	f.Add(sevenZipped(f, "solid"))
	f.Add(sevenZipped(f, "stored"))
	f.Add(rarred(member{"a", "INFO a\n"}))
	f.Add(cutShort(zipped(f, member{"a", "INFO a\n"}, member{"b", "INFO b\n"})))
	f.Add(cutShort(zippedAs(f, zip.FileHeader{}, member{"a", "INFO a\n"})))
	f.Fuzz(func(t *testing.T, content string) {
		checkAccounts(t, content)
		if start, found := strings.CutPrefix(content, "7z"); found && len(start) > 60 {
			checkAccounts(t, sevenZipWith(start[58:])) // with the checksums that let it reach the library
		}
	})
}
