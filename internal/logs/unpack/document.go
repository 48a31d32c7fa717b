package unpack

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
)

// maxHeldPart bounds each part of a Word document that is held in memory: its styles, its lists and its links.
const maxHeldPart = 16 << 20

var (
	// documentPart is the body of a .docx file. Word on the web may number it.
	documentPart = regexp.MustCompile(`^word/document\d*\.xml$`)
	// asideTypes are those of the parts that are read after the body, in their order.
	asideTypes = []string{"footnotes", "endnotes", "comments", "header", "footer"}

	errLargePart = errors.New("it has too many styles, lists or links")
)

// document gives a .docx file as Markdown. Its text is read as it is unpacked,
// so that the limits on any archive hold for it.
type document struct {
	open    func(name string) *part
	styles  styles
	lists   lists
	unread  []string // the names of parts
	current *prose
}

// relations are what a part refers to.
type relations struct {
	links map[string]string   // by id
	parts map[string][]string // by the last word of their type
}

func (w *walker) readDocument(ctx context.Context, e entry, parts fs.FS, body string) error {
	d := document{open: func(name string) *part { return w.openPart(ctx, parts, name) }, unread: []string{body}}
	defer d.closePart()
	w.decode(ctx, e, readerFunc(d.read), "text/markdown", "")
	return w.halt
}

func (d *document) read(p []byte) (int, error) {
	for {
		if d.current != nil {
			if n, err := d.current.Read(p); !errors.Is(err, io.EOF) {
				return n, err
			}
		}
		if len(d.unread) == 0 {
			return 0, io.EOF
		}
		if err := d.openNext(); err != nil {
			return 0, err
		}
	}
}

func (d *document) openNext() error {
	name, isBody := d.unread[0], d.current == nil
	related, err := d.relationsOf(name)
	if isBody && err == nil {
		err = d.load(related)
	}
	if err != nil {
		return err
	}
	d.closePart()
	d.unread = d.unread[1:]
	d.current = &prose{part: d.open(name), styles: d.styles, lists: &d.lists, links: related.links, isAside: !isBody}
	return nil
}

func (d *document) closePart() {
	if d.current != nil {
		d.current.part.close()
	}
}

// load takes what the body refers to.
func (d *document) load(related relations) (err error) {
	for _, kind := range asideTypes {
		d.unread = append(d.unread, slices.Compact(slices.Sorted(slices.Values(related.parts[kind])))...)
	}
	if names := related.parts["styles"]; len(names) > 0 {
		d.styles, err = loadStyles(d.open(names[0]))
	}
	if names := related.parts["numbering"]; len(names) > 0 && err == nil {
		d.lists, err = loadLists(d.open(names[0]))
	}
	return err
}

func (d *document) relationsOf(name string) (relations, error) {
	folder, file := path.Split(name)
	related := relations{links: map[string]string{}, parts: map[string][]string{}}
	err := hold(d.open(folder+"_rels/"+file+".rels"), func(e xml.StartElement) {
		kind, target := path.Base(attribute(e, "Type")), attribute(e, "Target")
		if kind == "hyperlink" {
			related.links[attribute(e, "Id")] = target
		} else {
			related.parts[kind] = append(related.parts[kind], partName(folder, target))
		}
	})
	return related, err
}

// hold visits the elements of a part that is held in memory. The text can do without one that is missing.
func hold(p *part, visit func(xml.StartElement)) error {
	defer p.close()
	for p.err == nil {
		if e, starts := p.next().(xml.StartElement); starts {
			visit(e)
			if p.decoder.InputOffset() > maxHeldPart {
				return errLargePart
			}
		}
	}
	if errors.Is(p.err, io.EOF) || errors.Is(p.err, fs.ErrNotExist) {
		return nil
	}
	return p.err
}
