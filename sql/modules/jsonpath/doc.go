// Package jsonpath has the SQL/JSON path language: its type, which is held as the text that it prints, and its functions.
package jsonpath
