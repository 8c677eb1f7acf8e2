// Package webtoken verifies the JSON Web Tokens of an application's identity provider.
//
// The algorithm that a token names never chooses the kind of key. HS256 is checked only against the
// secret, and the asymmetric algorithms only against the public keys of a key set.
package webtoken
