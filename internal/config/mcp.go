package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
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
	data, err := readJSON(path)
	if err != nil {
		return c, err
	}
	var file struct{ MCPServers, Servers map[string]json.RawMessage }
	err = json.Unmarshal(data, &file)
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
	values := variables{lookup: lookup}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		e := MCPServer{Name: name}
		err := explainType(json.Unmarshal(servers[name], &e), name)
		if e.Disabled {
			continue
		}
		if err = cmp.Or(err, e.settle(folder), values.expandAll(e.Env), values.expandAll(e.Headers)); err != nil {
			return c, fmt.Errorf("server %q: %w", name, err)
		}
		values.addSecretsOfURL(e.URL)
		c.Servers = append(c.Servers, e)
	}
	c.Secrets = values.secrets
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
