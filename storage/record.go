package storage

import (
	"bufio"
	"encoding/binary"
	"io"
	"time"

	"github.com/eddydb/eddy/sql/schema"
)

// A record is a group of numbered commits, as the leader gives it to every node. Each commit is
//
//	seq time writes dirty dropped tables rekeyed notify watches messages form [counts keys]
//
// A number is a varint, and a list follows its length. Bytes follow their length plus one, or are a
// 0 for nil. Only a commit that has spilled has counts, and then its bulk's keys and values up to a nil key.
const (
	formSmall = iota
	formLarge
	formSpilled
)

// recordWriter leaves errors to the Flush of its bufio.Writer, which keeps the first.
type recordWriter struct{ *bufio.Writer }

func (w recordWriter) number(n int64) { _, _ = w.Write(binary.AppendVarint(w.AvailableBuffer(), n)) }

func (w recordWriter) bytes(b []byte) error {
	if b == nil {
		w.number(0)
	} else {
		w.number(int64(len(b) + 1))
	}
	_, err := w.Write(b)
	return err
}

func (w recordWriter) fields(fields ...[]byte) (err error) {
	for _, field := range fields {
		err = w.bytes(field)
	}
	return err
}

func writeList[T any](w recordWriter, items []T, write func(T)) {
	w.number(int64(len(items)))
	for _, item := range items {
		write(item)
	}
}

func (w recordWriter) id(id schema.ID) { w.number(int64(id)) }

func (w recordWriter) span(s Span) { _ = w.fields(s.Start, s.End) }

func (w recordWriter) write(write Write) {
	_ = w.fields(write.Key, write.Old, write.Value)
	w.id(write.Table)
}

func (w recordWriter) message(m *Message) {
	w.number(int64(m.Kind))
	w.id(m.Database)
	w.number(int64(m.Sender))
	_ = w.fields([]byte(m.Channel), []byte(m.Payload))
}

func (w recordWriter) commit(c *Commit, p *proposal) error {
	w.number(c.Seq)
	w.number(c.Time.UnixMicro())
	writeList(w, c.Writes, w.write)
	for _, spans := range [...][]Span{c.DirtySpans, c.dropped} {
		writeList(w, spans, w.span)
	}
	for _, ids := range [...][]schema.ID{c.Tables, c.Rekeyed, c.notify, c.watches} {
		writeList(w, ids, w.id)
	}
	writeList(w, c.Messages, w.message)
	switch {
	case !p.large:
		w.number(formSmall)
	case p.own.spilled == nil:
		w.number(formLarge)
	default:
		w.number(formSpilled)
		return w.spilled(p)
	}
	return nil
}

func (w recordWriter) spilled(p *proposal) error {
	counts := p.own.spilled.addedRows()
	w.number(int64(len(counts)))
	for index, added := range counts {
		_ = w.bytes(index[:])
		w.number(added)
	}
	put := func(key, value []byte) error { return w.fields(key, value) }
	if err := p.own.eachBulk(put); err != nil {
		return err
	}
	for _, events := range p.events {
		if _, err := events.each(put); err != nil {
			return err
		}
	}
	return w.bytes(nil)
}

// recordReader keeps its first error, after which it reads zeros.
type recordReader struct {
	*bufio.Reader
	err error
}

func (r *recordReader) number() (n int64) {
	if r.err == nil {
		n, r.err = binary.ReadVarint(r)
	}
	return n
}

func (r *recordReader) bytes() []byte {
	length := r.number()
	if length <= 0 || r.err != nil {
		return nil
	}
	b := make([]byte, length-1)
	_, r.err = io.ReadFull(r, b)
	return b
}

func readList[T any](r *recordReader, read func() T) (items []T) {
	if length := r.number(); length > 0 && r.err == nil {
		items = make([]T, length)
	}
	for i := range items {
		items[i] = read()
	}
	return items
}

func (r *recordReader) id() schema.ID { return schema.ID(r.number()) }

func (r *recordReader) span() Span { return Span{r.bytes(), r.bytes()} }

func (r *recordReader) write() Write { return Write{r.bytes(), r.bytes(), r.bytes(), r.id()} }

func (r *recordReader) message() *Message {
	return &Message{MessageKind(r.number()), r.id(), int32(r.number()), string(r.bytes()), string(r.bytes())}
}

// commit returns one without its catalog, and the files of a large one, which it writes to a folder.
func (r *recordReader) commit(in *folder) (c *Commit, b *bulk) {
	c = &Commit{
		Snapshot: &Snapshot{Seq: r.number(), Time: time.UnixMicro(r.number())},
		WriteSet: &WriteSet{
			Writes: readList(r, r.write), DirtySpans: readList(r, r.span), dropped: readList(r, r.span),
			Tables: readList(r, r.id), Rekeyed: readList(r, r.id),
		},
		notify: readList(r, r.id), watches: readList(r, r.id), Messages: readList(r, r.message),
	}
	switch r.number() {
	case formLarge:
		b = newBulk(in, nil)
		for _, w := range c.Writes {
			if r.err == nil && isBulkKey(w.Key) {
				r.err = b.add(w.Key, w.Value)
			}
		}
	case formSpilled:
		b = newBulk(in, map[indexPrefix]int64{})
		for range r.number() {
			var index indexPrefix
			copy(index[:], r.bytes())
			b.addedRows[index] = r.number()
		}
		for key := r.bytes(); key != nil; key = r.bytes() {
			value := r.bytes()
			if r.err == nil {
				r.err = b.add(key, value)
			}
		}
	}
	return c, b
}
