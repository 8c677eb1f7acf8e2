package auth

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/eddydb/eddy/sql/pemfile"
)

// Certificate is the server's identity under TLS.
type Certificate struct {
	Config *tls.Config
	// Hash binds a SCRAM exchange to the certificate (RFC 5929). It is nil if its signature names no hash.
	Hash []byte
}

// bindingHashes gives, for each kind of signature, the hash that RFC 5929 asks for.
var bindingHashes = map[x509.SignatureAlgorithm]crypto.Hash{
	x509.SHA1WithRSA: crypto.SHA256, x509.ECDSAWithSHA1: crypto.SHA256,
	x509.SHA256WithRSA: crypto.SHA256, x509.ECDSAWithSHA256: crypto.SHA256, x509.SHA256WithRSAPSS: crypto.SHA256,
	x509.SHA384WithRSA: crypto.SHA384, x509.ECDSAWithSHA384: crypto.SHA384, x509.SHA384WithRSAPSS: crypto.SHA384,
	x509.SHA512WithRSA: crypto.SHA512, x509.ECDSAWithSHA512: crypto.SHA512, x509.SHA512WithRSAPSS: crypto.SHA512,
}

// LoadCertificate reads the files of --tls-cert and --tls-key. It returns nil if there are none.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	chain, err := pemfile.Read(certFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert: %w", err)
	}
	key, err := pemfile.Read(keyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-key: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil && bytes.Contains(key, []byte("ENCRYPTED")) {
		return nil, fmt.Errorf("--tls-key: %s is encrypted: remove its passphrase with openssl pkey", keyFile)
	}
	if err != nil {
		return nil, fmt.Errorf("--tls-cert or --tls-key: %w", err)
	}
	c := &Certificate{Config: &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}}
	if kind, ok := bindingHashes[pair.Leaf.SignatureAlgorithm]; ok {
		hash := kind.New()
		hash.Write(pair.Leaf.Raw)
		c.Hash = hash.Sum(nil)
	}
	return c, nil
}
