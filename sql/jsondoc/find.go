package jsondoc

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Field returns the value of the last key with a name, if v is an object. In a
// canonical one the search ends where the key would stand.
func (v Value) Field(name string, canonical bool) (found Value) {
	if v.Kind() != Object {
		return found
	}
	for key, part := range v.Members() {
		order := compareNames(key.Unquoted(), name)
		if order == 0 {
			found = part
		}
		if canonical && order >= 0 {
			break
		}
	}
	return found
}

// Element returns an element, if v is an array. A negative index counts from the end.
func (v Value) Element(index int) Value {
	if v.Kind() != Array {
		return Value{}
	}
	if index < 0 {
		index += v.Len()
	}
	for element := range v.Elements() {
		if index == 0 {
			return element
		}
		index--
	}
	return Value{}
}

// Follow returns the part at the end of a path of keys and indexes.
func (v Value) Follow(path []string, canonical bool) Value {
	v = v.readyFor(len(path))
	for _, step := range path {
		if v.Kind() != Array {
			v = v.Field(step, canonical)
		} else if index, ok := parseIndex(step); ok {
			v = v.Element(index)
		} else {
			return Value{}
		}
		if !v.Exists() {
			break
		}
	}
	return v
}

// readyFor outlines v if that costs less than so many steps into it might.
func (v Value) readyFor(steps int) Value {
	const fewSteps = 8
	if steps > fewSteps {
		return v.Outlined()
	}
	return v
}

func parseIndex(step string) (index int, ok bool) {
	n, err := strconv.ParseInt(strings.TrimLeft(step, " \t\n\r\v\f"), 10, 32)
	return int(n), err == nil
}

// Names yields what the ? operator looks among: an object's keys, an array's
// strings, or the string that v is.
func (v Value) Names(yield func(string) bool) {
	switch v.Kind() {
	case String:
		yield(v.Unquoted())
	case Array:
		for element := range v.Elements() {
			if element.Kind() == String && !yield(element.Unquoted()) {
				return
			}
		}
	case Object:
		for key := range v.Members() {
			if !yield(key.Unquoted()) {
				return
			}
		}
	}
}

// Contains is the @> operator on canonical documents. It calls sqlerr.Abort when ctx ends.
func (v Value) Contains(ctx context.Context, pattern Value) bool {
	if v.Kind() == Array && pattern.Kind().Scalar() { // at the top level only
		pattern = Of("[" + pattern.Text + "]")
	}
	if pattern = pattern.Outlined(); pattern.lengths != nil {
		v = v.Outlined()
	}
	return v.contains(ctx, pattern)
}

func (v Value) contains(ctx context.Context, pattern Value) bool {
	switch kind := v.Kind(); {
	case kind != pattern.Kind():
		return false
	case kind == Object:
		return v.containsMembers(ctx, pattern)
	case kind == Array:
		return v.containsElements(ctx, pattern)
	}
	return withoutPadding(v.Text) == withoutPadding(pattern.Text)
}

// containsMembers reads each object once, as the keys of both are in order.
func (v Value) containsMembers(ctx context.Context, pattern Value) bool {
	wanted := pattern.appendMembers(make([]member, 0, 4))
	for key, part := range v.Members() {
		if len(wanted) == 0 {
			break
		}
		switch order := compareNames(key.Unquoted(), wanted[0].name); {
		case order < 0:
		case order > 0 || !part.contains(ctx, wanted[0].value):
			return false
		default:
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

func (v Value) containsElements(ctx context.Context, pattern Value) bool {
	scalars := map[string]bool{}
	var containers []Value
	for wanted := range pattern.Elements() {
		if wanted.Kind().Scalar() {
			scalars[withoutPadding(wanted.Text)] = true
		} else {
			containers = append(containers, wanted)
		}
	}
	for element := range v.Elements() {
		if element.Kind().Scalar() {
			delete(scalars, withoutPadding(element.Text))
		} else {
			sqlerr.AbortIfDone(ctx)
			containers = slices.DeleteFunc(containers, func(wanted Value) bool { return element.contains(ctx, wanted) })
		}
		if len(scalars)+len(containers) == 0 {
			break
		}
	}
	return len(scalars)+len(containers) == 0
}
