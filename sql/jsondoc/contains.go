package jsondoc

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Contains is the @> operator on canonical documents. It calls sqlerr.Abort when ctx ends.
func (v Value) Contains(ctx context.Context, pattern Value) bool {
	if v.Kind() == Array && pattern.Kind().Scalar() { // at the top level only
		return v.hasElement(ctx, pattern)
	}
	if len(pattern.Text) > longPattern {
		pattern = pattern.Outlined()
		v = v.Outlined()
	}
	return v.contains(ctx, pattern)
}

// longPattern is the size up to which a pattern's parts are looked for one by one. A longer one is worth preparing for.
const longPattern = 256

func (v Value) contains(ctx context.Context, pattern Value) bool {
	switch kind := v.Kind(); {
	case kind != pattern.Kind():
		return false
	case kind == Object:
		for key, wanted := range pattern.Members() {
			part := v.Field(key.Unquoted(), true)
			if !part.Exists() || !part.contains(ctx, wanted) {
				return false
			}
		}
		return true
	case kind == Array && len(pattern.Text) > longPattern:
		return v.hasElements(ctx, pattern)
	case kind == Array:
		for wanted := range pattern.Elements() {
			if !v.hasElement(ctx, wanted) {
				return false
			}
		}
		return true
	}
	return v.Plain() == pattern.Plain()
}

// Plain returns a text that is the same for equal canonical scalars, and only for them.
func (v Value) Plain() string { return withoutPadding(v.Text) }

func (v Value) hasElement(ctx context.Context, wanted Value) bool {
	for element := range v.Elements() {
		if element.contains(ctx, wanted) {
			return true
		}
	}
	return false
}

// hasElements reads v once, for all the elements of a pattern.
func (v Value) hasElements(ctx context.Context, pattern Value) bool {
	scalars := map[string]bool{}
	var containers []Value
	for wanted := range pattern.Elements() {
		if wanted.Kind().Scalar() {
			scalars[wanted.Plain()] = true
		} else {
			containers = append(containers, wanted)
		}
	}
	for element := range v.Elements() {
		if element.Kind().Scalar() {
			delete(scalars, element.Plain())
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
