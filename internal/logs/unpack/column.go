package unpack

import (
	"bufio"
	"bytes"

	"nightjar/internal/logs/quote"
)

// maskColumns masks the secrets that only other lines mark, such as the cells under a telling
// heading. It must be done as the file is read, since later steps see one line at a time.
func maskColumns(mask quote.Masker, text *bufio.Reader) *bufio.Reader {
	head, _ := text.Peek(headSize) // The next read meets the error again.
	follower := quote.FollowerFor(mask, head)
	if follower == nil {
		return text
	}
	var held []byte
	retryAt := 0 // so that what stays unsettled is not gone through again for each part
	return bufio.NewReaderSize(rewritten(text, func(out *bytes.Buffer, part []byte, last bool) {
		held = append(held, part...)
		if !last && len(held) < retryAt {
			return
		}
		secrets, settled := follower.Follow(held, last || len(held) > 2*MaxLine)
		out.Write(quote.Hide(held[:settled], secrets))
		held = append(held[:0], held[settled:]...)
		retryAt = min(2*len(held), 2*MaxLine+1)
	}), headSize)
}
