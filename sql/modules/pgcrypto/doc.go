// Package pgcrypto is the extension's hashes, password hashes and random bytes. Its ciphers are refused.
package pgcrypto
