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
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readJSON returns a file as valid JSON. It may have a byte order mark, comments and trailing commas.
func readJSON(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	data = pretty.Spec(data)
	err = json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")), err)
	}
	return data, err
}

// explainType rewords an error about a value of the wrong type in the entry of a name.
func explainType(err error, name string) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a JSON %s", cmp.Or(wrong.Field, name), wrong.Value)
	}
	return err
}

// Scalar is a string that may be written as a number or a boolean.
type Scalar string

func (s *Scalar) UnmarshalJSON(data []byte) error {
	value := gjson.ParseBytes(data)
	if value.Type == gjson.JSON {
		return errors.New(`a value such as those in "args", "env" and "headers" is a list or an object, but must be a string`)
	}
	*s = Scalar(value.String())
	return nil
}

// Environment returns all that a program which Nightjar starts is given: its own variables, and a few harmless ones of Nightjar's.
func Environment(own map[string]Scalar) []string {
	all := []string{}
	for _, name := range []string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "TZ", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			all = append(all, name+"="+value)
		}
	}
	for name, value := range own {
		all = append(all, name+"="+string(value))
	}
	return all
}

// variables expands each ${NAME} in a file's values, and gathers those that must reach no output.
type variables struct {
	lookup  func(name string) (string, bool)
	secrets []string
}

var variable = regexp.MustCompile(`\$\{(?:env:)?([^}]*?)(:-[^}]*)?\}`)

func (v *variables) expandAll(values map[string]Scalar) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		expanded, err := v.expand(key, string(values[key]))
		if err != nil {
			return err
		}
		values[key] = Scalar(expanded)
		v.addSecret(key, expanded)
	}
	return nil
}

func (v *variables) expand(key, text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(reference string) string {
		match := variable.FindStringSubmatch(reference)
		value, set := v.lookup(match[1])
		if fallback, has := strings.CutPrefix(match[2], ":-"); has && (!set || value == "") {
			value = fallback
		} else if !set && err == nil {
			err = fmt.Errorf("%s uses ${%s}, which is not set", key, match[1])
		}
		v.addSecret(match[1], value)
		return value
	})
	return expanded, err
}

var (
	secretName = regexp.MustCompile(`(?i)key|token|secret|pass|credential|auth|cookie|webhook`)
	// plainValue is a path, a bare address, a word or a number. Masking those would garble results.
	plainValue = regexp.MustCompile(`^(?:(?:/|~/|\./)[\w./-]*|https?://[^@?\s]*|[A-Za-z_./-]{0,20}|[\d.:]{0,15})$`)
)

func (v *variables) addSecret(name, value string) {
	if value == "" || !secretName.MatchString(name) && plainValue.MatchString(value) {
		return
	}
	v.secrets = append(v.secrets, value)
	if words := strings.Fields(value); len(words) == 2 && secretName.MatchString(name) { // As in "Bearer abc".
		v.secrets = append(v.secrets, words[1])
	}
	v.addSecretsOfURL(value)
}

func (v *variables) addSecretsOfURL(value string) {
	address, err := url.Parse(value)
	if err != nil {
		return
	}
	password, _ := address.User.Password()
	v.addSecret("password", password)
	for name, values := range address.Query() {
		v.addSecret(name, values[0])
	}
}
