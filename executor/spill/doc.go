// Package spill holds data in memory for as long as the budget allows, and the rest in scratch files.
//
// It has three containers: Rows is a list that is read by position, Map takes keys to numbers, and Sorter is an external
// merge sort. Each behaves the same whether or not it has spilled, belongs to one goroutine at a time, and must be closed,
// which gives back its memory and removes its files. What each keeps in memory counts in its Space's pool, buffers too.
package spill
