package unpack

import (
	"bytes"
	"io"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

type readCloser struct {
	io.Reader
	io.Closer
}

// sticky repeats r's first error, which bufio would otherwise report only once.
func sticky(r io.Reader) io.Reader {
	var err error
	return readerFunc(func(p []byte) (n int, _ error) {
		if err == nil {
			n, err = r.Read(p)
		}
		return n, err
	})
}

// A rewriter writes to out what it makes of the next part of a text.
type rewriter func(out *bytes.Buffer, part []byte, last bool)

// rewritten yields what rewrite makes of r.
func rewritten(r io.Reader, rewrite rewriter) io.Reader {
	var out bytes.Buffer
	var err error
	return readerFunc(func(p []byte) (int, error) {
		for out.Len() == 0 && err == nil {
			var read int
			read, err = r.Read(p)
			rewrite(&out, p[:read], err != nil)
		}
		if out.Len() == 0 {
			return 0, err
		}
		return out.Read(p)
	})
}
