// Package pemfile reads certificates and keys, however an editor has saved them.
package pemfile
