// Package copyformat reads and writes the text, CSV and binary formats of COPY.
package copyformat
