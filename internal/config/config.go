// Package config reads Nightjar's settings from the environment, then from .env.
package config

import (
	"cmp"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
)

// Config holds the settings, all checked. .env.example describes each one.
type Config struct {
	TelegramToken  string
	TelegramAPIURL *url.URL
	// Allowed holds the ids of users, the owner first, and then of groups.
	Allowed       []int64
	WebhookURL    *url.URL
	WebhookSecret string
	Drafts        bool

	Main, Fallback, Vision, Transcriber, Image Provider
	// Models names those that are served where the main one is, that one first.
	Models []string
	// Prices are by the name of the model, and in Currency. DailyTokens is how many a user gets, or zero for any number.
	Prices          map[string]Price
	Currency        string
	DailyTokens     int
	Temperature     *float32
	MaxOutputTokens int
	SystemPrompt    string

	Policy          Policy
	MCP             MCP
	Sources         Sources
	Search          Search
	RunbookDir      string
	FetchPrivate    bool
	ApprovalTimeout time.Duration

	RedisURL, RedisPassword            string
	MinIOEndpoint, MinIOPublicEndpoint *url.URL
	MinIOAccessKey, MinIOSecretKey     string
	AttachmentBucket, ArtifactBucket   string
	DataDir                            string

	HTTPAddr, MetricsAddr string
	PublicURL             *url.URL
	MaxPollAge            time.Duration

	AttachmentRetention, ArtifactRetention, SessionRetention time.Duration

	Limits                                    agent.Limits
	MaxMessages, MaxConcurrentRuns, MaxQueued int
	MaxLogJobs                                int
	MaxUnpacked, MaxUpload                    int64
	Lease, ShutdownGrace                      time.Duration
	MaskAddresses, TraceRequests, LogJSON     bool
	LogLevel                                  slog.Level

	// Unknown names the settings that look like Nightjar's and are not.
	Unknown []string
	// Proxies are URLs, which may hold a password.
	Proxies []string
}

var (
	tokenPattern  = regexp.MustCompile(`^\d+:[\w-]+$`)
	bucketPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)
	secretPattern = regexp.MustCompile(`^[\w-]{1,256}$`)
)

// composeOnly are read by docker-compose.yml.
var composeOnly = []string{"NIGHTJAR_PORT", "NIGHTJAR_DOMAIN", "NIGHTJAR_MINIO_IMAGE"}

// Load reads and checks every setting. Its error names each wrong one, with the fix.
func Load() (Config, error) {
	s, err := newSource()
	if err != nil {
		return Config{}, err
	}
	c := s.config()
	return c, errors.Join(s.problems...)
}

