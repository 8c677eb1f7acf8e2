package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgconn"

	eddy "github.com/eddydb/eddy/clients/go"
)

type job struct {
	URL, Name, Query string
	Tables           []string
	Params           []any
	After            *int64
	Limit            int
}

type object = map[string]any

func main() {
	var j job
	if err := json.Unmarshal([]byte(os.Args[1]), &j); err != nil {
		log.Fatal(err)
	}
	client, err := eddy.Connect(context.Background(), j.URL)
	if err != nil {
		reportError(err)
		return
	}
	closed := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		client.Close()
		close(closed)
	}()
	if j.Query != "" {
		followQuery(client, j)
	} else {
		followChanges(client, j)
	}
	report(object{"state": "ended"})
	<-closed
}

func followChanges(client *eddy.Client, j job) {
	cdc := client.CDC().Named(j.Name)
	if j.After != nil {
		cdc = cdc.After(*j.After)
	}
	for e := range cdc.Subscribe(context.Background(), j.Tables...) {
		if e.Err != nil {
			reportError(e.Err)
			continue
		}
		report(object{
			"seq": e.Seq, "commit_seq": e.CommitSeq, "committed_at": e.CommittedAt.Unix(), "table": e.Table, "op": e.Op,
			"key": e.Key, "old": e.Old, "new": e.New, "role": e.Role, "actor": e.Actor, "last_in_commit": e.LastInCommit,
		})
		j.Limit--
		if j.Limit == 0 {
			break
		}
	}
}

func followQuery(client *eddy.Client, j job) {
	query := eddy.Live[json.RawMessage](context.Background(), client, j.Query, j.Params...)
	for diff := range query.Diffs() {
		if diff.Err != nil {
			reportError(diff.Err)
			continue
		}
		report(object{"seq": diff.Seq, "added": diff.Added, "removed": diff.Removed, "rows": query.Rows()})
		j.Limit--
		if j.Limit == 0 {
			break
		}
	}
}

func reportError(err error) {
	refusal := &pgconn.PgError{}
	errors.As(err, &refusal)
	report(object{"error": err.Error(), "code": refusal.Code})
}

func report(line object) {
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		log.Fatal(err)
	}
}
