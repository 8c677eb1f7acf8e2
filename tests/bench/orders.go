package main

import (
	"context"
	"strconv"
)

const (
	createOrders = "CREATE TABLE orders (id bigint PRIMARY KEY, customer bigint, status text, note text)"
	insertOrder  = "INSERT INTO orders VALUES ($1, $2, $3, $4)"
)

// order is a row of orders. Its id decides the rest, so that any copy can be checked.
type order struct {
	ID       int    `json:"id"`
	Customer int    `json:"customer"`
	Status   string `json:"status"`
	Note     string `json:"note"`
}

func orderOf(id int) order {
	return order{id, id % 1000, "pending", "leave at the door of number " + strconv.Itoa(id)}
}

// values returns the parameters of insertOrder.
func (o order) values() []any { return []any{o.ID, o.Customer, o.Status, o.Note} }

// insertOrders writes the orders from first to last, in order.
func (s server) insertOrders(ctx context.Context, first, last, rowsPerCommit int) error {
	const insert = `INSERT INTO orders SELECT n, n % 1000, 'pending', 'leave at the door of number ' || n::text
		FROM generate_series($1::bigint, $2::bigint) n`
	return s.inBatches(ctx, insert, first, last, rowsPerCommit)
}
