package types

import (
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/ctype"
)

// Collation decides the order of strings, which of them are equal, and which characters have a class and a case.
//
// It holds an identity and, after a bar, its collation.Rules, so that it can be acted on without a catalog. The identity
// is a built-in collation's name, or the ID of a user's. Rules never change, so a stored Collation stays true.
type Collation string

// The collations that types have.
const (
	// DefaultCollation is C.UTF-8. In a database with another locale, the binder puts that in its place wherever it matters.
	DefaultCollation Collation = collation.Default
	CCollation       Collation = "C"
)

const rulesSeparator = "|"

// NewCollation returns the collation with an identity.
func NewCollation(identity string, rules collation.Rules) Collation {
	if bare := Collation(identity); bare.Rules() == rules {
		return bare
	}
	return Collation(identity + rulesSeparator + rules.String())
}

// Identity returns the name of a built-in collation, or the ID of a user's.
func (c Collation) Identity() string {
	identity, _, _ := strings.Cut(string(c), rulesSeparator)
	return identity
}

// ID returns 0 unless the collation is a user's.
func (c Collation) ID() uint32 {
	if c == "" || c[0] < '0' || c[0] > '9' {
		return 0
	}
	id, _ := strconv.ParseUint(c.Identity(), 10, 32) // as NewCollation was given it
	return uint32(id)
}

// IsDefault reports whether c is a database's default.
func (c Collation) IsDefault() bool { return c.Identity() == collation.Default }

// Rules returns how the collation treats text. For "", that is as the default does.
func (c Collation) Rules() collation.Rules {
	if c == "" || c == DefaultCollation {
		return collation.Rules{}
	}
	_, rules, written := strings.Cut(string(c), rulesSeparator)
	if !written {
		return collation.Rules{Ctype: ctype.ASCII}
	}
	return collation.ReadRules(rules)
}

// Equality is the same for collations that find the same strings equal. It is "" if those are the ones with the same bytes.
func (c Collation) Equality() string {
	if rules := c.Rules(); rules.Nondeterministic {
		return rules.Order
	}
	return ""
}

// Deterministic reports whether only strings with the same bytes are equal.
func (c Collation) Deterministic() bool { return c.Equality() == "" }

const conflictMark = "\x00"

// Conflict returns what stands for the collation of an expression that mixes two. Nothing may be sorted by it.
func Conflict(a, b Collation) Collation {
	return Collation(conflictMark + a.Identity() + conflictMark + b.Identity())
}

// IsConflict reports whether c came from Conflict.
func (c Collation) IsConflict() bool { return strings.HasPrefix(string(c), conflictMark) }

// Rivals returns the identities that a Conflict was made of.
func (c Collation) Rivals() (a, b Collation) {
	first, second, _ := strings.Cut(string(c[1:]), conflictMark)
	return Collation(first), Collation(second)
}

// Collation returns that which a value of t has unless it is given another, or "" if t takes none.
func (t *Type) Collation() Collation { return t.Innermost().OwnCollation }

// SortsByLanguage reports whether the order of t under a collation rests on collation.Version.
func (t *Type) SortsByLanguage(c Collation) bool {
	for _, field := range t.Innermost().Fields {
		if field.Type.SortsByLanguage(field.Collation) {
			return true
		}
	}
	return t.Collation() != "" && c.Rules().Order != ""
}

// OrderIn returns the order of t's values under a collation, which is "" for the type's own.
func (t *Type) OrderIn(c Collation) Order {
	rules := c.Rules()
	if rules.Order == "" || t.Collation() == "" {
		return t.Order
	}
	rules.Ctype = 0
	key := collatedOrderKey{base: t.Innermost().Order, isArray: t.Element != nil, rules: rules}
	if order, known := collatedOrders.Get(key); known {
		return order
	}
	order := collatedOrder(key.base, collation.NewCollator(rules))
	if key.isArray {
		order = arrayOrder(order)
	}
	if earlier, known, _ := collatedOrders.PeekOrAdd(key, order); known {
		return earlier
	}
	return order
}

// EqualityIn returns the cheapest order that agrees with OrderIn on which values are equal.
func (t *Type) EqualityIn(c Collation) Order {
	if c.Deterministic() {
		return t.Order
	}
	return t.OrderIn(c)
}

type collatedOrderKey struct {
	base    Order
	isArray bool
	rules   collation.Rules
}

// maxCollatedOrders bounds collatedOrders, which makes orders that are alike compare as equal.
const maxCollatedOrders = 4096

var collatedOrders, _ = lru.New[collatedOrderKey, Order](maxCollatedOrders) // which fails only for a size of 0

// collatedOrder applies a collator to the strings by which a type's own order goes.
func collatedOrder(base Order, collator *collation.Collator) Order {
	textOf := func(v Value) string {
		v = base.SortKey(v)
		if v.kind == KindPadded {
			return strings.TrimRight(v.Str(), " ")
		}
		return v.Str()
	}
	return OrderByComparing(
		func(v Value) Value {
			var room [256]byte
			return NewString(string(collator.AppendKey(room[:0], textOf(v))))
		},
		func(a, b Value) int { return collator.Compare(textOf(a), textOf(b)) })
}
