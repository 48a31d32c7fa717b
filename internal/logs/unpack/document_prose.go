package unpack

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// maxDepth bounds the paragraphs, and the tables, that stand within each other.
const maxDepth = 16

var errDeepDocument = errors.New("its tables or text boxes are nested too deeply")

// prose yields one part of a Word document as Markdown, a paragraph to a line.
type prose struct {
	part   *part
	styles styles
	lists  *lists
	links  map[string]string
	// isAside says that the part is not the body.
	isAside bool
	out     bytes.Buffer

	// paragraphs and tables are those that are open, the innermost last. A text box puts one paragraph in another.
	paragraphs []*paragraph
	tables     []*table
	// label opens the next paragraph, to say what kind of aside that is.
	label   string
	altText string // of the drawing that is open
	inText  bool
	isEnded bool // the body has its closing tag
}

type paragraph struct {
	style
	text []byte
	// raised says that the current run is in superscript, and wasRaised that the last text was.
	raised, wasRaised bool
	// link is the target of the link that began at linkStart in text.
	link      string
	linkStart int
}

// ignored are the elements that hold what the reader does not see: tracked
// changes' earlier states, a second form of a drawing, phonetic guides and tab stops.
var ignored = map[string]bool{
	"del": true, "moveFrom": true, "pPrChange": true, "rPrChange": true, "tcPrChange": true, "trPrChange": true, "tblGridChange": true,
	"Fallback": true, "rt": true, "tabs": true,
}

// marks are what is written at the start and the end of an element. Most are parts of formulas.
var marks = map[string][2]string{
	"tab": {"\t"}, "ptab": {"\t"}, "br": {"\n"}, "cr": {"\n"}, "noBreakHyphen": {"-"},
	"sup": {"^(", ")"}, "sub": {"_(", ")"}, "num": {"(", ")"}, "den": {"/(", ")"}, "rad": {"root(", ")"}, "deg": {"", ";"},
}

func (p *prose) Read(into []byte) (int, error) {
	for p.out.Len() < len(into) && p.part.err == nil {
		switch t := p.part.next().(type) {
		case xml.StartElement:
			p.start(t)
		case xml.EndElement:
			p.end(t.Name.Local)
		case xml.CharData:
			if p.inText {
				p.addText(t)
			}
		}
	}
	if isCut := !p.isAside && !p.isEnded && errors.Is(p.part.err, io.EOF); isCut {
		p.part.err = io.ErrUnexpectedEOF
	}
	if p.out.Len() == 0 {
		return 0, p.part.err
	}
	return p.out.Read(into)
}

// paragraph returns the open one. Outside any, what is written to it is dropped.
func (p *prose) paragraph() *paragraph {
	if len(p.paragraphs) == 0 {
		return &paragraph{}
	}
	return p.paragraphs[len(p.paragraphs)-1]
}

func (p *prose) start(e xml.StartElement) {
	name, open := e.Name.Local, p.paragraph()
	if ignored[name] {
		p.part.skip()
		return
	}
	p.write(marks[name][0])
	switch name {
	case "p":
		p.paragraphs = append(p.paragraphs, &paragraph{})
	case "r":
		open.raised = false
	case "vertAlign":
		open.raised = attribute(e, "val") == "superscript"
	case "t":
		p.inText = true
	case "hyperlink":
		open.link, open.linkStart = p.links[attribute(e, "id")], len(open.text)
	default:
		open.take(e)
		p.startAside(e)
		p.startUnread(e)
		p.startInTable(e)
	}
	if max(len(p.paragraphs), len(p.tables)) > maxDepth {
		p.part.err = errDeepDocument
	}
}

// startAside marks notes, comments, and what stands at the top and the foot of pages.
func (p *prose) startAside(e xml.StartElement) {
	switch name := e.Name.Local; name {
	case "footnoteReference", "endnoteReference", "commentReference":
		p.write(" [^" + strings.TrimSuffix(name, "Reference") + attribute(e, "id") + "]")
	case "footnote", "endnote":
		p.label = "[^" + name + attribute(e, "id") + "]: "
	case "comment":
		p.label = "[^comment" + attribute(e, "id") + "]: (" + attribute(e, "author") + ") "
	case "hdr":
		p.label = "[Page header] "
	case "ftr":
		p.label = "[Page footer] "
	}
}

// startUnread leaves a mark in place of what is not text.
func (p *prose) startUnread(e xml.StartElement) {
	switch e.Name.Local {
	case "docPr":
		p.altText = strings.Join(strings.Fields(attribute(e, "descr")), " ")
	case "blip", "imagedata", "chart", "relIds":
		p.write(strings.TrimSuffix("[Picture, not read: "+p.altText, ": ") + "]")
		p.altText = ""
	case "altChunk":
		p.line("[Embedded document, not read]")
	}
}

func (p *prose) end(name string) {
	p.write(marks[name][1])
	switch open := p.paragraph(); name {
	case "t":
		p.inText = false
	case "hyperlink":
		if open.link != "" && open.link != string(open.text[open.linkStart:]) {
			p.write(" (" + open.link + ")")
		}
	case "p":
		p.paragraphs = p.paragraphs[:max(0, len(p.paragraphs)-1)]
		p.endParagraph(open)
	case "document":
		p.isEnded = true
	default:
		p.endInTable(name)
	}
}

// addText marks a superscript, so that 10³ does not read as 103.
func (p *prose) addText(text []byte) {
	open := p.paragraph()
	if open.raised && !open.wasRaised {
		p.write("^")
	}
	open.wasRaised = open.raised
	p.write(string(text))
}

func (p *prose) write(text string) {
	open := p.paragraph()
	open.text = append(open.text, text...)
	if len(open.text) > MaxLine {
		p.part.err = errLongText
	}
}

func (p *prose) endParagraph(ended *paragraph) {
	text, s := string(ended.text), p.styles.complete(ended.style)
	level := max(s.level, 1) - 1
	label := p.lists.next(s.list, level)
	if strings.TrimSpace(text) == "" {
		if !p.isAside && len(p.tables) == 0 {
			p.line("")
		}
		return
	}
	if label != "" {
		text = label + " " + text
	}
	switch isHeading := s.outline > 0 && s.outline <= outlineLevels; {
	case isHeading && p.grid() == nil:
		text = strings.Repeat("#", s.outline) + " " + text
	case label != "":
		text = strings.Repeat("  ", level) + text
	}
	p.line(text)
}

// line writes one, to the cell that is open if there is one.
func (p *prose) line(text string) {
	if p.label != "" {
		text, p.label = p.label+strings.TrimSpace(text), ""
	}
	if t := p.grid(); t != nil {
		p.addToCell(t, text)
		return
	}
	p.out.WriteString(text + "\n")
}
