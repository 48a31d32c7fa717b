package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
	"nightjar/internal/mask"
)

// maxLineBytes is how much of one line read_file shows at a time.
const maxLineBytes = 3000

type readFileInput struct {
	Path      string `json:"path" jsonschema:"A file, or archive.zip/name."`
	StartLine int    `json:"start_line,omitempty" jsonschema:"From 1."`
	EndLine   int    `json:"end_line,omitempty" jsonschema:"Included."`
	SkipBytes int    `json:"skip_bytes,omitempty" jsonschema:"To continue within a very long first line."`
	Encoding  string `json:"encoding,omitempty" jsonschema:"Only if it is not UTF-8, such as gbk. It is remembered."`
}

func readFile(reader *analysis.Reader) agent.Tool {
	return agent.NewReadOnlyTool("read_file",
		"Read a text file, with line numbers, a page at a time. Compressed files are unpacked. "+
			"For a report, this gives the Markdown that you wrote.",
		func(ctx context.Context, scope agent.Scope, in readFileInput) (agent.Output, error) {
			in.StartLine = max(1, in.StartLine)
			if in.EndLine != 0 && in.EndLine < in.StartLine {
				return agent.Output{}, fmt.Errorf("end_line %d is before start_line %d", in.EndLine, in.StartLine)
			}
			entry, err := reader.Files.Find(scope.Session, in.Path)
			page := linePage{in: in, file: entry.Member, mask: reader.Mask}
			if err == nil {
				if err := analysis.NameEncoding(ctx, entry, in.Encoding); err != nil {
					return agent.Output{}, err
				}
				err = reader.Lines(ctx, entry, page.add)
			}
			if errors.Is(err, note.ErrDamaged) && page.text.Len() > 0 {
				page.footer, err = fmt.Sprintf("[Nothing more can be read: %v]", err), nil
			}
			if err != nil && entry.Name != "" && page.seen == 0 {
				return agent.Output{Seen: agent.Seen{Files: []agent.Reading{i18n.Blocked(entry.Name, 0, err)}}}, err
			} else if err != nil {
				return agent.Output{}, err
			}
			return page.output(entry)
		})
}

// linePage gathers the lines asked for, of one file: the one named, or else the
// first in an archive.
type linePage struct {
	in      readFileInput
	file    string
	mask    *mask.Masker
	seen    int // the last line of the file that has gone by
	shown   int
	garbled int // of the lines shown
	text    strings.Builder
	footer  string
}

func (p *linePage) add(file string, number int, line []byte) (more bool) {
	p.file = cmp.Or(p.file, file)
	if file != p.file {
		if p.seen > 0 {
			p.footer = fmt.Sprintf("[End of file. The next one in the archive is %q.]", file)
		}
		return p.seen == 0
	}
	p.seen = number
	if number < p.in.StartLine {
		return true
	}
	line = p.mask.Bytes(line)
	start := 0
	if number == p.in.StartLine {
		start = quote.RuneStart(line, max(0, p.in.SkipBytes))
	}
	end := quote.RuneStart(line, start+maxLineBytes)
	shown := quote.Printable(line[start:end])
	if (p.in.EndLine != 0 && number > p.in.EndLine) || (p.shown > 0 && p.text.Len()+len(shown) > pageBudget) {
		p.footer = fmt.Sprintf("[More lines follow: call again with start_line=%d.]", number)
		return false
	}
	if end < len(line) {
		shown += fmt.Sprintf("… [%d more bytes in this line: start_line=%d, skip_bytes=%d]", len(line)-end, number, end)
	}
	fmt.Fprintf(&p.text, "%d: %s\n", number, shown)
	p.shown = number
	if !utf8.Valid(line) {
		p.garbled++
	}
	return true
}

func (p *linePage) output(entry files.Entry) (agent.Output, error) {
	switch {
	case p.seen == 0 && entry.Member != "":
		return agent.Output{}, fmt.Errorf("%s holds no text under the name %q; analyze_log lists what it holds", entry.Name, entry.Member)
	case p.seen == 0:
		return agent.Output{Model: entry.Name + " is empty.", User: entry.Name + " is empty"}, nil
	case p.shown == 0:
		return agent.Output{}, fmt.Errorf("%s ends at line %d", p.file, p.seen)
	}
	footer := cmp.Or(p.footer, "[End of file.]")
	if p.garbled > 0 {
		footer += fmt.Sprintf("\n[%s here not in UTF-8. If the user has named the file's encoding, pass it as encoding; else ask.]", i18n.Plural(p.garbled, "line"))
	}
	what := fmt.Sprintf("%s, lines %d-%d", p.file, p.in.StartLine, p.shown)
	return agent.Output{
		Model: what + "\n" + p.text.String() + footer, User: "read " + what,
		Seen: agent.Seen{Lines: []agent.Span{{File: p.file, From: p.in.StartLine, To: p.shown}}, FirstRow: 2},
	}, nil
}
