package config

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Sources is a file of the places that logs can be pulled from. The zero value has none.
type Sources struct {
	// Secrets are the file's values that must reach no output.
	Secrets []string
	All     []LogSource // by name
}

// SourceKind says how a LogSource is read.
type SourceKind string

// The kinds of source.
const (
	Loki          SourceKind = "loki"
	Elasticsearch SourceKind = "elasticsearch"
	Kubernetes    SourceKind = "kubernetes"
	Files         SourceKind = "files"
	Command       SourceKind = "command"
)

// LogSource is one source. docs/sources.md describes each key.
type LogSource struct {
	Name        string     `json:"-"`
	Kind        SourceKind `json:"kind"`
	Description string     `json:"description"`
	// Users and Chats hold the ids of those who may use it besides the owner.
	Users   []Scalar `json:"users"`
	Chats   []Scalar `json:"chats"`
	MaxSize Size     `json:"max_size"`

	URL string `json:"url"`
	// Headers has the Authorization that Username and Password, or Token, stand for.
	Headers   map[string]Scalar `json:"headers"`
	Username  Scalar            `json:"username"`
	Password  Scalar            `json:"password"`
	Token     string            `json:"token"`
	TokenFile string            `json:"token_file"`
	CAFile    string            `json:"ca_file"`

	Index        string `json:"index"`
	TimeField    string `json:"time_field"`
	ServiceField string `json:"service_field"`

	Namespaces []string `json:"namespaces"`

	Paths []string `json:"paths"`
	Zone  string   `json:"zone"`

	Command string            `json:"command"`
	Args    []Scalar          `json:"args"`
	Env     map[string]Scalar `json:"env"`
}

// Size is a number of bytes, which may be written as "500MB".
type Size int64

func (s *Size) UnmarshalJSON(data []byte) error {
	size, valid := parseSize(gjson.ParseBytes(data).String())
	if !valid {
		return errors.New(`write "max_size" like "500MB"`)
	}
	*s = Size(size)
	return nil
}

const (
	defaultPullSize = 500_000_000
	// serviceAccount is where Kubernetes gives a pod its credentials.
	serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"
)

var (
	commonKeys = []string{"kind", "description", "users", "chats", "max_size"}
	serverKeys = []string{"url", "headers", "username", "password", "token", "token_file", "ca_file"}
	sourceKeys = map[SourceKind][]string{
		Loki:          serverKeys,
		Elasticsearch: append([]string{"index", "time_field", "service_field"}, serverKeys...),
		Kubernetes:    append([]string{"namespaces"}, serverKeys...),
		Files:         {"paths", "zone"},
		Command:       {"command", "args", "env"},
	}
	numericID = regexp.MustCompile(`^-?[1-9]\d*$`)
)

func (c *Config) readSources(s *source) {
	if path := s.text("NIGHTJAR_SOURCES_FILE"); path != "" {
		var err error
		if c.Sources, err = LoadSources(path, s.lookUp); err != nil {
			s.wrong("NIGHTJAR_SOURCES_FILE", path+": "+err.Error())
		}
	}
	c.RunbookDir = read(s, "NIGHTJAR_RUNBOOKS_DIR", "", "name a folder that exists", func(path string) (string, bool) {
		info, err := os.Stat(path)
		return path, err == nil && info.IsDir()
	})
}

// LoadSources reads a file of sources, and connects to none. No error quotes a value.
func LoadSources(path string, lookup func(name string) (string, bool)) (Sources, error) {
	data, err := readJSON(path)
	if err != nil {
		return Sources{}, err
	}
	var file struct{ Sources map[string]json.RawMessage }
	if json.Unmarshal(data, &file) != nil || file.Sources == nil {
		return Sources{}, errors.New(`it must have the form {"sources": {"name": {"kind": ...}}}`)
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Sources{}, err
	}
	var all []LogSource
	values := &variables{lookup: lookup}
	for _, name := range slices.Sorted(maps.Keys(file.Sources)) {
		entry, err := decodeSource(name, file.Sources[name])
		if err == nil {
			err = entry.settle(folder, values)
		}
		if err != nil {
			return Sources{}, fmt.Errorf("source %q: %w", name, err)
		}
		all = append(all, entry)
	}
	return Sources{Secrets: values.secrets, All: all}, nil
}

func isSourceName(name string) bool {
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	isForeign := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(" ._-", r) }
	return strings.IndexFunc(name, isAlphanumeric) == 0 && !strings.ContainsFunc(name, isForeign) && utf8.RuneCountInString(name) <= 40
}

