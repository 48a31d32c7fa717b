// Package pdftext extracts the text of a PDF. A damaged file can make the library
// overflow its stack, fill the memory or never return, so it runs in a process of
// its own: this program again, which must call ServeIfAsked first.
package pdftext

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/ledongthuc/pdf"
)

const (
	argument = "extract-pdf-text"
	timeout  = 30 * time.Second
	maxHeap  = 256 << 20
	maxStack = 16 << 20
)

// ErrNoText says that a PDF gave no text, within the time and memory that it gets.
var ErrNoText = errors.New("no text can be read from this PDF; it may be scanned, locked or damaged. Send the text, or screenshots")

// Extract returns a PDF's text, with each page marked, and any whose fonts could not be read.
func Extract(ctx context.Context, document io.Reader) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := exec.CommandContext(ctx, self, argument)
	child.Stdin, child.Env = document, []string{}
	text, err := child.Output()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, ErrNoText
	}
	return text, err
}

// ServeIfAsked does Extract's work and exits, if that is what the process was started for.
func ServeIfAsked() {
	if !slices.Equal(os.Args[1:], []string{argument}) {
		return
	}
	debug.SetMaxStack(maxStack)
	go func() {
		var memory runtime.MemStats
		for started := time.Now(); memory.HeapAlloc < maxHeap && time.Since(started) < timeout; runtime.ReadMemStats(&memory) {
			time.Sleep(50 * time.Millisecond)
		}
		os.Exit(1)
	}()
	text, err := extract(os.Stdin)
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	if err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func extract(in io.Reader) (string, error) {
	data, err := io.ReadAll(in)
	if err != nil {
		return "", err
	}
	document, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = ErrNoText
	for i, leaf := range pagesUnder(document.Trailer().Key("Root").Key("Pages"), nil) {
		// The library makes nonsense of a font with no name, whose letters are drawings.
		all := leaf.Content().Text
		legible := slices.DeleteFunc(all, func(glyph pdf.Text) bool { return glyph.Font == "" })
		page := layOut(legible)
		if page != "" {
			err = nil
		}
		if page == "" || len(legible) < len(all) {
			page += "\n[Some or all of this page could not be read.]"
		}
		fmt.Fprintf(&text, "[Page %d]\n%s\n", i+1, page)
	}
	return text.String(), err
}

// pagesUnder appends those of a node of the page tree. The library's Page walks the tree anew for each.
func pagesUnder(node pdf.Value, pages []pdf.Page) []pdf.Page {
	if node.Key("Type").Name() == "Page" {
		return append(pages, pdf.Page{V: node})
	}
	kids := node.Key("Kids")
	for i := range kids.Len() {
		pages = pagesUnder(kids.Index(i), pages)
	}
	return pages
}

// layOut joins glyphs into words and lines, which a PDF marks by position alone.
func layOut(glyphs []pdf.Text) string {
	var text strings.Builder
	var last pdf.Text
	for _, glyph := range glyphs {
		switch size := math.Abs(glyph.FontSize); {
		case glyph.S == "\n": // The library's mark for the end of a run of glyphs.
			continue
		case math.Abs(glyph.Y-last.Y) > size/2:
			text.WriteString("\n")
		case last.W > 0 && glyph.X-last.X-last.W > size/6 && last.S != " " && glyph.S != " ":
			text.WriteString(" ")
		}
		text.WriteString(glyph.S)
		last = glyph
	}
	return strings.TrimSpace(text.String())
}