func (s *source) config() Config {
	c := Config{
		TelegramToken: read(s, "TELEGRAM_BOT_TOKEN", "", "copy the whole token from @BotFather; it looks like 123456:ABC-def",
			func(text string) (string, bool) { return text, tokenPattern.MatchString(text) }),
		TelegramAPIURL: s.webURL("TELEGRAM_API_URL"),
		Allowed: slices.Concat(
			s.ids("TELEGRAM_ALLOWED_USERS", 1, "write numeric Telegram ids, separated by commas; the bot tells a stranger their id"),
			s.ids("TELEGRAM_ALLOWED_CHATS", -1, "write the ids of groups, which start with a minus, separated by commas; the bot tells a group its id")),
		WebhookURL: s.webURL("TELEGRAM_WEBHOOK_URL"),
		WebhookSecret: read(s, "TELEGRAM_WEBHOOK_SECRET", "", "use up to 256 letters, digits, - and _",
			func(text string) (string, bool) { return text, secretPattern.MatchString(text) }),
		Drafts: s.flagOr("NIGHTJAR_DRAFTS", true),

		Policy:          s.policy("NIGHTJAR_TOOL_POLICY"),
		Search:          s.search(),
		FetchPrivate:    s.flag("NIGHTJAR_FETCH_PRIVATE"),
		ApprovalTimeout: s.duration("NIGHTJAR_APPROVAL_TIMEOUT", 15*time.Minute),

		HTTPAddr:    s.address("NIGHTJAR_HTTP_ADDR", "127.0.0.1:8080"),
		MetricsAddr: s.address("NIGHTJAR_METRICS_ADDR", ""),
		MaxPollAge:  s.duration("NIGHTJAR_MAX_POLL_AGE", 90*time.Second),
		PublicURL:   s.webURL("NIGHTJAR_PUBLIC_URL"),

		Limits: agent.Limits{
			Steps:        s.count("NIGHTJAR_MAX_STEPS", 20, 1),
			Run:          s.duration("NIGHTJAR_RUN_TIMEOUT", 10*time.Minute),
			ModelSilence: s.duration("NIGHTJAR_MODEL_TIMEOUT", 5*time.Minute),
			Tool:         s.duration("NIGHTJAR_TOOL_TIMEOUT", 2*time.Minute),
			Window:       s.count("NIGHTJAR_CONTEXT_WINDOW", 65536, 4096),
		},
		MaxMessages:       s.count("NIGHTJAR_MAX_MESSAGES", 40, 2),
		MaxConcurrentRuns: s.count("NIGHTJAR_MAX_CONCURRENT_RUNS", 256, 1),
		MaxQueued:         s.count("NIGHTJAR_MAX_QUEUED", 50, 0),
		MaxUnpacked:       s.maxUnpacked(),
		MaxUpload:         s.size("NIGHTJAR_MAX_UPLOAD", 2_000_000_000),
		MaxLogJobs:        s.count("NIGHTJAR_MAX_LOG_JOBS", 3, 1),
		Lease:             s.duration("NIGHTJAR_LEASE", 10*time.Second),
		ShutdownGrace:     s.duration("NIGHTJAR_SHUTDOWN_GRACE", 20*time.Second),
		MaskAddresses:     s.flag("NIGHTJAR_MASK_ADDRESSES"),
		TraceRequests:     s.flag("NIGHTJAR_TRACE_REQUESTS"),
		LogJSON: read(s, "NIGHTJAR_LOG_FORMAT", false, "write text or json", func(text string) (json, ok bool) {
			json = strings.EqualFold(text, "json")
			return json, json || strings.EqualFold(text, "text")
		}),
		LogLevel: read(s, "NIGHTJAR_LOG_LEVEL", slog.LevelInfo, "write debug, info, warn or error",
			func(text string) (level slog.Level, ok bool) { ok = level.UnmarshalText([]byte(text)) == nil; return }),
	}
	if c.WebhookURL != nil && s.text("TELEGRAM_WEBHOOK_SECRET") == "" {
		s.wrong("TELEGRAM_WEBHOOK_SECRET", "set it, since TELEGRAM_WEBHOOK_URL is set. Try: openssl rand -hex 24")
	}
	if path := s.text("NIGHTJAR_MCP_FILE"); path != "" {
		var err error
		if c.MCP, err = LoadMCP(path, s.lookUp); err != nil {
			s.wrong("NIGHTJAR_MCP_FILE", err.Error())
		}
	}
	c.readSources(s)
	c.readModels(s)
	c.readStorage(s)
	c.review(s)
	c.passProxies(s)
	return c
}

// MaxUnpacked reads the log engine's one setting. The engine is used in other
// projects' folders too, so no other setting can stop it.
func MaxUnpacked() (int64, error) {
	s, err := newSource()
	if err != nil {
		s = &source{values: map[string]string{maxUnpacked: os.Getenv(maxUnpacked)}, asked: map[string]bool{}}
	}
	limit := s.maxUnpacked()
	return limit, errors.Join(s.problems...)
}

const maxUnpacked = "NIGHTJAR_MAX_UNPACKED"

func (s *source) maxUnpacked() int64 { return s.size(maxUnpacked, 4_000_000_000) }

func (s *source) bucket(name, fallback string) string {
	return read(s, name, fallback, "use 3 to 63 small letters, digits, dots and hyphens",
		func(text string) (string, bool) { return text, bucketPattern.MatchString(text) })
}

