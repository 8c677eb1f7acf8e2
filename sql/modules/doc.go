// Package modules lists the families of types and functions that have a package each. They use only what package functions exports.
package modules
