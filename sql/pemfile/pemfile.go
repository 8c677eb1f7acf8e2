package pemfile

import (
	"encoding/pem"
	"fmt"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lineEnds are those that RFC 7468 allows besides LF.
var lineEnds = regexp.MustCompile(`\r\n?`)

// Read returns a file's text in the form that package pem takes. It has at least one block.
func Read(path string) ([]byte, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return nil, err
	}
	text = lineEnds.ReplaceAll(text, []byte("\n"))
	block, _ := pem.Decode(text)
	if block == nil {
		const needs = "a -----BEGIN line, base64 and an -----END line, none of them indented"
		return nil, fmt.Errorf("%s is not in PEM form: it needs %s", path, needs)
	}
	return text, nil
}
