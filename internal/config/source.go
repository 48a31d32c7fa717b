package config

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/joho/godotenv"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// source reads settings by name and gathers what is wrong with them, so that one
// start-up names every mistake. No message quotes a value: any may be a secret.
type source struct {
	values   map[string]string
	asked    map[string]bool
	problems []error
}

// newSource reads the environment, then .env. An empty value counts as unset.
func newSource() (*source, error) {
	values, err := readDotenv()
	if err != nil {
		return nil, err
	}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			values[name] = value
		}
	}
	return &source{values: values, asked: map[string]bool{}}, nil
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	}
	return string(data), err
}

func readDotenv() (map[string]string, error) {
	text, err := readText(".env")
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]string{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read .env: %w", err)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) // The library ends a comment only at LF.
	values, err := godotenv.Unmarshal(text + "\n")
	if err != nil { // The library's message quotes the file.
		for i, line := range strings.Split(text, "\n") {
			if _, err := godotenv.Unmarshal(line + "\n"); err != nil {
				return nil, fmt.Errorf(".env, line %d: write NAME=value with any quotes closed, or start the line with #", i+1)
			}
		}
		return nil, errors.New(".env: write one NAME=value a line")
	}
	for name, value := range values {
		if strings.HasPrefix(value, "# ") { // The library takes "NAME= # comment" for a value.
			values[name] = ""
		}
	}
	return values, nil
}

// lookUp returns a variable that a file of settings refers to.
func (s *source) lookUp(name string) (string, bool) {
	value, set := s.values[name]
	return value, set
}

func (s *source) wrong(name, fix string) {
	s.problems = append(s.problems, fmt.Errorf("%s: %s", name, fix))
}

func (s *source) text(name string) string {
	s.asked[name] = true
	value := strings.TrimSpace(s.values[name])
	if strings.ContainsFunc(value, unicode.IsControl) {
		s.wrong(name, "it runs over more than one line; check its quotes")
		return ""
	}
	return value
}

// read parses a setting, or returns fallback if it is unset or wrong.
func read[T any](s *source, name string, fallback T, fix string, parse func(string) (T, bool)) T {
	text := s.text(name)
	if text == "" {
		return fallback
	}
	value, ok := parse(text)
	if !ok {
		s.wrong(name, fix)
		return fallback
	}
	return value
}

func (s *source) count(name string, fallback, least int) int {
	return read(s, name, fallback, fmt.Sprintf("write a whole number of %d or more, in digits alone", least), func(text string) (int, bool) {
		n, err := strconv.ParseInt(text, 10, 32)
		return int(n), err == nil && int(n) >= least
	})
}

func (s *source) flag(name string) bool { return s.flagOr(name, false) }

func (s *source) flagOr(name string, fallback bool) bool {
	return read(s, name, fallback, "write true or false", func(text string) (on, ok bool) {
		text = strings.ToLower(text)
		on = slices.Contains([]string{"true", "yes", "on", "1"}, text)
		return on, on || slices.Contains([]string{"false", "no", "off", "0"}, text)
	})
}

const day = 24 * time.Hour

var leadingDays = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

func (s *source) duration(name string, fallback time.Duration) time.Duration {
	return read(s, name, fallback, "write a time with its unit, such as 90s, 10m, 12h or 7d", func(text string) (time.Duration, bool) {
		text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
		if match := leadingDays.FindStringSubmatch(text); match != nil {
			days, _ := strconv.Atoi(match[1])
			text = fmt.Sprintf("%dh%s", 24*days, match[2])
		}
		d, err := time.ParseDuration(text)
		return d, err == nil && d >= time.Millisecond
	})
}

func (s *source) size(name string, fallback int64) int64 {
	return read(s, name, fallback, "write a size such as 500MB or 1.5GB", parseSize)
}

func parseSize(text string) (int64, bool) {
	n, err := humanize.ParseBytes(text)
	// The library would read "1,5GB" as 15 GB.
	return int64(n), err == nil && n > 0 && n <= math.MaxInt64 && !strings.Contains(text, ",")
}

func (s *source) address(name, fallback string) string {
	return read(s, name, fallback, "write host:port, such as 127.0.0.1:8080", func(text string) (string, bool) {
		_, _, err := net.SplitHostPort(text)
		return text, err == nil
	})
}

func (s *source) webURL(name string) *url.URL {
	return read(s, name, nil, "write a URL that starts with https:// or http://, with no query", parseWebURL)
}

func parseWebURL(text string) (*url.URL, bool) {
	u, err := url.Parse(strings.TrimRight(text, "/"))
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.RawQuery+u.Fragment == ""
}

// endpoint reads an S3 address. A bare host:port is plain HTTP unless the port is 443.
func (s *source) endpoint(name string) *url.URL {
	return read(s, name, nil, "write host:port, or a URL with no path, such as http://minio:9000", func(text string) (*url.URL, bool) {
		if !strings.Contains(text, "://") {
			if _, port, found := strings.Cut(text, ":"); found && port != "443" {
				text = "http://" + text
			} else {
				text = "https://" + text
			}
		}
		u, ok := parseWebURL(text)
		return u, ok && u.Path == "" && u.User == nil
	})
}

// items splits a list as people type it.
func items(text string) (list []string) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;，", r) }) {
		field = strings.TrimSpace(field)
		if field != "" {
			list = append(list, field)
		}
	}
	return list
}

// ids reads a list of ids that all have one sign.
func (s *source) ids(name string, sign int64, fix string) []int64 {
	return read(s, name, nil, fix, func(text string) (ids []int64, ok bool) {
		for _, item := range items(text) {
			id, err := strconv.ParseInt(item, 10, 64)
			if err != nil || id*sign <= 0 {
				return nil, false
			}
			ids = append(ids, id)
		}
		return ids, len(ids) > 0
	})
}

// pairs reads a list of name=value.
func pairs[T any](s *source, name, fix string, parse func(string) (T, bool)) map[string]T {
	return read(s, name, nil, fix, func(text string) (map[string]T, bool) {
		values := map[string]T{}
		for _, item := range items(text) {
			key, text, _ := strings.Cut(item, "=")
			value, ok := parse(strings.TrimSpace(text))
			key = strings.TrimSpace(key)
			if !ok || key == "" {
				return nil, false
			}
			values[key] = value
		}
		return values, true
	})
}
