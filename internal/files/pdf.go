package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ledongthuc/pdf"

	"nightjar/agent"
)

const (
	// textSuffix names the text that is kept beside a PDF.
	textSuffix = ".txt"
	// maxPDF bounds a PDF, which is held in memory, and its text.
	maxPDF = 50_000_000
)

var errNoText = errors.New("no text can be read from this PDF; it may be scanned, locked or damaged. Send the text, or screenshots")

// extractText stores a PDF's text beside it, for tools to read in its place.
func (s *Store) extractText(ctx context.Context, attachment *agent.Attachment) error {
	if attachment.Size > maxPDF {
		return fmt.Errorf("a PDF can be %s at most", Size(maxPDF))
	}
	blob, err := s.OpenAttachment(ctx, *attachment)
	if err != nil {
		return err
	}
	defer blob.Close()
	data, err := io.ReadAll(blob)
	if err != nil {
		return hide(ctx, err)
	}
	text, err := pdfText(ctx, data)
	if err != nil {
		return err
	}
	attachment.TextSize = int64(len(text))
	attachment.Summary += "; read_file gives its text, without pictures"
	return hide(ctx, s.Attachments.Blobs.Put(ctx, attachment.Ref+textSuffix, strings.NewReader(text)))
}

func pdfText(ctx context.Context, data []byte) (_ string, err error) {
	defer func() {
		if recover() != nil { // How the library reports most damage.
			err = errNoText
		}
	}()
	document, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", errNoText
	}
	var text strings.Builder
	found := false
	for n := 1; n <= document.NumPage() && ctx.Err() == nil; n++ {
		// The library makes nonsense of a font with no name, whose letters are drawings.
		all := document.Page(n).Content().Text
		legible := slices.DeleteFunc(all, func(glyph pdf.Text) bool { return glyph.Font == "" })
		page := layOut(legible)
		if found = found || page != ""; page == "" || len(legible) < len(all) {
			page += "\n[Some or all of this page could not be read.]"
		}
		if fmt.Fprintf(&text, "[Page %d]\n%s\n", n, page); text.Len() > maxPDF {
			return "", fmt.Errorf("a PDF can hold %s of text at most", Size(maxPDF))
		}
	}
	if !found {
		return "", errNoText
	}
	return text.String(), ctx.Err()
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
