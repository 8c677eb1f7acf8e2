package publications

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// NameIndex remembers which object each publication's name stood for when a session last listed them. A name ends in a
// hash, so it cannot be looked up in the store, and without the index a restore that drops n objects would list them n times.
//
// Its entries are only hints, and each is checked against the store. The zero value is empty.
type NameIndex struct {
	objects map[string]object
}

// find returns the object that a publication stands for, or nil if the role sees none.
func (s *Scope) find(name string) (*object, error) {
	k := kindOf(name)
	if k == nil {
		return nil, nil
	}
	view := s.Tx.LatestView()
	defer view.Close()
	if hint, ok := s.Names.take(name); ok {
		o, err := k.get(s, view, hint)
		if err != nil || o != nil && k.publicationName(*o) == name {
			return o, err
		}
	}
	objects, err := k.list(s, view)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if strings.HasSuffix(name, o.hash()) && k.publicationName(o) == name { // the first test is much the quicker
			s.Names.fill(k, objects)
			return &o, nil
		}
	}
	return nil, nil
}

func (x *NameIndex) take(name string) (object, bool) {
	o, ok := x.objects[name]
	delete(x.objects, name)
	return o, ok
}

// fill replaces the entries, unless the kind has too few objects to need any.
func (x *NameIndex) fill(k *kind, objects []object) {
	if k.get == nil {
		return
	}
	x.objects = make(map[string]object, len(objects))
	for _, o := range objects {
		x.objects[k.publicationName(o)] = o
	}
}

// publicationName is the same on every server, so that --clean finds the object. It shows only the plain
// characters of the object's name, as it goes unquoted into a dump's comments, and a hash tells the rest.
func (k *kind) publicationName(o object) string {
	const shownLength = 28
	if o.name == "" {
		return "eddy_" + k.name
	}
	shown := unplain.ReplaceAllString(strings.ToLower(o.name), "_")
	return fmt.Sprintf("eddy_%s_%.*s_%s", k.name, shownLength, shown, o.hash())
}

// hash ends the name of the object's publication. It is empty for the capture, which has no name.
func (o object) hash() string {
	const length = 8
	if o.name == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(o.space + "\x00" + o.name))
	return hex.EncodeToString(sum[:length])
}

// kindOf returns the kind that a publication is named for, or nil.
func kindOf(name string) *kind {
	parts := validName.FindStringSubmatch(name)
	for _, k := range kinds {
		if parts != nil && parts[1] == k.name {
			return k
		}
	}
	return nil
}
