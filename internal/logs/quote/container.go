package quote

import "bytes"

// piece is the part of a container log's line that the program wrote.
type piece struct {
	start, end int
	stderr     bool
	// partial says that the program's line goes on in the stream's next piece.
	partial bool
}

// pieceOf reads a line of Docker's json-file driver, or of a CRI runtime:
//
//	{"log":"password=hun","stream":"stdout","time":"2025-03-01T10:00:05Z"}
//	2025-03-01T10:00:05.1Z stdout P password=hun
func pieceOf(line []byte) (_ piece, ok bool) {
	const dockerStart, dockerEnd = `{"log":"`, `","stream":"std`
	if bytes.HasPrefix(line, []byte(dockerStart)) {
		end := bytes.LastIndex(line, []byte(dockerEnd))
		if end < len(dockerStart) {
			return piece{}, false
		}
		body, whole := bytes.CutSuffix(line[:end], []byte(`\n`))
		stderr := bytes.HasPrefix(line[end+len(dockerEnd):], []byte("err"))
		return piece{len(dockerStart), len(body), stderr, !whole}, true
	}
	_, rest, _ := bytes.Cut(line, []byte(" "))
	tag := rest[:min(len(rest), len("stdout P "))]
	switch string(tag) {
	case "stdout P ", "stdout F ", "stderr P ", "stderr F ":
		start := len(line) - len(rest) + len(tag)
		end := max(start, len(bytes.TrimRight(line, "\r\n")))
		return piece{start, end, tag[len("std")] == 'e', tag[len("stdout ")] == 'P'}, true
	}
	return piece{}, false
}

func isContainerLog(head []byte) bool {
	if bytes.HasPrefix(head, []byte(`{"log":"`)) { // Its end may lie beyond the head.
		return true
	}
	for line := range bytes.Lines(head) {
		if _, ok := pieceOf(line); ok {
			return true
		}
	}
	return false
}

// splitLines masks a line that a container runtime cut into pieces as if it were whole.
type splitLines struct{ mask Masker }

func (s splitLines) Follow(text []byte, last bool) (secrets []Secret, settled int) {
	var stdout, stderr []piece // of the lines that are not whole yet
	var unsettled []Secret
	offset := 0
	for line := range bytes.Lines(text) {
		if !last && line[len(line)-1] != '\n' {
			break
		}
		if p, ok := pieceOf(line); ok {
			open := &stdout
			if p.stderr {
				open = &stderr
			}
			p.start += offset
			p.end += offset
			*open = append(*open, p)
			if !p.partial {
				unsettled = append(unsettled, s.across(text, *open)...)
				*open = (*open)[:0]
			}
		}
		offset += len(line)
		if len(stdout)+len(stderr) == 0 {
			secrets = append(secrets, unsettled...)
			unsettled, settled = nil, offset
		}
	}
	if !last {
		return union(secrets, nil), settled
	}
	unsettled = append(unsettled, s.across(text, stdout)...)
	unsettled = append(unsettled, s.across(text, stderr)...)
	return union(secrets, unsettled), len(text)
}

// across returns the secrets of the line that the pieces make. Each part of one gets its placeholder.
func (s splitLines) across(text []byte, pieces []piece) (placed []Secret) {
	if len(pieces) < 2 {
		return nil
	}
	var whole []byte
	for _, p := range pieces {
		whole = append(whole, text[p.start:p.end]...)
	}
	found := s.mask.Secrets(whole)
	from := 0
	for _, p := range pieces {
		to := from + p.end - p.start
		for len(found) > 0 && found[0].Start < to {
			secret := found[0]
			start, end := max(secret.Start, from), min(secret.End, to)
			if start < end {
				placed = append(placed, Secret{p.start + start - from, p.start + end - from, secret.Placeholder})
			}
			if secret.End > to {
				break
			}
			found = found[1:]
		}
		from = to
	}
	return placed
}
