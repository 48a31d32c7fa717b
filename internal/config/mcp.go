package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MCP is a file of Model Context Protocol servers. The zero value has none.
type MCP struct {
	// Secrets are the file's values that must reach no output.
	Secrets []string

	Servers []MCPServer // by name
}

// MCPServer is one server. The keys that only other programs know are ignored.
type MCPServer struct {
	Name string `json:"-"`

	Type     string `json:"type"`
	Disabled bool   `json:"disabled"`

	Command string            `json:"command"`
	Args    []Scalar          `json:"args"`
	Env     map[string]Scalar `json:"env"`
	Cwd     string            `json:"cwd"`

	URL       string            `json:"url"`
	ServerURL string            `json:"serverUrl"`
	HTTPURL   string            `json:"httpUrl"`
	Headers   map[string]Scalar `json:"headers"`
}

// Scalar is a string that may be written as a number or a boolean.
type Scalar string

func (s *Scalar) UnmarshalJSON(data []byte) error {
	value := gjson.ParseBytes(data)
	if value.Type == gjson.JSON {
		return errors.New(`a value in "args", "env" or "headers" is a list or an object, but must be a string`)
	}
	*s = Scalar(value.String())
	return nil
}

// LoadMCP reads a file in the mcpServers form, and starts nothing. A ${NAME} in a
// value of env or headers is expanded through lookup alone. No error quotes a value.
func LoadMCP(path string, lookup func(name string) (string, bool)) (MCP, error) {
	config, err := loadMCP(path, lookup)
	if err != nil {
		return MCP{}, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

func loadMCP(path string, lookup func(string) (string, bool)) (c MCP, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return c, errors.Unwrap(err)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return c, err
	}
	data = pretty.Spec(data) // Blanks out comments and trailing commas.
	var file struct{ MCPServers, Servers map[string]json.RawMessage }
	err = json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return c, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")), err)
	}
	servers := file.MCPServers
	if servers == nil {
		servers = file.Servers
	}
	if err != nil || servers == nil {
		return c, errors.New(`it must have the form {"mcpServers": {"name": {...}}}`)
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return c, err
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		e := MCPServer{Name: name}
		err := json.Unmarshal(servers[name], &e)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%q cannot be a JSON %s", cmp.Or(wrong.Field, name), wrong.Value)
		}
		if e.Disabled {
			continue
		}
		if err = cmp.Or(err, e.settle(folder), c.expand(e.Env, lookup), c.expand(e.Headers, lookup)); err != nil {
			return c, fmt.Errorf("server %q: %w", name, err)
		}
		c.addSecretsOfURL(e.URL)
		c.Servers = append(c.Servers, e)
	}
	return c, nil
}

// settle checks that the entry names one way to its server, and anchors its paths in the file's folder.
func (e *MCPServer) settle(folder string) error {
	e.URL = cmp.Or(e.URL, e.ServerURL, e.HTTPURL)
	address, err := url.Parse(e.URL)
	switch {
	case (e.Command == "") == (e.URL == ""):
		return errors.New(`it needs either "command" or "url"`)
	case !slices.Contains([]string{"", "stdio", "http", "streamable-http", "streamable_http", "streamablehttp"}, strings.ToLower(e.Type)):
		return fmt.Errorf(`the type %q is not supported; use "stdio", or "http" with the server's streamable HTTP address`, e.Type)
	case strings.Contains(e.URL, "${"):
		return errors.New(`variables are expanded in "env" and "headers", not in "url"`)
	case e.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`"url" must start with http:// or https://`)
	}
	if strings.ContainsRune(e.Command, '/') && !filepath.IsAbs(e.Command) {
		e.Command = filepath.Join(folder, e.Command)
	}
	if e.Cwd != "" && !filepath.IsAbs(e.Cwd) {
		e.Cwd = filepath.Join(folder, e.Cwd)
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{(?:env:)?([^}]*?)(:-[^}]*)?\}`)

func (c *MCP) expand(values map[string]Scalar, lookup func(string) (string, bool)) (err error) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		expanded := variable.ReplaceAllStringFunc(string(values[key]), func(reference string) string {
			match := variable.FindStringSubmatch(reference)
			value, set := lookup(match[1])
			if fallback, has := strings.CutPrefix(match[2], ":-"); has && (!set || value == "") {
				value = fallback
			} else if !set && err == nil {
				err = fmt.Errorf("%s uses ${%s}, which is not set", key, match[1])
			}
			c.addSecret(match[1], value)
			return value
		})
		values[key] = Scalar(expanded)
		c.addSecret(key, expanded)
	}
	return err
}

var (
	secretName = regexp.MustCompile(`(?i)key|token|secret|pass|credential|auth|cookie|webhook`)
	// plainValue is a path, a bare address, a word or a number. Masking those would garble results.
	plainValue = regexp.MustCompile(`^(?:(?:/|~/|\./)[\w./-]*|https?://[^@?\s]*|[A-Za-z_./-]{0,20}|[\d.:]{0,15})$`)
)

func (c *MCP) addSecret(name, value string) {
	if value == "" || !secretName.MatchString(name) && plainValue.MatchString(value) {
		return
	}
	c.Secrets = append(c.Secrets, value)
	if words := strings.Fields(value); len(words) == 2 && secretName.MatchString(name) { // As in "Bearer abc".
		c.Secrets = append(c.Secrets, words[1])
	}
	c.addSecretsOfURL(value)
}

func (c *MCP) addSecretsOfURL(value string) {
	address, err := url.Parse(value)
	if err != nil {
		return
	}
	password, _ := address.User.Password()
	c.addSecret("password", password)
	for name, values := range address.Query() {
		c.addSecret(name, values[0])
	}
}
