package sinks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxConfigFileBytes bounds the file of --cdc-config.
const MaxConfigFileBytes = 1 << 20

// ReadFlag returns the options that --cdc-config stands for: it is a URL, "stdout" or
// the name of a JSON file.
func ReadFlag(value string) (options Options, err error) {
	if value == stdoutEndpoint || strings.Contains(value, "://") {
		options = Options{"endpoint": value}
	} else {
		options, err = readFile(value)
	}
	if err != nil {
		return nil, err
	}
	if _, err := options.parse(); err != nil {
		return nil, err
	}
	if options["endpoint"] == "" {
		return nil, badOption("endpoint", errors.New("is missing"))
	}
	return options, options.checkFiles()
}

func readFile(path string) (Options, error) {
	file, err := os.Open(path)
	if missing, ok := errors.AsType[*fs.PathError](err); ok && strings.Contains(path, "@") {
		err = missing.Err // without what may be a mistyped URL and its password
	}
	if err != nil {
		return nil, fmt.Errorf("not a URL, stdout or a readable file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.UTF8Validator)), MaxConfigFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the file as text: %w", err)
	}
	if len(text) > MaxConfigFileBytes {
		return nil, fmt.Errorf("%s is larger than %d bytes", path, MaxConfigFileBytes)
	}
	var members map[string]json.RawMessage
	err = json.Unmarshal(text, &members)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s is not JSON: line %d: %w", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s must hold one JSON object", path)
	}
	options := Options{}
	for key, member := range members {
		var unquoted string
		switch {
		case string(member) == "null" && keys[key] != nil:
		case json.Unmarshal(member, &unquoted) == nil:
			options[key] = unquoted
		case key != "tls" && key != "headers" && (member[0] == '[' || member[0] == '{') && keys[key] != nil:
			return nil, badOption(key, errors.New("must be a single value"))
		default:
			options[key] = string(member)
		}
	}
	return options, nil
}
