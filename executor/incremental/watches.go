package incremental

import (
	"encoding/binary"
	"strings"

	"github.com/rdleal/intervalst/interval"
	"github.com/tidwall/btree"
)

// watchedKeySize estimates the memory of one key of a watch, and watchedRangeSize that of a range.
const watchedKeySize, watchedRangeSize = 40, 400

// watch is the keys of one Source whose changes one instance needs.
type watch struct {
	instance *instance
	// pending is the changes of the current step.
	pending []*batch

	// wanted and asked are for the Router to add, once the run is over.
	wanted *route
	asked  []uint64
	asking bool
	// settled is set once it is by constants alone, and so has all its keys.
	settled bool
	// low and high bound the ranged column, if the route has one.
	low, high string

	// These are what the Router has added. The route is nil before, and once it has ended.
	id     uint64
	route  *route
	hashes []uint64
}

func (w *watch) admits(at address) bool {
	return !w.route.ranged || w.low <= at.rank && at.rank <= w.high
}

// watchers finds a route's watches by address.
type watchers struct {
	lastID uint64
	byID   map[uint64]*watch
	// points has no pointers, as there may be millions.
	points *btree.BTreeG[point]
	ranges *interval.SearchTree[map[*watch]struct{}, string]
}

type point struct{ hash, watch uint64 }

func newWatchers() watchers {
	return watchers{
		byID: map[uint64]*watch{},
		points: btree.NewBTreeGOptions(func(a, b point) bool { return a.hash < b.hash || a.hash == b.hash && a.watch < b.watch },
			btree.Options{NoLocks: true}),
		ranges: interval.NewSearchTreeWithOptions[map[*watch]struct{}](strings.Compare, interval.TreeWithIntervalPoint()),
	}
}

func rangeKey(hash uint64, rank string) string {
	return string(append(binary.BigEndian.AppendUint64(nil, hash), rank...))
}

func (s *watchers) enter(w *watch) {
	s.lastID++
	w.id, s.byID[s.lastID] = s.lastID, w
}

// The tree of ranges fails only for one that ends before it starts, and add takes none.

// add reports whether the watch did not have the hash yet.
func (s *watchers) add(w *watch, hash uint64) (added bool) {
	if !w.route.ranged {
		_, had := s.points.Set(point{hash, w.id})
		added = !had
	} else if low, high := rangeKey(hash, w.low), rangeKey(hash, w.high); low <= high {
		watches, found := s.ranges.Find(low, high)
		if !found {
			watches = map[*watch]struct{}{}
			_ = s.ranges.Insert(low, high, watches)
		}
		_, had := watches[w]
		watches[w], added = struct{}{}, !had
	}
	if added {
		w.hashes = append(w.hashes, hash)
	}
	return added
}

func (s *watchers) remove(w *watch) {
	for _, hash := range w.hashes {
		if !w.route.ranged {
			s.points.Delete(point{hash, w.id})
			continue
		}
		low, high := rangeKey(hash, w.low), rangeKey(hash, w.high)
		watches, _ := s.ranges.Find(low, high)
		if delete(watches, w); len(watches) == 0 {
			_ = s.ranges.Delete(low, high)
		}
	}
	delete(s.byID, w.id)
	w.route, w.hashes = nil, nil
}

func (s *watchers) each(at address, visit func(*watch)) {
	switch {
	case at == everywhere:
		for _, w := range s.byID {
			visit(w)
		}
	case at.rank == "":
		s.points.Ascend(point{hash: at.hash}, func(p point) bool {
			if p.hash == at.hash {
				visit(s.byID[p.watch])
			}
			return p.hash == at.hash
		})
	default:
		key := rangeKey(at.hash, at.rank)
		found, _ := s.ranges.AllIntersections(key, key)
		for _, watches := range found {
			for w := range watches {
				visit(w)
			}
		}
	}
}

func (w *watch) size() int {
	if w.route != nil && w.route.ranged {
		return len(w.hashes) * watchedRangeSize
	}
	return len(w.hashes) * watchedKeySize
}
