package analysis

import (
	"context"
	"io"

	"nightjar/agent"
)

// metered announces how much of a file has been read, at each whole percent.
type metered struct {
	io.ReadCloser
	ctx       context.Context
	file      agent.File
	read      int64
	announced int
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	m.read += int64(n)
	if percent := int(min(99, 100*m.read/max(1, m.file.Size))); percent > m.announced {
		m.announced = percent
		agent.Progress{File: m.file.Name, Percent: percent}.Announce(m.ctx)
	}
	return n, err
}
