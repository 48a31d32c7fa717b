package e2e

import (
	"bytes"
	"compress/gzip"
	endian "encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
)

// packed returns a gzip file of a head, a part many times over, and a tail.
func packed(head, part string, thousands int, tail string) []byte {
	member := func(text string) []byte {
		var out bytes.Buffer
		packer := gzip.NewWriter(&out)
		_, _ = packer.Write([]byte(text))
		_ = packer.Close()
		return out.Bytes()
	}
	return slices.Concat(member(head), bytes.Repeat(member(strings.Repeat(part, 1000)), thousands), member(tail))
}

// crowdedZip has an index of two million empty files.
func crowdedZip() []byte {
	const entries = 2_000_000
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	file := "PK\x03\x04" + zeros(22) + "\x01" + zeros(3) + "a"
	entry := "PK\x01\x02" + zeros(24) + "\x01" + zeros(17) + "a"
	end := append([]byte("PK\x05\x06"), 0, 0, 0, 0)
	end = endian.LittleEndian.AppendUint16(end, entries%(1<<16))
	end = endian.LittleEndian.AppendUint16(end, entries%(1<<16))
	end = endian.LittleEndian.AppendUint32(end, uint32(entries*len(entry)))
	end = endian.LittleEndian.AppendUint32(end, uint32(len(file)))
	return packed(file, entry, entries/1000, string(end)+"\x00\x00")
}

func (w *world) peakMiB(process *servertest.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID()))
	w.must(err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kiB int
	_, err = fmt.Sscan(peak, &kiB)
	w.must(err)
	return kiB >> 10
}

func TestSmallInputsThatUnfoldTakeLittleMemory(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	analyze := func(name string, content []byte) string {
		w.model.Script(modeltest.Tool("analyze_log", `{"path":"`+name+`"}`), modeltest.Text("Looked."))
		w.chat.Upload(name, content, "look")
		w.chat.Await("Looked.")
		return w.lastRequest().Last().Content
	}
	w.has(analyze("crowd.zip.gz", crowdedZip()), "more than 10,000 members")
	w.has(analyze("deep.json.gz", packed(`{"msg":"ok"}`+"\n"+`{"msg":"deep","a":`, "[", 4000, "\n")), "nested more than 10,000 deep")
	for _, table := range []string{
		"|" + strings.Repeat("h", 50_000) + "|b|c|\n|-|-|-|\n" + strings.Repeat("|1|2|3|\n", 6000),
		strings.Repeat("|"+strings.Repeat("h", 90), 32) + "|\n" + strings.Repeat("|-", 32) + "|\n" + strings.Repeat("1\n", 50_000),
	} {
		w.model.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Text(table) })
		w.chat.Say("/new a table, please")
		w.chat.AwaitFile("answer.md")
	}
	if peak := w.peakMiB(process); peak > 150 && !hasRaceDetector() {
		t.Errorf("the process took %d MiB", peak)
	}
}

func TestAFaultOfTheDiskNamesNoPathInTheChat(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.must(os.Remove(filepath.Join(w.env["NIGHTJAR_DATA_DIR"], "tmp")))
	w.model.Script(modeltest.Tool("analyze_log", `{"path":"a.zip.gz"}`), modeltest.Text("No copy."))
	w.chat.Upload("a.zip.gz", crowdedZip(), "look")
	w.has(w.chat.Await("No copy.").Text, "no temporary copy can be made")

	stored := w.dir + w.storedFiles("attachments")[0]
	w.must(errors.Join(os.Remove(stored), os.Mkdir(stored, 0o700))) // It opens, and cannot be read.
	w.model.Script(modeltest.Tool("read_file", `{"path":"a.zip.gz"}`), modeltest.Text("No read."))
	w.chat.Say("again")
	w.has(w.chat.Await("No read.").Text, "storage is unavailable")
	w.lacks(w.transcript()+w.lastRequest().Body, w.dir)
}
