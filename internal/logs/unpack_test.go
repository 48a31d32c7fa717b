package logs_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/unpack"

	"github.com/mholt/archives"
)

type member struct{ name, content string }

func must(t tester, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v", err)
	}
}

func compressed(t tester, format archives.Compressor, content string) string {
	var out strings.Builder
	w, err := format.OpenWriter(&out)
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, err, w.Close())
	return out.String()
}

func gzipped(t tester, content string) string { return compressed(t, archives.Gz{}, content) }

func cutShort(packed string) string { return packed[:len(packed)-6] }

func zipped(t tester, members ...member) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, m := range members {
		file, err := w.CreateHeader(&zip.FileHeader{Name: m.name, Method: zip.Deflate})
		must(t, err)
		_, err = io.WriteString(file, m.content)
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func tarred(t tester, members ...member) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for _, m := range members {
		must(t, w.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.content))}))
		_, err := io.WriteString(w, m.content)
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func coverage(log examined) (files []string) {
	for _, f := range log.Findings.Files {
		files = append(files, fmt.Sprint(f.Name, " ", f.State, " ", f.Lines))
	}
	return files
}

func TestCompressionIsKnownByContent(t *testing.T) {
	want := analyze(t, hundred()).Findings
	for _, format := range []archives.Compressor{archives.Gz{}, archives.Zstd{}, archives.Xz{}, archives.Bz2{}, archives.Lz4{}} {
		equal(t, analyze(t, compressed(t, format, hundred())).Findings, want)
	}
}

func TestNestedArchivesAreReadWithoutTheirClutter(t *testing.T) {
	rotated := gzipped(t, tarred(t, member{"./log/app.log", hundred()}, member{"log/app.log.1.gz", gzipped(t, hundred())}, member{"log/._app.log", "x"}))
	log := open(t, logs.Options{}, source("a", zipped(t,
		member{"b.tgz", rotated}, member{"__MACOSX/b", "x"}, member{".DS_Store", "x"},
		member{"../up.log", "x"}, member{"up.log", "x"}, member{"shot.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00a\x00\x01b\x02"})))
	equal(t, coverage(log), []string{
		"a/b.tgz/log/app.log read 100", "a/b.tgz/log/app.log.1.gz read 100", "a/up.log read 1", "a/up.log (2) read 1", "a/shot.png skipped 0"})
	equal(t, i18n.Gaps(log.Log.Analysis).String(), "a/shot.png: not read: not text but a picture")
}

func TestALimitStopsTheReadAndIsNamed(t *testing.T) {
	nested := "x"
	for range unpack.MaxNesting + 1 {
		nested = gzipped(t, nested)
	}
	big := strings.Repeat(hundred(), 300)
	for name, c := range map[string]struct {
		content, want string
		limit         int64
	}{
		"plain":   {big, "more than 1.0 MB (NIGHTJAR_MAX_UNPACKED)", 1e6},
		"gzip":    {gzipped(t, big), "NIGHTJAR_MAX_UNPACKED", 1e6},
		"zip":     {zipped(t, member{"a", big[:6e5]}, member{"b", big[:6e5]}), "NIGHTJAR_MAX_UNPACKED", 1e6},
		"nesting": {nested, "nested more than 6 deep", 0},
		"members": {tarred(t, slices.Repeat([]member{{name: ".DS_Store"}}, unpack.MaxMembers+1)...), "more than 10,000 members", 0},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := logs.Analyze(t.Context(), []logs.Source{source("big", c.content)}, logs.Options{MaxUnpacked: c.limit})
			equal(t, errors.Is(err, note.ErrLimit), true)
			mentions(t, fmt.Sprint(i18n.Explain(err)), "read big", c.want)
		})
	}
}

func TestASourceOnCourseToPassTheLimitIsNotParsed(t *testing.T) {
	megabyte := gzipped(t, strings.Repeat("x", 1<<20-1)+"\n")
	lines := func(content string) (n int, err error) {
		err = logs.Lines(t.Context(), source("a.gz", content), logs.Options{MaxUnpacked: 100 << 20}, func(string, int, []byte) bool { n++; return true })
		return n, err
	}
	if n, err := lines(strings.Repeat(megabyte, 2000)); n > 10 || !errors.Is(err, note.ErrLimit) {
		t.Errorf("%d lines were given before: %v", n, err)
	}
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	for i := range 101 {
		member, _ := packer.Create(fmt.Sprint(i))
		_, _ = io.WriteString(member, strings.Repeat("x", 1<<20))
	}
	equal(t, packer.Close(), nil)
	if n, err := lines(archive.String()); n > 0 || !errors.Is(err, note.ErrLimit) {
		t.Errorf("%d lines of a zip were given before: %v", n, err)
	}
	// This one only starts as if it would.
	if n, err := lines(strings.Repeat(megabyte, 6) + strings.Repeat(gzipped(t, ""), 100_000)); n != 6 || err != nil {
		t.Errorf("%d lines were given before: %v", n, err)
	}
}

func TestALineOverTheLimitIsDeclared(t *testing.T) {
	log := analyze(t, "ERROR "+strings.Repeat("x", unpack.MaxLine+unpack.ChunkSize)+"\nFATAL end\n")
	equal(t, log.Findings.Levels, logs.Levels{Error: 1, Fatal: 1})
	equal(t, i18n.Gaps(log.Log.Analysis).String(), "app.log: 1 line read only to the limit of 8.0 MiB a line")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func streaming(from io.Reader) logs.Source {
	return logs.Source{Name: "app.log", Open: func(context.Context) (io.ReadCloser, error) { return io.NopCloser(from), nil }}
}

func TestAFailingSourceIsNotTakenForDamage(t *testing.T) {
	down := errors.New("storage is down")
	for _, start := range []string{hundred(), cutShort(gzipped(t, hundred()))} {
		_, err := logs.Analyze(t.Context(), []logs.Source{streaming(io.MultiReader(strings.NewReader(start), iotest.ErrReader(down)))}, logs.Options{})
		failure, ok := errors.AsType[*logs.SourceError](err)
		equal(t, ok && failure.Name == "app.log" && errors.Is(err, down), true)
	}
}

func TestACancelEndsAnEndlessRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reads, text := 0, hundred()
	endless := readerFunc(func(p []byte) (int, error) {
		if reads++; reads == 100 {
			cancel()
		}
		return copy(p, text), nil
	})
	_, err := logs.Analyze(ctx, []logs.Source{streaming(endless)}, logs.Options{})
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, reads, 100)
}

func TestLinesAreNumberedAsFindingsAre(t *testing.T) {
	var got []string
	archive := source("a.zip", zipped(t, member{"b", "one\r\n\n\x1b[1mthree"}, member{"c.gz", cutShort(gzipped(t, "four\n"))}))
	err := logs.Lines(t.Context(), archive, logs.Options{}, func(file string, number int, text []byte) bool {
		got = append(got, fmt.Sprintf("%s:%d %s", file, number, text))
		return true
	})
	equal(t, got, []string{"a.zip/b:1 one", "a.zip/b:2 ", "a.zip/b:3 three", "a.zip/c.gz:1 four"})
	equal(t, errors.Is(err, note.ErrDamaged), true)
}
