// Package grammar lists the part of PostgreSQL's grammar that the planner understands, and refuses the rest with 0A000.
// Its tests type-check the planner to show that each listed field is read, so nothing is accepted and then ignored.
package grammar
