package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

// Probe uses a store in each way that the port has, once, and leaves nothing behind.
func Probe(ctx context.Context, records Records) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	id, now := rand.Text(), time.Now()
	record, list, due, topic := "probe:"+id, "probe-list:"+id, "probe-due:"+id, "probe"
	// First, since a commit that may not publish would fail half done.
	if _, err := records.Subscribe(ctx, topic); err != nil {
		return err
	}
	err := records.Commit(ctx, Batch{ID: id, Expect: map[string]string{record: ""}, Replicate: true, Ops: []Op{
		{Kind: OpPublish, Key: topic},
		{Kind: OpPut, Key: record, Value: []byte("{}"), TTL: time.Minute},
		{Kind: OpKeep, Key: record},
		{Kind: OpDelete, Key: record},
		{Kind: OpPush, Key: list, Value: []byte("{}"), TTL: time.Minute},
		{Kind: OpTrim, Key: list, From: 1},
		{Kind: OpDelete, Key: list},
		{Kind: OpSchedule, Key: due, Value: []byte(id), At: now},
		{Kind: OpUnschedule, Key: due, Value: []byte(id)},
	}})
	if err != nil {
		return err
	}
	_, getErr := records.Get(ctx, record)
	_, rangeErr := records.Range(ctx, list, 0, -1)
	_, dueErr := records.Due(ctx, due, now, 1)
	return errors.Join(getErr, rangeErr, dueErr)
}
