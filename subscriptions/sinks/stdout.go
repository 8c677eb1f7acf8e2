package sinks

import (
	"context"
	"errors"
	"io"
)

// output is standard output, which sinks take in turns.
type output struct {
	writer io.Writer
	turn   chan struct{}
}

func newOutput(writer io.Writer) *output {
	return &output{writer: writer, turn: make(chan struct{}, 1)}
}

// writeLine writes a body and a line feed. It returns when ctx ends, even if the write is stuck.
func (o *output) writeLine(ctx context.Context, body io.Reader) error {
	select {
	case o.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	written := make(chan error, 1)
	go func() {
		defer func() { <-o.turn }()
		_, bodyErr := io.Copy(o.writer, body)
		_, endErr := io.WriteString(o.writer, "\n") // also after half a body, so that the next has its own line
		written <- errors.Join(bodyErr, endErr)
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
