// Package eddy follows an Eddy database: its tables' change events ([CDC]) and the results of
// queries ([Live]). For ordinary statements, use pgx itself.
//
// Each subscription has a connection of its own. When that is lost it connects again, for as long
// as it takes, and goes on from where it was. Each retry is a warning in slog's default logger.
package eddy
