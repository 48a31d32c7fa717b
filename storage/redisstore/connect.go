package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/redis/go-redis/v9"
)

// Config says where the server is.
type Config struct {
	URL string
	// Password serves if the URL holds none, and needs no escaping.
	Password string
	// Tag keeps one bot's keys apart from another's.
	Tag string
}

// errURL stands in for the library's errors, which can quote the password.
var errURL = errors.New("not a Redis URL: write it as redis://HOST:6379/0")

func (c Config) client() (redis.UniversalClient, error) {
	options, err := redis.ParseURL(c.URL)
	if err != nil {
		return nil, errURL
	}
	options.Password, options.ContextTimeoutEnabled = cmp.Or(options.Password, c.Password), true
	return redis.NewClient(options), nil
}

func init() { redis.SetLogger(debugLog{}) }

// debugLog keeps the library's own lines off standard error: every failure that
// they mention also comes back as an error.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
