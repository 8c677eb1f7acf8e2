// Package numberformat writes and reads numbers by the templates of to_char and to_number,
// in the C locale.
package numberformat
