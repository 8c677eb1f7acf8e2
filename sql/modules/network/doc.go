// Package network has the types inet, cidr, macaddr and macaddr8.
package network
