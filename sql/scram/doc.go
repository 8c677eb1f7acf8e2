// Package scram stores and checks passwords by SCRAM-SHA-256 (RFC 5802 and 7677), in
// PostgreSQL's format. It knows nothing of roles or of any protocol that carries its
// messages, and none of its errors holds a password.
package scram
