package unpack

import (
	"bufio"
	"bytes"
	"io"

	"nightjar/internal/logs/quote"
)

// maskColumns masks the secrets that only other lines mark, such as the cells under a telling
// heading. It must be done as the file is read, since later steps see one line at a time.
func maskColumns(mask quote.Masker, text *bufio.Reader) *bufio.Reader {
	if mask == nil {
		return text
	}
	head, _ := text.Peek(headSize) // The next read meets the error again.
	if follower := quote.FollowerFor(mask, head); follower != nil {
		return bufio.NewReaderSize(followed(text, follower), headSize)
	}
	if isWhole := len(head) < headSize; isWhole {
		return text
	}
	return bufio.NewReaderSize(watched(text, quote.NewLookout(mask)), headSize)
}

// watched gives text as it is up to the first line with a telling name, and masked from there on.
func watched(text io.Reader, lookout *quote.Lookout) io.Reader {
	var unended []byte // the start of a line, which is held back until it can be judged
	var next io.Reader // what gives the rest, once that is known
	read := func(p []byte) (int, error) {
		for next == nil {
			held := copy(p, unended)
			n, err := text.Read(p[held:])
			part := p[:held+n]
			follower, safe := lookout.Watch(part, err != nil)
			unended = append(unended[:0], part[safe:]...)
			if follower != nil { // A later read meets any error again.
				next, err = followed(io.MultiReader(bytes.NewReader(unended), text), follower), nil
			}
			if safe > 0 || err != nil {
				return safe, err
			}
		}
		return next.Read(p)
	}
	return bufio.NewReaderSize(readerFunc(read), 2*quote.MaxHeading) // So that p always has room for what is held.
}

func followed(text io.Reader, follower quote.Follower) io.Reader {
	var held []byte
	retryAt := 0 // so that what stays unsettled is not gone through again for each part
	return rewritten(text, func(out *bytes.Buffer, part []byte, last bool) {
		held = append(held, part...)
		if !last && len(held) < retryAt {
			return
		}
		secrets, settled := follower.Follow(held, last || len(held) > 2*MaxLine)
		out.Write(quote.Hide(held[:settled], secrets))
		held = append(held[:0], held[settled:]...)
		retryAt = min(2*len(held), 2*MaxLine+1)
	})
}
