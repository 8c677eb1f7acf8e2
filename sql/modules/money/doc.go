// Package money has the type of that name, as it is under the monetary locale C. A value is held as cents.
package money
