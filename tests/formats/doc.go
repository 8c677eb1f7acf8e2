// Package formats keeps data that each format version has stored, and checks that it still opens.
package formats
