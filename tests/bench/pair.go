package main

import "context"

// pair is Eddy and PostgreSQL.
type pair [2]server

// inTurns measures each server in every round, and neither always first.
func (p pair) inTurns(rounds int, measure func(server) (float64, error)) (results [2][]float64, err error) {
	for turn := 0; err == nil && turn < 2*rounds; turn++ {
		i := (turn + turn/2) % 2
		var result float64
		result, err = measure(p[i])
		results[i] = append(results[i], result)
	}
	return results, err
}

// onPair is onNewServer for both.
func onPair(ctx context.Context, o options, measure func(pair) ([]figure, error)) ([]figure, error) {
	return onNewServer(ctx, o, func(eddy server) ([]figure, error) {
		return onNewPostgres(ctx, o, func(peer server) ([]figure, error) { return measure(pair{eddy, peer}) })
	})
}
