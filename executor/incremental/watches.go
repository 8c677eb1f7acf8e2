package incremental

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rdleal/intervalst/interval"
)

// watchedKeySize estimates the memory of one key of a watch, and watchedRangeSize that of a range.
const watchedKeySize, watchedRangeSize = 40, 400

// watch is the keys of one Source whose changes one instance needs.
type watch struct {
	instance *instance
	// pending is the changes of the current step.
	pending []*batch

	// wanted and requested are the route and the keys that the Router is to add when the run ends.
	wanted     *route
	requested  []uint64
	requesting bool
	// byConstants is set once it selects by the query's constants alone, and so needs no further keys.
	byConstants bool
	// low and high bound the ranged column, if the route has one.
	low, high string

	// These are what the Router has added. The route is nil before, and once it has ended.
	id    watchID
	route *route
	// hashes is sorted.
	hashes []uint64
}

// keepNewKeys sorts the requested hashes, and drops those that the watch already has.
func (w *watch) keepNewKeys() {
	slices.Sort(w.requested)
	w.requested = slices.DeleteFunc(slices.Compact(w.requested), func(hash uint64) bool {
		_, has := slices.BinarySearch(w.hashes, hash)
		return has && w.route == w.wanted
	})
}

// merged adds sorted hashes to others.
func merged(hashes, added []uint64) []uint64 {
	had := len(hashes)
	hashes = append(hashes, added...)
	for to := len(hashes) - 1; len(added) > 0; to-- {
		last := added[len(added)-1]
		if had == 0 || hashes[had-1] < last {
			hashes[to] = last
			added = added[:len(added)-1]
		} else {
			hashes[to] = hashes[had-1]
			had--
		}
	}
	return hashes
}

func (w *watch) admits(at address) bool {
	return !w.route.ranged || w.low <= at.rangeValue && at.rangeValue <= w.high
}

// watchers finds a route's watches by address.
type watchers struct {
	lastID watchID
	byID   map[watchID]*watch
	points map[uint64]watchList
	ranges *interval.SearchTree[map[*watch]struct{}, string]
}

// watchID replaces a pointer to a watch in lists that may have millions of entries, so that the garbage collector skips them.
type watchID uint64

// watchList is the watches of one key. Those that have ended are taken out once they are half of it.
type watchList struct {
	ids   []watchID
	ended int
}

func newWatchers() watchers {
	return watchers{
		byID: map[watchID]*watch{}, points: map[uint64]watchList{},
		ranges: interval.NewSearchTreeWithOptions[map[*watch]struct{}](strings.Compare, interval.TreeWithIntervalPoint()),
	}
}

func intervalKey(hash uint64, rangeValue string) string {
	return string(append(binary.BigEndian.AppendUint64(nil, hash), rangeValue...))
}

func (s *watchers) enter(w *watch) {
	s.lastID++
	w.id = s.lastID
	s.byID[w.id] = w
}

// The interval tree returns an error only for a range that ends before it starts, and add stores no such range.

// add takes a hash that the watch does not have yet, and reports false if no row can have it.
func (s *watchers) add(w *watch, hash uint64) bool {
	if !w.route.ranged {
		list := s.points[hash]
		s.points[hash] = watchList{append(list.ids, w.id), list.ended}
		return true
	}
	low := intervalKey(hash, w.low)
	high := intervalKey(hash, w.high)
	if low > high {
		return false
	}
	watches, found := s.ranges.Find(low, high)
	if !found {
		watches = map[*watch]struct{}{}
		_ = s.ranges.Insert(low, high, watches)
	}
	watches[w] = struct{}{}
	return true
}

func (s *watchers) remove(w *watch) {
	delete(s.byID, w.id)
	for _, hash := range w.hashes {
		if !w.route.ranged {
			s.removePoint(hash)
			continue
		}
		low := intervalKey(hash, w.low)
		high := intervalKey(hash, w.high)
		watches, _ := s.ranges.Find(low, high)
		delete(watches, w)
		if len(watches) == 0 {
			_ = s.ranges.Delete(low, high)
		}
	}
	w.route = nil
	w.hashes = nil
}

func (s *watchers) removePoint(hash uint64) {
	list := s.points[hash]
	list.ended++
	if 2*list.ended >= len(list.ids) {
		list = watchList{ids: slices.DeleteFunc(list.ids, func(id watchID) bool { return s.byID[id] == nil })}
	}
	s.points[hash] = list
	if len(list.ids) == 0 {
		delete(s.points, hash)
	}
}

func (s *watchers) each(at address, visit func(*watch)) {
	switch {
	case at == everywhere:
		for _, w := range s.byID {
			visit(w)
		}
	case at.rangeValue == "":
		for _, id := range s.points[at.hash].ids {
			if w := s.byID[id]; w != nil {
				visit(w)
			}
		}
	default:
		key := intervalKey(at.hash, at.rangeValue)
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
