package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// Gin reads the requests of Gin's default logger:
//
//	[GIN] 2025/03/01 - 10:00:05 | 503 |    1.2ms |   10.0.0.1 | GET      "/cart"
var Gin = &Format{
	Name:      "Gin",
	Starts:    "[",
	Recognize: func(text []byte) bool { return ascii.HasPrefix(text, ginMark) },
	Parse:     parseGin,
	Field: func(l *Line, name string) []byte {
		if name != "client" {
			return nil
		}
		return bytes.TrimSpace(ginColumns.split(l.Body, nil).of(clientColumn))
	},
	Requests: true,
}

const ginMark = "[GIN] "

var ginColumns = newColumns([]string{"time", "status", "duration", "client", "request"}, '|')

func parseGin(p *Parser, text []byte, l *Line) bool {
	r := p.split(ginColumns, text[len(ginMark):])
	for i, cell := range r.cells {
		r.cells[i] = bytes.TrimSpace(cell)
	}
	asked := r.request(&p.times, 0)
	if !r.isWhole() || asked.Status == 0 || asked.time.Kind == stamp.None {
		return false
	}
	method, path, _ := bytes.Cut(asked.path, []byte(" "))
	asked.method, asked.path = method, bytes.Trim(path, ` "`)
	p.takeRequest(&asked, text, l)
	return true
}