// decodeSource refuses a key that the kind does not have, since a misspelt one would silently do nothing.
func decodeSource(name string, data []byte) (LogSource, error) {
	e := LogSource{Name: name, MaxSize: defaultPullSize}
	if !isSourceName(name) {
		return e, errors.New("name it with up to 40 letters, digits, dots and hyphens")
	}
	if err := json.Unmarshal(data, &e); err != nil {
		return e, explainType(err, name)
	}
	if e.Kind = SourceKind(strings.ToLower(string(e.Kind))); e.Kind == "opensearch" {
		e.Kind = Elasticsearch
	}
	if slices.ContainsFunc(slices.Concat(e.Users, e.Chats), func(id Scalar) bool { return !numericID.MatchString(string(id)) }) {
		return e, errors.New(`"users" and "chats" take numeric Telegram ids; /people shows them`)
	}
	keys, known := sourceKeys[e.Kind]
	if !known {
		return e, errors.New(`"kind" must be loki, elasticsearch, kubernetes, files or command`)
	}
	keys = slices.Concat(commonKeys, keys)
	for key := range gjson.ParseBytes(data).ForEach {
		if !slices.Contains(keys, key.Str) {
			return e, fmt.Errorf("the kind %s has no key %q; its keys are %s", e.Kind, key.Str, strings.Join(keys, ", "))
		}
	}
	return e, nil
}

// settle checks the entry, expands its variables and anchors its paths in the file's folder.
func (e *LogSource) settle(folder string, values *variables) error {
	anchor := func(path *string) {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(folder, *path)
		}
	}
	switch e.Kind {
	case Files:
		for i := range e.Paths {
			anchor(&e.Paths[i])
		}
		return e.checkFiles()
	case Command:
		if strings.ContainsRune(e.Command, '/') {
			anchor(&e.Command)
		}
		return cmp.Or(e.checkCommand(), values.expandAll(e.Env))
	case Kubernetes:
		if e.URL == "" {
			return e.useServiceAccount(values.lookup)
		}
	case Elasticsearch:
		if e.Index == "" {
			return errors.New(`it needs "index", such as "logs-*"`)
		}
	}
	anchor(&e.TokenFile)
	anchor(&e.CAFile)
	return e.settleServer(values)
}

func (e *LogSource) checkFiles() error {
	if len(e.Paths) == 0 {
		return errors.New(`it needs "paths", such as ["/var/log/nginx/*.log"]`)
	}
	for _, pattern := range e.Paths {
		if _, err := filepath.Match(pattern, ""); err != nil || strings.Contains(pattern, "**") {
			return errors.New(`a pattern in "paths" takes *, ? and [a-z], each within one folder's name`)
		}
	}
	if _, err := time.LoadLocation(e.Zone); err != nil {
		return errors.New(`write "zone" like "Europe/Berlin"`)
	}
	return nil
}

func (e *LogSource) checkCommand() error {
	if e.Command == "" {
		return errors.New(`it needs "command": the program alone, with its arguments in "args"`)
	}
	if !slices.ContainsFunc(e.Args, func(arg Scalar) bool { return strings.Contains(string(arg), "{query}") }) {
		return nil
	}
	return errors.New(`"args" cannot hold {query}: the model's text never goes into a command`)
}

func (e *LogSource) useServiceAccount(lookup func(string) (string, bool)) error {
	host, _ := lookup("KUBERNETES_SERVICE_HOST")
	port, _ := lookup("KUBERNETES_SERVICE_PORT")
	if host == "" {
		return errors.New(`outside a cluster it needs "url", and "token" or "token_file"`)
	}
	e.URL = "https://" + net.JoinHostPort(host, cmp.Or(port, "443"))
	e.TokenFile, e.CAFile = cmp.Or(e.TokenFile, serviceAccount+"token"), cmp.Or(e.CAFile, serviceAccount+"ca.crt")
	return nil
}

func (e *LogSource) settleServer(values *variables) error {
	address, urlErr := values.expand("url", e.URL)
	user, userErr := values.expand("username", string(e.Username))
	password, passwordErr := values.expand("password", string(e.Password))
	token, tokenErr := values.expand("token", e.Token)
	if err := cmp.Or(urlErr, userErr, passwordErr, tokenErr, values.expandAll(e.Headers)); err != nil {
		return err
	}
	parsed, valid := parseWebURL(address)
	if !valid {
		return errors.New(`it needs a "url" that starts with http:// or https://`)
	}
	if parsed.User != nil {
		user = parsed.User.Username()
		password, _ = parsed.User.Password()
		parsed.User = nil
	}
	e.URL = parsed.String()
	values.addSecretsOfURL(address)
	values.addSecret("password", password)

	var authorization string
	switch {
	case token != "":
		authorization = "Bearer " + strings.TrimSpace(token)
	case user != "":
		authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	default:
		return nil
	}
	if e.Headers == nil {
		e.Headers = map[string]Scalar{}
	}
	e.Headers["Authorization"] = Scalar(authorization)
	values.addSecret("Authorization", authorization)
	return nil
}
