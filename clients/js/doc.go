// Package js holds the browser's client, for the server to hand out.
package js
