package sinks

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/eddydb/eddy/sql/pemfile"
)

// tlsOptions is the value of the key "tls".
type tlsOptions struct {
	CACertFile         string `json:"ca_cert_file"`
	CertFile           string `json:"cert_file"`
	KeyFile            string `json:"key_file"`
	ServerName         string `json:"server_name"`
	InsecureSkipVerify bool   `json:"insecure_skip_verify"`
}

func (o *tlsOptions) read(text string) error {
	const want = "must be a JSON object of ca_cert_file, cert_file, key_file, server_name and insecure_skip_verify"
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if !json.Valid([]byte(text)) {
		return errors.New(want)
	}
	if err := decoder.Decode(o); err != nil {
		return fmt.Errorf("%s: %w", want, err)
	}
	if (o.CertFile == "") != (o.KeyFile == "") {
		return errors.New("must have both cert_file and key_file, or neither")
	}
	return nil
}

// load reads the files. An error starts with the key of the one at fault.
func (o *tlsOptions) load() (*tls.Config, error) {
	c := &tls.Config{ServerName: o.ServerName, InsecureSkipVerify: o.InsecureSkipVerify}
	if o.CACertFile != "" {
		authorities, err := pemfile.Read(o.CACertFile)
		if err != nil {
			return nil, fmt.Errorf("ca_cert_file: %w", err)
		}
		c.RootCAs = x509.NewCertPool()
		if !c.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("ca_cert_file: %s has no certificate in PEM form", o.CACertFile)
		}
	}
	if o.CertFile != "" {
		chain, err := pemfile.Read(o.CertFile)
		if err != nil {
			return nil, fmt.Errorf("cert_file: %w", err)
		}
		key, err := pemfile.Read(o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("key_file: %w", err)
		}
		certificate, err := tls.X509KeyPair(chain, key)
		if err != nil {
			return nil, fmt.Errorf("cert_file or key_file: %w", err)
		}
		c.Certificates = []tls.Certificate{certificate}
	}
	return c, nil
}
