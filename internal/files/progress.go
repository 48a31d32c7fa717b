package files

import (
	"context"
	"sync/atomic"

	"nightjar/agent"
	"nightjar/storage"
)

// metered announces how much of a file has been read, at each whole percent.
type metered struct {
	storage.Blob
	ctx  context.Context
	file agent.File
	read atomic.Int64
}

func (m *metered) Read(p []byte) (int, error) { return m.count(m.Blob.Read(p)) }

func (m *metered) ReadAt(p []byte, at int64) (int, error) { return m.count(m.Blob.ReadAt(p, at)) }

func (m *metered) count(n int, err error) (int, error) {
	percent := func(read int64) int { return int(min(99, 100*read/max(1, m.file.Size))) }
	if read := m.read.Add(int64(n)); percent(read) > percent(read-int64(n)) || read == int64(n) {
		agent.Progress{File: m.file.Name, Percent: percent(read)}.Announce(m.ctx)
	}
	return n, err
}
