package logs

import (
	"bytes"
	"regexp"
	"strings"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/quote"
)

const (
	maxSourceName  = 100 // bytes
	maxSourceNames = 10_000
)

// sourceNames gives each event the name of its source, and makes each name once.
type sourceNames struct {
	mask         quote.Masker
	written      map[string]string // by what events write
	file, ofFile string
}

func (s *sourceNames) of(e *assemble.Event, file string) string {
	written := e.Service
	if e.Stream != nil {
		written = nameIn(e.Stream)
	}
	if len(written) == 0 {
		if file != s.file {
			s.file, s.ofFile = file, withoutRotation(file)
		}
		return s.ofFile
	}
	name, known := s.written[string(written)]
	if known {
		return name
	}
	name = quote.Cut(quote.MaskedPart(s.mask, written, e.Raw), maxSourceName)
	if s.written == nil {
		s.written = map[string]string{}
	}
	if len(s.written) < maxSourceNames && len(written) <= maxSourceName {
		s.written[string(written)] = name
	}
	return name
}

// nameIn reads "sshd[41]:" and "[pod/web/app]".
func nameIn(stream []byte) []byte {
	if open := bytes.IndexByte(stream, '['); open > 0 && ascii.IsLetter(stream[0]) {
		return stream[:open]
	}
	name, _, _ := bytes.Cut(bytes.Trim(stream, "[]:"), []byte("["))
	return name
}

// rotation matches what is added to an older file's name, as in app.log.2.gz,
// app.log-20250301, app-2025-03-01.log and app.1.log. Its group is what follows that.
var rotation = regexp.MustCompile(`(?:[._-]\d{4}-?\d\d-?\d\d(?:[._T-]\d[\d.-]*)?|\.\d{1,3}|\.old)*(\.(?:log|txt|jsonl?|out))?(?:[._-]\d{4}-?\d\d-?\d\d[\d._-]*|\.\d+|\.old)*(?:\.(?:gz|zst|xz|bz2|lz4))*$`)

func withoutRotation(file string) string {
	folder := strings.LastIndexByte(file, '/') + 1
	if base := rotation.ReplaceAllString(file[folder:], "$1"); base != "" && base[0] != '.' {
		return file[:folder] + base
	}
	return file
}
