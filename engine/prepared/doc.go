// Package prepared keeps a session's prepared statements, whether the protocol or PREPARE made them.
// A statement's parameters and columns never change, though its plan may.
package prepared
