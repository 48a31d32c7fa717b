package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"

	"github.com/redis/go-redis/v9"
)

// Config says where the server is.
type Config struct {
	// URL names one server or a node of a cluster. Each addr parameter names a
	// further node. With a master_name parameter, all are sentinels.
	URL string
	// Password serves if the URL holds none, and needs no escaping.
	Password string
	// Tag keeps one bot's keys apart from another's.
	Tag string
}

// errURL stands in for the library's errors, which can quote the password.
var errURL = errors.New("not a Redis URL: write it as redis://HOST:6379/0")

func (c Config) client(ctx context.Context) (redis.UniversalClient, error) {
	u, err := url.Parse(c.URL)
	switch {
	case err != nil:
		return nil, errURL
	case u.Query().Has("master_name"):
		return c.sentinel()
	case u.Query().Has("addr"):
		return c.cluster()
	}
	options, err := redis.ParseURL(c.URL)
	if err != nil {
		return nil, errURL
	}
	options.Password, options.ContextTimeoutEnabled = cmp.Or(options.Password, c.Password), true
	client := redis.NewClient(options)
	if info := client.InfoMap(ctx, "cluster"); info.Item("Cluster", "cluster_enabled") == "1" {
		_ = client.Close()
		return c.cluster()
	}
	return client, nil
}

func (c Config) sentinel() (redis.UniversalClient, error) {
	options, err := redis.ParseFailoverURL(c.URL)
	if err != nil {
		return nil, errURL
	}
	options.Password, options.ContextTimeoutEnabled = cmp.Or(options.Password, c.Password), true
	return redis.NewFailoverClient(options), nil
}

func (c Config) cluster() (redis.UniversalClient, error) {
	options, err := redis.ParseClusterURL(c.URL)
	if err != nil {
		return nil, errURL
	}
	options.Password, options.ContextTimeoutEnabled = cmp.Or(options.Password, c.Password), true
	return redis.NewClusterClient(options), nil
}

func init() { redis.SetLogger(debugLog{}) }

// debugLog keeps the library's own lines off standard error: every failure that
// they mention also comes back as an error.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
