// Package web serves subscriptions and calls over HTTP, as Server-Sent Events and on WebSockets,
// and with them the console, the metrics and the probes.
//
// A stream or a WebSocket has a session, as a connection to the PostgreSQL port does, so the same
// roles, settings and limits hold. Its subscriptions are a subscriptions.Feed, to which
// this package only adds an encoding. Only a call of a function in the schema api can write.
//
// Each TCP connection carries one request. So until it has logged in it counts as a pending login, and
// ending it is all that it takes to end a client. It lasts only while its login would still succeed.
package web
