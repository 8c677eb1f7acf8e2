package jsondoc

import (
	"strconv"
	"strings"
)

// Field returns the value of the last key with a name, if v is an object. In a
// canonical one the search ends where the key would stand.
func (v Value) Field(name string, canonical bool) (found Value) {
	if v.Kind() != Object {
		return found
	}
	if d, listed := v.directory(); listed && canonical {
		return v.search(d, name)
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
	if d, listed := v.directory(); listed {
		if index < 0 || index >= d.count {
			return Value{}
		}
		return v.valueOf(d, index, v.startOf(d, index))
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

// Has is the ? operator on a canonical document.
func (v Value) Has(name string) bool {
	if v.Kind() == Object {
		return v.Field(name, true).Exists()
	}
	for other := range v.Names {
		if other == name {
			return true
		}
	}
	return false
}
