package unpack

import (
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// part reads one XML file of an Office file, a token at a time.
type part struct {
	file    io.Closer
	decoder *xml.Decoder
	token   io.LimitedReader // bounds each
	err     error
}

func (w *walker) openPart(ctx context.Context, parts fs.FS, name string) *part {
	file, err := parts.Open(name)
	if err != nil {
		return &part{err: err}
	}
	p := &part{file: file, token: io.LimitedReader{R: w.meter(ctx, file, &w.current.inflated)}}
	p.decoder = xml.NewDecoder(bufio.NewReaderSize(&p.token, headSize))
	return p
}

func (p *part) close() {
	if p.file != nil {
		p.file.Close()
	}
}

var errLongText = errors.New("a text in it is too long")

// next returns nil once there is an error.
func (p *part) next() (token xml.Token) {
	if p.err == nil {
		p.token.N = MaxLine
		token, p.err = p.decoder.RawToken()
		if p.token.N == 0 {
			p.err = errLongText
		}
	}
	return token
}

// skip passes over the rest of the element that has just started.
func (p *part) skip() {
	for depth := 1; depth > 0 && p.err == nil; {
		switch p.next().(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
	}
}

// partName resolves the target of a relationship of a part in a folder.
func partName(folder, target string) string {
	if !path.IsAbs(target) {
		target = path.Join(folder, target)
	}
	return strings.TrimPrefix(target, "/")
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
