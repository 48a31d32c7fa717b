package unpack

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
)

const (
	workbookPart = "xl/workbook.xml"
	// MaxWorkbookText bounds what is held in memory of a workbook: the texts that its cells share, and its styles.
	MaxWorkbookText = 128 << 20
)

// workbook is what the sheets of an .xlsx file have in common. Each is read as it
// is unpacked, so that the limits on any archive hold for it. The usual library holds
// a workbook in memory, or in temporary files that would outlive a crash.
type workbook struct {
	sheets []sheetName
	// The shared texts stand one after another, each up to its end.
	texts    []byte
	ends     []int32
	layouts  []string // by style: how a number is written as a time, if it is one
	from1904 bool
	held     int
}

type sheetName struct{ name, part string }

// readWorkbook reads each sheet as a CSV file. An only sheet goes by the workbook's name.
func (w *walker) readWorkbook(ctx context.Context, e entry, parts fs.FS) error {
	open := func(name string) *part { return w.openPart(ctx, parts, name) }
	var b workbook
	if err := b.load(open); err != nil {
		return err
	}
	w.current.members += int64(len(b.sheets))
	if w.current.members > MaxMembers {
		return w.stop(errTooMany)
	}
	for _, s := range b.sheets {
		named := e
		if len(b.sheets) > 1 {
			named = e.inner("/" + quote.Printable(s.name))
		}
		rows := open(s.part)
		w.decode(ctx, named, &sheet{workbook: &b, part: rows}, "text/csv", "")
		rows.close()
		if w.halt != nil {
			break
		}
	}
	return w.halt
}

func (b *workbook) load(open func(string) *part) error {
	targets := map[string]string{} // by id, and by the last word of their type
	err := b.each(open("xl/_rels/workbook.xml.rels"), func(_ *part, e xml.StartElement) {
		target := partName("xl", attribute(e, "Target"))
		targets[attribute(e, "Id")], targets[path.Base(attribute(e, "Type"))] = target, target
	})
	err = errors.Join(err, b.each(open(workbookPart), func(_ *part, e xml.StartElement) {
		switch target := targets[attribute(e, "id")]; {
		case e.Name.Local == "workbookPr":
			b.from1904, _ = strconv.ParseBool(attribute(e, "date1904"))
		case e.Name.Local == "sheet" && !strings.Contains(target, "chartsheets/"):
			b.sheets = append(b.sheets, sheetName{attribute(e, "name"), target})
		}
	}))
	if name := targets["styles"]; name != "" && err == nil {
		err = b.loadStyles(open(name))
	}
	if name := targets["sharedStrings"]; name != "" && err == nil {
		err = b.each(open(name), b.addText)
	}
	return err
}

// each visits the elements of a part that is held in memory.
func (b *workbook) each(p *part, visit func(*part, xml.StartElement)) error {
	defer p.close()
	for p.err == nil {
		if e, starts := p.next().(xml.StartElement); starts {
			visit(p, e)
			for _, a := range e.Attr {
				b.held += len(a.Value) + 16
			}
		}
		if b.held+len(b.texts)+4*len(b.ends) > MaxWorkbookText {
			return note.Note{Code: note.LargeWorkbook, Count: MaxWorkbookText}
		}
	}
	if errors.Is(p.err, io.EOF) {
		return nil
	}
	return p.err
}

func (b *workbook) addText(p *part, e xml.StartElement) {
	if e.Name.Local == "si" {
		b.texts = append(b.texts, p.text("si")...)
		b.ends = append(b.ends, int32(len(b.texts)))
	}
}

func (b *workbook) sharedText(index int) []byte {
	switch {
	case index < 0 || index >= len(b.ends):
		return nil
	case index == 0:
		return b.texts[:b.ends[0]]
	}
	return b.texts[b.ends[index-1]:b.ends[index]]
}

// literals matches what a number format shows as it is: "days", \h and [Red].
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)

const dateAndTime = "2006-01-02 15:04:05.999"

func customLayout(format string) string {
	switch codes := strings.ToLower(literals.ReplaceAllString(format, "")); {
	case strings.ContainsAny(codes, "hs"):
		return dateAndTime
	case strings.ContainsAny(codes, "yd"):
		return time.DateOnly
	}
	return ""
}

func builtInLayout(id int) string {
	switch {
	case id >= 18 && id <= 22 || id >= 32 && id <= 35 || id >= 45 && id <= 47:
		return dateAndTime
	case id >= 14 && id <= 17 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return time.DateOnly
	}
	return ""
}

// loadStyles finds those that show a number as a date or a time.
func (b *workbook) loadStyles(p *part) error {
	custom, inCellStyles := map[int]string{}, false
	return b.each(p, func(_ *part, e xml.StartElement) {
		id, _ := strconv.Atoi(attribute(e, "numFmtId"))
		switch e.Name.Local {
		case "numFmt":
			custom[id] = customLayout(attribute(e, "formatCode"))
		case "cellXfs", "cellStyleXfs":
			inCellStyles = e.Name.Local == "cellXfs"
		case "xf":
			if inCellStyles {
				b.layouts = append(b.layouts, cmp.Or(custom[id], builtInLayout(id)))
			}
		}
	})
}

// text joins the values and texts up to the end of an element, without formulas and phonetic guides.
func (p *part) text(element string) (text []byte) {
	inValue, inGuide := false, false
	for p.err == nil {
		switch t := p.next().(type) {
		case xml.StartElement:
			inGuide = inGuide || t.Name.Local == "rPh"
			inValue = !inGuide && (t.Name.Local == "t" || t.Name.Local == "v")
		case xml.CharData:
			if inValue && len(text) < MaxLine {
				text = append(text, t...)
			}
		case xml.EndElement:
			if t.Name.Local == element {
				return text
			}
			inValue, inGuide = false, inGuide && t.Name.Local != "rPh"
		}
	}
	return text
}
