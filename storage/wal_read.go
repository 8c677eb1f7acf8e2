package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/record"
	"github.com/cockroachdb/pebble/vfs"
)

// A record of Pebble's log is a batch, in one or more chunks. A chunk's header is
//
//	checksum (4) length (2) type (1) the log's number (4)
//
// Pebble's reader stops at a bad chunk, so what follows one is searched here.
const (
	chunkTypeAt, chunkNumberAt, chunkHeaderSize = 6, 7, 11
	// These are the types of a chunk that starts a record.
	wholeChunk, firstChunk = 5, 6
	batchHeaderSize        = 12
)

func isLog(path string) bool { return strings.HasSuffix(path, ".log") }

func logName(number uint64) string { return fmt.Sprintf("%06d.log", number) }

// replayedLog is what one of Pebble's logs holds.
type replayedLog struct {
	path string
	// commits are those that Pebble reads, in order, and end is where it stops.
	commits []*Snapshot
	end     int64
	// resumes is set if a record after end shows that the bytes at end had been synced.
	resumes bool
	// closedLater is set if the trailer of a closed log comes after end.
	closedLater bool
}

func (l *replayedLog) read(disk vfs.FS) error {
	number, err := strconv.ParseUint(strings.TrimSuffix(disk.PathBase(l.path), ".log"), 10, 64)
	if err != nil {
		return err
	}
	content, err := readFile(disk, l.path)
	if err != nil {
		return err
	}
	records := record.NewReader(bytes.NewReader(content), pebble.FileNum(number))
	for {
		l.end = records.Offset()
		batch, ok := nextRecord(records)
		if !ok {
			break
		}
		if commit := commitIn(batch); commit != nil {
			l.commits = append(l.commits, commit)
		}
	}
	// The bad record starts within a header's length of the end, and its own first chunk may be whole.
	rest := content[min(int(l.end)+chunkHeaderSize, len(content)):]
	l.resumes = hasRecordAfterSync(rest, uint32(number))
	l.closedLater = bytes.Contains(rest, logTrailer(uint32(number)))
	return nil
}

func nextRecord(records *record.Reader) (batch []byte, ok bool) {
	next, err := records.Next()
	if err != nil {
		return nil, false
	}
	batch, err = io.ReadAll(next)
	return batch, err == nil
}

// commitIn returns what decodeMeta gives for a batch's commit, or nil if it is none.
func commitIn(batch []byte) *Snapshot {
	writes, _ := pebble.ReadBatch(batch)
	for {
		_, key, value, ok, _ := writes.Next() // Pebble has already read the batch
		if !ok {
			return nil
		}
		if bytes.Equal(key, metaKey) {
			return decodeMeta(value)
		}
	}
}

// unsyncedMark is how markAfterUnsynced's deletion is encoded.
var unsyncedMark = []byte{byte(pebble.InternalKeyKindDelete), 1, unsyncedTag}

// markAfterUnsynced tells recovery that a batch, still empty, may outlive the one before it. The mark deletes
// a key that nothing has. Pebble's LogData would not do: it cannot flush a large batch that holds one.
func markAfterUnsynced(batch *pebble.Batch) { _ = batch.Delete([]byte{unsyncedTag}, nil) }

// hasRecordAfterSync looks for the start of a record that was written when all before it had been synced.
// No other proves damage, as a power cut may keep any part of the writes since the last sync.
func hasRecordAfterSync(data []byte, log uint32) bool {
	number := binary.LittleEndian.AppendUint32(nil, log)
	for len(data) > chunkHeaderSize {
		at := bytes.Index(data[chunkNumberAt:], number)
		if at < 0 {
			return false
		}
		batch := recordStart(data[at:])
		if len(batch) >= batchHeaderSize+len(unsyncedMark) && !bytes.HasPrefix(batch[batchHeaderSize:], unsyncedMark) {
			return true
		}
		data = data[at+1:]
	}
	return false
}

// recordStart returns the content of the chunk that data begins with, if that is sound and starts a record.
func recordStart(data []byte) []byte {
	end := chunkHeaderSize + int(binary.LittleEndian.Uint16(data[crc32.Size:]))
	if end > len(data) || data[chunkTypeAt] != wholeChunk && data[chunkTypeAt] != firstChunk {
		return nil
	}
	if binary.LittleEndian.Uint32(data) != chunkChecksum(data[chunkTypeAt:end]) {
		return nil
	}
	return data[chunkHeaderSize:end]
}

// chunkChecksum is LevelDB's masked CRC-32C.
func chunkChecksum(data []byte) uint32 {
	sum := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return bits.RotateLeft32(sum, -15) + 0xa282ead8
}

// logTrailer is an empty chunk of the next log.
func logTrailer(log uint32) []byte {
	header := append(make([]byte, chunkTypeAt), wholeChunk)
	return binary.LittleEndian.AppendUint32(header, log+1)
}
