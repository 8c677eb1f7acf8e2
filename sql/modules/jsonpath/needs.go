package jsonpath

import (
	"slices"

	"github.com/eddydb/eddy/sql/jsondoc"
)

// Need is what a document must have for a path to hold, which an index can search for. It is either a Scalar at the end of
// Keys, with arrays anywhere on the way, or else all or Any of Parts. So the zero Need asks for nothing.
type Need struct {
	Keys   []string
	Scalar jsondoc.Value

	Parts []Need
	Any   bool
}

// ToExist returns what a document needs for the path to give an item.
func (p *Path) ToExist() Need {
	_, filters := follow(p.root, place{})
	return Need{Parts: filters}
}

// ToMatch returns what a document needs for the path, as a predicate, to be true.
func (p *Path) ToMatch() Need {
	if p.root.next != nil {
		return Need{}
	}
	return needOf(p.root, place{})
}

// place is where in a document some items are, if that is known.
type place struct {
	keys  []string
	known bool
}

// follow returns the place of a chain's results, given that of @, and what the chain's filters need.
func follow(chain *node, currentItem place) (at place, filters []Need) {
	switch chain.kind {
	case root:
		at.known = true
	case current:
		at = currentItem
	}
	for step := chain.next; step != nil; step = step.next {
		switch step.kind {
		case key:
			at.keys = append(slices.Clip(at.keys), step.text)
		case filter:
			filters = append(filters, needOf(step.args[0], at))
		case anyElement, subscripts:
		default:
			at.known = false
		}
	}
	return at, filters
}

func needOf(predicate *node, currentItem place) Need {
	switch {
	case predicate.kind == logical:
		left := needOf(predicate.args[0], currentItem)
		right := needOf(predicate.args[1], currentItem)
		return Need{Parts: []Need{left, right}, Any: predicate.text == "||"}
	case predicate.kind == exists:
		_, filters := follow(predicate.args[0], currentItem)
		return Need{Parts: filters}
	case predicate.kind != comparison || predicate.text != "==":
		return Need{}
	}
	for side, constant := range predicate.args {
		if constant.kind != literal || constant.next != nil {
			continue
		}
		at, filters := follow(predicate.args[1-side], currentItem)
		if at.known {
			filters = append(filters, Need{Keys: at.keys, Scalar: jsondoc.Of(constant.text)})
		}
		return Need{Parts: filters}
	}
	return Need{}
}
