// Package typed lets a module write its types and functions over Go's own values. Such code fails with sqlerr.Abort, or with Fail.
package typed
