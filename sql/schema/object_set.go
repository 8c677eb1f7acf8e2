package schema

// A trie's branch consumes digitBits of an ID, from the highest down.
const (
	digitBits = 4
	fanout    = 1 << digitBits
	topShift  = 32 - digitBits
)

// objectSet is an immutable radix trie of objects by ID, of which nil is the empty one. A changed set shares all its other
// nodes with the original. That lets diff skip them, which a B-tree's interface does not allow.
type objectSet struct {
	// children is nil in a leaf, which sits at the first depth where no other ID shares its digits.
	children *[fanout]*objectSet
	id       ID
	object   Object
}

func digit(id ID, shift int) int { return int(id>>shift) % fanout }

func (s *objectSet) isBranch() bool { return s != nil && s.children != nil }

// get returns the object with an ID, or nil.
func (s *objectSet) get(id ID) Object {
	for shift := topShift; s.isBranch(); shift -= digitBits {
		s = s.children[digit(id, shift)]
	}
	if s == nil || s.id != id {
		return nil
	}
	return s.object
}

// split returns the children that a node has, or would have if it were a branch.
func (s *objectSet) split(shift int) (children [fanout]*objectSet) {
	if s.isBranch() {
		return *s.children
	}
	if s != nil {
		children[digit(s.id, shift)] = s
	}
	return children
}

// with returns the set with a leaf in an ID's place or, if leaf is nil, without that ID.
func (s *objectSet) with(id ID, leaf *objectSet) *objectSet { return s.withAt(id, leaf, topShift) }

func (s *objectSet) withAt(id ID, leaf *objectSet, shift int) *objectSet {
	if s == nil || !s.isBranch() && s.id == id {
		return leaf
	}
	children := s.split(shift)
	i := digit(id, shift)
	children[i] = children[i].withAt(id, leaf, shift-digitBits)

	var last *objectSet
	count := 0
	for _, child := range children {
		if child != nil {
			last = child
			count++
		}
	}
	if count <= 1 && !last.isBranch() {
		return last
	}
	return &objectSet{children: &children}
}

// all yields the objects in order of ID.
func (s *objectSet) all(yield func(Object) bool) { s.walk(yield) }

func (s *objectSet) walk(yield func(Object) bool) bool {
	if !s.isBranch() {
		return s == nil || yield(s.object)
	}
	for _, child := range s.children {
		if child != nil && !child.walk(yield) {
			return false
		}
	}
	return true
}

// first returns the object with the lowest ID, or nil.
func (s *objectSet) first() Object {
	for object := range s.all {
		return object
	}
	return nil
}

// diff yields, in order of ID, the changes that turn one set into another. It reports whether it has yielded them all.
func diff(from, to *objectSet, shift int, yield func(Change) bool) bool {
	if from == to {
		return true
	}
	if !from.isBranch() && !to.isBranch() {
		switch {
		case to == nil:
			return yield(Change{ID: from.id})
		case from == nil:
			return yield(Change{ID: to.id, Object: to.object})
		case from.id == to.id:
			return from.object == to.object || yield(Change{ID: to.id, Object: to.object})
		}
	}
	fromChildren := from.split(shift)
	toChildren := to.split(shift)
	for i := range fanout {
		if !diff(fromChildren[i], toChildren[i], shift-digitBits, yield) {
			return false
		}
	}
	return true
}

func (s *objectSet) equal(other *objectSet) bool {
	return diff(s, other, topShift, func(Change) bool { return false })
}

// listOf returns a set's objects, which must all have one type, in order of ID.
func listOf[T Object](s *objectSet) (list []T) {
	for object := range s.all {
		list = append(list, object.(T))
	}
	return list
}