func (c *Config) readStorage(s *source) {
	c.RedisURL, c.RedisPassword = s.text("REDIS_URL"), s.text("NIGHTJAR_REDIS_PASSWORD")
	c.MinIOEndpoint, c.MinIOPublicEndpoint = s.endpoint("MINIO_ENDPOINT"), s.endpoint("MINIO_PUBLIC_ENDPOINT")
	c.MinIOAccessKey, c.MinIOSecretKey = s.text("MINIO_ACCESS_KEY"), s.text("MINIO_SECRET_KEY")
	for _, name := range []string{"MINIO_ACCESS_KEY", "MINIO_SECRET_KEY"} {
		if c.MinIOEndpoint != nil && s.text(name) == "" {
			s.wrong(name, "set it, since MINIO_ENDPOINT is set")
		}
	}
	if c.MinIOPublicEndpoint != nil && s.text("MINIO_ENDPOINT") == "" {
		s.wrong("MINIO_PUBLIC_ENDPOINT", "set MINIO_ENDPOINT too, or unset this")
	}
	c.AttachmentBucket = s.bucket("MINIO_ATTACHMENT_BUCKET", "nightjar-attachments")
	c.ArtifactBucket = s.bucket("MINIO_ARTIFACT_BUCKET", "nightjar-artifacts")
	if c.AttachmentBucket == c.ArtifactBucket {
		s.wrong("MINIO_ARTIFACT_BUCKET", "name another bucket than MINIO_ATTACHMENT_BUCKET, since the two keep files for different times")
	}

	home, err := os.UserHomeDir()
	c.DataDir = s.text("NIGHTJAR_DATA_DIR")
	if c.DataDir == "" && err == nil {
		c.DataDir = filepath.Join(userDataDir(home), "nightjar")
	} else if rest, found := strings.CutPrefix(c.DataDir, "~/"); found && err == nil {
		c.DataDir = filepath.Join(home, rest)
	}
	if c.DataDir == "" && (c.RedisURL == "" || c.MinIOEndpoint == nil) {
		s.wrong("NIGHTJAR_DATA_DIR", "name a folder, since this user has no home")
	}

	c.AttachmentRetention = s.duration("NIGHTJAR_ATTACHMENT_RETENTION", 7*day)
	c.ArtifactRetention = s.duration("NIGHTJAR_ARTIFACT_RETENTION", 90*day)
	least := max(c.AttachmentRetention, c.ArtifactRetention)
	c.SessionRetention = s.duration("NIGHTJAR_SESSION_RETENTION", max(least, 90*day))
	if c.SessionRetention < least {
		s.wrong("NIGHTJAR_SESSION_RETENTION", "make it at least as long as attachments and artifacts are kept")
	}
}

func userDataDir(home string) string {
	switch runtime.GOOS {
	case "windows":
		return cmp.Or(os.Getenv("LOCALAPPDATA"), home)
	case "darwin":
		return filepath.Join(home, "Library", "Application Support")
	}
	return cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
}

// review notes the names that nothing asked for.
func (c *Config) review(s *source) {
	for name, value := range s.values {
		upper := strings.ToUpper(name)
		ours := strings.HasPrefix(upper, "NIGHTJAR_") || strings.HasPrefix(upper, "TELEGRAM_") || s.asked[upper]
		if ours && !s.asked[name] && !slices.Contains(composeOnly, name) && value != "" {
			c.Unknown = append(c.Unknown, name)
		}
	}
	slices.Sort(c.Unknown)
}

// passProxies puts the proxy variables where Go's HTTP client looks, which is
// neither .env nor ALL_PROXY. A MinIO without TLS is nearby, and is reached directly.
func (c *Config) passProxies(s *source) {
	value := func(name string) string { return cmp.Or(s.values[name], s.values[strings.ToLower(name)]) }
	direct := value("NO_PROXY")
	if c.MinIOEndpoint != nil && c.MinIOEndpoint.Scheme == "http" {
		direct = strings.TrimPrefix(direct+","+c.MinIOEndpoint.Host, ",")
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
		if proxy := cmp.Or(value(name), value("ALL_PROXY")); proxy != "" {
			_, _ = os.Setenv(name, proxy), os.Setenv("NO_PROXY", direct) // The names are valid.
			c.Proxies = append(c.Proxies, proxy)
		}
	}
}

// Secrets returns every credential among the settings.
func (c Config) Secrets() []string {
	_, tokenSecret, _ := strings.Cut(c.TelegramToken, ":")
	secrets := slices.Concat([]string{tokenSecret, c.WebhookSecret, c.RedisPassword, c.MinIOSecretKey, c.Search.BraveKey}, c.MCP.Secrets, c.Sources.Secrets)
	urls := []*url.URL{c.TelegramAPIURL, c.Search.SearXNG, c.Search.BraveURL}
	for _, p := range []Provider{c.Main, c.Fallback, c.Vision, c.Transcriber, c.Image} {
		secrets, urls = append(secrets, p.Key), append(urls, p.URL)
	}
	for _, text := range append([]string{c.RedisURL}, c.Proxies...) {
		u, _ := url.Parse(text)
		urls = append(urls, u)
	}
	for _, u := range urls {
		if u != nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password, u.Query().Get("password"))
		}
	}
	return secrets
}
