package collation

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Version tells apart builds whose keys may differ. It has the version of the library's tables,
// that of Unicode's character properties, and last a count of the changes to this package's keys.
const Version = collate.CLDRVersion + "." + norm.Version + ".1"

// MaxTextSize bounds a string that is sorted by a language's rules, whose key takes many times its memory.
const MaxTextSize = 16 << 20

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "text of more than %d MiB cannot be collated by a language's rules",
	MaxTextSize>>20).
	WithHint(`Use COLLATE "C".`)

// usualKeySize is room for the key of a name or a short title.
const usualKeySize = 256

// endOfLevel sorts before every weight.
var endOfLevel = []byte{0, 0}

// Collator orders strings by some Rules. It is safe for concurrent use. Its methods call sqlerr.Abort past MaxTextSize.
//
// The library gives it the first three levels. The rest it does itself, since the library lacks those
// settings or compares otherwise than its keys do under them.
type Collator struct {
	settings
	deterministic bool
	reordering    reordering
	workers       sync.Pool
}

// worker holds the library's collators, which are not safe for concurrent use.
type worker struct {
	// main has the levels that come before the case level. letters and variants, which have the primary level and
	// all three, are set only if there is a case level.
	main, letters, variants *collate.Collator
	buffer                  collate.Buffer
}

// NewCollator takes rules that have an Order.
func NewCollator(rules Rules) *Collator {
	c := &Collator{settings: readSettings(rules.Order), deterministic: !rules.Nondeterministic}
	if c.scripts != nil {
		c.reordering = newReordering(c.library(primary), c.scripts)
	}
	c.workers.New = func() any {
		if !c.hasCaseLevel() {
			return &worker{main: c.library(min(c.strength, tertiary))}
		}
		return &worker{main: c.library(min(c.strength, secondary)), letters: c.library(primary), variants: c.library(tertiary)}
	}
	return c
}

func (c *Collator) hasCaseLevel() bool { return c.caseLevel || c.upperFirst && c.strength >= tertiary }

func (c *Collator) library(last strength) *collate.Collator {
	options := fmt.Sprintf("und-u-kb-%t-ks-%s", c.backwards, strengthNames[last])
	return collate.New(language.Make(c.tailoring), collate.OptionsFromTag(language.Make(options)))
}

// maxPooledText keeps a worker whose buffers a long string has grown from being kept.
const maxPooledText = 64 << 10

func (c *Collator) borrow(size int) *worker {
	if size > MaxTextSize {
		sqlerr.Abort(errTooLong)
	}
	return c.workers.Get().(*worker)
}

func (c *Collator) giveBack(w *worker, size int) {
	if size <= maxPooledText {
		c.workers.Put(w)
	}
}

// Compare orders two strings as their keys do, and mostly stops at their first difference.
func (c *Collator) Compare(a, b string) int {
	if a == b {
		return 0
	}
	if c.reordering == nil {
		size := max(len(a), len(b))
		w := c.borrow(size)
		order := w.main.CompareString(c.prepare(a), c.prepare(b))
		c.giveBack(w, size)
		if order != 0 {
			return order
		}
	}
	var x, y [usualKeySize]byte
	return bytes.Compare(c.AppendKey(x[:0], a), c.AppendKey(y[:0], b))
}

// AppendKey appends bytes that sort as s does, and that are equal only for equal strings.
func (c *Collator) AppendKey(dst []byte, s string) []byte {
	w := c.borrow(len(s))
	defer c.giveBack(w, len(s))
	prepared := c.prepare(s)
	if c.reordering != nil {
		dst = c.reordering.appendKey(dst, w.key(w.main, prepared))
	} else {
		dst = append(dst, w.key(w.main, prepared)...)
	}
	dst = append(dst, endOfLevel...)
	if c.hasCaseLevel() {
		dst = append(c.appendCases(dst, w, prepared), 0)
		if c.strength >= tertiary {
			dst = append(append(dst, w.key(w.variants, prepared)...), endOfLevel...)
		}
	}
	if c.strength >= quaternary && c.ignored != nothing {
		dst = append(c.appendIgnored(dst, s), 0)
	}
	if c.strength == identical {
		dst = append(norm.NFD.AppendString(dst, s), 0)
	}
	if c.deterministic {
		dst = append(dst, s...)
	}
	return dst
}

// key is valid until the next call.
func (w *worker) key(library *collate.Collator, s string) []byte {
	w.buffer.Reset()
	return library.KeyFromString(&w.buffer, s)
}

// prepare returns the text that the first three levels see. It is composed, because the tailored tables know only that form.
func (c *Collator) prepare(s string) string {
	s = norm.NFC.String(s)
	if c.numeric {
		s = number.ReplaceAllStringFunc(s, withLength)
	}
	if c.ignored == nothing {
		return s
	}
	return strings.Map(func(r rune) rune {
		if c.ignores(r) {
			return -1
		}
		return r
	}, s)
}

var number = regexp.MustCompile(`[0-9]+`)

// withLength rewrites a number so that its digits sort by value: the length of its length, its length, and itself.
func withLength(digits string) string {
	digits = strings.TrimLeft(digits, "0")
	length := fmt.Sprint(len(digits))
	return fmt.Sprint(len(length)) + length + digits
}

func (c *Collator) ignores(r rune) bool {
	if 'a' <= r && r <= 'z' {
		return false
	}
	return unicode.IsPunct(r) || unicode.IsSpace(r) || c.ignored == glibcSymbols && unicode.IsSymbol(r) && !unicode.Is(unicode.Sc, r)
}

// appendIgnored appends the quaternary level, in which an ignored character sorts before any other.
func (c *Collator) appendIgnored(dst []byte, s string) []byte {
	const afterEveryCharacter = 0xff
	for _, r := range norm.NFC.String(s) {
		if c.ignores(r) {
			dst = utf8.AppendRune(dst, r)
		} else {
			dst = append(dst, afterEveryCharacter)
		}
	}
	return dst
}

// appendCases appends the case of each letter that s sorts as, so twice for ß.
func (c *Collator) appendCases(dst []byte, w *worker, s string) []byte {
	const first, second = 1, 2
	for _, r := range s {
		weight := byte(first)
		if unicode.IsUpper(r) != c.upperFirst {
			weight = second
		}
		if ' ' <= r && r <= '~' {
			dst = append(dst, weight)
			continue
		}
		for letters := w.key(w.letters, string(r)); len(letters) > 0; letters = letters[weightSize(letters):] {
			dst = append(dst, weight)
		}
	}
	return dst
}
