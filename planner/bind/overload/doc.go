// Package overload applies functions and operators to arguments that are already bound. It picks an operator by their types,
// converts them, and notes a call whose result can change between runs. Every call in a statement's text goes through Apply.
package overload
