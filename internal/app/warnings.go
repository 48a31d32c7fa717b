package app

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"

	"nightjar/internal/config"
	"nightjar/storage/redisstore"
)

const noModelWarning = "no model is set up, so uploads get the log engine's summary and report, and nothing else is answered. Set OPENAI_API_KEY and OPENAI_MODEL"

const noInfoWarning = "the Redis user may not run INFO, so Nightjar cannot tell whether Redis persists, and does not wait for its replicas. Give it +info"

// warn names the settings that work, but not as users will expect.
func (a *App) warn(ctx context.Context) {
	risks, err := a.redisRisks(ctx)
	if errors.Is(err, redisstore.ErrRights) {
		slog.Warn(noInfoWarning)
	} else if err != nil {
		slog.Warn("Redis did not say whether it persists", "error", err)
	}
	for _, warning := range append(risks, linkWarning(a.Config), replicaWarning(a.Config)) {
		if warning != "" {
			slog.Warn(warning)
		}
	}
	if a.Config.Main.Model == "" {
		slog.Warn(noModelWarning)
	}
}

func (a *App) redisRisks(ctx context.Context) ([]string, error) {
	if redis, ok := a.Records.(*redisstore.Store); ok {
		return redis.Risks(ctx)
	}
	return nil, nil
}

func replicaWarning(c config.Config) string {
	if c.RedisURL != "" && c.MinIOEndpoint == nil {
		return "MINIO_ENDPOINT is not set, so files stay in this process's folder, where no other replica finds them"
	}
	return ""
}

func linkWarning(c config.Config) string {
	switch {
	case c.PublicURL == nil && c.MinIOPublicEndpoint == nil:
		return "NIGHTJAR_PUBLIC_URL is not set, so reports are sent as files. For links, set it to an address of this server that a phone can reach"
	case c.PublicURL == nil:
		return "NIGHTJAR_PUBLIC_URL is not set, so links are downloads from MINIO_PUBLIC_ENDPOINT, good for 7 days at most"
	case isLoopback(c.PublicURL):
		return "NIGHTJAR_PUBLIC_URL is a loopback address, so its links will not open on a phone"
	}
	return ""
}

func isLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return address.IsLoopback() || address.IsUnspecified() || strings.HasSuffix("."+strings.ToLower(u.Hostname()), ".localhost")
}
