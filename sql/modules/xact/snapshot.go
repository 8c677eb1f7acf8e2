package xact

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// snapshot says which transactions had ended: all below xmin, and those below xmax that are not in progress.
type snapshot struct {
	xmin, xmax uint64
	// inProgress is ascending.
	inProgress []uint64
}

// addSnapshots adds one of the two families of functions, which differ in their names' prefix and in the type of numbers.
func addSnapshots(r *functions.Registry, prefix string, id typed.Type[uint64], definition types.Type) {
	definition.Name = prefix + "snapshot"
	definition.Layout = types.Layout{Length: -1, Align: 'd', Storage: 'x'}
	t := typed.Parsed(parseSnapshot, snapshot.String).Define(definition, typed.Forms[snapshot]{
		Parse:  func(_ *types.Env, text string) snapshot { return parseSnapshot(text) },
		Format: func(_ *types.Env, s snapshot) string { return s.String() },
		Decode: decodeSnapshot,
		Encode: encodeSnapshot,
	})
	r.AddType(t.Type)
	r.Add(
		typed.Unary(prefix+"snapshot_xmin", t, id, func(s snapshot) uint64 { return s.xmin }),
		typed.Unary(prefix+"snapshot_xmax", t, id, func(s snapshot) uint64 { return s.xmax }),
		typed.Set(prefix+"snapshot_xip", typed.Takes(t.Type), id, func(_ *functions.Context, args []types.Value) []uint64 {
			return t.Get(args[0]).inProgress
		}),
		typed.Binary(prefix+"visible_in_snapshot", id, t, typed.Bool, isVisible),
	)
}

func isVisible(id uint64, s snapshot) bool {
	_, isInProgress := slices.BinarySearch(s.inProgress, id)
	return id < s.xmax && !isInProgress
}

func (s snapshot) String() string {
	ids := typed.Map(s.inProgress, func(id uint64) string { return strconv.FormatUint(id, 10) })
	return fmt.Sprintf("%d:%d:%s", s.xmin, s.xmax, strings.Join(ids, ","))
}

// normalize drops repeated numbers, and reports whether the snapshot is possible.
func (s *snapshot) normalize() bool {
	s.inProgress = slices.Compact(s.inProgress)
	isOutside := func(id uint64) bool { return id < s.xmin || id >= s.xmax }
	return s.xmin > 0 && s.xmin <= s.xmax && slices.IsSorted(s.inProgress) && !slices.ContainsFunc(s.inProgress, isOutside)
}

func parseSnapshot(text string) snapshot {
	parts := strings.SplitN(text, ":", 3)
	valid := len(parts) == 3
	number := func(digits string) uint64 {
		id, err := strconv.ParseUint(strings.TrimLeft(digits, typed.Blanks), 10, 64)
		valid = valid && err == nil
		return id
	}
	var s snapshot
	if valid {
		s.xmin = number(parts[0])
		s.xmax = number(parts[1])
	}
	if valid && parts[2] != "" {
		for digits := range strings.SplitSeq(strings.TrimSuffix(parts[2], ","), ",") {
			s.inProgress = append(s.inProgress, number(digits))
		}
	}
	if !valid || !s.normalize() {
		sqlerr.Abort(types.InvalidInput("pg_snapshot", text))
	}
	return s
}

func decodeSnapshot(r *typed.Reader) snapshot {
	count := r.Count()
	s := snapshot{xmin: r.Uint64(), xmax: r.Uint64()}
	for range count {
		s.inProgress = append(s.inProgress, r.Uint64())
	}
	if !s.normalize() {
		typed.Fail(sqlerr.InvalidBinaryRepresentation, "invalid external pg_snapshot data")
	}
	return s
}

func encodeSnapshot(dst []byte, s snapshot) []byte {
	dst = typed.AppendInt32(dst, len(s.inProgress))
	for _, id := range append([]uint64{s.xmin, s.xmax}, s.inProgress...) {
		dst = binary.BigEndian.AppendUint64(dst, id)
	}
	return dst
}
