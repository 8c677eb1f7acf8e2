// Package auth decides who may log in, whatever the protocol. An unknown user, a wrong
// password, a missing one and an expired one all take the same steps and give the same error.
package auth
