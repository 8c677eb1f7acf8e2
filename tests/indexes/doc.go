// Package indexes tests inverted indexes against scans, and exclusion constraints under concurrent writers.
package indexes
