package redisstore_test

import (
	"strings"
	"testing"

	"nightjar/internal/servertest"
	"nightjar/storage"
	"nightjar/storage/redisstore"
	"nightjar/storage/storagetest"
)

func contract(t *testing.T, config redisstore.Config) {
	config.Tag = "test"
	storagetest.Records(t, func() (storage.Records, error) { return redisstore.Open(t.Context(), config) })
}

func TestContract(t *testing.T) {
	const password = `p@ss/w#rd "%`
	contract(t, redisstore.Config{URL: servertest.StartRedis(t, "--requirepass", password).URL, Password: password})
}

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{"redis://:hunter2%zz@127.0.0.1:1", "hunter2@127.0.0.1:1", "redis://:hunter2@127.0.0.1:1/x"} {
		_, err := redisstore.Open(t.Context(), redisstore.Config{URL: url})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "redis://HOST") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}
