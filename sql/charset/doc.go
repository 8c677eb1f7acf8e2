// Package charset finds character encodings by the names that PostgreSQL gives them.
package charset
