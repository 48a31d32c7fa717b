package query

import (
	"context"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/quote"
)

const (
	maxOpenedLines = 200
	maxOpenedWidth = 4000 // bytes
	maxFields      = 100
	maxSearchWidth = 200 // bytes
)

// Opened is one event in full, with its neighbours in its file.
type Opened struct {
	logs.Entry
	Message       string
	Text          []logs.Line
	Fields        []NamedValue
	Before, After []logs.Line
}

// NamedValue is a field of an event, masked.
type NamedValue struct {
	Name, Value string
	// Search finds the events with such a value. It is the start of a long one.
	Search string
}

// Open returns the event that holds a line, with some others on each side, or nil if there is none.
func Open(ctx context.Context, log logs.Log, file string, line, neighbours int) (*Opened, error) {
	var opened *Opened
	recent, seen := make([]neighbour, neighbours), 0
	for e, err := range log.Events(ctx, logs.Filter{File: file}) {
		switch {
		case err != nil:
			return nil, err
		case e.File != file:
		case opened != nil:
			recent[0].keep(e)
			if opened.After = append(opened.After, recent[0].line()); len(opened.After) == neighbours {
				return opened, nil
			}
		case e.Line <= line && line < e.Line+e.Lines:
			opened = open(e, log.Options.Mask)
			for n := max(seen-neighbours, 0); n < seen; n++ {
				opened.Before = append(opened.Before, recent[n%neighbours].line())
			}
		default:
			recent[seen%neighbours].keep(e)
			seen++
		}
	}
	return opened, nil
}

func open(e *logs.Event, mask quote.Masker) *Opened {
	opened := &Opened{Entry: e.Entry, Message: quote.Cut(e.Message(), maxOpenedWidth), Text: e.Excerpt(maxOpenedLines, maxOpenedWidth)}
	for _, name := range e.FieldNames() {
		if field := e.Field(name); field.Present() && len(opened.Fields) < maxFields {
			opened.Fields = append(opened.Fields, namedValue(quote.Printable(quote.Masked(mask, []byte(name))), field.Value()))
		}
	}
	return opened
}

func namedValue(name, value string) NamedValue {
	search, _, _ := strings.Cut(strings.TrimSpace(value), "\n")
	if len(search) > maxSearchWidth {
		search = strings.ToValidUTF8(search[:maxSearchWidth], "")
	}
	return NamedValue{name, quote.Cut(value, MaxMatchWidth), search}
}
