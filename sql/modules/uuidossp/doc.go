// Package uuidossp is the extension uuid-ossp.
package uuidossp
