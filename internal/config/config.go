// Package config reads Nightjar's settings from the environment, then from .env.
package config

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/agent"
)

// Config holds the settings, all checked. .env.example describes each one.
type Config struct {
	TelegramToken  string
	TelegramAPIURL *url.URL
	AllowedUsers   []int64

	// Model is empty if there is none.
	Model           string
	ModelKey        string
	ModelURL        *url.URL
	Temperature     *float32
	MaxOutputTokens int
	SystemPrompt    string

	RedisURL, RedisPassword            string
	MinIOEndpoint, MinIOPublicEndpoint *url.URL
	MinIOAccessKey, MinIOSecretKey     string
	DataDir                            string

	HTTPAddr  string
	PublicURL *url.URL

	AttachmentRetention, ArtifactRetention, SessionRetention time.Duration

	Limits                                    agent.Limits
	MaxMessages, MaxConcurrentRuns, MaxQueued int
	MaxUnpacked                               int64
	Lease, ShutdownGrace                      time.Duration
	MaskAddresses                             bool
	LogLevel                                  slog.Level

	// Unknown names the settings that look like Nightjar's and are not.
	Unknown []string
}

var tokenPattern = regexp.MustCompile(`^\d+:[\w-]+$`)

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
		AllowedUsers:   s.userIDs("TELEGRAM_ALLOWED_USERS"),

		HTTPAddr: read(s, "NIGHTJAR_HTTP_ADDR", "127.0.0.1:8080", "write host:port, such as 127.0.0.1:8080",
			func(text string) (string, bool) { _, _, err := net.SplitHostPort(text); return text, err == nil }),
		PublicURL: s.webURL("NIGHTJAR_PUBLIC_URL"),

		Limits: agent.Limits{
			Steps:        s.count("NIGHTJAR_MAX_STEPS", 20, 1),
			Run:          s.duration("NIGHTJAR_RUN_TIMEOUT", 10*time.Minute),
			ModelSilence: s.duration("NIGHTJAR_MODEL_TIMEOUT", time.Minute),
			Tool:         s.duration("NIGHTJAR_TOOL_TIMEOUT", 2*time.Minute),
		},
		MaxMessages:       s.count("NIGHTJAR_MAX_MESSAGES", 40, 2),
		MaxConcurrentRuns: s.count("NIGHTJAR_MAX_CONCURRENT_RUNS", 256, 1),
		MaxQueued:         s.count("NIGHTJAR_MAX_QUEUED", 50, 0),
		MaxUnpacked:       s.maxUnpacked(),
		Lease:             s.duration("NIGHTJAR_LEASE", 10*time.Second),
		ShutdownGrace:     s.duration("NIGHTJAR_SHUTDOWN_GRACE", 20*time.Second),
		MaskAddresses:     s.flag("NIGHTJAR_MASK_ADDRESSES"),
		LogLevel: read(s, "NIGHTJAR_LOG_LEVEL", slog.LevelInfo, "write debug, info, warn or error",
			func(text string) (level slog.Level, ok bool) { ok = level.UnmarshalText([]byte(text)) == nil; return }),
	}
	c.readModel(s)
	c.readStorage(s)
	c.review(s)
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

func (c *Config) readModel(s *source) {
	c.Model, c.ModelKey, c.ModelURL = s.text("OPENAI_MODEL"), s.text("OPENAI_API_KEY"), s.webURL("OPENAI_BASE_URL")
	if c.Model == "" && c.ModelKey != "" {
		s.wrong("OPENAI_MODEL", "name the model that OPENAI_API_KEY is for, or unset the key")
	}
	if c.Model != "" && c.ModelKey == "" && s.text("OPENAI_BASE_URL") == "" {
		s.wrong("OPENAI_API_KEY", "set it, or set OPENAI_BASE_URL to a server that needs no key")
	}
	c.MaxOutputTokens = s.count("NIGHTJAR_MAX_OUTPUT_TOKENS", 0, 1)
	c.Temperature = read(s, "NIGHTJAR_TEMPERATURE", nil, "write a number from 0 to 2, such as 0.7", func(text string) (*float32, bool) {
		t, err := strconv.ParseFloat(text, 32)
		return new(float32(t)), err == nil && t >= 0 && t <= 2
	})
	c.SystemPrompt = read(s, "NIGHTJAR_SYSTEM_PROMPT_FILE", "", "name a text file that can be read and is not empty", func(path string) (string, bool) {
		text, err := readText(path)
		return text, err == nil && strings.TrimSpace(text) != ""
	})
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

	home, err := os.UserHomeDir()
	if c.DataDir = s.text("NIGHTJAR_DATA_DIR"); c.DataDir == "" && err == nil {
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
	if c.SessionRetention = s.duration("NIGHTJAR_SESSION_RETENTION", max(least, 90*day)); c.SessionRetention < least {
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

// review notes the names that nothing asked for, and passes on the proxy
// variables, which Go's HTTP client takes from the environment alone.
func (c *Config) review(s *source) {
	for name, value := range s.values {
		upper := strings.ToUpper(name)
		ours := strings.HasPrefix(upper, "NIGHTJAR_") || strings.HasPrefix(upper, "TELEGRAM_") || s.asked[upper]
		if ours && !s.asked[name] && !slices.Contains(composeOnly, name) && value != "" {
			c.Unknown = append(c.Unknown, name)
		}
		if slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}, upper) {
			_ = os.Setenv(name, value) // The name is valid.
		}
	}
	slices.Sort(c.Unknown)
}

// Secrets returns every credential among the settings.
func (c Config) Secrets() []string {
	_, tokenSecret, _ := strings.Cut(c.TelegramToken, ":")
	secrets := []string{tokenSecret, c.ModelKey, c.RedisPassword, c.MinIOSecretKey}
	redisURL, _ := url.Parse(c.RedisURL)
	for _, u := range []*url.URL{redisURL, c.ModelURL, c.TelegramAPIURL} {
		if u != nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password)
		}
	}
	return secrets
}
