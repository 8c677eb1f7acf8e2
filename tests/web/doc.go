// Package web tests the HTTP port: its streams and WebSockets, who may use them, and the metrics.
// Under the build tag "full", it also runs the console and clients/js in Chromium.
package web
